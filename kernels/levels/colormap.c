#include "levels/colormap.h"

static uint32_t
color_at (const CuvColormap *params, const uint16_t *indices, const CuvPlane *src, int x, int y)
{
  x -= params->x;
  y -= params->y;
  return x >= 0 && x < src->width && y >= 0 && y < src->height
      ? params->palette.colors[indices[cuv_load (src, cuv_row (src, y), x)]]
      : params->outside;
}

/* Deals out the bytes of a colour to the channels of these planes. */
static void
put (const CuvPlane *planes, int n_planes, int x, int y, uint32_t color)
{
  for (const CuvPlane *plane = planes; plane < planes + n_planes; plane++)
    for (int i = 0; i < plane->channels; i++, color >>= 8)
      cuv_row (plane, y)[x * plane->channels + i] = (uint8_t) color;
}

bool
cuv_colormap_c (CuvRunner *runner, CuvColormapState *state, const CuvColormap *params,
    const CuvPlane *src, const CuvImage *dst)
{
  const int width = dst->plane[0].width, height = dst->plane[0].height;
  uint16_t *indices = cuv_scratch (runner, sizeof *indices << src->depth);

  if (!indices)
    return false;
  cuv_curve_tabulate (&params->curve, 0, src->depth, indices);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      put (
          dst->plane, params->yuv ? 1 : dst->n_planes, x, y, color_at (params, indices, src, x, y));

  for (int y = 0; params->yuv && y < height; y += 2) {
    for (int x = 0; x < width; x += 2) {
      uint32_t sum = 0;

      for (int i = 0; i < 4; i++)
        sum += cuv_spread_chroma (color_at (params, indices, src,
            cuv_clamp (x + i % 2, 0, width - 1), cuv_clamp (y + i / 2, 0, height - 1)));
      put (&dst->plane[1], dst->n_planes - 1, x / 2, y / 2, cuv_mean_chroma (sum));
    }
  }
  return true;
}
