#include "stats/boxes.h"

bool
cuv_box_stats_c (
    CuvRunner *runner, CuvBoxStatsState *state, const CuvBoxes *boxes, const CuvImage *src)
{
  state->components = cuv_clamp (src->n_planes, 1, CUV_STATS_MAX_CHANNELS);
  state->parts = 1;

  CuvBoxPart *result = cuv_reserve_host (
      runner, &state->memory, cuv_with_room (sizeof *result * boxes->n_boxes * state->components));
  state->results = result;
  for (int i = 0; result && i < boxes->n_boxes; i++) {
    for (int c = 0; c < state->components; c++) {
      const CuvPlane box = cuv_crop (src->plane[c], cuv_box_samples (boxes, boxes->boxes[i], c));
      CuvBoxScan scan = CUV_BOX_SCAN_START;

      for (int y = 0; y < box.height; y++)
        cuv_box_scan_row (&scan, &box, y, 0, 1);
      *result++ = cuv_box_part (&scan);
    }
  }
  return result != NULL;
}

static bool
cuv_wait_c (CuvRunner *runner)
{
  return true;
}

bool
cuv_box_stats_wait (CuvRunner *runner)
{
  return CUV_RUN (cuv_wait, runner);
}

static CuvExtreme
extreme_at (int value, uint64_t key)
{
  const uint32_t position = ~(uint32_t) key;

  return (CuvExtreme){ value, (int) (position & 0xffff), (int) (position >> 16) };
}

CuvStats
cuv_box_stats_get (const CuvBoxStatsState *state, const CuvBoxes *boxes, int box, int component)
{
  const CuvBoxPart *parts = state->results + (box * state->components + component) * state->parts;
  const CuvRect samples = cuv_box_samples (boxes, boxes->boxes[box], component);
  CuvStats stats = { .count = (uint64_t) samples.width * samples.height };
  uint64_t min = 0, max = 0;

  for (const CuvBoxPart *part = parts; part < parts + state->parts; part++) {
    stats.sum += part->sum;
    stats.sum_of_squares += part->sum_of_squares;
    min = part->min_key > min ? part->min_key : min;
    max = part->max_key > max ? part->max_key : max;
  }
  stats.min = extreme_at (UINT16_MAX + 1 - (int) (min >> 32), min);
  stats.max = extreme_at ((int) (max >> 32) - 1, max);
  return stats;
}
