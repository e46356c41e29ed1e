/* Convolution, as OpenCV's filter2D (a correlation: the kernel is not flipped):
 *
 *   out(x, y) = sum (in(x + i - anchor_x, y + j - anchor_y) * weight(i, j)) / divisor + bias
 *
 * rounded to nearest, ties to even, and saturated. The C version sums in float64. CUDA, and the
 * Fourier method of both versions, work in float32 or in fixed point, which moves a result before
 * its rounding by up to CUV_CONVOLVE_ERROR times the gain times the full scale. */
#pragma once

#include "convolve/weights.h"

CUV_BEGIN_DECLS

typedef struct {
  CuvCache weights; /* For large kernels on the GPU. */
  CuvCache spectrum; /* For the Fourier method. */
} CuvConvolveState;

bool cuv_convolve_c (CuvRunner *runner, CuvConvolveState *state, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst);
bool cuv_convolve_cuda (CuvRunner *runner, CuvConvolveState *state, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
