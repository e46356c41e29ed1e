/* Convolution, as OpenCV's filter2D (a correlation: the kernel is not flipped):
 *
 *   out(x, y) = sum (in(x + i - anchor_x, y + j - anchor_y) * weight(i, j)) / divisor + bias
 *
 * rounded to nearest, ties to even, and saturated. The C version sums in float64. CUDA, and the
 * Fourier method of both versions, work in float32, which moves a result before its rounding by up
 * to CUV_CONVOLVE_ERROR times the gain times the full scale. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_CONVOLVE_MAX_SIZE 255
/* The largest cuv_convolve_gain. Up to here float32 holds every sum of 8-bit samples exactly. */
#define CUV_CONVOLVE_MAX_GAIN 65536
#define CUV_CONVOLVE_ERROR 1e-5

typedef enum {
  CUV_METHOD_AUTO,
  CUV_METHOD_DIRECT, /* Costs width * height per sample. */
  CUV_METHOD_SEPARABLE, /* Costs width + height. Only if cuv_convolve_is_separable. */
  CUV_METHOD_FFT, /* Costs about the same for any kernel. */
} CuvMethod;

typedef struct {
  int width, height; /* 1 to CUV_CONVOLVE_MAX_SIZE. */
  int anchor_x, anchor_y; /* Inside the kernel. */
  /* The rows of the kernel, in host memory and not owned. NULL if the factors say it all. */
  const double *weights;
  /* The kernel as across[i] * down[j], plus `middle` at its centre. `residue` is the sum of that
   * form's distances from the weights. */
  double across[CUV_CONVOLVE_MAX_SIZE], down[CUV_CONVOLVE_MAX_SIZE], middle, residue;
  /* The sum is the length of a vector: this kernel's and its transpose's. Only for 3x3 weights with
   * a central anchor, and always direct. */
  bool gradient;

  double divisor, bias;
  bool absolute; /* Take the magnitude before adding the bias. */
  CuvBorder border;
  CuvChroma chroma;
  CuvMethod method;
} CuvConvolve;

/* Sets the size, a central anchor, the weights, their factors and the divisor, which is not 0.
 * Without weights, the caller fills in the factors. */
void cuv_convolve_set_weights (
    CuvConvolve *params, int width, int height, const double *weights, double divisor);

static inline double
cuv_convolve_weight (const CuvConvolve *params, int i, int j)
{
  if (params->weights)
    return params->weights[j * params->width + i];
  return params->across[i] * params->down[j] +
      (i == params->width / 2 && j == params->height / 2 ? params->middle : 0);
}

/* The sum of the weights' magnitudes over the divisor's. */
double cuv_convolve_gain (const CuvConvolve *params);

/* Whether the factors move no result by more than a tenth of a level. */
bool cuv_convolve_is_separable (const CuvConvolve *params, int depth);

bool cuv_convolve_c (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst);
bool cuv_convolve_cuda (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
