#include "gray/gray.h"

bool
cuv_gray_c (CuvRunner *runner, bool rgb, const CuvImage *src, const CuvImage *dst)
{
  for (int i = dst->plane[0].channels == 1; i < dst->n_planes; i++)
    for (int y = 0; y < dst->plane[i].height; y++)
      for (int x = 0; x < dst->plane[i].width; x++)
        cuv_gray_at (rgb, src, dst, i, x, y);
  return true;
}
