/* BT.601's luma of 8-bit RGB, rounded. The source has one plane per component, as for conversion.
 */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

CUV_INLINE int
cuv_luma_of (unsigned red, unsigned green, unsigned blue)
{
  return (int) ((299 * red + 587 * green + 114 * blue + 500) / 1000);
}

bool cuv_luma_c (CuvRunner *runner, const CuvImage *rgb, const CuvPlane *luma);
bool cuv_luma_cuda (CuvRunner *runner, const CuvImage *rgb, const CuvPlane *luma);

/* Runs that into a buffer, and describes the result in *luma. */
bool cuv_make_luma (CuvRunner *runner, CuvBuffer *buffer, const CuvImage *rgb, CuvPlane *luma);

CUV_END_DECLS
