#include "motion/motion.h"

#include <stdlib.h>

#include "copy/copy.h"
#include "motion/view.h"

#define MOST_CELLS 160000
#define MOST_JOINING_PASSES 8
#define CELL_BYTES \
  (3 * sizeof (CuvTimedTint) + sizeof (CuvHabits) + 2 * sizeof (CuvTrail) + sizeof (CuvBlinks))

int
cuv_motion_side (int width, int height)
{
  int side = 2;

  while (cuv_div_up (width, side) * cuv_div_up (height, side) > MOST_CELLS)
    side *= 2;
  return side;
}

/* Without the memory. */
static CuvMotionJob
plan (const CuvMotion *params, const CuvImage *src)
{
  const CuvPlane *first = src->plane;
  const int side = cuv_motion_side (first->width, first->height);

  return (CuvMotionJob){
    .src = *src,
    .n_components = cuv_count_components (src),
    .rgb = params->rgb,
    .side = side,
    .across = cuv_div_up (first->width, side),
    .down = cuv_div_up (first->height, side),
    .black = (float) params->black,
    .full = (float) cuv_full_scale (first),
    .threshold = params->threshold > 0 ? (float) fmax (params->threshold, 1e-3) : 0,
    .seconds = (float) params->elapsed,
    .share = (float) fmax (params->elapsed / params->learning_time, 1e-9),
    .ignored = params->ignored,
  };
}

static void
place_model (CuvMotionJob *job, const CuvMotionState *state)
{
  const size_t cells = (size_t) job->across * job->down;

  job->scene = state->model;
  job->lasts = (CuvTimedTint *) (job->scene + 1);
  job->backgrounds = job->lasts + (state->swapped ? 2 : 1) * cells;
  job->new_backgrounds = job->lasts + (state->swapped ? 1 : 2) * cells;
  job->habits = (CuvHabits *) (job->lasts + 3 * cells);

  CuvTrail *trails = (CuvTrail *) (job->habits + cells);
  job->trails = trails + (state->swapped ? cells : 0);
  job->new_trails = trails + (state->swapped ? 0 : cells);
  job->blinks = (CuvBlinks *) (trails + 2 * cells);
}

static CuvPlane
mask_of (const CuvMotionJob *job)
{
  return (CuvPlane){ job->mask, job->across, job->across, job->down, 1, 1, 8, 0 };
}

static int
shared_length (int a, int a_length, int b, int b_length)
{
  return cuv_clamp (a + a_length, b, b + b_length) - cuv_clamp (a, b, b + b_length);
}

static int
shared_area (CuvRect a, CuvRect b)
{
  return shared_length (a.x, a.width, b.x, b.width) * shared_length (a.y, a.height, b.y, b.height);
}

/* A part joins a larger one if either box lies mostly in the other, as a car's roof does in its
 * outline. So does a small part within `reach` of that box. */
static bool
join_box (CuvMotionBox *whole, CuvMotionBox part, int reach)
{
  const CuvRect a = whole->box, b = part.box,
                near = { a.x - reach, a.y - reach, a.width + 2 * reach, a.height + 2 * reach };

  if (2 * shared_area (a, b) <= cuv_clamp (a.width * a.height, 0, b.width * b.height) &&
      (3 * part.area > whole->area || shared_area (near, b) == 0))
    return false;
  whole->box.x = a.x < b.x ? a.x : b.x;
  whole->box.y = a.y < b.y ? a.y : b.y;
  whole->box.width = cuv_clamp (b.x + b.width, a.x + a.width, CUV_MAX_SIDE) - whole->box.x;
  whole->box.height = cuv_clamp (b.y + b.height, a.y + a.height, CUV_MAX_SIDE) - whole->box.y;
  whole->area += part.area;
  return true;
}

static CuvMotionBox
box_of (const CuvMotionJob *job, const CuvBlob *blob)
{
  const int side = job->side, x = side * blob->left, y = side * blob->top;
  const int width = cuv_clamp (side * (blob->right + 1), 0, job->src.plane[0].width) - x,
            height = cuv_clamp (side * (blob->bottom + 1), 0, job->src.plane[0].height) - y;

  return (CuvMotionBox){ { x, y, width, height },
    cuv_clamp (blob->area * side * side, 0, width * height) };
}

/* Keeps the list sorted. Returns whether it has become shorter. */
static bool
join_boxes (CuvMotionList *found, int reach)
{
  CuvMotionBox *boxes = found->boxes;
  const int before = found->count;

  found->count = 0;
  for (int i = 0; i < before; i++) {
    const CuvMotionBox part = boxes[i];
    int at = 0;

    while (at < found->count && !join_box (&boxes[at], part, reach))
      at++;
    if (at == found->count)
      boxes[found->count++] = part;
    for (; at > 0 && boxes[at].area > boxes[at - 1].area; at--) {
      const CuvMotionBox larger = boxes[at];

      boxes[at] = boxes[at - 1];
      boxes[at - 1] = larger;
    }
  }
  return found->count < before;
}

static void
list_boxes (const CuvMotionJob *job, const CuvBlobList *blobs, CuvMotionList *found)
{
  found->count = blobs->count;
  for (int i = 0; i < blobs->count; i++)
    found->boxes[i] = box_of (job, &blobs->blobs[i]);
  /* A box that has grown may hold others. */
  for (int pass = 0; pass < MOST_JOINING_PASSES && join_boxes (found, 4 * job->side); pass++)
    continue;
}

bool
cuv_motion (CuvRunner *runner, CuvMotionState *state, const CuvMotion *params, const CuvImage *src,
    CuvMotionList *found)
{
  CuvMotionJob job = plan (params, src);
  const size_t cells = (size_t) job.across * job.down;
  const int layout[] = { src->plane[0].width, src->plane[0].height, src->plane[0].depth,
    job.n_components, params->rgb, params->black };
  const CuvKey key[] = { { layout, sizeof layout } };
  const CuvBlobs parts = { 0, CUV_POLARITY_BRIGHT, 8,
    (int) ceil ((double) params->min_area / (job.side * job.side)), 0, CUV_MOTION_MAX_BOXES };
  CuvBlobList blobs;

  state->model =
      CUV_HISTORY_OPEN (runner, &state->history, sizeof (CuvMotionScene) + cells * CELL_BYTES, key);
  job.mask = cuv_reserve (runner, &state->mask, cells);
  job.picture = cuv_scratch (runner, cells * (sizeof (CuvTimedTint) + 1));
  if (!state->model || !job.mask || !job.picture)
    return false;
  place_model (&job, state);
  state->swapped = !state->swapped;
  job.scores = (uint8_t *) (job.picture + cells);

  const CuvPlane mask = mask_of (&job);
  if (!CUV_RUN (cuv_motion_steps, runner, &job) ||
      !CUV_RUN (cuv_blobs, runner, &state->blobs, &parts, &mask, &blobs))
    return false;
  list_boxes (&job, &blobs, found);
  return true;
}

bool
cuv_motion_view (CuvRunner *runner, CuvMotionState *state, const CuvMotion *params,
    CuvMotionView view, const CuvImage *src, const CuvImage *dst)
{
  CuvMotionJob job = plan (params, src);
  const CuvPlane mask = mask_of (&job);

  place_model (&job, state);
  if (view == CUV_MOTION_BACKGROUND)
    return CUV_RUN (cuv_pass, runner, CUV_CHROMA_FILTER, src, dst) &&
        CUV_RUN (cuv_motion_draw, runner, &job, NULL, dst);

  const uint32_t *bits = cuv_blob_bits (runner, &state->blobs, &mask);
  return bits && CUV_RUN (cuv_motion_draw, runner, &job, bits, dst);
}
