#include "core/sweep.cuh"
#include "ftp/carrier.h"

static __global__ void
mean_kernel (const __grid_constant__ CuvPlane luma, Partials *partials, float *result)
{
  CuvMean mean = {};

  sweep (luma.width, luma.height, [&] (int x, int y, int) {
    cuv_mean_add (&mean, cuv_load (&luma, cuv_row (&luma, y), x), cuv_hann (&luma, x, y));
  });
  if (reduce_grid<cuv_mean_merge> (&mean, partials) && threadIdx.x == 0)
    *result = mean.sum / mean.weight;
}

static __global__ void
window_kernel (
    const __grid_constant__ CuvPlane luma, CuvSpectrum spectrum, const float *mean, float *windowed)
{
  sweep (spectrum.width, spectrum.height,
      [&] (int x, int y, int i) { windowed[i] = cuv_windowed (&luma, *mean, x, y); });
}

static __global__ void
peak_kernel (const __grid_constant__ CuvPlane luma, const __grid_constant__ CuvSpectrum spectrum,
    Partials *partials, CuvPeak *peak)
{
  CuvPeakSearch search = {};

  sweep (cuv_spectrum_columns (&spectrum), spectrum.height,
      [&] (int u, int v, int) { cuv_search_add (&search, &luma, &spectrum, u, v); });
  if (reduce_grid<cuv_search_merge> (&search, partials) && threadIdx.x == 0)
    *peak = cuv_peak_of (&spectrum, search);
}

bool
cuv_find_peak_cuda (CuvRunner *runner, const CuvPlane *luma, CuvSpectrum spectrum, CuvPeak *peak)
{
  const int width = spectrum.width, height = spectrum.height,
            columns = cuv_spectrum_columns (&spectrum);
  const CuvFft fft = { CUV_FFT_FROM_REAL, width, height, 1 };
  Partials *partials = get_partials (runner);
  CuvPeak *readback = (CuvPeak *) cuv_readback_cuda (runner, sizeof *readback);

  spectrum.bins = (CuvComplex *) cuv_scratch (
      runner, (sizeof (CuvComplex) * columns + sizeof (float) * width) * height + sizeof (float));
  if (!partials || !readback || !spectrum.bins)
    return false;

  float *windowed = (float *) (spectrum.bins + columns * height), *mean = windowed + width * height;
  launch_sweep (runner, mean_kernel, luma->width, luma->height, *luma, partials, mean);
  launch_sweep (runner, window_kernel, width, height, *luma, spectrum, mean, windowed);
  if (!CUV_LAUNCHED (runner) || !cuv_fft_cuda (runner, &fft, windowed, spectrum.bins))
    return false;
  launch_sweep (runner, peak_kernel, columns, height, *luma, spectrum, partials, readback);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;
  *peak = *readback;
  return true;
}
