#include "blobs/otsu.h"

bool
cuv_otsu_c (CuvRunner *runner, const CuvPlane *src, int *threshold)
{
  const int levels = 1 << src->depth;
  uint32_t *counts = cuv_counters (runner, levels * sizeof *counts);
  uint64_t sum = 0, below = 0, below_sum = 0;
  double best = 0;

  if (!counts)
    return false;
  for (int y = 0; y < src->height; y++) {
    for (int x = 0; x < src->width; x++) {
      const int value = cuv_load (src, cuv_row (src, y), x);

      counts[value]++;
      sum += value;
    }
  }

  *threshold = 0;
  for (int level = 0; level < levels; level++) {
    below += counts[level];
    below_sum += (uint64_t) counts[level] * level;
    counts[level] = 0;

    const double score =
        cuv_otsu_score (below, below_sum, (uint64_t) src->width * src->height, sum);
    if (score > best) {
      best = score;
      *threshold = level;
    }
  }
  return true;
}
