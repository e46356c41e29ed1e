/* Histogram equalisation of the first plane, which has one channel. The others are copied.
 * On full-range samples the first two modes equal OpenCV's exactly, which fixes the order of every
 * float32 operation below. "rne" rounds to nearest, ties to even, and F is the full scale.
 *
 * Global (equalizeHist). With m the lowest occupied level of N samples, level v becomes
 * rne ((h[m + 1] + ... + h[v]) * (F / (N - h[m]))). A constant picture is unchanged.
 *
 * CLAHE. Unless both sides divide by the grid, the picture is extended right and down to the next
 * larger multiple, with reflect-101. Each tile's histogram is cut to the limit, the excess is
 * spread over all levels, and level v becomes rne ((h[0] + ... + h[v]) * (F / area)). A sample
 * blends the look-up tables (LUTs) of the four nearest tile centres, first across and then down.
 *
 * Stretch. The levels at two percentiles become 0 and F, with a straight line between them. If they
 * are one level, the picture is unchanged.
 *
 * Limited-range samples are expanded to full range first and compressed afterwards. */
#pragma once

#include "core/history.h"
#include "relight/relight.h"

CUV_BEGIN_DECLS

#define CUV_HISTEQ_MAX_TILES 64
/* Of all tiles together. Each takes up to 8 bytes, or 12 with smoothing. */
#define CUV_HISTEQ_MAX_LEVELS (1 << 26)

typedef enum {
  CUV_HISTEQ_GLOBAL,
  CUV_HISTEQ_CLAHE,
  CUV_HISTEQ_STRETCH,
} CuvHisteqMode;

typedef struct {
  CuvHisteqMode mode;
  bool limited; /* Black is 16 and white 235, shifted up to the depth. */
  double clip_limit; /* In multiples of a tile's mean count per level. 0 means no limit. */
  int tiles_x, tiles_y; /* 1 to CUV_HISTEQ_MAX_TILES. */
  double low_percentile, high_percentile; /* Ranks as the rank filter's. */
  double strength; /* From 0, the input, to 1. */

  /* The last frame's share of each LUT, unless the scene has been cut: see cuv_scene_change. */
  double smoothing;
} CuvHisteq;

typedef struct {
  /* The smoothed LUTs. They start again when the depth changes, or any parameter but strength and
   * smoothing. */
  CuvHistory history;
  CuvCache tally; /* The GPU's counts. */
  CuvBuffer luma, new_luma; /* For RGB. */
} CuvHisteqState;

bool cuv_histeq_c (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvImage *src, const CuvImage *dst);
bool cuv_histeq_cuda (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvImage *src, const CuvImage *dst);

/* These two are for either kind of runner. */

/* For YUV whose chroma follows the luma, by cuv_chroma. */
bool cuv_histeq_yuv (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvSites *sites, const CuvImage *src, const CuvImage *dst);
/* For RGB: equalises its luma, and gives it the result by cuv_relight. `components` is the source
 * as cuv_luma takes it. */
bool cuv_histeq_rgb (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvRelight *relight, const CuvImage *components, const CuvImage *src,
    const CuvImage *dst);
/* The part of that for packed 8-bit pixels and one LUT, which needs no planes of luma. */
bool cuv_histeq_packed_cuda (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvRelight *relight, bool blue_first, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
