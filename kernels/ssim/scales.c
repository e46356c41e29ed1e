#include "ssim/scales.h"

#include <math.h>

void
cuv_ssim_window (double weights[CUV_SSIM_SIDE])
{
  double sum = 0;

  for (int i = 0; i < CUV_SSIM_SIDE; i++)
    sum += weights[i] = exp (-(i - CUV_SSIM_RADIUS) * (i - CUV_SSIM_RADIUS) / (2 * 1.5 * 1.5));
  for (int i = 0; i < CUV_SSIM_SIDE; i++)
    weights[i] /= sum;
}

CuvSsimPair
cuv_ssim_pair (const CuvPlane *a, const CuvPlane *b)
{
  return (CuvSsimPair){ .plane = { *a, *b },
    .c1 = pow (0.01 * cuv_full_scale (a), 2),
    .c2 = pow (0.03 * cuv_full_scale (a), 2) };
}

static bool
has_scales (const CuvPlane *plane, int scales)
{
  return plane->width >> (scales - 1) >= CUV_SSIM_SIDE &&
      plane->height >> (scales - 1) >= CUV_SSIM_SIDE;
}

static CuvSsimPair
half_of (const CuvSsimPair *pair, int index)
{
  const int width = pair->plane->width / 2, height = pair->plane->height / 2;
  const CuvPlane half = { NULL, 4 * width, width, height, .channels = 1, .bytes = 4 };

  return (CuvSsimPair){ { half, half }, 16 * pair->c1, 16 * pair->c2, pair->channel,
    pair->scale + 1, index };
}

void *
cuv_ssim_list (CuvRunner *runner, size_t reserved, bool multiscale, const CuvImage *a,
    const CuvImage *b, CuvSsimPairs *pairs)
{
  size_t size = 1; /* Never empty. */

  pairs->count = 0;
  for (int channel = 0; channel < a->n_planes; channel++) {
    if (has_scales (&a->plane[channel], 1)) {
      pairs->pair[pairs->count] = cuv_ssim_pair (&a->plane[channel], &b->plane[channel]);
      pairs->pair[pairs->count++].channel = channel;
    }
  }

  const int whole = pairs->count;
  for (int i = 0; multiscale && i < pairs->count; i++) {
    const CuvSsimPair *pair = &pairs->pair[i];

    if (pair->scale + 1 < CUV_SSIM_SCALES &&
        has_scales (&a->plane[pair->channel], CUV_SSIM_SCALES)) {
      const CuvSsimPair half = pairs->pair[pairs->count++] = half_of (pair, i);

      size += 2 * half.plane->pitch * half.plane->height;
    }
  }

  uint8_t *memory = cuv_scratch (runner, reserved + size);
  size_t at = reserved;
  for (int i = 2 * whole; memory && i < 2 * pairs->count; i++) {
    CuvPlane *plane = &pairs->pair[i / 2].plane[i % 2];

    plane->data = memory + at;
    at += plane->pitch * plane->height;
  }
  return memory;
}

void
cuv_ssim_score (const CuvSsimPairs *pairs, const CuvSsimMeans *means, int channels, CuvSsim *scores)
{
  static const double powers[CUV_SSIM_SCALES] = { 0.0448, 0.2856, 0.3001, 0.2363, 0.1333 };

  for (int channel = 0; channel < channels; channel++) {
    double product = 1;

    scores[channel] = (CuvSsim){ NAN, NAN };
    for (int i = 0; i < pairs->count; i++) {
      const int scale = pairs->pair[i].scale, last = scale == CUV_SSIM_SCALES - 1;

      if (pairs->pair[i].channel != channel)
        continue;
      product *= pow (fmax (last ? means[i].ssim : means[i].structure, 0), powers[scale]);
      if (scale == 0)
        scores[channel].ssim = means[i].ssim;
      if (last)
        scores[channel].ms_ssim = product;
    }
  }
}
