/* The methods of convolution, and the choice between them. */
#pragma once

#include <math.h>

#include "convolve/convolve.h"
#include "copy/copy.h"

CUV_BEGIN_DECLS

/* CUDA holds a kernel in registers if no weight is farther than this from the anchor. */
#define CUV_SMALL_KERNEL_REACH 3
/* It takes larger ones in steps of this many weights, padded with zeros. */
#define CUV_KERNEL_STEP 4

CUV_INLINE int
cuv_reach (int size, int anchor)
{
  return anchor > size - 1 - anchor ? anchor : size - 1 - anchor;
}

static inline bool
cuv_convolve_fits (const CuvConvolve *params, int reach)
{
  return cuv_reach (params->width, params->anchor_x) <= reach &&
      cuv_reach (params->height, params->anchor_y) <= reach;
}

CUV_INLINE int
cuv_padded_taps (int count)
{
  return cuv_div_up (count, CUV_KERNEL_STEP) * CUV_KERNEL_STEP;
}

/* Never CUV_METHOD_AUTO. */
CuvMethod cuv_convolve_method (const CuvConvolve *params, int depth, bool cuda);

/* On either kind of runner. */
bool cuv_convolve_fourier (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
