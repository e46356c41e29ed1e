#include "relight/chroma.h"

CuvSites
cuv_sites (const CuvColor *color, CuvRect rect)
{
  const int unit = 1 << (color->depth - 8);

  return (CuvSites){
    .halved = { color->halved[0], color->halved[1] },
    .odd = { rect.x & color->halved[0], rect.y & color->halved[1] },
    .black = color->limited ? 16 * unit : 0,
    .middle = 128 * unit,
    .reach = color->limited ? 112 * unit : 128 * unit - 1,
  };
}

static int
sum_at (const CuvSites *sites, const CuvPlane *luma, int x, int y)
{
  const int left = (x << sites->halved[0]) - sites->odd[0],
            top = (y << sites->halved[1]) - sites->odd[1];
  int sum = 0;

  for (int i = 0; i < 2; i++) {
    const uint8_t *row =
        cuv_row (luma, cuv_clamp (top + i * sites->halved[1], 0, luma->height - 1));

    for (int j = 0; j < 2; j++)
      sum += cuv_load (luma, row, cuv_clamp (left + j * sites->halved[0], 0, luma->width - 1));
  }
  return sum;
}

static CuvPlane
v_of (const CuvImage *image)
{
  return image->n_planes == 2 ? cuv_channel (image->plane[1], 1) : image->plane[2];
}

bool
cuv_chroma_c (CuvRunner *runner, const CuvSites *sites, const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane src_u = src->plane[1], src_v = v_of (src), dst_u = dst->plane[1],
                 dst_v = v_of (dst);

  for (int y = 0; y < src_u.height; y++) {
    for (int x = 0; x < src_u.width; x++) {
      int u = cuv_load (&src_u, cuv_row (&src_u, y), x),
          v = cuv_load (&src_v, cuv_row (&src_v, y), x);

      cuv_follow_luma (
          sites, sum_at (sites, src->plane, x, y), sum_at (sites, dst->plane, x, y), &u, &v);
      cuv_store (&dst_u, cuv_row (&dst_u, y), x, u);
      cuv_store (&dst_v, cuv_row (&dst_v, y), x, v);
    }
  }
  return true;
}
