/* What the checks ask of NPP's measurements. These are the params of the peers named below, which
 * leave their answers in host memory. */
#pragma once

#include "match/match.h"
#include "stats/stats.h"

typedef struct {
  double sum, mean, stddev, norm_inf, norm_l1, norm_l2;
  CuvExtreme min, max;
  int in_range; /* Only of 8-bit samples. */
} PeerStats;

/* all_stats. The histogram is HistogramEven's if `even`, else HistogramRange's. */
typedef struct {
  CuvCounting counting;
  bool even;
  PeerStats *stats;
} PeerStatsQuery;

/* harris_map, with tight rows. */
typedef struct {
  int block_size;
  float k;
  float *map;
} PeerHarrisQuery;

/* match_map, with a score for each position that lies inside the frame. NPP has no plain sqdiff. */
typedef struct {
  CuvMetric metric;
  CuvPlane tpl;
  float *map;
} PeerMatchQuery;
