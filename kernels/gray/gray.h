/* Completes a gray picture whose levels are in the first channel of its first plane. RGB gets them
 * in all three colours, and YUV neutral chroma. A fourth channel is alpha, and is that of src. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* Does pixel (x, y) of one plane. */
CUV_INLINE void
cuv_gray_at (bool rgb, const CuvImage *src, const CuvImage *dst, int index, int x, int y)
{
  const CuvPlane *plane = &dst->plane[index];
  const int level =
      rgb ? cuv_load (dst->plane, cuv_row (dst->plane, y), x) : 1 << (plane->depth - 1);

  for (int channel = index == 0; channel < plane->channels; channel++)
    cuv_store (plane, cuv_row (plane, y) + channel * plane->bytes, x,
        channel == 3 ? cuv_load (src->plane, cuv_row (src->plane, y) + 3, x) : level);
}

bool cuv_gray_c (CuvRunner *runner, bool rgb, const CuvImage *src, const CuvImage *dst);
bool cuv_gray_cuda (CuvRunner *runner, bool rgb, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
