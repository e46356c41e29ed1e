#include "ftp/view.h"

/* The part of its slack that a scale gives up with each frame. */
#define NARROWING 0.03
/* In turns. A plane's noise would fill any narrower scale. */
#define LEAST_SPAN 0.02

void
cuv_follow_heights (CuvScale *scale, const CuvSurface *params, const CuvHeights *summary)
{
  const double per_turn = cuv_is_metric (params)
      ? fabs (params->distance * params->plane_period / params->baseline)
      : CUV_TAU;
  const double lack = fmax (LEAST_SPAN * per_turn - (summary->max - summary->min), 0);
  const CuvScale needed = { summary->min - lack / 2, summary->max + lack / 2 };

  if (!summary->count)
    return;
  if (scale->low == scale->high)
    *scale = needed;
  scale->low = fmin (needed.low, scale->low + NARROWING * (needed.low - scale->low));
  scale->high = fmax (needed.high, scale->high + NARROWING * (needed.high - scale->high));
}

bool
cuv_ftp_view (CuvRunner *runner, const CuvFtpState *ftp, CuvViewKind kind, CuvScale scale,
    const CuvPlane *dst)
{
  const double gain = fmax (-1e30, fmin (1 / (scale.high - scale.low), 1e30));
  const CuvView view = { kind, (float) scale.low, (float) gain, ftp->has_carrier,
    ftp->has_reference, ftp->job, *dst };

  return CUV_RUN (cuv_view, runner, &view);
}

bool
cuv_view_c (CuvRunner *runner, const CuvView *view)
{
  const int size = view->dst.channels * view->dst.bytes;

  for (int y = 0; y < view->dst.height; y++) {
    uint8_t *out = cuv_row (&view->dst, y);

    for (int x = 0; x < view->dst.width; x++) {
      const uint32_t pixel = cuv_view_pixel (view, x, y);

      for (int byte = 0; byte < size; byte++)
        *out++ = (uint8_t) (pixel >> 8 * byte);
    }
  }
  return true;
}
