#include <stdlib.h>

#include "redact/blocks.h"

#define AUTOMATIC_BLOCKS 8 /* Along the longer side. */
#define LEAST_AUTOMATIC_SIZE 8

static int
side_of (const CuvCover *cover, int axis)
{
  return cover->end[axis] - cover->start[axis];
}

static CuvCover
make_cover (const CuvRedactBox *box, int size)
{
  const CuvRect rect = box->rect;
  const int longer = rect.width > rect.height ? rect.width : rect.height;

  if (!size)
    size = cuv_clamp (longer / AUTOMATIC_BLOCKS, LEAST_AUTOMATIC_SIZE, CUV_MAX_SIDE);

  CuvCover cover = {
    .start = { (int16_t) rect.x, (int16_t) rect.y },
    .end = { (int16_t) (rect.x + rect.width), (int16_t) (rect.y + rect.height) },
    .size = (int16_t) size,
    .masked = box->masked,
    .per_pixel = 1.0f / (float) size,
  };
  for (int axis = 0; axis < 2; axis++)
    cover.blocks[axis] = (int16_t) cuv_clamp (side_of (&cover, axis) / size, 1, CUV_MAX_SIDE);
  return cover;
}

/* The first block is the smallest, and the last the largest. */
static int
block_area (const CuvCover *cover, int column, int row)
{
  static const CuvRedactLayer pixels;
  const CuvRect block = cuv_block_samples (&pixels, cover, column, row);

  return block.width * block.height;
}

static int
coarsest_first (const void *first, const void *second)
{
  const CuvCover *a = first, *b = second;
  const int keys[] = { block_area (b, 0, 0) - block_area (a, 0, 0), a->start[1] - b->start[1],
    a->start[0] - b->start[0], b->end[1] - a->end[1], b->end[0] - a->end[0] };

  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (keys[i])
      return keys[i];
  return a->masked - b->masked;
}

bool
cuv_redact_plan_covers (
    CuvRunner *runner, CuvRedactState *state, const CuvRedact *params, CuvCovers *covers)
{
  CuvCover *all =
      cuv_reserve_host (runner, &state->covers, cuv_with_room (params->n_boxes * sizeof *all));

  if (!all)
    return false;
  for (int i = 0; i < params->n_boxes; i++)
    all[i] = make_cover (&params->boxes[i], params->size);
  qsort (all, params->n_boxes, sizeof *all, coarsest_first);

  *covers = (CuvCovers){ .covers = all };
  for (int i = 0; i < params->n_boxes; i++) {
    CuvCover cover = all[i];
    const int largest = block_area (&cover, cover.blocks[0] - 1, cover.blocks[1] - 1);

    if (covers->n_covers && coarsest_first (&all[covers->n_covers - 1], &cover) == 0)
      continue;
    /* With more blocks than an int holds, the means come from sums. */
    cover.first_block = (int) (covers->blocks & INT32_MAX);
    all[covers->n_covers++] = cover;
    covers->pixels += side_of (&cover, 0) * side_of (&cover, 1);
    covers->blocks += cover.blocks[0] * cover.blocks[1];
    covers->largest_block = largest > covers->largest_block ? largest : covers->largest_block;
  }
  return true;
}

static size_t
count_words (const CuvPlane *plane, const CuvCovers *covers, bool from_sums)
{
  return from_sums ? (size_t) cuv_color_channels (plane) * plane->height * (plane->width + 1)
                   : cuv_with_room (covers->blocks);
}

bool
cuv_redact_plan_layers (CuvRunner *runner, const CuvRedact *params, const CuvCovers *covers,
    bool from_sums, const CuvImage *src, CuvRedactLayers *layers)
{
  const int *fill = params->fill;
  size_t words = 0;

  *layers = (CuvRedactLayers){ .mask = params->mask };
  for (int i = 0; i < src->n_planes; i++) {
    const CuvPlane *plane = &src->plane[i];
    CuvRedactLayer *layer = &layers->layer[i];

    *layer = (CuvRedactLayer){ *plane, { i && params->halved[0], i && params->halved[1] },
      .band = CUV_REDACT_BAND };
    for (int c = 0; c < cuv_color_channels (plane); c++)
      layer->fill |= cuv_to_color (plane, c, *fill++);
    while ((int64_t) layer->band * plane->width * cuv_full_scale (plane) > UINT32_MAX)
      layer->band /= 2;
    words += count_words (plane, covers, from_sums);
  }
  if (params->method == CUV_REDACT_FILL)
    return true;

  uint32_t *next = cuv_scratch (runner, words * sizeof *next);
  for (int i = 0; next && i < src->n_planes; i++) {
    *(from_sums ? &layers->layer[i].sums : &layers->layer[i].means) = next;
    next += count_words (&src->plane[i], covers, from_sums);
  }
  return next != NULL;
}
