/* Rank filter: each sample becomes the one of a given rank among the samples of its channel in a
 * window around it. Borders are replicated. Exact; the same as SciPy's rank_filter, and for the
 * median of a square as OpenCV's medianBlur. */
#pragma once

#include "core/cache.h"

CUV_BEGIN_DECLS

#define CUV_MEDIAN_MAX_SIZE 127

typedef enum {
  CUV_SHAPE_SQUARE,
  CUV_SHAPE_CROSS, /* The middle row and column. */
  CUV_SHAPE_DISC, /* dx^2 + dy^2 <= (size / 2)^2 */
} CuvShape;

typedef struct {
  int size; /* Odd, 3 to CUV_MEDIAN_MAX_SIZE. */
  CuvShape shape;
  double percentile; /* Of n samples, rank min (n - 1, floor (n * percentile / 100)). */
  CuvChroma chroma;
} CuvMedian;

typedef struct {
  int radius, samples, rank;
  /* How far the row, or the column, at each distance from the centre extends to either side. */
  int reach[CUV_MEDIAN_MAX_SIZE / 2 + 1];
} CuvWindow;

CuvWindow cuv_median_window (const CuvMedian *params);

typedef struct {
  CuvCache neighbours; /* The window as bit masks, for deep samples on the GPU. */
} CuvMedianState;

bool cuv_median_c (CuvRunner *runner, CuvMedianState *state, const CuvMedian *params,
    const CuvImage *src, const CuvImage *dst);
bool cuv_median_cuda (CuvRunner *runner, CuvMedianState *state, const CuvMedian *params,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
