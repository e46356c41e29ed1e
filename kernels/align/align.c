#include "align/align.h"

#include "align/moved.h"
#include "align/plan.h"
#include "align/refine.h"

#define LEAST_TOLERANCE 4 /* Rounding and a codec change a sample by 2 code values. */

static bool
is_too_small (const CuvAlign *params)
{
  return params->region.width < CUV_ALIGN_MIN_SIDE || params->region.height < CUV_ALIGN_MIN_SIDE;
}

bool
cuv_align_is_possible (const CuvAlign *params)
{
  CuvStage stages[CUV_ALIGN_STAGES];

  return is_too_small (params) || cuv_plan_stages (params, stages);
}

static const CuvView *
get_views (CuvRunner *runner, CuvAlignState *state, const CuvAlign *params, const CuvStage *stage)
{
  const int count = stage->search.angles * stage->search.scales;
  const double steps[] = { stage->level, stage->search.angles, stage->angle_step,
    stage->scale_step };
  const CuvKey key[] = { { &params->canvas, sizeof params->canvas },
    { &params->region, sizeof params->region }, { steps, sizeof steps } };
  CuvCache *cache = &state->views[stage->last];
  CuvView *views = CUV_CACHE_OPEN (runner, cache, count * sizeof *views, key);

  if (views && !cache->valid) {
    CuvView *table = cuv_reserve_host (runner, &state->table, count * sizeof *table);

    for (int i = 0; table && i < count; i++)
      table[i] = cuv_plan_view (params, stage, i);
    cache->valid = table &&
        cuv_upload (runner, views, table, count * sizeof *table, "for the search's angles");
  }
  return cache->valid ? views : NULL;
}

static bool
place_arrays (CuvRunner *runner, CuvAlignState *state, CuvSearch *job)
{
  const size_t samples = cuv_detail_samples (job), scores = cuv_score_count (job),
               peaks = scores / 2 + 1;

  job->guesses = cuv_reserve (runner, &state->guesses, sizeof *job->guesses);
  job->peaks = cuv_scratch (
      runner, peaks * sizeof *job->peaks + (scores + samples) * sizeof (float) + 2 * samples);
  if (!job->guesses || !job->peaks)
    return false;
  job->scores = (float *) (job->peaks + peaks);
  job->raw = job->scores + scores;
  job->detail = (int8_t *) (job->raw + samples);
  job->size = job->detail + samples;
  return true;
}

static CuvAlignment
alignment_of (const CuvAlign *params, const CuvVerdict *verdict)
{
  const CuvGuess *guess = &verdict->best.guess;
  const double along = guess->turn.x, across = guess->turn.y;
  /* A level at 8 bits, but a thermal camera may use only a few of its 16-bit values. */
  const double level = params->depth <= 12 ? 1 << (params->depth - 8) : 1;

  return (CuvAlignment){
    /* Adding 0 leaves no negative zero. */
    .pose = { guess->shift.x / params->canvas.shape + 0.0, guess->shift.y + 0.0,
        atan2 (across, along) + 0.0,
        params->model == CUV_ALIGN_SIMILARITY ? hypot (along, across) : 1 },
    .score = fmax (verdict->best.score, 0),
    .best_score = guess->best_score,
    .is_flat = guess->variance < level * level,
    .ambiguous = verdict->best.ambiguous,
    .gain = guess->gain,
    .offset = guess->reference_mean - (double) guess->gain * guess->frame_mean,
    .tolerance = 3 * guess->spread + 25 * guess->noise + LEAST_TOLERANCE,
  };
}

bool
cuv_align (CuvRunner *runner, CuvAlignState *state, const CuvAlign *params, float *reference,
    float *frame, CuvAlignment *found)
{
  *found = (CuvAlignment){ CUV_UNMOVED, .gain = 1 };
  if (is_too_small (params))
    return true;

  CuvStage stages[CUV_ALIGN_STAGES];
  const int count = cuv_plan_stages (params, stages);
  CuvPass passes[CUV_MAX_PASSES];
  CuvVerdict verdict = { 0 };

  if (!count)
    return cuv_fail (runner, "The search range is too large for the region");
  for (CuvStage *stage = stages; stage < stages + count; stage++) {
    CuvSearch *search = &stage->search;

    cuv_plan_sources (params, stage, reference, frame);
    search->views = get_views (runner, state, params, stage);
    if (!search->views || !place_arrays (runner, state, search) ||
        !CUV_RUN (cuv_search, runner, search) ||
        !CUV_RUN (cuv_refine, runner, passes,
            cuv_plan_passes (params, stage, reference, frame, passes), search->guesses,
            stage->last ? &verdict : NULL))
      return false;
  }
  *found = alignment_of (params, &verdict);
  return true;
}

size_t
cuv_align_marks_size (const CuvCanvas *canvas)
{
  return cuv_pyramid_size (cuv_div_up (canvas->width, 2), cuv_div_up (canvas->height, 2));
}

bool
cuv_align_mark (CuvRunner *runner, const CuvCanvas *canvas, float *reference, float *frame,
    const CuvAlignment *found, float *marks)
{
  CuvMoved job = { cuv_pyramid_level (frame, canvas->width, canvas->height, 1),
    cuv_pyramid_level (reference, canvas->width, canvas->height, 1), .gain = (float) found->gain,
    .offset = (float) found->offset, .tolerance = (float) found->tolerance };
  const int width = job.frame.width, height = job.frame.height;
  const CuvPlane plane = { cuv_scratch (runner, (size_t) width * height), width, width, height, 1,
    1, 8, 0 };
  double m[9];

  /* Sample i of level 1 is at pixel 2 i + 1/2. */
  cuv_pose_matrix (cuv_pose_inverse (found->pose, canvas), canvas, m);
  for (int i = 0; i < 6; i++)
    job.to_before[i] = (float) (i % 3 < 2 ? m[i] : m[i] / 2 + (m[i - 2] + m[i - 1] - 1) / 4);
  return plane.data && CUV_RUN (cuv_mark_moved, runner, &job, &plane) &&
      CUV_RUN (cuv_pyramid, runner, &plane, marks);
}
