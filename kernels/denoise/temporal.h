/* A Kalman filter with one gain for each cell. What a cell, or the 3x3 cells around it, differ from
 * their history by more than noise would, counts as the error of that history.
 *
 * Those 3x3 cells move inwards at the edges of a tile, so no tile reads another. That lets the GPU
 * update the history in place, in one pass. */
#pragma once

#include "denoise/job.h"

CUV_BEGIN_DECLS

#define CUV_TILE_ACROSS 32 /* In cells. */
#define CUV_TILE_DOWN 8
#define CUV_USUAL_MEMORY 24 /* Frames of history, at a strength of 1. */

/* Brings a cell's means to this frame's exposure. Returns its change, with the scatter in
 * multiples of what noise would give. */
CUV_INLINE CuvChange
cuv_predict (const CuvNoise *noise, float full, float residue, const float *samples, float *means)
{
  for (int i = 0; i < CUV_CELL_SAMPLES; i++)
    means[i] = fminf (fmaxf (means[i] + noise->gain * cuv_exposed (means[i], full), 0), full);

  CuvChange change = cuv_change_of (samples, means);
  change.scatter /= noise->variance * (1 + residue);
  return change;
}

/* Position i, from -1 to 1, of the window for position `at` of `size`. */
CUV_INLINE int
cuv_window_at (int at, int i, int size)
{
  return size < 3 ? cuv_clamp (at + i, 0, size - 1) : cuv_clamp (at, 1, size - 2) + i;
}

/* The weight of the new frame in cell (x, y) of a tile that has `across` by `down` cells. That is
 * also the cell's new residue. */
CUV_INLINE float
cuv_renewal (const CuvNoise *noise, float strength, float residue, const CuvChange *tile, int x,
    int y, int across, int down)
{
  const CuvChange own = tile[y * CUV_TILE_ACROSS + x];
  const float expected = 1 + residue, per_coarse = 1 / noise->coarse;
  CuvChange around = { 0, 0 };

  for (int j = -1; j <= 1; j++) {
    for (int i = -1; i <= 1; i++) {
      const CuvChange other =
          tile[cuv_window_at (y, j, down) * CUV_TILE_ACROSS + cuv_window_at (x, i, across)];
      const float weight = (i ? 0.25f : 0.5f) * (j ? 0.25f : 0.5f);

      around.shift += weight * other.shift;
      around.scatter += weight * other.scatter;
    }
  }

  /* The margins are about 2.5 deviations for the window, and 3.5 for the cell. A shift weighs more,
   * because the bilateral filter cannot remove one. */
  const float scatter = fmaxf (fmaxf (around.scatter - 1.34f, own.scatter - 2.3f), 0) * expected;
  const float shift = fmaxf (fmaxf (around.shift * around.shift * per_coarse - 0.025f * expected,
                                 own.shift * own.shift * per_coarse - 0.85f * expected),
      0);
  const float error = residue + (4.5f * scatter + 8 * shift) / strength;

  return fmaxf (1 - 1 / (1 + error), 1 / (1 + CUV_USUAL_MEMORY * strength * strength));
}

/* A renewal of 1 gives the sample exactly. */
CUV_INLINE float
cuv_renewed (float sample, float mean, float renewal)
{
  return sample + (1 - renewal) * (mean - sample);
}

/* Writes the rounded means to job->dst, with alpha. */
bool cuv_temporal_c (CuvRunner *runner, const CuvDenoiseJob *job, float strength);
bool cuv_temporal_cuda (CuvRunner *runner, const CuvDenoiseJob *job, float strength);

CUV_END_DECLS
