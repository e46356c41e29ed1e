/* The frequency of straight fringes: the peak of |F| sqrt (|f|) in the spectrum of the picture,
 * less its mean and under a Hann window, refined by a parabola. */
#pragma once

#include <math.h>

#include "core/sum.h"
#include "fft/fft.h"

CUV_BEGIN_DECLS

#define CUV_TAU 6.283185307179586

/* Fringes must repeat this often across a frame to be told from its lighting. */
#define CUV_MIN_PERIODS 4

/* In cycles per pixel, across and down. */
typedef struct {
  double x, y;
} CuvCarrier;

/* Its larger component is positive, which fixes the sign of heights. It is zero if no peak stands
 * out. With `dark`, what is above the mean counts as the mean. *brightest is the highest sample.
 * Waits for the result. */
bool cuv_find_carrier (
    CuvRunner *runner, const CuvPlane *luma, bool dark, CuvCarrier *carrier, int *brightest);

/* The spectrum of a real array of width x height, of which half is stored. */
typedef struct {
  CuvComplex *bins;
  int width, height;
} CuvSpectrum;

CUV_INLINE int
cuv_spectrum_columns (const CuvSpectrum *spectrum)
{
  return spectrum->width / 2 + 1;
}

/* Bin (u, v) of the whole spectrum, which repeats. Neither is further out than one repeat. */
CUV_INLINE CuvComplex
cuv_spectrum_at (const CuvSpectrum *spectrum, int u, int v)
{
  const int width = spectrum->width, height = spectrum->height;

  u += u < 0 ? width : u >= width ? -width : 0;
  v += v < 0 ? height : v >= height ? -height : 0;

  const bool mirrored = u > width / 2;
  CuvComplex bin =
      spectrum->bins[(mirrored && v ? height - v : v) * cuv_spectrum_columns (spectrum) +
          (mirrored ? width - u : u)];
  bin.im = mirrored ? -bin.im : bin.im;
  return bin;
}

/* In cycles per pixel, from -0.5 up. */
CUV_INLINE float
cuv_frequency (int bin, int size)
{
  return (float) (bin < size / 2 ? bin : bin - size) / (float) size;
}

CUV_INLINE float
cuv_power (CuvComplex value)
{
  return value.re * value.re + value.im * value.im;
}

/* The rest is what the two versions share. */

typedef struct {
  CuvSum sum, weight;
} CuvMean;

typedef struct {
  CuvMean mean; /* Under the window. */
  int brightest;
} CuvExposure;

typedef struct {
  float score;
  int index; /* In the stored half. The first wins a tie. */
  CuvMean power; /* Of the bins that could be a carrier. */
} CuvPeakSearch;

typedef struct {
  CuvPeakSearch search;
  float power[5]; /* At the peak, then left, right, above and below it. */
  int brightest;
} CuvPeak;

/* spectrum has its size, and gets its bins. *peak is in host memory. */
bool cuv_find_peak_c (
    CuvRunner *runner, const CuvPlane *luma, bool dark, CuvSpectrum spectrum, CuvPeak *peak);
bool cuv_find_peak_cuda (
    CuvRunner *runner, const CuvPlane *luma, bool dark, CuvSpectrum spectrum, CuvPeak *peak);

CUV_INLINE float
cuv_hann (const CuvPlane *luma, int x, int y)
{
  const float root = sinf ((float) (CUV_TAU / 2) * ((float) x + 0.5f) / (float) luma->width) *
      sinf ((float) (CUV_TAU / 2) * ((float) y + 0.5f) / (float) luma->height);

  return root * root;
}

CUV_INLINE void
cuv_mean_add (CuvMean *mean, float value, float weight)
{
  cuv_sum_add (&mean->sum, value * weight);
  cuv_sum_add (&mean->weight, weight);
}

CUV_INLINE void
cuv_mean_merge (CuvMean *into, CuvMean other)
{
  cuv_sum_merge (&into->sum, other.sum);
  cuv_sum_merge (&into->weight, other.weight);
}

CUV_INLINE double
cuv_mean_value (CuvMean mean)
{
  return cuv_sum_value (mean.sum) / cuv_sum_value (mean.weight);
}

CUV_INLINE void
cuv_exposure_add (CuvExposure *exposure, const CuvPlane *luma, int x, int y)
{
  const int value = cuv_load (luma, cuv_row (luma, y), x);

  cuv_mean_add (&exposure->mean, (float) value, cuv_hann (luma, x, y));
  exposure->brightest = value > exposure->brightest ? value : exposure->brightest;
}

CUV_INLINE void
cuv_exposure_merge (CuvExposure *into, CuvExposure other)
{
  cuv_mean_merge (&into->mean, other.mean);
  into->brightest = other.brightest > into->brightest ? other.brightest : into->brightest;
}

CUV_INLINE float
cuv_windowed (const CuvPlane *luma, bool dark, float mean, int x, int y)
{
  if (x >= luma->width || y >= luma->height)
    return 0;

  const float detail = (float) cuv_load (luma, cuv_row (luma, y), x) - mean;
  return dark && detail > 0 ? 0 : detail * cuv_hann (luma, x, y);
}

CUV_INLINE void
cuv_search_merge (CuvPeakSearch *into, CuvPeakSearch other)
{
  if (other.score > into->score || (other.score == into->score && other.index < into->index)) {
    into->score = other.score;
    into->index = other.index;
  }
  cuv_mean_merge (&into->power, other.power);
}

CUV_INLINE void
cuv_search_add (
    CuvPeakSearch *search, const CuvPlane *luma, const CuvSpectrum *spectrum, int u, int v)
{
  const float x = cuv_frequency (u, spectrum->width), y = cuv_frequency (v, spectrum->height);
  const float across = x * (float) luma->width, down = y * (float) luma->height;
  const float frequency = sqrtf (x * x + y * y), fewest = CUV_MIN_PERIODS - 0.5f;
  const int index = v * cuv_spectrum_columns (spectrum) + u;
  const float power = cuv_power (spectrum->bins[index]);
  const CuvPeakSearch bin = { power * frequency, index, { { power, 0 }, { 1, 0 } } };

  if (across * across + down * down > fewest * fewest && frequency < 0.5f)
    cuv_search_merge (search, bin);
}

CUV_INLINE CuvPeak
cuv_peak_of (const CuvSpectrum *spectrum, CuvPeakSearch search, int brightest)
{
  const int u = search.index % cuv_spectrum_columns (spectrum),
            v = search.index / cuv_spectrum_columns (spectrum);
  CuvPeak peak = { search, { 0 }, brightest };

  for (int i = 0; i < 5; i++)
    peak.power[i] =
        cuv_power (cuv_spectrum_at (spectrum, u + (i == 2) - (i == 1), v + (i == 4) - (i == 3)));
  return peak;
}

CUV_END_DECLS
