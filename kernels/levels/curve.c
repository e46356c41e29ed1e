#include "levels/curve.h"

#define PI 3.14159265358979323846
/* Times a difference of samples, two such numbers still add up within 63 bits. */
#define FIXED_BITS 45

static CuvLine
plan_line (const CuvCurveSettings *settings, int channel)
{
  const double gain = settings->gains[channel], low = settings->low - settings->black;
  /* Narrower than this is a step anyway, and would overflow a float. */
  const double window = fmax (settings->high - settings->low, 1e-12);
  /* Any number does without a flat frame. A large one leaves the gain more bits. */
  const double mean = settings->means[channel] > 0 ? settings->means[channel] : 1 << 15;
  const double zero = gain > 0 ? settings->black + low / gain : 0;
  CuvLine line = {
    .origin = (int) lrint (fmin (fmax (zero, 0), UINT16_MAX)),
    .slope = (float) (gain / window),
    .plain_flat = (int) ceil (mean),
  };
  const int shift = FIXED_BITS - 1 - ilogb (fmax (fmax (gain * line.plain_flat, fabs (low)), 1));

  line.offset = (float) (((line.origin - settings->black) * gain - low) / window);
  line.unit = (float) ldexp (1 / window, -shift);
  /* Rounded so that a sample exactly at `low` does not come out above it. */
  line.gain = (int64_t) floor (ldexp (gain * mean, shift));
  line.plain_gain = (int64_t) floor (ldexp (gain * line.plain_flat, shift));
  line.low = (int64_t) ceil (ldexp (low, shift));
  return line;
}

/* Interpolates at Chebyshev's nodes: Newton's divided differences, then multiplied out. */
static void
fit_power (float *power, double exponent)
{
  const int n = CUV_POWER_TERMS;
  double nodes[CUV_POWER_TERMS], terms[CUV_POWER_TERMS];

  for (int i = 0; i < n; i++) {
    nodes[i] = cos (PI * (i + 0.5) / n) / 2;
    terms[i] = pow ((nodes[i] + 1.5) / 2, exponent);
  }
  for (int order = 1; order < n; order++)
    for (int i = n - 1; i >= order; i--)
      terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
  for (int node = n - 2; node >= 0; node--)
    for (int i = node; i < n - 1; i++)
      terms[i] -= nodes[node] * terms[i + 1];
  for (int i = 0; i < n; i++)
    power[i] = (float) terms[i];
}

void
cuv_curve_tabulate (const CuvCurve *curve, int channel, int depth, uint16_t *results)
{
  const CuvFormula *formula = &curve->formula;

  for (int value = 0; value < 1 << depth; value++)
    results[value] = (uint16_t) cuv_curve_result (formula, curve->tables.octaves, formula->straight,
        cuv_line_at (&formula->line[channel], value));
}

void
cuv_curve_plan (CuvCurve *curve, const CuvCurveSettings *settings)
{
  const int span = settings->out_white - settings->out_black;
  uint16_t results[256];

  *curve = (CuvCurve){ .formula = { .black = settings->black,
                           .out_black = settings->out_black,
                           .span = (float) span,
                           .straight = settings->gamma == 1 } };
  fit_power (curve->formula.power, 1 / settings->gamma);
  /* The first is for t = 0, and the last is never read. */
  for (int i = 1; i < CUV_OCTAVES - 1; i++)
    curve->tables.octaves[i] = (float) (span * exp2 ((i - 126) / settings->gamma));

  for (int channel = 0; channel < 3; channel++) {
    curve->formula.line[channel] = plan_line (settings, channel);
    cuv_curve_tabulate (curve, channel, 8, results);
    for (int value = 0; value < 256; value++)
      curve->tables.bytes[channel][value] = (uint8_t) results[value];
  }
  for (int value = 0; value < 256; value++)
    curve->tables.bytes[3][value] = (uint8_t) value;
}
