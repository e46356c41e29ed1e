/* The analytic signal of fringes: from a + b cos (θ), b exp (i θ), with the full scale as 1.
 *
 * 1. The local mean is subtracted, so that padding adds no step. Its weights are a bell with a
 *    deviation of one period, cut to the frame. It is found every half period and interpolated.
 * 2. What is left is padded with zeros, by four periods or more, and transformed.
 * 3. A radial window on the carrier passes the band: flat out to 4/9 of its radius, and then
 * falling as a cosine. A bell would bias slopes. */
#pragma once

#include "ftp/carrier.h"

CUV_BEGIN_DECLS

typedef struct {
  float amplitude; /* The signal's RMS. */
  float share; /* Of the picture's detail that is in the band: 0 for noise, 1 for pure fringes. */
} CuvLevels;

/* The arrays are in the runner's memory. */
typedef struct {
  int width, height;
  CuvCarrier carrier;
  float center_x, center_y, radius; /* Of the band, in cycles per pixel. */
  int reach; /* Of the local mean's weights, in pixels. */
  int spacing, nodes_x, nodes_y; /* Of its grid. */

  CuvSpectrum spectrum; /* Before the window. It has the padded size. */
  CuvComplex *samples; /* So has this. */
  uint8_t *clipped; /* Whether each pixel is saturated. */
  CuvLevels *levels;
} CuvSignal;

/* Lays a signal out in a buffer. The band's radius is bandwidth times the carrier's frequency. */
bool cuv_place_signal (CuvRunner *runner, CuvBuffer *buffer, int width, int height,
    CuvCarrier carrier, double bandwidth, CuvSignal *signal);

/* Samples from `white` up are saturated. */
bool cuv_demodulate_c (CuvRunner *runner, const CuvPlane *luma, int white, const CuvSignal *signal);
bool cuv_demodulate_cuda (
    CuvRunner *runner, const CuvPlane *luma, int white, const CuvSignal *signal);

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

typedef struct {
  CuvPlane luma;
  int white;
  CuvSignal signal;
  float *detail; /* Of the padded size. */
  float *row_means, *means; /* nodes_x wide, and height or nodes_y high. */
} CuvDemodulation;

/* Finds room for the arrays in the scratch memory. */
bool cuv_plan_demodulation (CuvRunner *runner, CuvDemodulation *job);

/* Within -1 to 1 this has a deviation of a third, and is close to a Gaussian. */
CUV_INLINE float
cuv_bell (float position)
{
  const float root = 1 - position * position;

  return root * root * root;
}

/* The weighted mean around a node, along row y of the picture or down column x of the row means. */
CUV_INLINE float
cuv_local_mean (const CuvDemodulation *job, bool down, int x, int y)
{
  const CuvSignal *signal = &job->signal;
  const int middle = (down ? y : x) * signal->spacing,
            end = (down ? signal->height : signal->width) - 1;
  const int first = cuv_clamp (middle - signal->reach + 1, 0, end),
            last = cuv_clamp (middle + signal->reach - 1, 0, end);
  const float step = 1 / (float) signal->reach;
  float sum = 0, total = 0;

  for (int i = first; i <= last; i++) {
    const float weight = cuv_bell ((float) (i - middle) * step);

    sum += weight *
        (down ? job->row_means[i * signal->nodes_x + x]
              : (float) cuv_load (&job->luma, cuv_row (&job->luma, y), i));
    total += weight;
  }
  return sum / total;
}

CUV_INLINE float
cuv_blend (float from, float to, float fraction)
{
  return from + (to - from) * fraction;
}

/* Fills in position (x, y) of the padded detail. */
CUV_INLINE void
cuv_take_detail (const CuvDemodulation *job, int x, int y)
{
  const CuvSignal *signal = &job->signal;
  float detail = 0;

  if (x < signal->width && y < signal->height) {
    const int spacing = signal->spacing, value = cuv_load (&job->luma, cuv_row (&job->luma, y), x);
    const float *above = job->means + y / spacing * signal->nodes_x + x / spacing,
                *below = above + signal->nodes_x;
    const float across = (float) (x % spacing) / (float) spacing,
                down = (float) (y % spacing) / (float) spacing;
    const float mean = cuv_blend (
        cuv_blend (above[0], above[1], across), cuv_blend (below[0], below[1], across), down);

    detail = ((float) value - mean) / (float) cuv_full_scale (&job->luma);
    signal->clipped[y * signal->width + x] = value >= job->white;
  }
  job->detail[y * signal->spectrum.width + x] = detail;
}

/* Sums over the whole spectrum. */
typedef struct {
  double power, gain, power_in_band, signal_power;
} CuvBandSums;

CUV_INLINE void
cuv_band_merge (CuvBandSums *into, CuvBandSums other)
{
  into->power += other.power;
  into->gain += other.gain;
  into->power_in_band += other.power_in_band;
  into->signal_power += other.signal_power;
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
  const CuvBandSums own = { cuv_power (bin), gain, gain * cuv_power (bin), cuv_power (passed) };

  signal->samples[v * width + u] = passed;
  cuv_band_merge (sums, own);
}

/* By Parseval's theorem. The band has a mirror image, which doubles its shares. */
CUV_INLINE CuvLevels
cuv_levels_of (const CuvSignal *signal, const CuvBandSums *sums)
{
  const double bins = (double) signal->spectrum.width * signal->spectrum.height;
  const double of_noise = 2 * sums->gain / bins,
               share = sums->power > 0 ? 2 * sums->power_in_band / sums->power : 0;
  const CuvLevels levels = {
    (float) sqrt (sums->signal_power * bins / (signal->width * signal->height)),
    (float) ((share - of_noise) / (1 - of_noise)),
  };

  return levels;
}

CUV_END_DECLS
