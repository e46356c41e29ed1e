#include "measures.h"
#include "peer.h"

/* The destination frame is room for the results. */
PEER (stats)
{
  struct {
    Npp64f mean, stddev;
    NppiPoint min_at, max_at;
    Npp32s histogram[256];
    Npp8u min, max;
  } *results = (void *) dst->plane[0].data;
  Npp8u *buffer = peer_prepare (runner, 0);

  return buffer &&
      NPP (runner, nppiMean_StdDev_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          buffer, &results->mean, &results->stddev, context) &&
      NPP (runner, nppiMinMaxIndx_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          &results->min, &results->max, &results->min_at, &results->max_at, buffer, context) &&
      NPP (runner, nppiHistogramEven_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
          results->histogram, 257, 0, 256, buffer, context) &&
      peer_to_host (runner, results, sizeof *results);
}

/* In device memory. */
typedef struct {
  Npp64f sum, mean, stddev, norm_inf, norm_l1, norm_l2;
  NppiPoint min_at, max_at;
  int in_range;
  union {
    Npp8u of_8u;
    Npp16u of_16u;
  } min, max;
} Answers;

#define ANSWERS_ROOM 256
#define BINS_ROOM (sizeof (Npp32s) * (CUV_STATS_MAX_BINS + 64))

/* Defines measure_8u or measure_16u. */
#define DEFINE_MEASURE(type)                                                                       \
  static bool measure_##type (CuvRunner *runner, const PeerStatsQuery *query, const CuvImage *src, \
      Answers *out, Npp32s *bins, const Npp32s *edges, Npp8u *buffer)                              \
  {                                                                                                \
    const Npp##type *data = (const Npp##type *) src->plane[0].data;                                \
    const int pitch = (int) src->plane[0].pitch, levels = query->counting.bins + 1;                \
    const NppiSize size = size_of (src);                                                           \
    return NPP (                                                                                   \
               runner, nppiSum_##type##_C1R_Ctx, data, pitch, size, buffer, &out->sum, context) && \
        NPP (runner, nppiMean_StdDev_##type##_C1R_Ctx, data, pitch, size, buffer, &out->mean,      \
            &out->stddev, context) &&                                                              \
        NPP (runner, nppiMinMaxIndx_##type##_C1R_Ctx, data, pitch, size, &out->min.of_##type,      \
            &out->max.of_##type, &out->min_at, &out->max_at, buffer, context) &&                   \
        NPP (runner, nppiNorm_Inf_##type##_C1R_Ctx, data, pitch, size, &out->norm_inf, buffer,     \
            context) &&                                                                            \
        NPP (runner, nppiNorm_L1_##type##_C1R_Ctx, data, pitch, size, &out->norm_l1, buffer,       \
            context) &&                                                                            \
        NPP (runner, nppiNorm_L2_##type##_C1R_Ctx, data, pitch, size, &out->norm_l2, buffer,       \
            context) &&                                                                            \
        (query->even ? NPP (runner, nppiHistogramEven_##type##_C1R_Ctx, data, pitch, size, bins,   \
                           levels, query->counting.edges[0], query->counting.edges[levels - 1],    \
                           buffer, context)                                                        \
                     : NPP (runner, nppiHistogramRange_##type##_C1R_Ctx, data, pitch, size, bins,  \
                           edges, levels, buffer, context));                                       \
  }
DEFINE_MEASURE (8u)
DEFINE_MEASURE (16u)

PEER (all_stats)
{
  const PeerStatsQuery *query = params;
  const CuvCounting *counting = &query->counting;
  const bool deep = src->plane[0].bytes == 2;
  Npp8u *memory = peer_prepare (runner, 0);
  if (!memory)
    return false;

  Answers *out = (Answers *) memory, got;
  Npp32s *bins = (Npp32s *) (memory + ANSWERS_ROOM), *edges = bins + BINS_ROOM / sizeof *bins;
  Npp8u *buffer = memory + ANSWERS_ROOM + 2 * BINS_ROOM;
  if (!cuv_upload (runner, edges, counting->edges, (counting->bins + 1) * sizeof *edges, NULL) ||
      !(deep ? measure_16u : measure_8u) (runner, query, src, out, bins, edges, buffer) ||
      !(deep ||
          NPP (runner, nppiCountInRange_8u_C1R_Ctx, DATA_AND_PITCH (src->plane[0]), size_of (src),
              &out->in_range, counting->low, counting->high, buffer, context)) ||
      !cuv_download (runner, counting->histogram, bins, counting->bins * sizeof *bins, NULL) ||
      !cuv_download (runner, &got, out, sizeof got, NULL))
    return false;

  *query->stats = (PeerStats){ got.sum, got.mean, got.stddev, got.norm_inf, got.norm_l1,
    got.norm_l2, { deep ? got.min.of_16u : got.min.of_8u, got.min_at.x, got.min_at.y },
    { deep ? got.max.of_16u : got.max.of_8u, got.max_at.x, got.max_at.y }, got.in_range };
  return true;
}

/* For the benchmark: what `stats` does, on 16-bit samples. */
PEER (deep_stats)
{
  const Npp16u *data = (const Npp16u *) src->plane[0].data;
  const int pitch = (int) src->plane[0].pitch;
  Answers *out = (Answers *) dst->plane[0].data;
  Npp8u *buffer = peer_prepare (runner, 0);

  return buffer &&
      NPP (runner, nppiMean_StdDev_16u_C1R_Ctx, data, pitch, size_of (src), buffer, &out->mean,
          &out->stddev, context) &&
      NPP (runner, nppiMinMaxIndx_16u_C1R_Ctx, data, pitch, size_of (src), &out->min.of_16u,
          &out->max.of_16u, &out->min_at, &out->max_at, buffer, context) &&
      NPP (runner, nppiHistogramEven_16u_C1R_Ctx, data, pitch, size_of (src),
          (Npp32s *) (dst->plane[0].data + ANSWERS_ROOM), 257, 0, 65536, buffer, context) &&
      peer_to_host (runner, out, ANSWERS_ROOM + 256 * sizeof (Npp32s));
}
