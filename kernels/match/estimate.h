/* The scores of all positions, from the FFT. Most GPUs are slow at doubles, so whatever could
 * cancel is done in integers, and the rest in float32. */
#pragma once

#include "match/steps.h"

CUV_BEGIN_DECLS

/* Even a conversion from 64 bits takes the units for doubles. */
CUV_INLINE float
cuv_to_float (uint64_t value)
{
  return (float) (uint32_t) (value >> 32) * 0x1p32f + (float) (uint32_t) value;
}

/* Samples as their sums say: n of them add up to n * whole + rest. */
typedef struct {
  int whole, rest;
  uint64_t sum, squares;
  float spread; /* The sum of the squares about the mean. */
} CuvSpread;

/* With the whole part of the mean off, at most half of what is left cancels. */
CUV_INLINE CuvSpread
cuv_spread_of (const CuvPlane *size, uint64_t sum, uint64_t squares)
{
  const int n = size->width * size->height;
  const float share = 1 / (float) n;
  const int whole = (int) rintf (cuv_to_float (sum) * share);
  const int rest = (int) ((int64_t) sum - (int64_t) n * whole);
  const uint64_t about_whole = squares - (uint64_t) (whole * ((int64_t) sum + rest));
  const CuvSpread spread = { whole, rest, sum, squares,
    cuv_to_float (about_whole) - (float) rest * share * (float) rest };

  return spread;
}

CUV_INLINE CuvSpread
cuv_spread_at (const CuvField *field, int x, int y, const CuvPlane *size)
{
  const CuvIntegral *tables = &field->tables;
  const CuvRect rect = { x, y, size->width, size->height };

  return cuv_spread_of (size, cuv_integral_total (tables->sums, tables->wide, tables->width, rect),
      cuv_integral_total (tables->squares, true, tables->width, rect));
}

/* A sample less the mean of the frame, and 0 beyond the plane. The mean comes off in two parts,
 * because one float would leave a remainder that correlates with brightness. */
CUV_INLINE float
cuv_centred (const CuvPlane *plane, CuvSpread frame, int x, int y)
{
  const float fraction = (float) frame.rest / (float) (plane->width * plane->height);

  return x < plane->width && y < plane->height
      ? (float) (cuv_load (plane, cuv_row (plane, y), x) - frame.whole) - fraction
      : 0;
}

CUV_INLINE CuvSpread
cuv_template_spread (const CuvSearch *search)
{
  return cuv_spread_of (&search->tpl.plane, search->tpl.window.sum, search->tpl.window.squares);
}

/* A generous estimate of the FFT's error in a comoment. */
CUV_INLINE float
cuv_match_doubt (const CuvSearch *search)
{
  const CuvPlane *frame = &search->frame.plane, *tpl = &search->tpl.plane;
  const float variance =
      cuv_spread_at (&search->frame, 0, 0, frame).spread / (float) (frame->width * frame->height);

  return 0x1p-22f *
      sqrtf (variance * cuv_template_spread (search).spread * (float) (tpl->width * tpl->height));
}

/* ccorr-normed less 1. In a bright, flat frame all scores are close to 1, so this goes by the
 * square of the sine, in which the products of the means cancel. */
CUV_INLINE float
cuv_cosine_deficit (CuvSpread a, CuvSpread b, float comoment, float n)
{
  const float per_a = 1 / sqrtf (cuv_to_float (a.squares)),
              per_b = 1 / sqrtf (cuv_to_float (b.squares));
  const float mean_a = cuv_to_float (a.sum) * per_a, mean_b = cuv_to_float (b.sum) * per_b;
  const float spread_a = a.spread * per_a * per_a, spread_b = b.spread * per_b * per_b;
  const float joint = comoment * per_a * per_b, cosine = mean_a * mean_b / n + joint;
  const float sine =
      (mean_a * mean_a * spread_b + mean_b * mean_b * spread_a - 2 * mean_a * mean_b * joint) / n +
      (spread_a * spread_b - joint * joint);

  return cosine <= 0 ? -1 : -fminf (fmaxf (sine, 0) / (1 + cosine), 1);
}

/* What positions are ranked by: cuv_match_score, such that higher is better, and a perfect normed
 * score is 0, where floats are finest. Taking the doubt off the comoment keeps a nearly flat window
 * from winning by magnified rounding. */
CUV_INLINE float
cuv_match_merit (const CuvSearch *search, float doubt, int x, int y)
{
  const CuvMetric metric = search->params.metric;
  const CuvPlane *size = &search->tpl.plane;
  const CuvSpread window = cuv_spread_at (&search->frame, x, y, size),
                  tpl = cuv_template_spread (search);
  const float n = (float) (size->width * size->height);
  const float comoment =
      window.spread == 0 ? 0 : search->frame.array[y * search->frame.array_width + x] - doubt;

  if (metric == CUV_MATCH_CCOEFF_NORMED) {
    if (tpl.spread == 0 || window.spread == 0)
      return tpl.spread == 0 ? 0 : -1;
    return fmaxf (-1, fminf (comoment / sqrtf (window.spread * tpl.spread), 1)) - 1;
  }
  if (metric != CUV_MATCH_SQDIFF && metric != CUV_MATCH_CCORR && (!window.squares || !tpl.squares))
    return -1;

  /* The other metrics are whole numbers before they are normed, so rounding restores ties. */
  if (cuv_lower_is_better (metric)) {
    const float offset = (float) (window.whole - tpl.whole) + (float) (window.rest - tpl.rest) / n;
    const float total =
        fmaxf (rintf (window.spread + tpl.spread - 2 * comoment + offset * offset * n), 0);

    return metric == CUV_MATCH_SQDIFF
        ? -total
        : -fminf (total / sqrtf (cuv_to_float (window.squares) * cuv_to_float (tpl.squares)), 1);
  }

  const float of_rests = (float) window.rest * (float) tpl.rest / n,
              about_wholes = rintf (comoment + of_rests);
  if (metric == CUV_MATCH_CCORR_NORMED)
    return cuv_cosine_deficit (window, tpl, about_wholes - of_rests, n);

  const int64_t of_wholes = window.whole * (int64_t) tpl.sum + (int64_t) tpl.whole * window.rest;
  return fmaxf (
      (of_wholes < 0 ? -cuv_to_float (-of_wholes) : cuv_to_float (of_wholes)) + about_wholes, 0);
}

CUV_INLINE float
cuv_match_estimate (const CuvSearch *search, int x, int y)
{
  const CuvMetric metric = search->params.metric;
  const float merit = cuv_match_merit (search, 0, x, y);

  return cuv_lower_is_better (metric) ? 0 - merit
                                      : merit + (metric == CUV_MATCH_CCORR ? 0.0f : 1.0f);
}

CUV_END_DECLS
