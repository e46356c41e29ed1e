#include "ftp/view.h"

#include "ftp/relief.h"

static bool
view_half (CuvRunner *runner, CuvView view, CuvViewKind kind, int place)
{
  const int width = view.width / 2, height = view.height / 2;

  view.params.kind = kind;
  view.dst = cuv_crop (view.dst, (CuvRect){ place * width, height / 2, width, height });
  view.shift = 1;
  return !width || !height || CUV_RUN (cuv_view, runner, &view);
}

bool
cuv_ftp_view (
    CuvRunner *runner, const CuvFtpState *ftp, const CuvViewing *params, const CuvPlane *dst)
{
  const CuvScale scale = params->scale;
  const double gain = fmax (-1e30, fmin (1 / (scale.high - scale.low), 1e30));
  const CuvView view = { *params, (float) scale.low, (float) gain, ftp->has_carrier,
    ftp->has_reference, ftp->job, *dst, dst->width, dst->height, 0 };

  return CUV_RUN (cuv_view, runner, &view) &&
      (params->kind != CUV_VIEW_OVERVIEW ||
          (view_half (runner, view, CUV_VIEW_COLOR, 0) &&
              view_half (runner, view, CUV_VIEW_RELIEF, 1)));
}

static void
draw_relief_column (const CuvView *view, int column)
{
  int drawn = view->dst.height;

  for (int y = view->height - 1; y >= 0; y--) {
    const CuvReliefPoint point = cuv_relief_point (view, column, y);

    cuv_relief_draw (view, column, y, point, drawn);
    drawn = point.top < drawn ? point.top : drawn;
  }
  for (int row = 0; row < drawn; row++)
    cuv_relief_put (view, column, row, CUV_OPAQUE_BLACK);
}

bool
cuv_view_c (CuvRunner *runner, const CuvView *view)
{
  const int size = view->dst.channels * view->dst.bytes;

  if (view->params.kind == CUV_VIEW_RELIEF) {
    for (int x = 0; x < view->dst.width; x++)
      draw_relief_column (view, x);
    return true;
  }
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
