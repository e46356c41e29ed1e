/* The noise and the change of exposure, from up to CUV_NOISE_SAMPLES cells of each component.
 *
 * Detail adds to a cell's variance, and motion to the variance of its change. So the noise is the
 * lower of the two, each taken in the calmest quarter of the cells. The change of exposure is the
 * median over the cells. */
#pragma once

#include "core/log_bins.h"
#include "denoise/job.h"

CUV_BEGIN_DECLS

#define CUV_NOISE_SAMPLES 2048
#define CUV_NOISE_RUN 8 /* Samples are rows of cells, which share memory accesses. */

enum {
  CUV_OF_DETAIL,
  CUV_OF_SCATTER,
  CUV_OF_SHIFT,
  CUV_OF_GAIN,
  CUV_NOISE_MEASURES
};

CUV_INLINE CuvLogScale
cuv_noise_scale (int measure)
{
  const CuvLogScale scale = { measure == CUV_OF_GAIN ? -16 : -5, measure == CUV_OF_GAIN };

  return scale;
}

CUV_INLINE int
cuv_noise_percent (int measure)
{
  return measure == CUV_OF_GAIN ? 50 : 25;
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
    values[CUV_OF_SHIFT] = CUV_CELL_SAMPLES * change.shift * change.shift / expected;
    values[CUV_OF_GAIN] = change.shift / cuv_exposed (sum / CUV_CELL_SAMPLES, full);
  }
  for (int measure = 0; measure < CUV_NOISE_MEASURES; measure++)
    bins[measure] = cuv_log_bin (cuv_noise_scale (measure), values[measure]);
  return values[CUV_OF_DETAIL] > 0 || (samples[0] > full / 8 && samples[0] < full * 7 / 8);
}

/* `usable` of the samples went into the quantiles. */
CUV_INLINE void
cuv_update_noise (
    const CuvDenoiseJob *job, CuvNoise *noise, const float *quantiles, int usable, int samples)
{
  /* The quartiles of chi-squared over its 13, 15 and 1 degrees of freedom. */
  const float detail = quantiles[CUV_OF_DETAIL] / 0.7153f,
              scatter = quantiles[CUV_OF_SCATTER] / 0.7358f,
              shift = quantiles[CUV_OF_SHIFT] / 0.1015f;
  /* A picture that is mostly flat is text or graphics, whose edges are no noise. */
  const float seen = 2 * usable < samples ? 0 : job->follows ? fminf (detail, scatter) : detail;

  noise->frames = job->follows ? cuv_clamp (noise->frames + 1, 1, 4) : 0;

  const float share = noise->frames ? 1 / (float) noise->frames : 1;
  const float variance =
      job->given_variance >= 0 ? job->given_variance : noise->variance * (1 - share) + seen * share;
  noise->variance = fmaxf (variance, 1e-3f);
  /* An encoder or a scaler leaves blotches. Beyond this limit, it is rather the picture moving. */
  noise->coarse = fminf (
      fmaxf (noise->coarse * (1 - share) + shift * share, noise->variance), 6 * noise->variance);
  noise->gain = job->follows ? quantiles[CUV_OF_GAIN] : 0;
}

bool cuv_estimate_noise_c (CuvRunner *runner, const CuvDenoiseJob *job);
bool cuv_estimate_noise_cuda (CuvRunner *runner, const CuvDenoiseJob *job);

CUV_END_DECLS
