// Counting a tile's values in shared memory. blockIdx.z is the tile, and blockIdx.y the range.
#pragma once

#include "core/chain.cuh"
#include "core/runs.cuh"
#include "core/ticket.cuh"
#include "core/tile.cuh"
#include "histeq/sums.cuh"
#include "luma/packed.cuh"

constexpr int THREADS = RUN_THREADS;
// Fewer than 2^13 values get several counters each, in different banks.
constexpr int COUNTER_BITS = 13;

// The shared memory for count_tile, or 0. Turing has no room for the spare counter.
static size_t
allow_counters (CuvRunner *runner, const void *kernel, const CuvHisteqPlan &plan)
{
  if (plan.levels < RANGE)
    return sizeof (uint32_t) * (plan.levels + (plan.depth < COUNTER_BITS ? 1 << COUNTER_BITS : 0));

  int device, most;
  if (!CUV_CHECK (runner, cudaGetDevice, &device) ||
      !CUV_CHECK (
          runner, cudaDeviceGetAttribute, &most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device))
    return 0;

  const int size = min ((int) sizeof (uint32_t) * (RANGE + 1), most);
  return CUV_CHECK (runner, cudaFuncSetAttribute, kernel,
             cudaFuncAttributeMaxDynamicSharedMemorySize, size)
      ? size
      : 0;
}

// True if none of eight values lies in range blockIdx.y, which their top two bits number.
static __device__ __forceinline__ bool
misses_range (const Bytes<16> &values)
{
  static_assert (MAX_RANGES == 4);
  uint32_t all_differ = 0x80008000;

#pragma unroll
  for (const uint32_t word : values.word) {
    const uint32_t differences = word ^ blockIdx.y * RANGE * 0x10001;
    all_differ &= differences | differences << 1;
  }
  return all_differ == 0x80008000;
}

// Calls count (word, i) on this block's share of `rows` rows of `width` samples, whose value is
// sample i of that word. Runs with no value in the block's range may be left out. Rows that are
// WHOLE consist of aligned runs.
template <typename Sample, int C, bool WHOLE, typename Row, typename Count>
static __device__ __forceinline__ void
for_each_value (const CuvPlane &src, PackedLuma luma, int width, int rows, Row row, Count count)
{
  constexpr int BYTES = sizeof (Sample), PER_WORD = 4 / BYTES;
  const Significant<Sample> significant (src);

  for_each_run<C == 1 ? 4 : 1> (
      cuv_div_up (width * BYTES, 16), rows,
      [&] (int x, int y) {
        if constexpr (WHOLE) {
          const uint4 run = __ldcg ((const uint4 *) (row (y) + x));
          return Bytes<16>{ { run.x, run.y, run.z, run.w } };
        } else if constexpr (C == 1)
          return load_bytes<16> (row (y) + x, width * BYTES - x);
        else
          return luma.of_run<C> (row (y) + x * C, width - x);
      },
      [&] (Bytes<16> bytes, int x, int) {
        if (BYTES == 2 && src.depth < 16) {
#pragma unroll
          for (uint32_t &word : bytes.word)
            word = significant (word) >> src.shift;
        }
        if (BYTES == 2 && gridDim.y > 1 && misses_range (bytes))
          return;

        auto count_first = [&] (int n) {
#pragma unroll
          for (int i = 0; i < 16 / BYTES; i++)
            if (i < n)
              count (bytes.word[i / PER_WORD], i % PER_WORD);
        };
        if (WHOLE || x + 16 <= width * BYTES)
          count_first (16);
        else
          count_first (width - x / BYTES);
      });
}

// Counts this block's share of a tile's n values from `first` on. The copies follow the counts.
template <typename Sample, int C>
static __device__ __forceinline__ void
count_tile (const CuvHisteqPlan &plan, const CuvPlane &src, PackedLuma luma, uint32_t *counts,
    int first, int n)
{
  constexpr int BYTES = sizeof (Sample);
  const int copy_bits = max (COUNTER_BITS - (BYTES == 1 ? 8 : plan.depth), 0),
            copies = 1 << copy_bits;
  uint32_t *const counters = copies > 1 ? counts + n : counts;
  uint32_t *const own = counters + (threadIdx.x & (copies - 1));
  auto add_to = [&, step = copies * (int) sizeof *own] (
                    unsigned i) { atomicAdd ((uint32_t *) ((char *) own + i * step), 1); };
  auto count = [&] (unsigned value) {
#if __CUDA_ARCH__ >= 800
    // Values of other ranges go to a spare counter, which is quicker than a branch.
    add_to (BYTES == 1 ? value : min (value - first, (unsigned) RANGE));
#else
    if (BYTES == 1 || value - first < RANGE)
      add_to (value - first);
#endif
  };

  const int left = blockIdx.z % plan.tiles_x * plan.width;
  const int top = blockIdx.z / plan.tiles_x * plan.height;
  const int inside = cuv_clamp (src.width - left, 0, plan.width), padding = plan.width - inside;
  auto row = [&] (int y) {
    return cuv_row (&src, cuv_border_index (top + y, src.height, CUV_BORDER_REFLECT101));
  };

  for (int i = threadIdx.x; i < n * copies / 4; i += THREADS)
    ((uint4 *) counters)[i] = {};
  __syncthreads ();
  wait_for_previous ();

  const uint8_t *corner = cuv_row (&src, top) + left * BYTES;
  const int pitch = src.pitch;
  auto count_sample = [&] (uint32_t word, int i) { count (sample_at<Sample> (word, i)); };
  if (C == 1 && inside && top + plan.height <= src.height &&
      ((uintptr_t) corner | pitch | inside * BYTES) % 16 == 0)
    for_each_value<Sample, 1, true> (
        src, luma, inside, plan.height, [&] (int y) { return row_address (corner, y, pitch); },
        count_sample);
  else if (inside)
    for_each_value<Sample, C, false> (
        src, luma, inside, plan.height, [&] (int y) { return row (y) + left * BYTES; },
        count_sample);
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < padding * plan.height;
       i += gridDim.x * THREADS)
    count (cuv_load (&src, row (i / padding),
        cuv_border_index (left + inside + i % padding, src.width, CUV_BORDER_REFLECT101)));
  __syncthreads ();

  for (int i = threadIdx.x; copies > 1 && i < n; i += THREADS) {
    uint32_t sum = 0;
    for (int copy = 0; copy < copies; copy++)
      sum += counters[(i << copy_bits) + ((copy + i) & (copies - 1))];
    counts[i] = sum;
  }
}

// Adds n counts to the totals. True in the last block of a range, which takes the totals instead.
static __device__ __forceinline__ bool
merge_counts (uint32_t *counts, int n, uint32_t *totals, unsigned *ticket)
{
  for (int i = threadIdx.x; i < n; i += THREADS)
    if (counts[i])
      atomicAdd (&totals[i], counts[i]);
  if (!is_last_block (ticket, gridDim.x))
    return false;

#pragma unroll 4
  for (int i = threadIdx.x; i < n / 4; i += THREADS)
    ((uint4 *) counts)[i] = ((const uint4 *) totals)[i];
  for (int i = threadIdx.x; i < n / 4; i += THREADS)
    ((uint4 *) totals)[i] = {};
  return true;
}
