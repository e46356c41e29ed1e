/* One picture from two of the same size and depth, sample by sample. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_COMBINE_MIN,
  CUV_COMBINE_MAX,
  CUV_COMBINE_DIFFERENCE, /* Absolute. */
} CuvCombine;

CUV_INLINE int
cuv_combine_samples (CuvCombine mode, int a, int b)
{
  const int low = a < b ? a : b, high = a < b ? b : a;

  return mode == CUV_COMBINE_MIN ? low : mode == CUV_COMBINE_MAX ? high : high - low;
}

/* dst has the channels of a, or if that is one, it may have more that stay as they are. A fourth
 * channel is alpha, and is a's. Unlike elsewhere, dst may be a or b. */
bool cuv_combine_c (
    CuvRunner *runner, CuvCombine mode, const CuvImage *a, const CuvImage *b, const CuvImage *dst);
bool cuv_combine_cuda (
    CuvRunner *runner, CuvCombine mode, const CuvImage *a, const CuvImage *b, const CuvImage *dst);

CUV_END_DECLS
