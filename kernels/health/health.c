#include "health/health.h"

#include <stdlib.h>

static int
reflect (int i, int size)
{
  return cuv_border_index (i, size, CUV_BORDER_REFLECT101);
}

bool
cuv_health_c (CuvRunner *runner, CuvHealthState *state, const CuvHealthLimits *limits,
    const CuvPlane *src, CuvHealth *health)
{
  const CuvPlane plane = *src;
  uint16_t *previous =
      cuv_health_open (runner, state, src, sizeof *previous * plane.width * plane.height);
  CuvHealth totals = { .follows = state->previous.follows };

  for (int y = 0; previous && y < plane.height; y++) {
    const uint8_t *above = cuv_row (&plane, reflect (y - 1, plane.height)),
                  *row = cuv_row (&plane, y),
                  *below = cuv_row (&plane, reflect (y + 1, plane.height));

    for (int x = 0; x < plane.width; x++) {
      const int value = cuv_load (&plane, row, x);
      const int64_t laplacian = cuv_load (&plane, above, x) + cuv_load (&plane, below, x) +
          cuv_load (&plane, row, reflect (x - 1, plane.width)) +
          cuv_load (&plane, row, reflect (x + 1, plane.width)) - 4 * value;

      totals.laplacian_sum += laplacian;
      totals.laplacian_squares += laplacian * laplacian;
      totals.change += abs (value - previous[y * plane.width + x]);
      totals.dark += value <= limits->dark;
      totals.bright += value >= limits->bright;
      previous[y * plane.width + x] = (uint16_t) value;
    }
  }
  *health = totals;
  return previous != NULL;
}
