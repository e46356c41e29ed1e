#include "stats/stats.h"

#include <math.h>

static void
measure_channel (const CuvPlane *plane, int channel, CuvChannelStats *stats)
{
  const int width = plane->width, step = plane->channels;

  *stats = (CuvChannelStats){ .min.value = 256, .max.value = -1 };
  for (int y = 0; y < plane->height; y++) {
    const uint8_t *row = cuv_row (plane, y) + channel;

    for (int x = 0; x < width; x++) {
      const int value = row[x * step];

      stats->histogram[value]++;
      if (value < stats->min.value)
        stats->min = (CuvExtreme){ value, x, y };
      if (value > stats->max.value)
        stats->max = (CuvExtreme){ value, x, y };
    }
  }
}

bool
cuv_stats_c (CuvRunner *runner, const CuvImage *src, CuvStats *stats)
{
  CuvChannelStats *next = stats->channel;

  for (int i = 0; i < src->n_planes; i++)
    for (int channel = 0; channel < src->plane[i].channels; channel++)
      measure_channel (&src->plane[i], channel, next++);
  return true;
}

CuvMoments
cuv_stats_moments (const CuvChannelStats *stats)
{
  CuvMoments moments = { 0 };
  double spread = 0;

  for (uint64_t value = 0; value < 256; value++) {
    moments.count += stats->histogram[value];
    moments.sum += stats->histogram[value] * value;
    moments.sum_of_squares += stats->histogram[value] * value * value;
  }
  moments.mean = (double) moments.sum / (double) moments.count;

  /* Around the mean: the difference of the two totals would cancel on nearly flat pictures. */
  for (int value = 0; value < 256; value++)
    spread += stats->histogram[value] * (value - moments.mean) * (value - moments.mean);
  moments.stddev = sqrt (spread / (double) moments.count);
  return moments;
}

uint64_t
cuv_stats_count (const CuvChannelStats *stats, int low, int high)
{
  uint64_t count = 0;

  for (int value = cuv_clamp (low, 0, 256); value < cuv_clamp (high, 0, 256); value++)
    count += stats->histogram[value];
  return count;
}
