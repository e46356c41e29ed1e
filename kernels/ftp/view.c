#include "ftp/view.h"

#include "ftp/relief.h"

bool
cuv_ftp_view (
    CuvRunner *runner, const CuvFtpState *ftp, const CuvViewing *params, const CuvPlane *dst)
{
  const CuvScale scale = params->scale;
  const double gain = fmax (-1e30, fmin (1 / (scale.high - scale.low), 1e30));
  const CuvView view = { *params, (float) scale.low, (float) gain, ftp->has_carrier,
    ftp->has_reference, ftp->job, *dst };

  return CUV_RUN (cuv_view, runner, &view);
}

bool
cuv_view_c (CuvRunner *runner, const CuvView *view)
{
  const int size = view->dst.channels * view->dst.bytes;

  if (view->params.kind == CUV_VIEW_RELIEF) {
    for (int x = 0; x < view->dst.width; x++)
      cuv_draw_relief_column (view, x);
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
