/* Where a plane's samples come from. C and CUDA share this, so that they round alike. */
#pragma once

#include "core/rounding.h"
#include "warp/warp.h"

CUV_BEGIN_DECLS

typedef struct {
  /* From an output sample to an input sample or, with a lens, to the plane at a depth of 1. */
  float matrix[9];
  bool perspective;
  CuvLensModel lens;
  bool rational; /* The standard model has a denominator. */
  float k[8], focal[2], centre[2];
} CuvWarpMap;

CuvWarpMap cuv_warp_map (const CuvWarp *params, int plane);
/* The first plane's matrix, before it is rounded. */
void cuv_warp_matrix (const CuvWarp *params, double matrix[9]);

/* At a horizon the result is huge, but the same number in both versions. */
CUV_INLINE float
cuv_warp_reciprocal (float value)
{
  return cuv_reciprocal (fabsf (value) > 1e-30f && fabsf (value) < 1e30f ? value : 1e-30f);
}

CUV_INLINE void
cuv_distort_standard (const CuvWarpMap *map, bool rational, float *x, float *y)
{
  const float *k = map->k, r2 = fmaf (*x, *x, *y * *y);
  float scale = fmaf (fmaf (fmaf (k[4], r2, k[1]), r2, k[0]), r2, 1);

  if (rational)
    scale *= cuv_warp_reciprocal (fmaf (fmaf (fmaf (k[7], r2, k[6]), r2, k[5]), r2, 1));
  /* Both tangential terms have this factor in common. */
  scale = fmaf (2, fmaf (k[2], *y, k[3] * *x), scale);
  *x = fmaf (fmaf (*x, scale, k[3] * r2), map->focal[0], map->centre[0]);
  *y = fmaf (fmaf (*y, scale, k[2] * r2), map->focal[1], map->centre[1]);
}

/* atan (t) / t from the square of t, up to 1: Abramowitz and Stegun 4.4.49. The libraries' atanf
 * would differ between the versions. */
CUV_INLINE float
cuv_atan_ratio (float square)
{
  float sum = fmaf (0.0028662257f, square, -0.0161657367f);

  sum =
      fmaf (fmaf (fmaf (sum, square, 0.0429096138f), square, -0.07528964f), square, 0.1065626393f);
  sum = fmaf (
      fmaf (fmaf (sum, square, -0.1420889944f), square, 0.1999355085f), square, -0.3333314528f);
  return fmaf (sum, square, 1);
}

CUV_INLINE void
cuv_distort_fisheye (const CuvWarpMap *map, float *x, float *y)
{
  const float *k = map->k, r2 = fmaf (*x, *x, *y * *y);
  float ratio; /* Of the ray's angle to its radius. */

  if (r2 > 1) {
    const float inverse = cuv_warp_reciprocal (sqrtf (r2));

    ratio = inverse * fmaf (-inverse, cuv_atan_ratio (inverse * inverse), 1.57079633f);
  } else {
    ratio = cuv_atan_ratio (r2);
  }

  const float a2 = ratio * ratio * r2;
  const float scale = ratio * fmaf (fmaf (fmaf (fmaf (k[3], a2, k[2]), a2, k[1]), a2, k[0]), a2, 1);
  *x = fmaf (*x * scale, map->focal[0], map->centre[0]);
  *y = fmaf (*y * scale, map->focal[1], map->centre[1]);
}

/* Takes points through the lens, if there is one. They share the branches. */
CUV_INLINE void
cuv_distort (const CuvWarpMap *map, int count, float *x, float *y)
{
  if (map->lens == CUV_LENS_NONE)
    return;
  if (map->lens == CUV_LENS_FISHEYE) {
    for (int i = 0; i < count; i++)
      cuv_distort_fisheye (map, x + i, y + i);
  } else if (map->rational) {
    for (int i = 0; i < count; i++)
      cuv_distort_standard (map, true, x + i, y + i);
  } else {
    for (int i = 0; i < count; i++)
      cuv_distort_standard (map, false, x + i, y + i);
  }
}

/* The positions of `count` samples from (column, row) downwards. They may be infinite or NaN. */
CUV_INLINE void
cuv_warp_positions (const CuvWarpMap *map, float column, float row, int count, float *x, float *y)
{
  const float *m = map->matrix;

  for (int i = 0; i < count; i++) {
    x[i] = fmaf (m[1], row + (float) i, fmaf (m[0], column, m[2]));
    y[i] = fmaf (m[4], row + (float) i, fmaf (m[3], column, m[5]));
  }
  if (map->perspective) {
    for (int i = 0; i < count; i++) {
      const float scale =
          cuv_warp_reciprocal (fmaf (m[7], row + (float) i, fmaf (m[6], column, m[8])));

      x[i] *= scale;
      y[i] *= scale;
    }
  }
  cuv_distort (map, count, x, y);
}

CUV_END_DECLS
