/* What the steps of denoising share. */
#pragma once

#include <math.h>

#include "core/components.h"
#include "denoise/denoise.h"

CUV_BEGIN_DECLS

#define CUV_CELL 4
#define CUV_CELL_SAMPLES (CUV_CELL * CUV_CELL)
#define CUV_DENOISE_COMPONENTS 3

typedef struct {
  float variance; /* Of the noise, in code values. */
  float coarse; /* The variance of white noise that would move a cell's mean as much. */
  float gain; /* The change of exposure since the last frame. 0 is none. */
  int frames; /* That have been compared with a history, up to a few. */
} CuvNoise;

typedef struct {
  int across, down; /* In cells. Those at the edges repeat the plane's last column or row. */
  CuvNoise *noise;
  /* These two are NULL without the temporal step. */
  float *residues; /* For each cell: the share of the noise's variance that its mean still has. */
  void *means; /* See cuv_mean_index. 256ths of a level in 16 bits, or for deep samples floats. */
} CuvComponent;

typedef struct {
  CuvImage src, dst; /* Of the step. */
  int n_components;
  CuvComponent component[CUV_DENOISE_COMPONENTS]; /* In the order of memory. */
  bool follows;
  float given_variance; /* Or negative. */
} CuvDenoiseJob;

/* Means are in pieces of 16 bytes. The first pieces of all cells come first, so that neighbouring
 * threads read neighbouring memory. */
CUV_INLINE size_t
cuv_mean_index (const CuvComponent *component, int bytes, int cell, int i)
{
  const int piece = bytes == 1 ? 8 : 4;

  return ((size_t) (i / piece) * component->across * component->down + cell) * piece + i % piece;
}

CUV_INLINE void
cuv_load_means (const CuvComponent *component, int bytes, int cell, float *means)
{
  for (int i = 0; i < CUV_CELL_SAMPLES; i++) {
    const size_t at = cuv_mean_index (component, bytes, cell, i);

    means[i] = bytes == 1 ? (float) ((const uint16_t *) component->means)[at] / 256
                          : ((const float *) component->means)[at];
  }
}

CUV_INLINE void
cuv_load_cell (const CuvPlane *plane, int cell_x, int cell_y, float *samples)
{
  for (int i = 0; i < CUV_CELL_SAMPLES; i++) {
    const int x = cuv_clamp (CUV_CELL * cell_x + i % CUV_CELL, 0, plane->width - 1),
              y = cuv_clamp (CUV_CELL * cell_y + i / CUV_CELL, 0, plane->height - 1);

    samples[i] = (float) cuv_load (plane, cuv_row (plane, y), x);
  }
}

/* Exposure scales a sample's distance from a little below 0, which keeps black from dividing. */
CUV_INLINE float
cuv_exposed (float value, float full)
{
  return value + full / 32;
}

/* How a cell differs from its history. */
typedef struct {
  float shift; /* The mean difference. */
  float scatter; /* The variance of the differences. */
} CuvChange;

CUV_INLINE CuvChange
cuv_change_of (const float *samples, const float *means)
{
  /* Around the first difference, so that a large shift does not cancel. */
  const float pivot = samples[0] - means[0];
  float sum = 0, squares = 0;

  for (int i = 1; i < CUV_CELL_SAMPLES; i++) {
    const float difference = samples[i] - means[i] - pivot;

    sum += difference;
    squares += difference * difference;
  }

  const CuvChange change = { pivot + sum / CUV_CELL_SAMPLES,
    fmaxf (squares - sum * sum / CUV_CELL_SAMPLES, 0) * (1.0f / (CUV_CELL_SAMPLES - 1)) };
  return change;
}

CUV_END_DECLS
