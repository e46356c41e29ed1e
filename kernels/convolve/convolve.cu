#include "convolve/convolve.h"

#include "convolve/fourier.h"
#include "convolve/methods.cuh"

// Such squares stay in registers only if the tensor cores would be too inexact.
static bool
outgrows_registers (const CuvConvolve *params)
{
  return params->width > 1 && params->height > 1 && !cuv_convolve_fits (params, 5, 5);
}

bool
cuv_convolve_cuda (CuvRunner *runner, CuvConvolveState *state, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst)
{
  const CuvMethod method = cuv_convolve_method (params, src->plane, true);
  if (method == CUV_METHOD_FFT)
    return cuv_convolve_fourier (runner, &state->spectrum, params, src, dst);

  const bool separable = method == CUV_METHOD_SEPARABLE;
  const Frame frame = { *src, *dst, params->chroma };
  const CuvPlane &plane = widest_pixels (frame);
  Method *small = separable ? find_small_separable (params) : find_small (params);
  CuvBands plan;
  auto note = [&] (const char *of_separable, const char *of_direct) {
    cuv_note_method (runner, "convolution", separable ? of_separable : of_direct);
  };

  if (separable && cuv_convolve_slides (params, &plane)) {
    cuv_note_method (runner, "convolution", "separable, by running sums");
    return convolve_box (runner, params, frame);
  }
  if ((!small || (!separable && outgrows_registers (params))) &&
      cuv_plan_bands (params, src->plane, cuv_pixel_bytes (&plane), separable, &plan)) {
    note ("separable, on the tensor cores", "direct, on the tensor cores");
    return convolve_bands (runner, &state->weights, params, frame, plan);
  }
  if (small) {
    note ("separable, in registers", "direct, in registers");
    return small (runner, params, frame);
  }
  note ("separable", "direct");
  return separable ? convolve_separable (runner, params, frame)
                   : convolve_dense (runner, &state->weights, params, frame);
}
