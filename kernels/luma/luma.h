/* BT.601's luma of RGB, rounded. The source has one plane per component, as for conversion. The
 * luma has its depth. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

CUV_INLINE int
cuv_luma_of (unsigned red, unsigned green, unsigned blue)
{
  return (int) ((299 * red + 587 * green + 114 * blue + 500) / 1000);
}

CUV_INLINE void
cuv_luma_at (const CuvImage *rgb, const CuvPlane *luma, int x, int y)
{
  int color[3];

  for (int i = 0; i < 3; i++)
    color[i] = cuv_load (&rgb->plane[i], cuv_row (&rgb->plane[i], y), x);
  cuv_store (luma, cuv_row (luma, y), x, cuv_luma_of (color[0], color[1], color[2]));
}

bool cuv_luma_c (CuvRunner *runner, const CuvImage *rgb, const CuvPlane *luma);
bool cuv_luma_cuda (CuvRunner *runner, const CuvImage *rgb, const CuvPlane *luma);

/* Runs that into a buffer, and describes the result in *luma. */
bool cuv_make_luma (CuvRunner *runner, CuvBuffer *buffer, const CuvImage *rgb, CuvPlane *luma);

CUV_END_DECLS
