/* The break-even points are from `check --bench fourier`: see docs/benchmarks.md. */
#include "convolve/choice.h"

#include "convolve/bands.h"

/* Up to here the tensor cores are faster, and too exact to round a box's mean the other way. */
#define LARGEST_BANDED_BOX 33
#define LARGEST_BOX_REACH 768 /* In bytes. Beyond it a tile would be nearly all halo. */

static bool
are_equal (const double *weights, int count)
{
  for (int i = 1; i < count; i++)
    if (weights[i] != weights[0])
      return false;
  return true;
}

bool
cuv_convolve_slides (const CuvConvolve *params, const CuvPlane *plane)
{
  return (params->width > LARGEST_BANDED_BOX || params->height > LARGEST_BANDED_BOX) &&
      cuv_reach (params->width, params->anchor_x) * cuv_pixel_bytes (plane) <= LARGEST_BOX_REACH &&
      params->middle == 0 && are_equal (params->across, params->width) &&
      are_equal (params->down, params->height);
}

static bool
bands_beat_fft (const CuvConvolve *params, const CuvPlane *plane)
{
  /* By the bytes of a pixel. */
  static const int most_pairs[] = { 0, 110, 58, 102, 85 };
  const int step = cuv_pixel_bytes (plane);
  CuvBands plan;

  return params->width * cuv_band_chunks (params->height) <= 2 * most_pairs[step] &&
      cuv_plan_bands (params, plane, step, false, &plan);
}

static CuvMethod
fastest_cuda (const CuvConvolve *params, const CuvPlane *plane, bool separable)
{
  /* By the bytes of a pixel. */
  static const int longest_separable[] = { 0, 380, 270, 320, 240 };
  const int rows = cuv_padded_taps (params->height);
  /* A Gaussian or a box is its factors. Those found in weights may round where direct sums do not.
   */
  const bool by_factors = !params->weights && params->width > 3;

  if (cuv_convolve_is_small (params) && !by_factors)
    return CUV_METHOD_DIRECT;
  if (separable)
    return params->width + rows <= longest_separable[cuv_pixel_bytes (plane)] ||
            cuv_convolve_slides (params, plane)
        ? CUV_METHOD_SEPARABLE
        : CUV_METHOD_FFT;
  return params->width * rows <= 380 || bands_beat_fft (params, plane) ? CUV_METHOD_DIRECT
                                                                       : CUV_METHOD_FFT;
}

/* The direct method skips weights of 0. */
static CuvMethod
fastest_c (const CuvConvolve *params, bool separable)
{
  int taps = 0;

  if (separable && !cuv_convolve_fits (params, 3, 3) && params->width + params->height <= 62)
    return CUV_METHOD_SEPARABLE;
  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      taps += cuv_convolve_weight (params, i, j) != 0;
  return taps <= 62 ? CUV_METHOD_DIRECT : CUV_METHOD_FFT;
}

CuvMethod
cuv_convolve_method (const CuvConvolve *params, const CuvPlane *plane, bool cuda)
{
  if (params->gradient)
    return CUV_METHOD_DIRECT;
  if (params->method != CUV_METHOD_AUTO)
    return params->method;

  const bool separable = cuv_convolve_is_separable (params, plane->depth);
  return cuda ? fastest_cuda (params, plane, separable) : fastest_c (params, separable);
}
