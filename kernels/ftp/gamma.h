/* Undoes the gamma of a projector and a camera. It gives fringes a second harmonic, which enters
 * the band wherever a slope widens them, and ripples the heights there. */
#pragma once

#include "ftp/grid.h"

CUV_BEGIN_DECLS

/* Added to each level, or the noise of black pixels would grow without bound. */
#define CUV_GAMMA_TOE 0.005f

/* The power that makes crests and troughs alike: the median of those that give stretches of fringes
 * no skewness. It is 1 for fringes that are too fine to tell. Downloads the levels. */
bool cuv_find_exponent (CuvRunner *runner, const CuvFringePicture *picture, float *exponent);

/* Raises the levels to the picture's exponent. */
bool cuv_linearize_c (CuvRunner *runner, const CuvFringePicture *picture);
bool cuv_linearize_cuda (CuvRunner *runner, const CuvFringePicture *picture);

/* Both are from 0 to 1. */
CUV_INLINE float
cuv_linear_level (float level, float exponent)
{
  return powf ((level + CUV_GAMMA_TOE) * (1 / (1 + CUV_GAMMA_TOE)), exponent);
}

CUV_INLINE void
cuv_linearize_pixel (const CuvFringePicture *picture, int x, int y)
{
  uint16_t *level = &picture->levels[y * picture->width + x];

  if (*level != CUV_HOLE)
    *level = (uint16_t) cuv_clamp (
        (int) rintf (
            cuv_linear_level ((float) *level * picture->unit, picture->exponent) / picture->unit),
        0, CUV_HOLE - 1);
}

/* About how far apart two linearized levels were before, with the full scale as 1. */
CUV_INLINE float
cuv_swing_before (const CuvFringePicture *picture, int low, int high)
{
  const float gamma = 1 / picture->exponent;

  return (float) (high - low) * picture->unit * gamma *
      powf ((float) (low + high) * picture->unit / 2, gamma - 1);
}

CUV_END_DECLS
