/* The choice between the methods of convolution. */
#pragma once

#include "convolve/weights.h"

CUV_BEGIN_DECLS

/* CUDA can hold a kernel in registers if it fits a square, a row or a column of these sides. */
#define CUV_SMALL_SQUARE 7
#define CUV_SMALL_ROW 23
#define CUV_SMALL_COLUMN 15
/* It takes the others in steps of this many weights, padded with zeros. */
#define CUV_KERNEL_STEP 4
/* The dynamic shared memory of a block. With its static arrays, that fits Turing's 64 KB. */
#define CUV_CONVOLVE_SHARED_BYTES (59 << 10)

CUV_INLINE int
cuv_reach (int size, int anchor)
{
  return anchor > size - 1 - anchor ? anchor : size - 1 - anchor;
}

/* Whether the kernel lies in a rectangle with odd sides that is centred on its anchor. */
static inline bool
cuv_convolve_fits (const CuvConvolve *params, int width, int height)
{
  return cuv_reach (params->width, params->anchor_x) <= width / 2 &&
      cuv_reach (params->height, params->anchor_y) <= height / 2;
}

static inline bool
cuv_convolve_is_small (const CuvConvolve *params)
{
  return cuv_convolve_fits (params, CUV_SMALL_SQUARE, CUV_SMALL_SQUARE) ||
      cuv_convolve_fits (params, CUV_SMALL_ROW, 1) ||
      cuv_convolve_fits (params, 1, CUV_SMALL_COLUMN);
}

CUV_INLINE int
cuv_padded_taps (int count)
{
  return cuv_div_up (count, CUV_KERNEL_STEP) * CUV_KERNEL_STEP;
}

/* Whether a separable kernel is a box that CUDA takes by running sums. */
bool cuv_convolve_slides (const CuvConvolve *params, const CuvPlane *plane);

/* Never CUV_METHOD_AUTO. */
CuvMethod cuv_convolve_method (const CuvConvolve *params, const CuvPlane *plane, bool cuda);

CUV_END_DECLS
