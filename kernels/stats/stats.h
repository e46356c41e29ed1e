/* Statistics of each channel, in one pass: exact totals, where the extremes first occur in raster
 * order, a count within a range, and a histogram.
 *
 * Channels are in the order of the planes, and within a plane in the order of memory. There are at
 * most CUV_STATS_MAX_CHANNELS, besides the last of a plane's four, which is left out. A plane of
 * 16-bit samples has one or two. */
#pragma once

#include "core/cache.h"

CUV_BEGIN_DECLS

#define CUV_STATS_MAX_CHANNELS 3
#define CUV_STATS_MAX_BINS 65536

/* What to count in one channel. The pointers are to host memory. */
typedef struct {
  int low, high; /* Of the range, both included. */
  int bins; /* 0 for no histogram. */
  const int *edges; /* bins + 1 that never fall. A bin excludes its upper edge. */
  uint32_t *histogram; /* Receives the bins. */
} CuvCounting;

typedef struct {
  int value, x, y;
} CuvExtreme;

typedef struct {
  uint64_t count, sum, sum_of_squares, in_range;
  CuvExtreme min, max;
} CuvStats;

typedef struct {
  CuvCache bin_tables; /* The bin of each value, for deep samples on the GPU. */
} CuvStatsState;

/* counting and stats have an entry for each channel. stats is complete on return, or after
 * cuv_collect. */
bool cuv_stats_c (CuvRunner *runner, CuvStatsState *state, const CuvCounting *counting,
    const CuvImage *src, CuvStats *stats);
bool cuv_stats_cuda (CuvRunner *runner, CuvStatsState *state, const CuvCounting *counting,
    const CuvImage *src, CuvStats *stats);

CUV_INLINE int
cuv_stats_channels (const CuvPlane *plane)
{
  return cuv_clamp (plane->channels, 1, CUV_STATS_MAX_CHANNELS);
}

/* For both versions: all but the extremes, from how often each of `levels` values occurs. Leaves
 * running totals in counts. */
void cuv_stats_from_counts (
    const CuvCounting *counting, uint32_t *counts, int levels, CuvStats *stats);
/* The part of cuv_stats_cuda for 16-bit samples. */
bool cuv_deep_stats_cuda (CuvRunner *runner, CuvStatsState *state, const CuvCounting *counting,
    const CuvImage *src, CuvStats *stats);

CUV_END_DECLS
