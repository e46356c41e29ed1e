// A curve in a kernel.
#pragma once

#include "core/cache.h"
#include "core/samples.cuh"
#include "levels/curve.h"

// A table in the GPU's memory, uploaded only when it has changed. NULL after an error.
template <typename Table>
static inline const Table *
cached_table (CuvRunner *runner, CuvCache *cache, const Table &table, const char *cause)
{
  const CuvKey key[] = { { &table, sizeof table } };
  void *device = CUV_CACHE_OPEN (runner, cache, sizeof table, key);

  if (device && !cache->valid)
    cache->valid = cuv_upload (runner, device, &table, sizeof table, cause);
  return device && cache->valid ? (const Table *) device : nullptr;
}

// Goes in shared memory.
struct alignas (16) StagedTables : CuvCurveTables {
  // Synchronises the block, which has at least 96 threads in one dimension.
  __device__ __forceinline__ void stage (const CuvCurveTables *tables)
  {
    if (threadIdx.x < sizeof (CuvCurveTables) / 16)
      ((uint4 *) this)[threadIdx.x] = ((const uint4 *) tables)[threadIdx.x];
    __syncthreads ();
  }

  // The results for a run whose sample i has t = position (i).
  template <typename Run, typename Position>
  __device__ __forceinline__ Run results (const CuvFormula &formula, Position position) const
  {
    float t[Run::COUNT];
#pragma unroll
    for (int i = 0; i < Run::COUNT; i++)
      t[i] = position (i);
    if (formula.straight)
      return Run::of ([&] (int i) { return cuv_curve_result (&formula, octaves, true, t[i]); });
    return Run::of ([&] (int i) { return cuv_curve_result (&formula, octaves, false, t[i]); });
  }

  // The results for a run of one channel, without frames. Deep samples are computed, because their
  // table would not fit in shared memory.
  template <typename Run>
  __device__ __forceinline__ Run map (const CuvFormula &formula, int channel, const Run &run) const
  {
    if constexpr (Run::SIZE == 1)
      return Run::of ([&] (int i) { return bytes[channel][run[i]]; });
    else
      return results<Run> (
          formula, [&] (int i) { return cuv_line_at (&formula.line[channel], run[i]); });
  }
};
