/* The analytic signal of fringes: from a + b cos (θ), b exp (i θ), with the full scale as 1.
 *
 * 1. The local mean is subtracted. Its weights are a bell with a deviation of one period.
 * 2. What is left is padded by four periods or more, and transformed. In the padding the fringes go
 *    on (border.h), and fade to zero.
 * 3. A radial window on the carrier passes the band: flat out to 4/9 of its radius, and then
 *    falling as a cosine. A bell would bias slopes. */
#pragma once

#include "ftp/border.h"

CUV_BEGIN_DECLS

typedef struct {
  float amplitude; /* The signal's RMS. */
  float share; /* Of the picture's detail that is in the band: 0 for noise, 1 for pure fringes. */
} CuvLevels;

/* The arrays are in the runner's memory. */
typedef struct {
  int width, height;
  float center_x, center_y, radius; /* Of the band, in cycles per pixel. */

  CuvSpectrum spectrum; /* Before the window. It has the padded size. */
  CuvComplex *samples; /* So has this. */
  float *confidence; /* For confidence.h to fill in, with tight rows. */
  CuvLevels *levels;
} CuvSignal;

/* These lay out the arrays in a buffer. The band's radius is bandwidth times the carrier's
 * frequency. */
bool cuv_place_signal (CuvRunner *runner, CuvBuffer *buffer, int width, int height,
    CuvCarrier carrier, double bandwidth, CuvSignal *signal);
bool cuv_place_picture (CuvRunner *runner, CuvBuffer *buffer, const CuvPlane *luma,
    CuvCarrier carrier, CuvFringePicture *picture);

/* Also fills in the picture's detail. */
bool cuv_demodulate_c (CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal);
bool cuv_demodulate_cuda (
    CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal);

CUV_INLINE CuvComplex
cuv_signal_at (const CuvSignal *signal, int x, int y)
{
  return signal->samples[y * signal->spectrum.width + x];
}

/* How far a frequency is from the carrier. */
CUV_INLINE float
cuv_band_distance (const CuvSignal *signal, float x, float y)
{
  x -= signal->center_x;
  y -= signal->center_y;
  return sqrtf (x * x + y * y);
}

/* The rest is what the two versions share. */

#define CUV_MEAN_PERIODS 3

typedef struct {
  CuvFringePicture picture;
  CuvSignal signal;
  CuvFringeBorder border;
  CuvWeighted *columns;
  float *means;
} CuvDemodulation;

/* Finds room for the arrays in the scratch memory. */
bool cuv_plan_demodulation (CuvRunner *runner, CuvDemodulation *job);

/* A pixel's part in the sums down a column. */
CUV_INLINE void
cuv_add_level (const CuvDemodulation *job, int x, int y, float weight, CuvWeighted *column)
{
  const int level = job->picture.levels[y * job->picture.width + x];

  cuv_weighted_add (column, (float) level, weight * (float) (level != CUV_HOLE));
}

CUV_INLINE void
cuv_find_mean (const CuvDemodulation *job, int x, int y)
{
  job->means[y * job->picture.nodes_x + x] =
      cuv_node_mean (&job->picture, job->columns, CUV_MEAN_PERIODS, x, y);
}

/* How far beyond each end of an axis the fringes go on. */
CUV_INLINE int
cuv_margin (int size, int padded)
{
  return cuv_clamp ((padded - size) / 2, 0, size - 1);
}

/* Moves a position in the padding's second half to before the picture. Returns its weight. */
CUV_INLINE float
cuv_fade (int *position, int size, int padded)
{
  *position -= *position >= size + (padded - size) / 2 ? padded : 0;

  const int out = *position < 0 ? -*position : *position - (size - 1);
  const float part = (float) out / (float) (cuv_margin (size, padded) + 1);

  return out <= 0 ? 1 : part >= 1 ? 0 : 1 - part * part * (3 - 2 * part);
}

/* Fills in position (x, y) of the padded detail. */
CUV_INLINE void
cuv_take_detail (const CuvDemodulation *job, int x, int y)
{
  const CuvFringePicture *picture = &job->picture;
  const CuvSpectrum *padded = &job->signal.spectrum;
  const int i = y * padded->width + x;
  float detail = 0;

  if (x < picture->width && y < picture->height) {
    const int level = picture->levels[y * picture->width + x];

    detail = level == CUV_HOLE ? 0 : (float) level - cuv_between_nodes (picture, job->means, x, y);
  } else if (job->border.count) {
    const float fade = cuv_fade (&x, picture->width, padded->width) *
        cuv_fade (&y, picture->height, padded->height);

    detail = fade > 0 ? fade * cuv_continue_fringes (picture, &job->border, job->means, x, y) : 0;
  }
  picture->detail[i] = detail * picture->unit;
}

/* Sums over the whole spectrum. */
typedef struct {
  CuvSum power, gain, power_in_band, signal_power;
} CuvBandSums;

CUV_INLINE void
cuv_band_merge (CuvBandSums *into, CuvBandSums other)
{
  cuv_sum_merge (&into->power, other.power);
  cuv_sum_merge (&into->gain, other.gain);
  cuv_sum_merge (&into->power_in_band, other.power_in_band);
  cuv_sum_merge (&into->signal_power, other.signal_power);
}

/* Fills in bin (u, v) of the signal's spectrum, in the place of its samples. */
CUV_INLINE void
cuv_pass_band (const CuvSignal *signal, int u, int v, CuvBandSums *sums)
{
  const int width = signal->spectrum.width, height = signal->spectrum.height;
  const float flat = 4.0f / 9,
              out =
                  cuv_band_distance (signal, cuv_frequency (u, width), cuv_frequency (v, height)) /
      signal->radius;
  const float gain = out >= 1 ? 0
      : out <= flat           ? 1
                    : 0.5f + 0.5f * cosf ((float) (CUV_TAU / 2) * (out - flat) / (1 - flat));
  const float scale = 2 * gain / (float) (width * height);
  const CuvComplex bin = cuv_spectrum_at (&signal->spectrum, u, v),
                   passed = { bin.re * scale, bin.im * scale };

  signal->samples[v * width + u] = passed;
  cuv_sum_add (&sums->power, cuv_power (bin));
  if (gain > 0) {
    cuv_sum_add (&sums->gain, gain);
    cuv_sum_add (&sums->power_in_band, gain * cuv_power (bin));
    cuv_sum_add (&sums->signal_power, cuv_power (passed));
  }
}

/* The length of an axis, with the part of its margins that the power of the fading fringes fills.
 */
CUV_INLINE double
cuv_filled_length (const CuvDemodulation *job, int size, int padded)
{
  return size + (job->border.count ? 2 * 13.0 / 35 * cuv_margin (size, padded) : 0);
}

/* By Parseval's theorem. The band has a mirror image, which doubles its shares. */
CUV_INLINE CuvLevels
cuv_levels_of (const CuvDemodulation *job, const CuvBandSums *sums)
{
  const CuvSignal *signal = &job->signal;
  const double bins = (double) signal->spectrum.width * signal->spectrum.height,
               area = cuv_filled_length (job, signal->width, signal->spectrum.width) *
      cuv_filled_length (job, signal->height, signal->spectrum.height);
  const double of_noise = 2.0 * sums->gain.high / bins,
               share = sums->power.high > 0 ? 2.0 * sums->power_in_band.high / sums->power.high : 0;
  const CuvLevels levels = {
    (float) sqrt (sums->signal_power.high * bins / area),
    (float) ((share - of_noise) / (1 - of_noise)),
  };

  return levels;
}

CUV_END_DECLS
