/* Statistics of the window around each sample, from its plane's integral images.
 *
 * The window starts half its size, rounded down, before the sample, and is cut to the plane. The
 * deviation is the population's. Sauvola's level is mean * (1 + k * (deviation / R - 1)), with R
 * half the scale. Both versions agree exactly. */
#pragma once

#include <math.h>

#include "integral/integral.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_LOCAL_MEAN, /* Halves round up. The only one that needs no squares. */
  CUV_LOCAL_STDDEV,
  CUV_LOCAL_THRESHOLD, /* Full scale where the sample is above Sauvola's level, else 0. */
  CUV_LOCAL_THRESHOLD_LEVEL,
} CuvLocalOutput;

typedef struct {
  CuvLocalOutput output;
  int width, height;
  float k;
} CuvLocal;

CUV_INLINE int
cuv_local_at (const CuvLocal *params, const CuvIntegral *tables, const CuvPlane *src, int x, int y)
{
  const int left = x - params->width / 2, top = y - params->height / 2;
  CuvRect window = { cuv_clamp (left, 0, x), cuv_clamp (top, 0, y), 0, 0 };

  window.width = cuv_clamp (left + params->width, 0, src->width) - window.x;
  window.height = cuv_clamp (top + params->height, 0, src->height) - window.y;

  /* Around a whole number next to the mean, the totals stay exact and floats do not cancel. */
  const int64_t count = window.width * window.height;
  const int64_t sum = (int64_t) cuv_integral_total (tables->sums, tables->wide, src->width, window);
  const float share = 1.0f / (float) count;
  const int pivot = (int) rintf ((float) sum * share);
  const int64_t excess = sum - pivot * count;
  if (params->output == CUV_LOCAL_MEAN)
    return pivot + (2 * excess >= count) - (2 * excess < -count);

  const int64_t spread = (int64_t) cuv_integral_total (tables->squares, true, src->width, window) -
      pivot * (sum + excess);
  const float offset = (float) excess * share;
  const float stddev = sqrtf (fmaxf (fmaf (-offset, offset, (float) spread * share), 0));
  if (params->output == CUV_LOCAL_STDDEV)
    return (int) rintf (stddev);

  const int full = cuv_full_scale (src);
  const float level = fmaf ((float) excess, share, (float) pivot) *
      fmaf (params->k, fmaf (stddev, 2.0f / (float) full, -1), 1);
  if (params->output == CUV_LOCAL_THRESHOLD_LEVEL)
    return (int) rintf (level);
  return (float) cuv_load (src, cuv_row (src, y), x) > level ? full : 0;
}

/* Writes the first channel of dst. The tables are those of src. */
bool cuv_local_c (CuvRunner *runner, const CuvLocal *params, const CuvIntegral *tables,
    const CuvPlane *src, const CuvPlane *dst);
bool cuv_local_cuda (CuvRunner *runner, const CuvLocal *params, const CuvIntegral *tables,
    const CuvPlane *src, const CuvPlane *dst);

CUV_END_DECLS
