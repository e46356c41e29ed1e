/* The totals and extremes of stats.h for each of many boxes, in one launch with no wait of its own.
 *
 * The image has one plane per component, and a fourth is left out. A box has the chroma samples
 * that it touches, and positions count from the first of those. */
#pragma once

#include "stats/stats.h"

CUV_BEGIN_DECLS

typedef struct {
  const CuvRect *boxes; /* Inside the image, and not empty. In host memory, free again on return. */
  int n_boxes;
  int left, top; /* Where the image lies in the frame, whose coordinates the boxes have. */
  bool halved[2]; /* Whether chroma is, across and down. */
} CuvBoxes;

/* What some rows of a box give. Of two extremes' keys, the greater is the better or the first. */
typedef struct {
  uint64_t sum, sum_of_squares, min_key, max_key;
} CuvBoxPart;

typedef struct {
  CuvBuffer list, memory;
  const CuvBoxPart *results; /* For each box and component, `parts` of them. */
  int components, parts;
} CuvBoxStatsState;

/* These take no scratch memory, and leave the results in the state. */
bool cuv_box_stats_c (
    CuvRunner *runner, CuvBoxStatsState *state, const CuvBoxes *boxes, const CuvImage *src);
bool cuv_box_stats_cuda (
    CuvRunner *runner, CuvBoxStatsState *state, const CuvBoxes *boxes, const CuvImage *src);

/* Makes the results ready. So does any later operation that returns numbers to the host. */
bool cuv_box_stats_wait (CuvRunner *runner);
/* One of them. in_range is 0. */
CuvStats cuv_box_stats_get (
    const CuvBoxStatsState *state, const CuvBoxes *boxes, int box, int component);

/* The rest is for both versions. */

CUV_INLINE CuvRect
cuv_box_samples (const CuvBoxes *boxes, CuvRect box, int component)
{
  const int across = component && boxes->halved[0], down = component && boxes->halved[1];
  CuvRect samples = cuv_halve_rect (box, across, down);

  samples.x -= boxes->left >> across;
  samples.y -= boxes->top >> down;
  return samples;
}

typedef struct {
  uint64_t sum, sum_of_squares;
  CuvExtreme min, max;
} CuvBoxScan;

#define CUV_BOX_SCAN_START          \
  {                                 \
    0, 0, { UINT16_MAX + 1, 0, 0 }, \
    {                               \
      -1, 0, 0                      \
    }                               \
  }

/* Adds every step-th sample of row y from x on. Rows must come from the top down. */
CUV_INLINE void
cuv_box_scan_row (CuvBoxScan *scan, const CuvPlane *box, int y, int x, int step)
{
  for (; x < box->width; x += step) {
    const CuvExtreme sample = { cuv_load (box, cuv_row (box, y), x), x, y };

    scan->sum += (uint32_t) sample.value;
    scan->sum_of_squares += (uint32_t) sample.value * (uint32_t) sample.value;
    if (sample.value < scan->min.value)
      scan->min = sample;
    if (sample.value > scan->max.value)
      scan->max = sample;
  }
}

/* `merit` is from 1, or 0 if there was no sample. */
CUV_INLINE uint64_t
cuv_box_key (int merit, CuvExtreme extreme)
{
  return (uint64_t) merit << 32 | ~(uint32_t) (extreme.y << 16 | extreme.x);
}

CUV_INLINE CuvBoxPart
cuv_box_part (const CuvBoxScan *scan)
{
  const CuvBoxPart part = { scan->sum, scan->sum_of_squares,
    cuv_box_key (UINT16_MAX + 1 - scan->min.value, scan->min),
    cuv_box_key (scan->max.value + 1, scan->max) };

  return part;
}

CUV_END_DECLS
