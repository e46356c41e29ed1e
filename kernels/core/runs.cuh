// Kernels that measure a plane read it once, in runs of 16 bytes that all blocks share out.
#pragma once

#include "core/bytes.cuh"

constexpr int RUN_THREADS = 512;
// Counts that all blocks add to start on a sector of the L2 cache. Neighbouring warps would
// otherwise share sectors, and wait for each other's atomics.
constexpr int SECTOR = 32;

// How many blocks to give each of `regions` regions of `runs` runs of 16 bytes. More than two per
// multiprocessor of a large GPU would only add merging.
static inline int
run_blocks (int runs, int regions)
{
  return cuv_clamp (cuv_div_up (runs, 2 * RUN_THREADS), 1, cuv_div_up (256, regions));
}

// Calls visit (run, x, y) for this block's share of `rows` rows of `across` runs of 16 bytes, in
// raster order for each thread. fetch (x, y) loads a run. AHEAD of them are in flight together.
template <int AHEAD = 4, typename Fetch, typename Visit>
static __device__ __forceinline__ void
for_each_run (int across, int rows, Fetch fetch, Visit visit)
{
  const unsigned first = blockIdx.x * RUN_THREADS + threadIdx.x, step = gridDim.x * RUN_THREADS;
  const int step_x = step % across, step_y = step / across;
  int x = first % across, y = first / across;

  while (y < rows) {
    decltype (fetch (0, 0)) runs[AHEAD];
    int2 at[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++) {
      const bool wraps = x + step_x >= across;
      at[i] = { 16 * x, y };
      if (y < rows)
        runs[i] = fetch (16 * x, y);
      x += step_x - (wraps ? across : 0);
      y += step_y + wraps;
    }
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
      if (at[i].y < rows)
        visit (runs[i], at[i].x, at[i].y);
  }
}

// Sample i of a run, as cuv_load gives it. i must be known at compile time.
template <int BYTES>
static __device__ __forceinline__ int
load_sample (const CuvPlane &plane, const Bytes<16> &run, int i)
{
  if constexpr (BYTES == 1)
    return run[i];
  else
    return min (
        (int) sample_at<uint16_t> (run.word[i / 2], i % 2) >> plane.shift, cuv_full_scale (&plane));
}
