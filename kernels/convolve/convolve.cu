#include "convolve/methods.cuh"

bool
cuv_convolve_cuda (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvMethod method = cuv_convolve_method (params, src->plane, true);
  const auto sum = method == CUV_METHOD_SEPARABLE ? convolve_separable
      : cuv_convolve_is_small (params)            ? convolve_small
                                                  : convolve_dense;

  return method == CUV_METHOD_FFT ? cuv_convolve_fourier (runner, params, src, dst)
                                  : sum (runner, params, { *src, *dst, params->chroma });
}
