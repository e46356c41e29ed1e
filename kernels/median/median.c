/* Huang's sliding histogram: moving right exchanges one column, and the median walks from where
 * it was. */
#include "median/median.h"

#include "copy/copy.h"

typedef struct {
  int count[256];
  int median;
  int below; /* Samples less than median. */
} Window;

static inline void
count_column (Window *window, const uint8_t *const *rows, int size, int at, int change)
{
  for (int j = 0; j < size; j++) {
    window->count[rows[j][at]] += change;
    window->below += rows[j][at] < window->median ? change : 0;
  }
}

static inline int
find_rank (Window *window, int rank)
{
  while (window->below > rank)
    window->below -= window->count[--window->median];
  while (window->below + window->count[window->median] <= rank)
    window->below += window->count[window->median++];
  return window->median;
}

static void
filter_row (int size, const CuvPlane *src, int y, int channel, uint8_t *out)
{
  const int radius = size / 2, last = src->width - 1, step = src->channels;
  const uint8_t *rows[CUV_MEDIAN_MAX_SIZE];
  Window window = { 0 };

  for (int j = 0; j < size; j++)
    rows[j] = cuv_row (src, cuv_clamp (y + j - radius, 0, src->height - 1)) + channel;
  for (int x = -radius; x < radius; x++)
    count_column (&window, rows, size, cuv_clamp (x, 0, last) * step, +1);

  for (int x = 0; x <= last; x++) {
    count_column (&window, rows, size, cuv_clamp (x + radius, 0, last) * step, +1);
    out[x * step + channel] = (uint8_t) find_rank (&window, size * size / 2);
    count_column (&window, rows, size, cuv_clamp (x - radius, 0, last) * step, -1);
  }
}

bool
cuv_median_c (CuvRunner *runner, const CuvMedian *params, const CuvImage *src, const CuvImage *dst)
{
  const int n_planes = cuv_pass_chroma (params->chroma, src, dst);

  for (int i = 0; i < n_planes; i++)
    for (int y = 0; y < src->plane[i].height; y++)
      for (int channel = 0; channel < src->plane[i].channels; channel++)
        filter_row (params->size, &src->plane[i], y, channel, cuv_row (&dst->plane[i], y));
  return true;
}
