#include "stats/stats.h"

#include <string.h>

static uint32_t
count_below (const uint32_t *running, int levels, int value)
{
  return value > 0 ? running[(value < levels ? value : levels) - 1] : 0;
}

void
cuv_stats_from_counts (const CuvCounting *counting, uint32_t *counts, int levels, CuvStats *stats)
{
  const CuvCounting asked = *counting;
  uint64_t count = 0, sum = 0, sum_of_squares = 0;

  for (uint64_t value = 0; value < (uint64_t) levels; value++) {
    count += counts[value];
    sum += counts[value] * value;
    sum_of_squares += counts[value] * value * value;
    counts[value] = (uint32_t) count;
  }
  stats->count = count;
  stats->sum = sum;
  stats->sum_of_squares = sum_of_squares;
  stats->in_range = asked.low > asked.high
      ? 0
      : count_below (counts, levels, asked.high + 1) - count_below (counts, levels, asked.low);

  uint32_t before = asked.bins ? count_below (counts, levels, asked.edges[0]) : 0;
  for (int bin = 0; bin < asked.bins; bin++) {
    const uint32_t through = count_below (counts, levels, asked.edges[bin + 1]);

    asked.histogram[bin] = through - before;
    before = through;
  }
}

static void
scan_channel (CuvPlane plane, int channel, uint32_t *counts, CuvStats *stats)
{
  CuvExtreme min = { .value = INT32_MAX }, max = { .value = -1 };

  plane.data += channel * plane.bytes;
  for (int y = 0; y < plane.height; y++) {
    for (int x = 0; x < plane.width; x++) {
      const int value = cuv_load (&plane, cuv_row (&plane, y), x);

      counts[value]++;
      if (value < min.value)
        min = (CuvExtreme){ value, x, y };
      if (value > max.value)
        max = (CuvExtreme){ value, x, y };
    }
  }
  stats->min = min;
  stats->max = max;
}

bool
cuv_stats_c (CuvRunner *runner, CuvStatsState *state, const CuvCounting *counting,
    const CuvImage *src, CuvStats *stats)
{
  const int levels = cuv_full_scale (src->plane) + 1;
  uint32_t *counts = cuv_scratch (runner, levels * sizeof *counts);

  for (int i = 0; counts && i < src->n_planes; i++) {
    for (int channel = 0; channel < cuv_stats_channels (&src->plane[i]); channel++) {
      memset (counts, 0, levels * sizeof *counts);
      scan_channel (src->plane[i], channel, counts, stats);
      cuv_stats_from_counts (counting++, counts, levels, stats++);
    }
  }
  return counts != NULL;
}
