/* How far a picture a is from a reference b of the same format, per channel. One pass finds totals,
 * and all figures follow from those.
 *
 * Only the last plane may have several channels: two if it follows another, or else three or four
 * of 8 bits. A fourth one is alpha, and is left out. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_COMPARED_CHANNELS 3

typedef struct {
  uint64_t count;
  uint64_t sum_a, sum_b, squares_a, squares_b, dot;
  uint64_t error_sum; /* Of |a - b|. */
  uint64_t over_tolerance;
  int max_b;
  int max_error, max_x, max_y; /* The first in raster order. */
  /* Of |a - b| / max (a, b), or 0 where both are 0. The sum is the one figure that is not exact: in
   * CUDA it is good to 2 parts in a million. */
  double relative_max, relative_sum;
} CuvErrors;

CUV_INLINE int
cuv_compared_channels (const CuvImage *image)
{
  return image->n_planes == 1 && image->plane[0].channels == 1 ? 1 : CUV_COMPARED_CHANNELS;
}

/* Channels count through the planes, and within the last in the order of memory. */
CUV_INLINE int
cuv_plane_of_channel (const CuvImage *image, int channel)
{
  return cuv_clamp (channel, 0, image->n_planes - 1);
}

/* errors has an entry for each channel. It is in host memory, and complete on return. */
bool cuv_errors_c (
    CuvRunner *runner, int tolerance, const CuvImage *a, const CuvImage *b, CuvErrors *errors);
bool cuv_errors_cuda (
    CuvRunner *runner, int tolerance, const CuvImage *a, const CuvImage *b, CuvErrors *errors);

typedef struct {
  double mse, mean_error, mean_relative_error, norm_l2;
  double psnr; /* Infinite for equal channels. */
  double relative_inf, relative_l1, relative_l2; /* Norms over those of b. NaN if b is all zero. */
  /* Wang and Bovik's Q. A factor of it that is 0 / 0, as for two flat channels, counts as 1. */
  double quality_index;
} CuvErrorFigures;

CuvErrorFigures cuv_error_figures (const CuvErrors *errors, int full_scale);
double cuv_psnr (double mse, int full_scale);

CUV_END_DECLS
