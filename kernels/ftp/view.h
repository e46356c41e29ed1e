/* Pictures of a measurement. They have the frame's size, and are black where nothing is known. */
#pragma once

#include "ftp/ftp.h"
#include "ftp/scale.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_VIEW_COLOR, /* RGBA: heights from low to high, in the viridis colour map. */
  CUV_VIEW_HEIGHT, /* 16 bits: the same, from 1 to 65535. */
  CUV_VIEW_PHASE, /* 8 bits, as are the next three: -π to π, from 1 to 255. */
  CUV_VIEW_AMPLITUDE, /* 255 for fringes that swing over the whole scale. */
  /* 100 dB up to those fringes, with 0 in the middle and the band's edge white. */
  CUV_VIEW_SPECTRUM,
  CUV_VIEW_CONFIDENCE,
  CUV_VIEW_RELIEF, /* RGBA: see relief.h. */
  CUV_VIEW_OVERVIEW, /* RGBA: COLOR and RELIEF side by side, at half the size. */
  CUV_VIEW_REFERENCE, /* 16 bits: the reference's picture. Only its saturated pixels are 65535. */
} CuvViewKind;

typedef struct {
  CuvViewKind kind;
  CuvScale scale;
  CuvPlane reference; /* It may have no data. */
  int white; /* Its samples from here up are saturated. */
} CuvViewing;

/* Shows the frame that ftp measured last. */
bool cuv_ftp_view (
    CuvRunner *runner, const CuvFtpState *ftp, const CuvViewing *params, const CuvPlane *dst);

/* The rest is what the two versions share. */

#define CUV_OPAQUE_BLACK 0xff000000

typedef struct {
  CuvViewing params;
  float low, gain; /* From a height to 0..1. */
  bool has_signal, has_phase;
  CuvSurfaceJob job;
  CuvPlane dst;
  int width, height; /* Of the maps. */
  int shift; /* 1 if dst has half that size. */
} CuvView;

bool cuv_view_c (CuvRunner *runner, const CuvView *view);
bool cuv_view_cuda (CuvRunner *runner, const CuvView *view);

CUV_INLINE int
cuv_level (float fraction, int top)
{
  return (int) rintf (fminf (fmaxf (fraction, 0), 1) * (float) top);
}

/* Least-squares fits, within 3 levels of van der Walt and Smith's table. Red is the low byte. */
CUV_INLINE uint32_t
cuv_viridis (float fraction)
{
  const float terms[3][8] = {
    { 132.5f, -21.6f, -307.6f, -36.5f, 293.4f, 186.5f, -24.0f, 31.3f },
    { 13.5f, 18.5f, -20.5f, -44.8f, 3.0f, -1.7f, 119.1f, 144.2f },
    { 72.3f, 104.7f, -10.2f, -129.5f, -60.9f, -56.3f, -25.0f, 139.7f },
  };
  const float t = 2 * fminf (fmaxf (fraction, 0), 1) - 1;
  uint32_t color = 0;

  for (int c = 0; c < 3; c++) {
    float sum = 0;

    for (int i = 0; i < 8; i++)
      sum = sum * t + terms[c][i];
    color |= (uint32_t) cuv_clamp ((int) rintf (sum), 0, 255) << 8 * c;
  }
  return color;
}

/* There are more bins than pixels. Each pixel shows its strongest, so that no peak is missed. */
CUV_INLINE float
cuv_spectrum_level (const CuvSignal *signal, int x, int y)
{
  const CuvSpectrum *spectrum = &signal->spectrum;
  const float width = (float) signal->width, height = (float) signal->height,
              full = width * height / 4;
  float power = 1e-20f;

  for (int v = y * spectrum->height / signal->height;
       v < (y + 1) * spectrum->height / signal->height; v++)
    for (int u = x * spectrum->width / signal->width; u < (x + 1) * spectrum->width / signal->width;
         u++)
      power = fmaxf (power,
          cuv_power (
              cuv_spectrum_at (spectrum, u - spectrum->width / 2, v - spectrum->height / 2)));

  const float off_edge = cuv_band_distance (signal, ((float) x + 0.5f) / width - 0.5f,
                             ((float) y + 0.5f) / height - 0.5f) -
      signal->radius;
  return fmaxf (
      1 + 0.2f * log10f (sqrtf (power) / full), 1.5f - fabsf (off_edge) * fminf (width, height));
}

CUV_INLINE uint32_t
cuv_reference_level (const CuvViewing *params, int x, int y)
{
  const CuvPlane *picture = &params->reference;
  const int value = picture->data ? cuv_load (picture, cuv_row (picture, y), x) : 0;

  return value ? (uint32_t) cuv_clamp (value, 0, params->white) * 65535 / params->white : 0;
}

/* A pixel's bytes, the first lowest. */
CUV_INLINE uint32_t
cuv_view_pixel (const CuvView *view, int x, int y)
{
  const CuvSurfaceJob *job = &view->job;
  const CuvViewKind kind = view->params.kind;
  const int i = (y * view->width + x) << view->shift;

  if (kind == CUV_VIEW_COLOR || kind == CUV_VIEW_HEIGHT) {
    const float fraction = (job->maps.heights[i] - view->low) * view->gain;

    if (kind == CUV_VIEW_COLOR)
      return CUV_OPAQUE_BLACK | (isnan (fraction) ? 0 : cuv_viridis (fraction));
    return isnan (fraction) ? 0 : 1 + cuv_level (fraction, 65534);
  }
  /* The background. Its halves are views of their own. */
  if (kind == CUV_VIEW_OVERVIEW)
    return CUV_OPAQUE_BLACK;
  if (kind == CUV_VIEW_CONFIDENCE)
    return cuv_level (job->maps.confidence[i], 255);
  if (kind == CUV_VIEW_REFERENCE)
    return cuv_reference_level (&view->params, x, y);
  if (kind == CUV_VIEW_PHASE)
    return view->has_phase && cuv_is_valid (&job->map, i)
        ? 1 + cuv_level (job->map.phase[i] + 0.5f, 254)
        : 0;
  if (!view->has_signal)
    return 0;
  return cuv_level (kind == CUV_VIEW_SPECTRUM
          ? cuv_spectrum_level (&job->frame, x, y)
          : 2 * sqrtf (cuv_power (cuv_signal_at (&job->frame, x, y))),
      255);
}

CUV_END_DECLS
