/* What both versions of redaction share: the blocks of a box, and their colours. A colour is a
 * pixel of one plane as it is stored, in the low bytes of a word. */
#pragma once

#include "redact/redact.h"

CUV_BEGIN_DECLS

/* Index 0 is across and 1 is down. */
typedef struct {
  int16_t start[2], end[2], blocks[2];
  int16_t size, masked;
  float per_pixel; /* 1 / size */
  int first_block; /* How many blocks the covers before this one have. */
} CuvCover;

typedef struct {
  const CuvCover *covers; /* Without repeats. The first that has a sample gives it its value. */
  int n_covers;
  int64_t pixels, blocks; /* Of all covers. */
  int largest_block; /* In pixels. */
} CuvCovers;

/* One plane of the job. Unless the method is fill, it has either `means` or `sums`. */
typedef struct {
  CuvPlane src;
  int halved[2];
  uint32_t fill;
  uint32_t *means; /* The colour of every block. */
  /* For each channel, height rows of width + 1 totals: of the samples to the left, in this row and
   * in those above it in its band. Bands keep the totals within 32 bits. */
  uint32_t *sums;
  int band; /* In rows: a power of two, up to CUV_REDACT_BAND. */
} CuvRedactLayer;

#define CUV_REDACT_BAND 32

typedef struct {
  CuvRedactLayer layer[CUV_MAX_PLANES];
  const uint8_t *mask;
} CuvRedactLayers;

bool cuv_redact_plan_covers (
    CuvRunner *runner, CuvRedactState *state, const CuvRedact *params, CuvCovers *covers);
/* Takes scratch memory for the means, or with `from_sums` for the sums. Those cost the same however
 * many and however large the blocks are. */
bool cuv_redact_plan_layers (CuvRunner *runner, const CuvRedact *params, const CuvCovers *covers,
    bool from_sums, const CuvImage *src, CuvRedactLayers *layers);

/* The first sample of a block, or for the number of blocks the end of the last. */
CUV_INLINE int
cuv_block_start (const CuvRedactLayer *layer, const CuvCover *cover, int axis, int block)
{
  const int halved = layer->halved[axis];

  if (block == 0)
    return cover->start[axis] >> halved;
  return (halved +
             (block == cover->blocks[axis] ? cover->end[axis]
                                           : cover->start[axis] + block * cover->size)) >>
      halved;
}

CUV_INLINE CuvRect
cuv_block_samples (const CuvRedactLayer *layer, const CuvCover *cover, int column, int row)
{
  const int x = cuv_block_start (layer, cover, 0, column),
            y = cuv_block_start (layer, cover, 1, row);
  const CuvRect rect = { x, y, cuv_block_start (layer, cover, 0, column + 1) - x,
    cuv_block_start (layer, cover, 1, row + 1) - y };

  return rect;
}

CUV_INLINE CuvRect
cuv_cover_samples (const CuvRedactLayer *layer, const CuvCover *cover)
{
  const CuvRect pixels = { cover->start[0], cover->start[1], cover->end[0] - cover->start[0],
    cover->end[1] - cover->start[1] };

  return cuv_halve_rect (pixels, layer->halved[0], layer->halved[1]);
}

/* Where a sample is, in blocks. Up to CUV_MAX_SIDE, rounding cannot change the whole part. */
CUV_INLINE float
cuv_block_position (const CuvRedactLayer *layer, const CuvCover *cover, int axis, int sample)
{
  const int pixel = (sample << layer->halved[axis]) - cover->start[axis];

  return ((float) (pixel < 0 ? 0 : pixel) + 0.5f) * cover->per_pixel;
}

CUV_INLINE int
cuv_block_of (const CuvRedactLayer *layer, const CuvCover *cover, int axis, int sample)
{
  const int block = (int) cuv_block_position (layer, cover, axis, sample);

  return block < cover->blocks[axis] ? block : cover->blocks[axis] - 1;
}

CUV_INLINE bool
cuv_is_marked (const CuvRedactLayers *layers, const CuvRedactLayer *layer, int x, int y)
{
  const int width = layers->layer[0].src.width, height = layers->layer[0].src.height;
  const int left = x << layer->halved[0], top = y << layer->halved[1];
  const int right = cuv_clamp (left + layer->halved[0], 0, width - 1);
  const uint8_t *upper = layers->mask + top * width,
                *lower = layers->mask + cuv_clamp (top + layer->halved[1], 0, height - 1) * width;

  return upper[left] | upper[right] | lower[left] | lower[right];
}

/* A channel's part of a colour. */
CUV_INLINE uint32_t
cuv_to_color (const CuvPlane *plane, int channel, uint32_t value)
{
  return value << (plane->shift + 8 * plane->bytes * channel);
}

CUV_INLINE float
cuv_from_color (const CuvPlane *plane, int channel, uint32_t color)
{
  return (float) (color >> (plane->shift + 8 * plane->bytes * channel) & cuv_full_scale (plane));
}

CUV_INLINE uint32_t *
cuv_sums_row (const CuvRedactLayer *layer, int channel, int y)
{
  return layer->sums + (size_t) (channel * layer->src.height + y) * (layer->src.width + 1);
}

CUV_INLINE uint32_t
cuv_mean_from_sums (const CuvRedactLayer *layer, CuvRect rect)
{
  const int bottom = rect.y + rect.height - 1, count = rect.width * rect.height;
  uint32_t color = 0;

  for (int c = 0; c < cuv_color_channels (&layer->src); c++) {
    uint64_t sum = count / 2;

    for (int y = rect.y; y <= bottom; y = (y | (layer->band - 1)) + 1) {
      const uint32_t *row = cuv_sums_row (layer, c, cuv_clamp (y | (layer->band - 1), 0, bottom));

      sum += row[rect.x + rect.width] - row[rect.x];
    }
    if (rect.y & (layer->band - 1)) {
      const uint32_t *above = cuv_sums_row (layer, c, rect.y - 1);

      sum -= above[rect.x + rect.width] - above[rect.x];
    }
    color |= cuv_to_color (&layer->src, c, (uint32_t) (sum / count));
  }
  return color;
}

/* The blur. */

/* How far a sample is through its block. The spline is flat beyond the last block's square. */
CUV_INLINE float
cuv_block_phase (
    const CuvRedactLayer *layer, const CuvCover *cover, int axis, int block, int sample)
{
  const float phase = cuv_block_position (layer, cover, axis, sample) - (float) block;

  return phase < 1 ? phase : 1;
}

/* The spline within a block, from its value and those of the blocks before and after it. */
CUV_INLINE float
cuv_spline (const float values[3], float phase)
{
  const float before = values[0], own = values[1], after = values[2];

  return 0.5f * (before + own) + phase * (own - before + phase * (0.5f * (before + after) - own));
}

/* The first pass, down each of the three columns of 3x3 colours in raster order. */
CUV_INLINE void
cuv_blur_down (
    const CuvPlane *plane, int channel, const uint32_t colors[9], float phase, float columns[3])
{
  for (int i = 0; i < 3; i++) {
    const float values[3] = { cuv_from_color (plane, channel, colors[i]),
      cuv_from_color (plane, channel, colors[i + 3]),
      cuv_from_color (plane, channel, colors[i + 6]) };

    columns[i] = cuv_spline (values, phase);
  }
}

CUV_INLINE int
cuv_blur_across (const float columns[3], float phase)
{
  return (int) (cuv_spline (columns, phase) + 0.5f);
}

CUV_END_DECLS
