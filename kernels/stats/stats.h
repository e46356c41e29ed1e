/* Statistics of each channel. One pass counts the samples of every value and finds where the
 * extremes first occur, in raster order. All other figures follow exactly from those counts.
 *
 * Planes have 8-bit samples and one or two channels, with at most CUV_STATS_MAX_CHANNELS in all. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_STATS_MAX_CHANNELS 3

typedef struct {
  int value, x, y;
} CuvExtreme;

typedef struct {
  uint32_t histogram[256];
  CuvExtreme min, max;
} CuvChannelStats;

/* Channels are in the order of the planes, and within a plane in the order of memory. */
typedef struct {
  CuvChannelStats channel[CUV_STATS_MAX_CHANNELS];
} CuvStats;

/* stats is in host memory, and complete on return. */
bool cuv_stats_c (CuvRunner *runner, const CuvImage *src, CuvStats *stats);
bool cuv_stats_cuda (CuvRunner *runner, const CuvImage *src, CuvStats *stats);

typedef struct {
  uint64_t count, sum, sum_of_squares;
  double mean;
  double stddev; /* Of the population. */
} CuvMoments;

CuvMoments cuv_stats_moments (const CuvChannelStats *stats);

/* How many samples are at least low and less than high. */
uint64_t cuv_stats_count (const CuvChannelStats *stats, int low, int high);

CUV_END_DECLS
