/* The warps that the benchmark times, for us and for NPP. cvcuda_peer.py has the same. */
#pragma once

#define BARREL (-0.15) /* The lens's k1. Its focal length is half of the diagonal. */

/* From the input to the output: 5 degrees and 1.2 times about the centre, so that no pixel comes
 * from outside, where NPP writes nothing. */
static inline void
bench_matrix (int width, int height, int tilted, double matrix[3][3])
{
  const double a = 1.19543, b = 0.10459, x = width / 2.0, y = height / 2.0;
  const double rows[3][3] = { { a, -b, x - a * x + b * y }, { b, a, y - b * x - a * y },
    { tilted * 0.01536 / width, tilted * 0.01296 / height, 1 } };

  for (int i = 0; i < 9; i++)
    matrix[i / 3][i % 3] = rows[i / 3][i % 3];
}
