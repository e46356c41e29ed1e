#include "ftp/demodulate.h"

/* No more than the side itself, so that a thin frame stays thin. */
static int
padded_side (int side, double period)
{
  return cuv_fft_size (side + (int) fmin (ceil (4 * period), side));
}

bool
cuv_place_signal (CuvRunner *runner, CuvBuffer *buffer, int width, int height, CuvCarrier carrier,
    double bandwidth, CuvSignal *signal)
{
  const double period = 1 / hypot (carrier.x, carrier.y);
  const int spacing = (int) fmax (period / 2, 1);

  *signal = (CuvSignal){
    .width = width,
    .height = height,
    .carrier = carrier,
    .center_x = (float) carrier.x,
    .center_y = (float) carrier.y,
    .radius = (float) (bandwidth / period),
    .reach = (int) lrint (3 * period),
    .spacing = spacing,
    .nodes_x = (width - 1) / spacing + 2,
    .nodes_y = (height - 1) / spacing + 2,
    .spectrum = { NULL, padded_side (width, period), padded_side (height, period) },
  };

  const size_t samples = (size_t) signal->spectrum.width * signal->spectrum.height,
               bins = (size_t) cuv_spectrum_columns (&signal->spectrum) * signal->spectrum.height;
  signal->samples = cuv_reserve (runner, buffer,
      sizeof (CuvComplex) * (samples + bins) + sizeof (CuvLevels) + (size_t) width * height);
  if (!signal->samples)
    return false;
  signal->spectrum.bins = signal->samples + samples;
  signal->levels = (CuvLevels *) (signal->spectrum.bins + bins);
  signal->clipped = (uint8_t *) (signal->levels + 1);
  return true;
}

bool
cuv_plan_demodulation (CuvRunner *runner, CuvDemodulation *job)
{
  const CuvSignal *signal = &job->signal;
  const size_t padded = (size_t) signal->spectrum.width * signal->spectrum.height,
               nodes_x = signal->nodes_x;

  job->detail = cuv_scratch (
      runner, sizeof (float) * (padded + nodes_x * (signal->height + signal->nodes_y)));
  if (!job->detail)
    return false;
  job->row_means = job->detail + padded;
  job->means = job->row_means + nodes_x * signal->height;
  return true;
}

bool
cuv_demodulate_c (CuvRunner *runner, const CuvPlane *luma, int white, const CuvSignal *signal)
{
  const int width = signal->spectrum.width, height = signal->spectrum.height;
  CuvDemodulation job = { .luma = *luma, .white = white, .signal = *signal };
  CuvBandSums sums = { 0 };

  if (!cuv_plan_demodulation (runner, &job))
    return false;
  for (int y = 0; y < signal->height; y++)
    for (int x = 0; x < signal->nodes_x; x++)
      job.row_means[y * signal->nodes_x + x] = cuv_local_mean (&job, false, x, y);
  for (int y = 0; y < signal->nodes_y; y++)
    for (int x = 0; x < signal->nodes_x; x++)
      job.means[y * signal->nodes_x + x] = cuv_local_mean (&job, true, x, y);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      cuv_take_detail (&job, x, y);
  if (!cuv_fft_c (runner, &(CuvFft){ CUV_FFT_FROM_REAL, width, height, 1 }, job.detail,
          signal->spectrum.bins))
    return false;

  for (int v = 0; v < height; v++)
    for (int u = 0; u < width; u++)
      cuv_pass_band (signal, u, v, &sums);
  *signal->levels = cuv_levels_of (signal, &sums);
  return cuv_fft_c (
      runner, &(CuvFft){ CUV_FFT_INVERSE, width, height, 1 }, signal->samples, signal->samples);
}
