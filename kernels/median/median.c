/* Huang's sliding histogram: moving right exchanges the ends of the window's rows, and the result
 * walks from where it was. */
#include "median/median.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "copy/copy.h"

/* Long walks take this many levels at a step. */
#define GROUP 64

typedef struct {
  int level;
  int below; /* Samples less than level. */
  uint16_t *count, *group_count;
} Histogram;

CuvWindow
cuv_median_window (const CuvMedian *params)
{
  const int radius = params->size / 2;
  CuvWindow window = { .radius = radius };

  for (int i = 0; i <= radius; i++) {
    window.reach[i] = params->shape == CUV_SHAPE_SQUARE || i == 0 ? radius
        : params->shape == CUV_SHAPE_DISC ? (int) sqrt (radius * radius - i * i)
                                          : 0;
    window.samples += (i ? 2 : 1) * (2 * window.reach[i] + 1);
  }
  window.rank = cuv_percentile_rank (params->percentile, window.samples);
  return window;
}

static inline void
count (Histogram *histogram, unsigned value, int change)
{
  histogram->count[value] += change;
  histogram->group_count[value / GROUP] += change;
  histogram->below += (int) value < histogram->level ? change : 0;
}

static inline int
find_rank (Histogram *histogram, int rank)
{
  const uint16_t *counts = histogram->count, *groups = histogram->group_count;
  unsigned level = histogram->level;
  int below = histogram->below;

  while (below > rank) {
    const bool leap = level % GROUP == 0 && below - groups[level / GROUP - 1] > rank;

    level -= leap ? GROUP : 1;
    below -= leap ? groups[level / GROUP] : counts[level];
  }
  while (below + counts[level] <= rank) {
    const bool leap = level % GROUP == 0 && below + groups[level / GROUP] <= rank;

    below += leap ? groups[level / GROUP] : counts[level];
    level += leap ? GROUP : 1;
  }
  histogram->below = below;
  return histogram->level = (int) level;
}

/* Takes an empty histogram, and leaves it empty. */
static void
filter_row (const CuvWindow *window, CuvPlane src, CuvPlane dst, int y, Histogram histogram)
{
  const int size = 2 * window->radius + 1, last = src.width - 1;
  const uint8_t *rows[CUV_MEDIAN_MAX_SIZE];
  int reach[CUV_MEDIAN_MAX_SIZE];

  for (int j = 0; j < size; j++) {
    rows[j] = cuv_row (&src, cuv_clamp (y + j - window->radius, 0, src.height - 1));
    reach[j] = window->reach[abs (j - window->radius)];
    for (int x = -reach[j]; x < reach[j]; x++)
      count (&histogram, cuv_load (&src, rows[j], cuv_clamp (x, 0, last)), +1);
  }

  for (int x = 0; x <= last; x++) {
    for (int j = 0; j < size; j++)
      count (&histogram, cuv_load (&src, rows[j], cuv_clamp (x + reach[j], 0, last)), +1);
    cuv_store (&dst, cuv_row (&dst, y), x, find_rank (&histogram, window->rank));
    for (int j = 0; j < size; j++)
      count (&histogram, cuv_load (&src, rows[j], cuv_clamp (x - reach[j], 0, last)), -1);
  }

  for (int j = 0; j < size; j++)
    for (int x = last - reach[j] + 1; x <= last + reach[j]; x++)
      count (&histogram, cuv_load (&src, rows[j], cuv_clamp (x, 0, last)), -1);
}

bool
cuv_median_c (CuvRunner *runner, CuvMedianState *state, const CuvMedian *params,
    const CuvImage *src, const CuvImage *dst)
{
  const CuvWindow window = cuv_median_window (params);
  const size_t levels = cuv_full_scale (src->plane) + 1;
  const size_t size = (levels + levels / GROUP) * sizeof (uint16_t);
  uint16_t *counts = cuv_scratch (runner, size);

  cuv_note_method (runner, "rank filter", "sliding histogram");
  if (!counts || !cuv_pass_c (runner, params->chroma, src, dst))
    return false;
  memset (counts, 0, size);
  for (int i = 0; i < cuv_filtered_planes (params->chroma, src); i++)
    for (int y = 0; y < src->plane[i].height; y++)
      for (int c = 0; c < cuv_color_channels (&src->plane[i]); c++)
        filter_row (&window, cuv_channel (src->plane[i], c), cuv_channel (dst->plane[i], c), y,
            (Histogram){ .count = counts, .group_count = counts + levels });
  return true;
}
