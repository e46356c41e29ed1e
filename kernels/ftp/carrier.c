#include "ftp/carrier.h"

/* In code values. The rounding errors of a blank picture stay far below it. */
#define FAINTEST_PEAK 0.02

bool
cuv_find_peak_c (
    CuvRunner *runner, const CuvPlane *luma, bool dark, CuvSpectrum spectrum, CuvPeak *peak)
{
  const int width = spectrum.width, height = spectrum.height,
            columns = cuv_spectrum_columns (&spectrum);
  CuvPeakSearch search = { 0 };
  CuvExposure exposure = { 0 };

  spectrum.bins =
      cuv_scratch (runner, (sizeof (CuvComplex) * columns + sizeof (float) * width) * height);
  if (!spectrum.bins)
    return false;

  float *windowed = (float *) (spectrum.bins + columns * height);
  for (int y = 0; y < luma->height; y++)
    for (int x = 0; x < luma->width; x++)
      cuv_exposure_add (&exposure, luma, x, y);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      windowed[y * width + x] =
          cuv_windowed (luma, dark, (float) cuv_mean_value (exposure.mean), x, y);
  if (!cuv_fft_c (
          runner, &(CuvFft){ CUV_FFT_FROM_REAL, width, height, 1 }, windowed, spectrum.bins))
    return false;

  for (int v = 0; v < height; v++)
    for (int u = 0; u < columns; u++)
      cuv_search_add (&search, luma, &spectrum, u, v);
  *peak = cuv_peak_of (&spectrum, search, exposure.brightest);
  return true;
}

static bool
stands_out (const CuvPeak *peak, const CuvPlane *luma)
{
  const CuvMean *all = &peak->search.power;
  const double power = peak->power[0], faintest = FAINTEST_PEAK * luma->width * luma->height / 8;

  /* The flank of something too coarse is no peak. */
  for (int i = 1; i < 5; i++)
    if (peak->power[i] > 1.5 * power)
      return false;
  /* The strongest of n bins of noise has about ln (n) times their mean power. */
  return peak->search.score > 0 && power > faintest * faintest &&
      power > 2 * log (cuv_sum_value (all->weight)) * cuv_mean_value (*all);
}

/* How far the top of a parabola through three logarithms is from the middle one. */
static double
vertex (double before, double middle, double after)
{
  const double low = log (before / middle + 1e-12), high = log (after / middle + 1e-12);

  return low + high < 0 ? fmax (-1, fmin (0.5 * (low - high) / (low + high), 1)) : 0;
}

bool
cuv_find_carrier (
    CuvRunner *runner, const CuvPlane *luma, bool dark, CuvCarrier *carrier, int *brightest)
{
  const CuvSpectrum spectrum = { NULL, cuv_fft_size (luma->width), cuv_fft_size (luma->height) };
  CuvPeak peak;

  *carrier = (CuvCarrier){ 0 };
  if (!CUV_RUN (cuv_find_peak, runner, luma, dark, spectrum, &peak))
    return false;
  *brightest = peak.brightest;
  if (!stands_out (&peak, luma))
    return true;

  const int u = peak.search.index % cuv_spectrum_columns (&spectrum),
            v = peak.search.index / cuv_spectrum_columns (&spectrum);
  const double x = cuv_frequency (u, spectrum.width) +
      vertex (peak.power[1], peak.power[0], peak.power[2]) / spectrum.width;
  const double y = cuv_frequency (v, spectrum.height) +
      vertex (peak.power[3], peak.power[0], peak.power[4]) / spectrum.height;
  const double sign = (fabs (x) >= fabs (y) ? x : y) > 0 ? 1 : -1;

  *carrier = (CuvCarrier){ sign * x, sign * y };
  return true;
}
