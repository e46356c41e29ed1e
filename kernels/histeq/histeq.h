/* Histogram equalisation of the first plane, which has one 8-bit channel. The others are copied.
 * On full-range samples both modes equal OpenCV's exactly, which fixes the order of every float32
 * operation below; "rne" rounds to nearest, ties to even.
 *
 * Global (equalizeHist). With m the lowest occupied level of N samples, level v becomes
 * rne ((h[m + 1] + ... + h[v]) * (255 / (N - h[m]))). A constant picture is unchanged.
 *
 * CLAHE. Unless both sides divide by the grid, the picture is extended right and down to the next
 * larger multiple, with reflect-101. Each tile's histogram is cut to the limit, the excess is
 * spread over all levels, and level v maps to rne ((h[0] + ... + h[v]) * (255 / area)). A sample
 * blends the maps of the four nearest tile centres, first across and then down.
 *
 * Limited-range samples are expanded to full range first and compressed afterwards. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_HISTEQ_MAX_TILES 64

typedef enum {
  CUV_HISTEQ_GLOBAL,
  CUV_HISTEQ_CLAHE,
} CuvHisteqMode;

typedef struct {
  CuvHisteqMode mode;
  bool limited; /* Black is 16 and white 235. */
  double clip_limit; /* In multiples of a tile's mean count per level. 0 means no limit. */
  int tiles_x, tiles_y; /* 1 to CUV_HISTEQ_MAX_TILES. */
} CuvHisteq;

typedef struct {
  int tiles_x, tiles_y;
  int width, height; /* Of one tile. */
  int limit; /* The largest count that a level keeps. */
} CuvTileGrid;

/* Global equalisation has a single tile. */
CuvTileGrid cuv_histeq_grid (const CuvHisteq *params, const CuvPlane *plane);

CUV_INLINE int
cuv_expand_range (int value, bool limited)
{
  return limited ? ((cuv_clamp (value, 16, 235) - 16) * 255 + 109) / 219 : value;
}

CUV_INLINE unsigned
cuv_compress_range (unsigned value, bool limited)
{
  return limited ? 16 + (value * 219 + 127) / 255 : value;
}

/* A level's share of what the limit cut off. The remainder goes to evenly spaced levels. */
CUV_INLINE int
cuv_share_of_excess (int level, int excess)
{
  const int remainder = excess % 256, spacing = remainder ? 256 / remainder : 1;

  return excess / 256 + (level % spacing == 0 && level / spacing < remainder);
}

bool cuv_histeq_c (
    CuvRunner *runner, const CuvHisteq *params, const CuvImage *src, const CuvImage *dst);
bool cuv_histeq_cuda (
    CuvRunner *runner, const CuvHisteq *params, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
