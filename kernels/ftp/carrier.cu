#include "core/sweep.cuh"
#include "ftp/carrier.h"

struct Exposure {
  float mean;
  int brightest;
};

static __global__ void
exposure_kernel (const __grid_constant__ CuvPlane luma, Partials *partials, Exposure *result)
{
  CuvExposure exposure = {};

  sweep (luma.width, luma.height,
      [&] (int x, int y, int) { cuv_exposure_add (&exposure, &luma, x, y); });
  if (reduce_grid<cuv_exposure_merge> (&exposure, partials) && threadIdx.x == 0)
    *result = { (float) cuv_mean_value (exposure.mean), exposure.brightest };
}

static __global__ void
window_kernel (const __grid_constant__ CuvPlane luma, bool dark, CuvSpectrum spectrum,
    const Exposure *exposure, float *windowed)
{
  sweep (spectrum.width, spectrum.height, [&] (int x, int y, int i) {
    windowed[i] = cuv_windowed (&luma, dark, exposure->mean, x, y);
  });
}

static __global__ void
peak_kernel (const __grid_constant__ CuvPlane luma, const __grid_constant__ CuvSpectrum spectrum,
    const Exposure *exposure, Partials *partials, CuvPeak *peak)
{
  CuvPeakSearch search = {};

  sweep (cuv_spectrum_columns (&spectrum), spectrum.height,
      [&] (int u, int v, int) { cuv_search_add (&search, &luma, &spectrum, u, v); });
  if (reduce_grid<cuv_search_merge> (&search, partials) && threadIdx.x == 0)
    *peak = cuv_peak_of (&spectrum, search, exposure->brightest);
}

bool
cuv_find_peak_cuda (
    CuvRunner *runner, const CuvPlane *luma, bool dark, CuvSpectrum spectrum, CuvPeak *peak)
{
  const int width = spectrum.width, height = spectrum.height,
            columns = cuv_spectrum_columns (&spectrum);
  const CuvFft fft = { CUV_FFT_FROM_REAL, width, height, 1 };
  Partials *partials = get_partials (runner);
  CuvPeak *readback = (CuvPeak *) cuv_readback_cuda (runner, sizeof *readback);

  spectrum.bins = (CuvComplex *) cuv_scratch (runner,
      (sizeof (CuvComplex) * columns + sizeof (float) * width) * height + sizeof (Exposure));
  if (!partials || !readback || !spectrum.bins)
    return false;

  float *windowed = (float *) (spectrum.bins + columns * height);
  Exposure *exposure = (Exposure *) (windowed + width * height);
  launch_sweep (runner, exposure_kernel, luma->width, luma->height, *luma, partials, exposure);
  launch_sweep (runner, window_kernel, width, height, *luma, dark, spectrum, exposure, windowed);
  if (!CUV_LAUNCHED (runner) || !cuv_fft_cuda (runner, &fft, windowed, spectrum.bins))
    return false;
  launch_sweep (
      runner, peak_kernel, columns, height, *luma, spectrum, exposure, partials, readback);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;
  *peak = *readback;
  return true;
}
