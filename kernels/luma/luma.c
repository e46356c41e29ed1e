#include "luma/luma.h"

bool
cuv_luma_c (CuvRunner *runner, const CuvImage *rgb, const CuvPlane *luma)
{
  const int step = rgb->plane[0].channels, width = luma->width;

  for (int y = 0; y < luma->height; y++) {
    const uint8_t *red = cuv_row (&rgb->plane[0], y), *green = cuv_row (&rgb->plane[1], y),
                  *blue = cuv_row (&rgb->plane[2], y);
    uint8_t *out = cuv_row (luma, y);

    if (luma->bytes == 1)
      for (int x = 0; x < width; x++)
        out[x] = (uint8_t) cuv_luma_of (red[x * step], green[x * step], blue[x * step]);
    else
      for (int x = 0; x < width; x++)
        cuv_luma_at (rgb, luma, x, y);
  }
  return true;
}

bool
cuv_make_luma (CuvRunner *runner, CuvBuffer *buffer, const CuvImage *rgb, CuvPlane *luma)
{
  *luma = rgb->plane[0];
  luma->channels = 1;
  luma->pitch = cuv_div_up (cuv_row_bytes (luma), 16) * 16;
  luma->data = cuv_reserve (runner, buffer, luma->pitch * luma->height);
  return luma->data && CUV_RUN (cuv_luma, runner, rgb, luma);
}
