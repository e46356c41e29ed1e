#include "convolve/methods.cuh"

bool
cuv_convolve_cuda (
    CuvRunner *runner, const CuvConvolve *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvMethod method = cuv_convolve_method (params, src->plane, true);
  if (method == CUV_METHOD_FFT)
    return cuv_convolve_fourier (runner, params, src, dst);

  const bool separable = method == CUV_METHOD_SEPARABLE;
  Method *small = separable ? find_small_separable (params) : find_small (params);
  Method *general = separable ? convolve_separable : convolve_dense;
  return (small ? small : general) (runner, params, { *src, *dst, params->chroma });
}
