/* From two descriptions of colour to a fixed-point matrix and resampling taps. */
#include "convert/convert.h"

#include <math.h>

/* The code value that stands for 0 in a component, and the distance from there to 1. */
typedef struct {
  int zero, span;
} Scale;

static Scale
scale_of (const CuvColor *color, int component)
{
  const int unit = 1 << (color->depth - 8), full = (1 << color->depth) - 1;

  if (color->model == CUV_MODEL_YUV && component > 0)
    return (Scale){ 128 * unit, color->limited ? 224 * unit : full };
  return color->limited ? (Scale){ 16 * unit, 219 * unit } : (Scale){ 0, full };
}

/* Both of these work in place, on components scaled to a span of 1. */

static void
to_rgb (const CuvColor *color, double v[3])
{
  const double y = v[0];

  if (color->model == CUV_MODEL_GRAY) {
    v[1] = v[2] = y;
  } else if (color->model == CUV_MODEL_YUV) {
    v[0] = y + 2 * (1 - color->kr) * v[2];
    v[2] = y + 2 * (1 - color->kb) * v[1];
    v[1] = (y - color->kr * v[0] - color->kb * v[2]) / (1 - color->kr - color->kb);
  }
}

static void
to_yuv (double kr, double kb, double v[3])
{
  const double r = v[0], b = v[2], y = kr * r + (1 - kr - kb) * v[1] + kb * b;

  v[0] = y;
  v[1] = (b - y) / (2 * (1 - kb));
  v[2] = (r - y) / (2 * (1 - kr));
}

static void
plan_matrix (CuvConvert *params, const CuvColor *in, const CuvColor *out)
{
  /* Errors stay below 1/2000 of a level, and 8-bit sums still fit 32 bits. */
  params->precision = 12 + in->depth;
  for (int i = 0; i < 3; i++)
    params->offset[i] = (2 * (int64_t) scale_of (out, i).zero + 1) << (params->precision - 1);

  /* The conversion is linear, so column j is what it makes of one step of input j. */
  for (int j = 0; j < 3; j++) {
    const Scale from = scale_of (in, j);
    double v[3] = { 0 };

    v[j] = 1.0 / from.span;
    to_rgb (in, v);
    if (out->model == CUV_MODEL_YUV)
      to_yuv (out->kr, out->kb, v);
    else if (out->model == CUV_MODEL_GRAY && in->model == CUV_MODEL_YUV)
      to_yuv (in->kr, in->kb, v);
    else if (out->model == CUV_MODEL_GRAY)
      to_yuv (0.299, 0.114, v);

    for (int i = 0; i < (out->model == CUV_MODEL_GRAY ? 1 : 3); i++) {
      params->matrix[i][j] =
          (int32_t) lrint (ldexp (v[i] * scale_of (out, i).span, params->precision));
      params->offset[i] -= (int64_t) params->matrix[i][j] * from.zero;
    }
  }
}

static const CuvTaps unchanged = { 0, 0, { { 0, 4, 0 }, { 0, 4, 0 } } };

static CuvTaps
taps_to_pixels (const CuvColor *in, int axis, bool bilinear)
{
  if (!in->halved[axis])
    return unchanged;
  if (!bilinear)
    return (CuvTaps){ 0, 1, { { 0, 4, 0 }, { 0, 4, 0 } } };
  if (in->cosited[axis])
    return (CuvTaps){ 0, 1, { { 0, 4, 0 }, { 0, 2, 2 } } };
  return (CuvTaps){ 0, 1, { { 1, 3, 0 }, { 0, 3, 1 } } };
}

static CuvTaps
taps_to_chroma (const CuvColor *in, const CuvColor *out, int axis)
{
  if (!out->halved[axis])
    return taps_to_pixels (in, axis, false);
  if (!in->halved[axis] && out->cosited[axis])
    return (CuvTaps){ 1, 0, { { 1, 2, 1 }, { 1, 2, 1 } } };
  if (!in->halved[axis])
    return (CuvTaps){ 1, 0, { { 0, 2, 2 }, { 0, 2, 2 } } };
  if (in->cosited[axis] == out->cosited[axis])
    return unchanged;
  if (out->cosited[axis])
    return (CuvTaps){ 0, 0, { { 1, 3, 0 }, { 1, 3, 0 } } };
  return (CuvTaps){ 0, 0, { { 0, 3, 1 }, { 0, 3, 1 } } };
}

void
cuv_convert_plan (CuvConvert *params, const CuvColor *in, const CuvColor *out, bool bilinear)
{
  *params = (CuvConvert){
    .interpolates = bilinear && (in->halved[0] || in->halved[1]),
    .halves_chroma = out->halved[0],
  };
  plan_matrix (params, in, out);
  for (int axis = 0; axis < 2; axis++) {
    params->to_pixels[0][axis] = unchanged;
    params->to_pixels[1][axis] = params->to_pixels[2][axis] = taps_to_pixels (in, axis, bilinear);
    params->to_chroma[axis] = taps_to_chroma (in, out, axis);
  }
}
