/* A bilateral filter with a reflect-101 border. Taps are summed in raster order, after the centre.
 *
 * With color_weights it is OpenCV's, and a cell gets less of its change the more history it has.
 * Without, the weight is Tukey's biweight, which ends at a difference that follows the cell's
 * noise. Differences are then taken from a centre that its four neighbours have steadied. */
#pragma once

#include "denoise/job.h"

CUV_BEGIN_DECLS

#define CUV_BILATERAL_MAX_RADIUS (CUV_DENOISE_MAX_SIZE / 2)

typedef struct {
  int radius;
  bool is_usual; /* The window is 5x5 without its corners. */
  float strength;
  /* In the runner's memory, for the differences from minus to plus full scale. Or NULL. */
  const float *color_weights;
  /* By the distances down and across. 0 is outside the window, and in its centre. */
  float space_weights[CUV_BILATERAL_MAX_RADIUS + 1][CUV_BILATERAL_MAX_RADIUS + 1];
} CuvBilateral;

/* The cell's residue to the power of 3/8, which did better than its square root. */
CUV_INLINE float
cuv_need_of (const CuvComponent *component, int cell)
{
  const float residue = component->residues ? component->residues[cell] : 1;

  return sqrtf (sqrtf (residue * sqrtf (residue)));
}

/* One over the difference at which the biweight ends. */
CUV_INLINE float
cuv_biweight_scale (const CuvBilateral *filter, const CuvComponent *component, float need)
{
  return 1 / fmaxf (4 * filter->strength * sqrtf (component->noise->variance) * need, 0.125f);
}

CUV_INLINE float
cuv_biweight_root (float scaled)
{
#ifdef __CUDA_ARCH__
  return __saturatef (fmaf (-scaled, scaled, 1));
#else
  const float root = fmaf (-scaled, scaled, 1);
  return root > 0 ? root : 0;
#endif
}

/* Minus the steadied centre, scaled. */
CUV_INLINE float
cuv_biweight_origin (float scale, float centre, float left, float right, float above, float below)
{
  const float pull = ((left + right) + (above + below)) * 0.25f - centre;

  return -scale * fmaf (0.5f * pull, cuv_biweight_root (pull * scale), centre);
}

CUV_INLINE float
cuv_biweight (float scale, float origin, float value)
{
  const float root = cuv_biweight_root (fmaf (value, scale, origin));

  return root * root;
}

/* Before rounding. The share is the cell's need with color_weights, and otherwise 1. */
CUV_INLINE float
cuv_bilateral_result (float centre, float sum, float weights, float share)
{
  return fmaf (sum / weights - centre, share, centre);
}

/* These leave alpha out. */
bool cuv_bilateral_c (CuvRunner *runner, const CuvDenoiseJob *job, const CuvBilateral *filter);
bool cuv_bilateral_cuda (CuvRunner *runner, const CuvDenoiseJob *job, const CuvBilateral *filter);

CUV_END_DECLS
