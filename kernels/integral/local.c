#include "integral/local.h"

bool
cuv_local_c (CuvRunner *runner, const CuvLocal *params, const CuvIntegral *tables,
    const CuvPlane *src, const CuvPlane *dst)
{
  for (int y = 0; y < dst->height; y++)
    for (int x = 0; x < dst->width; x++)
      cuv_store (dst, cuv_row (dst, y), x, cuv_local_at (params, tables, src, x, y));
  return true;
}
