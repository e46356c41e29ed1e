#include "integral/integral.h"

#include <string.h>

static void
fill_table (const CuvPlane *src, void *table, bool wide, bool squared)
{
  const CuvPlane plane = *src;
  const ptrdiff_t across = plane.width + 1;
  uint32_t *narrow = table;
  uint64_t *full = table;

  memset (table, 0, across * (wide ? 8 : 4));
  for (int y = 0; y < plane.height; y++) {
    uint64_t in_row = 0;

    for (int x = 0; x <= plane.width; x++) {
      const uint64_t value = x ? cuv_load (&plane, cuv_row (&plane, y), x - 1) : 0;
      const ptrdiff_t above = y * across + x;

      in_row += squared ? value * value : value;
      if (wide)
        full[above + across] = full[above] + in_row;
      else
        narrow[above + across] = narrow[above] + (uint32_t) in_row;
    }
  }
}

bool
cuv_integral_c (CuvRunner *runner, const CuvPlane *src, const CuvIntegral *tables)
{
  fill_table (src, tables->sums, tables->wide, false);
  if (tables->squares)
    fill_table (src, tables->squares, true, true);
  return true;
}
