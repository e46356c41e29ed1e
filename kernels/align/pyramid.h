/* A plane at a half, a quarter and so on of its size, in floats. Level n has a sample for each
 * square of 2^n pixels, from level 1 on. The binomial filter has eight taps, because aliasing would
 * pull a pose towards whole samples. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_PYRAMID_TAPS 8

typedef struct {
  float *data; /* With tight rows. */
  int width, height;
} CuvLevel;

/* The size of a plane's pyramid in bytes, and its highest level. */
size_t cuv_pyramid_size (int width, int height);
int cuv_pyramid_top (int width, int height);
CuvLevel cuv_pyramid_level (float *pyramid, int width, int height, int level);

/* Takes no scratch memory. */
bool cuv_pyramid_c (CuvRunner *runner, const CuvPlane *src, float *pyramid);
bool cuv_pyramid_cuda (CuvRunner *runner, const CuvPlane *src, float *pyramid);

/* The first sample under the filter of an output sample. */
CUV_INLINE int
cuv_first_tap (int output)
{
  return 2 * output - (CUV_PYRAMID_TAPS / 2 - 1);
}

CUV_INLINE float
cuv_binomial (const float *taps, int step)
{
  return (taps[0] + taps[7 * step] + 7 * (taps[step] + taps[6 * step]) +
             21 * (taps[2 * step] + taps[5 * step]) + 35 * (taps[3 * step] + taps[4 * step])) *
      (1.0f / 128);
}

/* A sample of the plane, or of the level if that has data. The edges are repeated. */
CUV_INLINE float
cuv_pyramid_source (const CuvPlane *plane, const CuvLevel *level, int x, int y)
{
  x = cuv_clamp (x, 0, level->width - 1);
  y = cuv_clamp (y, 0, level->height - 1);
  return level->data ? level->data[y * level->width + x]
                     : (float) cuv_load (plane, cuv_row (plane, y), x);
}

CUV_END_DECLS
