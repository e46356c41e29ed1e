#include "thumbnail/thumbnail.h"

bool
cuv_thumbnail_c (CuvRunner *runner, const CuvPlane *src, const CuvPlane *dst)
{
  for (int y = 0; y < dst->height; y++)
    for (int x = 0; x < dst->width; x++)
      cuv_thumbnail_at (src, dst, x, y);
  return true;
}
