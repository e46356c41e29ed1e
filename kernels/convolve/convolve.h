/* Convolution, as OpenCV's filter2D (a correlation: the kernel is not flipped):
 *
 *   out(x, y) = sum (in(x + i - anchor_x, y + j - anchor_y) * weight(i, j)) / divisor + bias
 *
 * rounded to nearest, ties to even, and saturated. The C version sums in float64 and CUDA in
 * float32. They agree within 1, and exactly for whole-number weights over a divisor of 1.
 *
 * Planes have 8-bit samples and one or two channels. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_CONVOLVE_MAX_SIZE 255
/* The largest cuv_convolve_gain. Up to here float32 holds every sum of whole numbers exactly. */
#define CUV_CONVOLVE_MAX_GAIN 65536

typedef struct {
  int width, height; /* 1 to CUV_CONVOLVE_MAX_SIZE. */
  int anchor_x, anchor_y; /* Inside the kernel. */
  /* The rows of the kernel, in host memory and not owned. NULL for a separable kernel, which costs
   * width + height per sample instead of their product: weight(i, j) = across[i] * down[j]. */
  const double *weights;
  double across[CUV_CONVOLVE_MAX_SIZE], down[CUV_CONVOLVE_MAX_SIZE];
  double divisor, bias;
  bool absolute; /* Take the magnitude before adding the bias. */
  CuvBorder border;
  CuvChroma chroma;
} CuvConvolve;

/* These three set the size, a central anchor, the weights and the divisor. */

/* OpenCV's Gaussian of an odd size. A sigma of 0 follows from the size. */
void cuv_convolve_set_gaussian (CuvConvolve *params, int size, double sigma);
void cuv_convolve_set_box (CuvConvolve *params, int size);
/* Any weights, which are factored if they are separable. The divisor is not 0. */
void cuv_convolve_set_weights (
    CuvConvolve *params, int width, int height, const double *weights, double divisor);

/* The size that OpenCV gives a Gaussian on 8-bit samples. */
int cuv_gaussian_size (double sigma);

/* The sum of the weights' magnitudes over the divisor's. */
double cuv_convolve_gain (const CuvConvolve *params);

static inline double
cuv_convolve_weight (const CuvConvolve *params, int i, int j)
{
  return params->weights ? params->weights[j * params->width + i]
                         : params->across[i] * params->down[j];
}

bool cuv_convolve_c (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst);
bool cuv_convolve_cuda (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
