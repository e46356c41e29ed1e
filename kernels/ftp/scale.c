#include "ftp/scale.h"

/* The part of its slack that a scale gives up with each frame. */
#define NARROWING 0.03
/* In turns. A plane's noise would fill any narrower scale. */
#define LEAST_SPAN 0.02
#define BINS 1024
#define TRUSTED_WEIGHT 50

static float
mean_confidence (const CuvSurvey *survey, float least)
{
  float sum = 0;
  int count = 0;

  for (int i = 0; i < CUV_SURVEY_SPOTS; i++) {
    const bool counts = !isnan (survey->spots[i].height) && survey->spots[i].confidence >= least;

    sum += counts ? survey->spots[i].confidence : 0;
    count += counts;
  }
  return count ? sum / (float) count : least;
}

static CuvScale
without_spikes (const CuvSurvey *survey)
{
  const CuvHeights *all = &survey->all;
  /* Harmonics and noise lower every pixel's confidence, so it is compared with the better half's.
   */
  const float trusted = 2 * mean_confidence (survey, mean_confidence (survey, 0)) - 1.1f;
  const double step = ((double) all->max - all->min) / BINS;
  int weights[BINS] = { 0 }, total = 0, low = 0, high = BINS - 1;

  for (int i = 0; step > 0 && i < CUV_SURVEY_SPOTS; i++) {
    const CuvSpot spot = survey->spots[i];

    if (!isnan (spot.height)) {
      weights[cuv_clamp ((int) ((spot.height - all->min) / step), 0, BINS - 1)] +=
          spot.confidence >= trusted ? TRUSTED_WEIGHT : 1;
      total += TRUSTED_WEIGHT;
    }
  }
  for (int sum = 0; total && low < high && (sum += weights[low]) <= total / 1000;)
    low++;
  for (int sum = 0; total && high > low && (sum += weights[high]) <= total / 1000;)
    high--;

  const double margin = (high + 1 - low) / 8.0;
  return (CuvScale){ fmax (all->min + (low - margin) * step, all->min),
    fmin (all->min + (high + 1 + margin) * step, all->max) };
}

static double
turn_height (const CuvSurface *params)
{
  if (params->responses)
    return params->range.turn_height;
  return cuv_is_metric (params) ? fabs (params->distance * params->plane_period / params->baseline)
                                : CUV_TAU;
}

void
cuv_follow_heights (CuvScale *scale, const CuvSurface *params, const CuvSurvey *survey, bool trim)
{
  if (!survey->all.count)
    return;

  const CuvScale own =
      trim ? without_spikes (survey) : (CuvScale){ survey->all.min, survey->all.max };
  const double lack = fmax (LEAST_SPAN * turn_height (params) - (own.high - own.low), 0);
  const CuvScale needed = { own.low - lack / 2, own.high + lack / 2 };

  if (scale->low == scale->high)
    *scale = needed;
  scale->low = fmin (needed.low, scale->low + NARROWING * (needed.low - scale->low));
  scale->high = fmax (needed.high, scale->high + NARROWING * (needed.high - scale->high));
}
