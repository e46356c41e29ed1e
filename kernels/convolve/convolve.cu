#include "convolve/convolve.h"

#include "convolve/fourier.h"
#include "convolve/methods.cuh"

bool
cuv_convolve_cuda (CuvRunner *runner, CuvConvolveState *state, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst)
{
  const CuvMethod method = cuv_convolve_method (params, src->plane, true);
  if (method == CUV_METHOD_FFT)
    return cuv_convolve_fourier (runner, &state->spectrum, params, src, dst);

  const bool separable = method == CUV_METHOD_SEPARABLE;
  const Frame frame = { *src, *dst, params->chroma };
  if (Method *small = separable ? find_small_separable (params) : find_small (params)) {
    cuv_note_method (
        runner, "convolution", separable ? "separable, in registers" : "direct, in registers");
    return small (runner, params, frame);
  }
  cuv_note_method (runner, "convolution", separable ? "separable" : "direct");
  return separable ? convolve_separable (runner, params, frame)
                   : convolve_dense (runner, &state->weights, params, frame);
}
