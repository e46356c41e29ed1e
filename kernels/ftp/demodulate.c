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

  *signal = (CuvSignal){
    .width = width,
    .height = height,
    .center_x = (float) carrier.x,
    .center_y = (float) carrier.y,
    .radius = (float) (bandwidth / period),
    .spectrum = { NULL, padded_side (width, period), padded_side (height, period) },
  };

  const size_t samples = (size_t) signal->spectrum.width * signal->spectrum.height,
               bins = (size_t) cuv_spectrum_columns (&signal->spectrum) * signal->spectrum.height;
  signal->samples = cuv_reserve (runner, buffer,
      sizeof (CuvComplex) * (samples + bins) + sizeof (CuvLevels) +
          sizeof (float) * width * height);
  if (!signal->samples)
    return false;
  signal->spectrum.bins = signal->samples + samples;
  signal->levels = (CuvLevels *) (signal->spectrum.bins + bins);
  signal->confidence = (float *) (signal->levels + 1);
  return true;
}

static uint32_t
step_of (double turns)
{
  return (uint32_t) llrint (turns * 0x1p32);
}

bool
cuv_place_picture (CuvRunner *runner, CuvBuffer *buffer, const CuvPlane *luma, CuvCarrier carrier,
    CuvFringePicture *picture)
{
  const double period = 1 / hypot (carrier.x, carrier.y);
  const int width = luma->width, height = luma->height, spacing = (int) fmax (period / 2, 1);
  const size_t pixels = (size_t) width * height,
               padded = (size_t) padded_side (width, period) * padded_side (height, period);

  *picture = (CuvFringePicture){
    .width = width,
    .height = height,
    .period = (float) period,
    .step_x = step_of (carrier.x),
    .step_y = step_of (carrier.y),
    .spacing = spacing,
    .per_spacing = 1 / (float) spacing,
    .nodes_x = (width - 1) / spacing + 2,
    .nodes_y = (height - 1) / spacing + 2,
    .unit = 1 / (float) (cuv_full_scale (luma) << (16 - luma->depth)),
    .detail = cuv_reserve (runner, buffer, sizeof (float) * padded + 3 * pixels),
  };
  if (!picture->detail)
    return false;
  picture->levels = (uint16_t *) (picture->detail + padded);
  picture->flags = (uint8_t *) (picture->levels + pixels);
  return true;
}

bool
cuv_plan_demodulation (CuvRunner *runner, CuvDemodulation *job)
{
  const CuvFringePicture *picture = &job->picture;
  CuvFringeBorder *border = &job->border;

  *border = cuv_plan_border (picture);

  const size_t columns = (size_t) picture->width * picture->nodes_y, posts = border->count,
               nodes = (size_t) picture->nodes_x * picture->nodes_y;
  job->columns = cuv_scratch (runner,
      sizeof (CuvWeighted) * columns + (sizeof (CuvProbe) * CUV_PROBES + sizeof (CuvPost)) * posts +
          sizeof (float) * nodes);
  if (!job->columns)
    return false;
  border->probes = (CuvProbe *) (job->columns + columns);
  border->posts = (CuvPost *) (border->probes + CUV_PROBES * posts);
  job->means = (float *) (border->posts + posts);
  return true;
}

bool
cuv_demodulate_c (CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal)
{
  const int width = signal->spectrum.width, height = signal->spectrum.height;
  CuvDemodulation job = { .picture = *picture, .signal = *signal };
  CuvBandSums sums = { 0 };

  if (!cuv_plan_demodulation (runner, &job))
    return false;
  for (int post = 0; post < job.border.count; post++) {
    for (int probe = 0; probe < CUV_PROBES; probe++)
      cuv_take_probe (picture, &job.border, post, probe);
    cuv_read_probes (picture, &job.border, post);
  }
  CUV_SUM_COLUMNS_C (cuv_add_level, job, CUV_MEAN_PERIODS);
  CUV_SWEEP_C (cuv_find_mean, &job, picture->nodes_x, picture->nodes_y);
  CUV_SWEEP_C (cuv_take_detail, &job, width, height);
  if (!cuv_fft_c (runner, &(CuvFft){ CUV_FFT_FROM_REAL, width, height, 1 }, picture->detail,
          signal->spectrum.bins))
    return false;

  for (int v = 0; v < height; v++)
    for (int u = 0; u < width; u++)
      cuv_pass_band (signal, u, v, &sums);
  *signal->levels = cuv_levels_of (&job, &sums);
  return cuv_fft_c (
      runner, &(CuvFft){ CUV_FFT_INVERSE, width, height, 1 }, signal->samples, signal->samples);
}
