/* The means of one component over a grid of cells, in sixteenths of an 8-bit level whatever the
 * source's depth. The destination has 16 bits, and at least 64 cells each way. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_THUMBNAIL_BITS 12

/* Cells of a source that is smaller than the grid share pixels. */
CUV_INLINE void
cuv_thumbnail_at (const CuvPlane *src, const CuvPlane *dst, int x, int y)
{
  const int left = x * src->width / dst->width, top = y * src->height / dst->height;
  const int right = cuv_clamp ((x + 1) * src->width / dst->width, left + 1, src->width);
  const int bottom = cuv_clamp ((y + 1) * src->height / dst->height, top + 1, src->height);
  const uint64_t scale = (uint64_t) cuv_clamp ((right - left) * (bottom - top), 1, INT32_MAX)
      << src->depth;
  uint32_t sum = 0;

  for (int row = top; row < bottom; row++)
    for (int column = left; column < right; column++)
      sum += cuv_load (src, cuv_row (src, row), column);
  cuv_store (dst, cuv_row (dst, y), x,
      (int) ((((uint64_t) sum << CUV_THUMBNAIL_BITS) + scale / 2) / scale));
}

bool cuv_thumbnail_c (CuvRunner *runner, const CuvPlane *src, const CuvPlane *dst);
bool cuv_thumbnail_cuda (CuvRunner *runner, const CuvPlane *src, const CuvPlane *dst);

CUV_END_DECLS
