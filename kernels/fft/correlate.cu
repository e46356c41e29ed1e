#include "fft/fft.h"

constexpr int THREADS = 128;

struct alignas (16) TwoPoints {
  CuvComplex first, second;
};

// blockIdx.y is the spectrum.
static __global__ void
correlate_kernel (TwoPoints *spectra, const TwoPoints *other, int pairs, float scale)
{
  const int at = blockIdx.x * THREADS + threadIdx.x;
  if (at >= pairs)
    return;

  TwoPoints &points = spectra[blockIdx.y * pairs + at];
  const TwoPoints a = points, b = other[at];
  points = { cuv_correlate_point (a.first, b.first, scale),
    cuv_correlate_point (a.second, b.second, scale) };
}

bool
cuv_correlate_cuda (CuvRunner *runner, CuvComplex *spectra, int batch, const CuvComplex *other,
    int length, float scale)
{
  correlate_kernel<<<dim3 (cuv_div_up (length / 2, THREADS), batch), THREADS, 0, runner->stream>>> (
      (TwoPoints *) spectra, (const TwoPoints *) other, length / 2, scale);
  return CUV_LAUNCHED (runner);
}
