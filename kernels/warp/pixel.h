/* The definition of a warped pixel, which C and CUDA share. */
#pragma once

#include "warp/map.h"

CUV_BEGIN_DECLS

/* All that the warp of one plane needs. */
typedef struct {
  CuvWarpMap map;
  CuvPlane src, dst, backdrop; /* The last may have no data. */
  CuvWarpMethod method;
  CuvBorder border;
  int fill[4];
  bool relights;
  float gain, offset;
} CuvWarpPlane;

CuvWarpPlane cuv_warp_plane (
    const CuvWarp *params, const CuvImage *src, const CuvImage *dst, int index);

/* How many samples along each axis make a pixel. `nearest` is `linear` at whole positions. */
CUV_INLINE int
cuv_warp_taps (CuvWarpMethod method)
{
  return method == CUV_WARP_BICUBIC ? 4 : 2;
}

/* Brings any position into the range in which floats hold fractions. NaN is far outside too. */
CUV_INLINE float
cuv_warp_limit (float position)
{
  const float far = 1 << 22;

  return position > -far ? (position < far ? position : far) : -far;
}

CUV_INLINE float
cuv_warp_snap (float position)
{
  return floorf (position + 0.5f);
}

/* The value at t, from 0 to 1, between the middle two of the samples. */
CUV_INLINE float
cuv_interpolate (int taps, const float *samples, float t)
{
  if (taps == 2)
    return fmaf (t, samples[1] - samples[0], samples[0]);

  const float a = -0.75f, u = 1 - t, outer = a * t * u;
  const float first = outer * u, last = outer * t;
  const float third = fmaf (fmaf (a + 2, u, -(a + 3)), u * u, 1);

  /* As differences, so that a flat picture stays exactly flat. */
  return fmaf (first, samples[0] - samples[1],
      fmaf (last, samples[3] - samples[1], fmaf (third, samples[2] - samples[1], samples[1])));
}

/* Relights a value, and keeps it in range. */
CUV_INLINE float
cuv_warp_finish (const CuvWarpPlane *plane, int channel, float value)
{
  const float full = (float) cuv_full_scale (&plane->dst);

  if (channel < 3)
    value = fmaf (plane->gain, value, plane->offset);
  return value > 0 ? (value < full ? value : full) : 0;
}

/* The code values of the output's pixel (column, row). `channels` and `taps` are the plane's, as
 * arguments so that a caller can make them constants. */
CUV_INLINE void
cuv_warp_pixel (const CuvWarpPlane *plane, int channels, int taps, int column, int row, int *values)
{
  const CuvPlane *src = &plane->src;
  float x, y;

  cuv_warp_positions (&plane->map, (float) column, (float) row, 1, &x, &y);
  x = cuv_warp_limit (x);
  y = cuv_warp_limit (y);
  if (plane->backdrop.data &&
      (x < -0.5f || y < -0.5f || x > (float) src->width - 0.5f || y > (float) src->height - 0.5f)) {
    for (int c = 0; c < channels; c++)
      values[c] = cuv_load (
          &plane->backdrop, cuv_row (&plane->backdrop, row) + c * plane->backdrop.bytes, column);
    return;
  }
  if (plane->method == CUV_WARP_NEAREST) {
    x = cuv_warp_snap (x);
    y = cuv_warp_snap (y);
  }

  const float left = floorf (x), top = floorf (y);
  int columns[4], rows[4];
  for (int i = 0; i < taps; i++) {
    columns[i] = cuv_border_index ((int) left + i + 1 - taps / 2, src->width, plane->border);
    rows[i] = cuv_border_index ((int) top + i + 1 - taps / 2, src->height, plane->border);
  }
  for (int c = 0; c < channels; c++) {
    float across[4] = { 0 }, down[4] = { 0 };

    for (int j = 0; j < taps; j++) {
      for (int i = 0; i < taps; i++)
        across[i] = (float) (rows[j] < 0 || columns[i] < 0
                ? plane->fill[c]
                : cuv_load (src, cuv_row (src, rows[j]) + c * src->bytes, columns[i]));
      down[j] = cuv_interpolate (taps, across, x - left);
    }
    values[c] =
        cuv_add_product (0, 1, cuv_warp_finish (plane, c, cuv_interpolate (taps, down, y - top)));
  }
}

CUV_END_DECLS
