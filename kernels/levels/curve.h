/* What becomes of one sample. With v the sample, d the dark frame's (or black), and f the flat
 * frame's:
 *
 *   x = black + (v - d) * mean (f - d) / (f - d) * gain
 *   t = (x - low) / (high - low), clamped to 0..1
 *   result = out_black + (out_white - out_black) * t ^ (1 / gamma)
 *
 * Without a flat frame, or where f <= d, the quotient is 1.
 *
 * A gamma above 1 is infinitely steep at t = 0, so x - low is never the difference of two rounded
 * floats. The power needs no library function, which would differ between C and CUDA: it is a table
 * entry for the float's exponent, times a polynomial of its mantissa. */
#pragma once

#include "core/rounding.h"

CUV_BEGIN_DECLS

#define CUV_MIN_GAMMA 0.1
#define CUV_MAX_GAMMA 10.0
#define CUV_MAX_GAIN 65535.0
#define CUV_POWER_TERMS 9 /* Enough for 16 bits at those gammas. */
#define CUV_OCTAVES 128

/* Channels are in the order of memory. */
typedef struct {
  int black, out_black, out_white;
  double low, high; /* low is the lower. */
  double gamma;
  double gains[3]; /* From 0 to CUV_MAX_GAIN. */
  double means[3]; /* mean (f - d), which must be positive, or 0 without a flat frame. */
} CuvCurveSettings;

/* From a channel's sample to t. */
typedef struct {
  /* Without frames: t = (v - origin) * slope + offset. The origin is the sample nearest to t = 0.
   */
  int origin;
  float slope, offset;
  /* With frames: t = ((v - d) * gain - (f - d) * low) * unit / (f - d). */
  float unit;
  int64_t gain, low;
  /* These stand in for gain and f - d where the quotient is 1. */
  int64_t plain_gain;
  int plain_flat;
} CuvLine;

typedef struct {
  CuvLine line[3];
  int black, out_black;
  float span;
  bool straight; /* Gamma is 1. */
  float power[CUV_POWER_TERMS]; /* (mantissa / 2) ^ (1 / gamma), in powers of mantissa - 1.5. */
} CuvFormula;

typedef struct {
  uint8_t bytes[4][256]; /* The results for 8 bits without frames. The fourth channel is alpha. */
  float octaves[CUV_OCTAVES]; /* By a float's biased exponent: the result at the octave's top. */
} CuvCurveTables;

typedef struct {
  CuvFormula formula;
  CuvCurveTables tables;
} CuvCurve;

void cuv_curve_plan (CuvCurve *curve, const CuvCurveSettings *settings);

/* Fills in the results without frames, for all samples of a depth. */
void cuv_curve_tabulate (const CuvCurve *curve, int channel, int depth, uint16_t *results);

CUV_INLINE float
cuv_line_at (const CuvLine *line, int value)
{
  return fmaf (cuv_difference (value, line->origin), line->slope, line->offset);
}

/* Without a flat frame, pass 0 for it. */
CUV_INLINE float
cuv_line_with_frames (const CuvLine *line, int value, int dark, int flat)
{
  const bool alive = flat > dark;
  const int divisor = alive ? flat - dark : line->plain_flat;
  const int64_t above =
      (value - dark) * (alive ? line->gain : line->plain_gain) - divisor * line->low;

  return (float) above * line->unit * cuv_reciprocal ((float) divisor);
}

/* The result for t. `straight` is the formula's, apart so that a kernel can test it once. */
CUV_INLINE int
cuv_curve_result (const CuvFormula *formula, const float *octaves, bool straight, float t)
{
  /* 1 itself would start an octave of its own. */
#ifdef __CUDA_ARCH__
  t = fminf (__saturatef (t), 0.99999994f);
#else
  t = fminf (fmaxf (t, 0), 0.99999994f);
#endif
  if (straight)
    return cuv_add_product (formula->out_black, t, formula->span);

  const uint32_t bits = cuv_float_bits (t);
  const float z = cuv_bits_float ((bits & 0x7fffff) | 0x3f800000) - 1.5f;
  float power = formula->power[CUV_POWER_TERMS - 1];

  for (int i = CUV_POWER_TERMS - 2; i >= 0; i--)
    power = fmaf (power, z, formula->power[i]);
  return cuv_add_product (formula->out_black, power, octaves[(bits >> 23) % CUV_OCTAVES]);
}

CUV_END_DECLS
