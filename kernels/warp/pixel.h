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

/* Linear interpolation of 8-bit pixels with three or four channels has integer weights, because the
 * GPU then adds two products in one instruction. It is within 0.02 of the exact value. */
#define CUV_WARP_WEIGHT_BITS 15

CUV_INLINE bool
cuv_warp_has_weights (int bytes, int channels, int taps)
{
  return bytes == 1 && channels >= 3 && taps == 2;
}

/* For the upper and the lower row, the left weight in the low half and the right one above it. */
CUV_INLINE void
cuv_warp_weights (float across, float down, uint32_t weights[2])
{
  /* The low bits of the floats from here on count in the weights' unit. */
  const float base = 1 << (23 - CUV_WARP_WEIGHT_BITS), right = across + base, lower = down + base;
  const uint32_t both = cuv_float_bits (fmaf (right - base, lower - base, base));

  /* The bits of `base` cancel. */
  weights[1] = cuv_float_bits (lower) + both * 0xffff;
  weights[0] = (1 << CUV_WARP_WEIGHT_BITS) + cuv_float_bits (base) +
      cuv_float_bits (right) * 0xffff - weights[1];
}

CUV_INLINE float
cuv_warp_weigh (float samples[2][4], float across, float down)
{
  uint32_t weights[2];
  float sum = 0;

  cuv_warp_weights (across, down, weights);
  for (int j = 0; j < 2; j++)
    sum +=
        samples[j][0] * (float) (weights[j] & 0xffff) + samples[j][1] * (float) (weights[j] >> 16);
  return sum * (1.0f / (1 << CUV_WARP_WEIGHT_BITS));
}

CUV_INLINE bool
cuv_warp_is_outside (const CuvPlane *src, float x, float y)
{
  return x < -0.5f || y < -0.5f || x > (float) src->width - 0.5f || y > (float) src->height - 0.5f;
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
  if (plane->backdrop.data && cuv_warp_is_outside (src, x, y)) {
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
    float samples[4][4] = { { 0 } }, down[4] = { 0 };

    for (int j = 0; j < taps; j++) {
      for (int i = 0; i < taps; i++)
        samples[j][i] = (float) (rows[j] < 0 || columns[i] < 0
                ? plane->fill[c]
                : cuv_load (src, cuv_row (src, rows[j]) + c * src->bytes, columns[i]));
      down[j] = cuv_interpolate (taps, samples[j], x - left);
    }

    const float value = cuv_warp_has_weights (src->bytes, channels, taps)
        ? cuv_warp_weigh (samples, x - left, y - top)
        : cuv_interpolate (taps, down, y - top);
    values[c] = cuv_add_product (0, 1, cuv_warp_finish (plane, c, value));
  }
}

CUV_END_DECLS
