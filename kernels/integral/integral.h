/* Integral images: entry (x, y) is the sum of the samples above row y and left of column x. So a
 * table has one more row and column than its plane, and the first of each is zero. All are exact.
 */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* The tables are in the runner's memory, with tight rows. */
typedef struct {
  int width, height; /* Of the plane. */
  bool wide; /* The sums are uint64_t, not uint32_t. */
  void *sums;
  uint64_t *squares; /* The same of the samples' squares, or NULL. */
} CuvIntegral;

/* Describes the tables of a plane, for the caller to give them memory. */
CUV_INLINE CuvIntegral
cuv_integral_of (const CuvPlane *plane)
{
  const uint64_t most = (uint64_t) plane->width * plane->height * cuv_full_scale (plane);
  const CuvIntegral tables = { plane->width, plane->height, most > UINT32_MAX, NULL, NULL };

  return tables;
}

/* In bytes, of a table with uint64_t entries if `wide`. */
CUV_INLINE size_t
cuv_integral_size (const CuvIntegral *tables, bool wide)
{
  return (size_t) (tables->width + 1) * (tables->height + 1) * (wide ? 8 : 4);
}

/* Fills the tables from the first channel of src. */
bool cuv_integral_c (CuvRunner *runner, const CuvPlane *src, const CuvIntegral *tables);
bool cuv_integral_cuda (CuvRunner *runner, const CuvPlane *src, const CuvIntegral *tables);

/* The total over a rectangle inside the plane, from either table. */
CUV_INLINE uint64_t
cuv_integral_total (const void *table, bool wide, int width, CuvRect rect)
{
  const int top = rect.y * (width + 1) + rect.x, bottom = top + rect.height * (width + 1);
  const uint32_t *narrow = (const uint32_t *) table;
  const uint64_t *full = (const uint64_t *) table;

  if (wide)
    return full[bottom + rect.width] - full[bottom] - full[top + rect.width] + full[top];
  return narrow[bottom + rect.width] - narrow[bottom] - narrow[top + rect.width] + narrow[top];
}

CUV_END_DECLS
