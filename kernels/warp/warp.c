#include "warp/pixel.h"

static void
warp_row (const CuvWarpPlane *plane, int y)
{
  const CuvPlane *dst = &plane->dst;

  for (int x = 0; x < dst->width; x++) {
    int values[4];

    cuv_warp_pixel (plane, dst->channels, cuv_warp_taps (plane->method), x, y, values);
    for (int c = 0; c < dst->channels; c++)
      cuv_store (dst, cuv_row (dst, y) + c * dst->bytes, x, values[c]);
  }
}

bool
cuv_warp_c (CuvRunner *runner, const CuvWarp *params, const CuvImage *src, const CuvImage *dst)
{
  for (int i = 0; i < dst->n_planes; i++) {
    const CuvWarpPlane plane = cuv_warp_plane (params, src, dst, i);

    for (int y = 0; y < plane.dst.height; y++)
      warp_row (&plane, y);
  }
  return true;
}
