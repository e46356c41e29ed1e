/* The noise and the change of exposure, from up to CUV_NOISE_SAMPLES cells of each component.
 *
 * Detail adds to a cell's variance, and motion to the variance of its change. So the noise comes
 * from the calmest cells by both measures. The change of exposure is the median over the cells. */
#pragma once

#include "core/log_bins.h"
#include "denoise/job.h"

CUV_BEGIN_DECLS

#define CUV_NOISE_SAMPLES 2048
#define CUV_NOISE_RUN 8 /* Samples are rows of cells, which share memory accesses. */

enum {
  CUV_OF_DETAIL,
  CUV_OF_SCATTER,
  CUV_OF_GAIN,
  CUV_NOISE_MEASURES
};
/* The quantiles of those, two by two. */
enum {
  CUV_LOW_DETAIL,
  CUV_DETAIL,
  CUV_SCATTER,
  CUV_MEDIAN_SCATTER,
  CUV_MEDIAN_GAIN,
  CUV_NOISE_QUANTILES
};

CUV_INLINE CuvLogScale
cuv_noise_scale (int measure)
{
  const CuvLogScale scale = { measure == CUV_OF_GAIN ? -16 : -5, measure == CUV_OF_GAIN };

  return scale;
}

CUV_INLINE int
cuv_measure_of (int quantile)
{
  return quantile / 2;
}

CUV_INLINE int
cuv_percent_of (int quantile)
{
  return quantile == CUV_LOW_DETAIL ? 10 : quantile <= CUV_SCATTER ? 25 : 50;
}

/* Only whole cells are taken. */
CUV_INLINE int
cuv_noise_samples (const CuvPlane *plane)
{
  return cuv_clamp (plane->width / CUV_CELL * (plane->height / CUV_CELL), 0, CUV_NOISE_SAMPLES);
}

/* The variance that is left in a cell without its mean and its two slopes. */
CUV_INLINE float
cuv_detail_of (const float *samples)
{
  float sum = 0, across = 0, down = 0, squares = 0;

  for (int i = 1; i < CUV_CELL_SAMPLES; i++) {
    const int x = i % CUV_CELL, y = i / CUV_CELL;
    const float value = samples[i] - samples[0];

    sum += value;
    across += value * ((float) x - 1.5f);
    down += value * ((float) y - 1.5f);
    squares += value * value;
  }
  return fmaxf (squares - sum * sum / 16 - (across * across + down * down) * 0.05f, 0) *
      (1.0f / 13);
}

/* Finds the bins of sample i. Returns false for a cell that is flat and nearly black or white: a
 * border or a clipped area, which says nothing about the rest. */
CUV_INLINE bool
cuv_bin_sample (const CuvDenoiseJob *job, int index, int i, int *bins)
{
  const CuvComponent *component = &job->component[index];
  const CuvPlane plane = cuv_component_of (&job->src, index);
  const int across = plane.width / CUV_CELL, cells = across * (plane.height / CUV_CELL);
  /* Each run lies anywhere in its share of the cells, so that they form no pattern. */
  const unsigned run = i / CUV_NOISE_RUN, runs = CUV_NOISE_SAMPLES / CUV_NOISE_RUN,
                 spare = cells > CUV_NOISE_SAMPLES ? cells - CUV_NOISE_SAMPLES : 0;
  const int at = i + (int) (run * spare / runs + (run * 2654435761u >> 8) % (spare / runs + 1));
  const int x = at % across, y = at / across; /* NOLINT(clang-analyzer-core.DivideZero) */
  const float full = (float) cuv_full_scale (&plane);
  float samples[CUV_CELL_SAMPLES], means[CUV_CELL_SAMPLES], values[CUV_NOISE_MEASURES] = { 0 };

  cuv_load_cell (&plane, x, y, samples);
  values[CUV_OF_DETAIL] = cuv_detail_of (samples);
  if (job->follows) {
    const float expected = 1 + component->residues[y * component->across + x];
    float sum = 0;

    cuv_load_means (component, plane.bytes, y * component->across + x, means);
    for (int j = 0; j < CUV_CELL_SAMPLES; j++)
      sum += means[j];

    const CuvChange change = cuv_change_of (samples, means);
    values[CUV_OF_SCATTER] = change.scatter / expected;
    values[CUV_OF_GAIN] = change.shift / cuv_exposed (sum / CUV_CELL_SAMPLES, full);
  }
  for (int measure = 0; measure < CUV_NOISE_MEASURES; measure++)
    bins[measure] = cuv_log_bin (cuv_noise_scale (measure), values[measure]);
  return values[CUV_OF_DETAIL] > 0 || (samples[0] > full / 8 && samples[0] < full * 7 / 8);
}

/* What one frame says, without the gain. */
CUV_INLINE CuvNoise
cuv_noise_seen (const float *quantiles, bool follows)
{
  /* For white noise, each is its variance. The divisors are those quantiles of chi-squared, over
   * its 13 or 15 degrees of freedom. */
  const float low_detail = quantiles[CUV_LOW_DETAIL] / 0.5417f,
              detail = fmaxf (quantiles[CUV_DETAIL] / 0.7153f, 1e-3f),
              scatter = quantiles[CUV_SCATTER] / 0.7358f,
              median_scatter = quantiles[CUV_MEDIAN_SCATTER] / 0.9559f;
  const float ratio = fminf (scatter / detail, 2.5f);
  /* Noise is alike in all cells, and a texture is not. */
  const float evenness = fminf (1.3f * low_detail / detail, 1), squared = evenness * evenness,
              trust = (squared * squared) * (squared * squared);
  CuvNoise seen = { 0, 1, 0, 0 };

  if (!follows) {
    seen.variance = trust * detail;
  } else if (ratio < 0.9f) {
    /* The camera stands still. An encoder may have removed the noise from some of its blocks. */
    seen.variance = fminf (median_scatter, 2 * scatter);
  } else if (ratio < 1.25f) {
    seen.variance = fminf (0.5f * (low_detail + detail), scatter);
  } else {
    /* Either the noise has coarse grains, or the camera moves over a texture. */
    seen.variance = trust * ratio * detail;
    seen.coarse = fminf (ratio * ratio * ratio, 6);
  }
  seen.coarse *= seen.variance;
  return seen;
}

/* `usable` of the samples went into the quantiles. */
CUV_INLINE void
cuv_update_noise (
    const CuvDenoiseJob *job, CuvNoise *noise, const float *quantiles, int usable, int samples)
{
  CuvNoise seen = cuv_noise_seen (quantiles, job->follows);

  const float unit = (float) cuv_full_scale (job->src.plane) / 256,
              strength = seen.variance / (unit * unit);
  const bool is_even = quantiles[CUV_DETAIL] <= 1.8f * quantiles[CUV_LOW_DETAIL];

  /* The edges of text and graphics are strong, uneven, and often among flat areas. */
  if (2 * usable < samples ? !is_even || strength > 26 * 26 || 16 * usable < samples
                           : !is_even && strength > 16 * 16)
    seen.variance = seen.coarse = 0;
  if (job->given_variance >= 0) {
    seen.coarse = job->given_variance * (seen.variance > 0 ? seen.coarse / seen.variance : 1);
    seen.variance = job->given_variance;
  }
  noise->frames = job->follows ? cuv_clamp (noise->frames + 1, 1, 4) : 0;

  const float share = noise->frames && job->given_variance < 0 ? 1 / (float) noise->frames : 1;
  noise->variance = fmaxf (noise->variance * (1 - share) + seen.variance * share, 1e-3f);
  noise->coarse = fmaxf (noise->coarse * (1 - share) + seen.coarse * share, 1e-3f);
  noise->gain = job->follows ? quantiles[CUV_MEDIAN_GAIN] : 0;
}

bool cuv_estimate_noise_c (CuvRunner *runner, const CuvDenoiseJob *job);
bool cuv_estimate_noise_cuda (CuvRunner *runner, const CuvDenoiseJob *job);

CUV_END_DECLS
