/* Histograms of floats whose size is not known beforehand, for quantiles that are the same on every
 * run and in both versions. An octave has 8 bins. */
#pragma once

#include <math.h>
#include <string.h>

#include "core/image.h"

#define CUV_LOG_BINS 256
#define CUV_LOG_SHIFT 20 /* The bits of a float below its bin. */

/* Either 32 octaves from 2^lowest, or 16 on each side of zero. The outer bins take all beyond. */
typedef struct {
  int lowest;
  bool is_signed;
} CuvLogScale;

CUV_INLINE int
cuv_log_bin (CuvLogScale scale, float value)
{
  const int half = CUV_LOG_BINS / 2;
  int bits;

  memcpy (&bits, &value, sizeof bits);

  const int step = ((bits & INT32_MAX) >> CUV_LOG_SHIFT) - 8 * (127 + scale.lowest);
  if (!scale.is_signed)
    return cuv_clamp (step, 0, CUV_LOG_BINS - 1);
  return bits < 0 ? half - 1 - cuv_clamp (step, 0, half - 1) : half + cuv_clamp (step, 0, half - 1);
}

/* Where a bin starts. The bins next to zero start or end there. */
CUV_INLINE float
cuv_log_edge (CuvLogScale scale, int bin)
{
  const int step = scale.is_signed ? bin - CUV_LOG_BINS / 2 : bin;
  const int bits =
      step ? ((step < 0 ? -step : step) + 8 * (127 + scale.lowest)) << CUV_LOG_SHIFT : 0;
  float edge;

  memcpy (&edge, &bits, sizeof edge);
  return step < 0 ? -edge : edge;
}

/* The value with `rank` others before it, counted from the bin `first`, or 0 if there is none. */
CUV_INLINE float
cuv_log_value_at (CuvLogScale scale, const int *counts, int first, int rank)
{
  for (int bin = first; bin < CUV_LOG_BINS; rank -= counts[bin++]) {
    if (rank < counts[bin]) {
      const float low = cuv_log_edge (scale, bin), high = cuv_log_edge (scale, bin + 1);

      return low + (high - low) * (((float) rank + 0.5f) / (float) counts[bin]);
    }
  }
  return 0;
}

static inline float
cuv_log_quantile (CuvLogScale scale, const int *counts, int percent)
{
  int total = 0;

  for (int bin = 0; bin < CUV_LOG_BINS; bin++)
    total += counts[bin];
  return cuv_log_value_at (scale, counts, 0, total * percent / 100);
}

#ifdef __CUDACC__
#include "core/scan.cuh"

/* The same for a whole warp, whose lanes all get the result. */
static __device__ __forceinline__ float
warp_log_quantile (CuvLogScale scale, const int *counts, int percent)
{
  const int each = CUV_LOG_BINS / 32, first = threadIdx.x % 32 * each;
  int own = 0;

  for (int i = 0; i < each; i++)
    own += counts[first + i];

  const int through = running_sum (own), rank = __shfl_sync (~0u, through, 31) * percent / 100;
  const bool has_it = through - own <= rank && rank < through;
  const float value = has_it ? cuv_log_value_at (scale, counts, first, rank - through + own) : 0;
  return __shfl_sync (~0u, value, __ffs (__ballot_sync (~0u, has_it) | 1u << 31) - 1);
}
#endif
