// From a block's counts to running sums, and from those to a LUT.
//
// Counts, sums and LUTs go by a sample's value, not by its level, so that no step expands the range
// of every sample. The blocks have THREADS threads, and none of this takes shared memory.
#pragma once

#include "core/scan.cuh"
#include "histeq/plan.h"

// A block counts a range of this many values, which fills the shared memory of sm_75.
constexpr int RANGE = 1 << 14, MAX_RANGES = (1 << 16) / RANGE;

// All values up to black are one level, and so are those from white on. Moves their counts to the
// lowest of each. `counts` holds n values from `first` on. Synchronises the block at both ends.
template <int THREADS>
static __device__ __forceinline__ void
fold_counts (const CuvHisteqPlan &plan, uint32_t *counts, int first, int n)
{
  auto fold = [&] (int lowest, int end) {
    uint32_t sum = 0;
#pragma unroll 1
    for (int i = lowest + 1 + threadIdx.x; lowest >= 0 && i < min (end, n); i += THREADS) {
      sum += counts[i];
      counts[i] = 0;
    }
    if (sum)
      atomicAdd (&counts[lowest], sum);
  };

  __syncthreads ();
  if (!plan.limited)
    return;
  fold (-first, (16 << (plan.depth - 8)) + 1);
  fold ((235 << (plan.depth - 8)) - first, n);
  __syncthreads ();
}

// Limits n counts, and replaces them with their running sums. Each warp takes a stretch of them.
// Synchronises the block at the end.
template <int THREADS>
static __device__ __forceinline__ void
accumulate (uint4 *counts, int n, unsigned limit)
{
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int length = max (n / 4 / (THREADS / 32), 32), end = min ((warp + 1) * length, n / 4);
  uint32_t carry = 0;

#pragma unroll 1
  for (int i = warp * length + lane; i < end; i += 32) {
    const uint4 count = counts[i];
    const uint32_t x = min (count.x, limit), y = x + min (count.y, limit),
                   z = y + min (count.z, limit), w = z + min (count.w, limit);
    const uint32_t before = carry + running_sum (w) - w;

    counts[i] = { before + x, before + y, before + z, before + w };
    carry = __shfl_sync (~0u, before + w, 31);
  }
  __syncthreads ();

  if (warp * length < end)
    carry = warp_sum (lane < warp ? counts[(lane + 1) * length - 1].w : 0);
  __syncthreads ();

#pragma unroll 1
  for (int i = warp * length + lane; i < end; i += 32) {
    const uint4 sum = counts[i];
    counts[i] = { carry + sum.x, carry + sum.y, carry + sum.z, carry + sum.w };
  }
  __syncthreads ();
}

// A tile's LUT. The whole block constructs it, from running sums that start again in each range.
template <int THREADS>
struct TileLut {
  const CuvHisteqPlan &plan;
  const uint32_t *const sums;
  int range_sums[MAX_RANGES - 1];
  CuvTileSummary summary = {};

  __device__ __forceinline__ TileLut (const CuvHisteqPlan &plan, const uint32_t *sums)
      : plan (plan), sums (sums)
  {
#pragma unroll
    for (int i = 1; i < MAX_RANGES; i++)
      range_sums[i - 1] = i * RANGE < plan.levels ? sums[i * RANGE - 1] : 0;

    if (plan.mode == CUV_HISTEQ_CLAHE) {
      cuv_spread_excess (&plan, plan.area - sum_to (plan.levels - 1), &summary);
    } else {
      const int low = value_at (plan.low_rank);
      summary.low = cuv_expand_range (&plan, low);
      summary.low_sum = sum_to (low);
      summary.high = cuv_expand_range (&plan, value_at (plan.high_rank));
    }
  }

  __device__ int sum_to (int value) const
  {
    int sum = sums[value];
#pragma unroll
    for (int i = 1; i < MAX_RANGES; i++)
      sum += value >= i * RANGE ? range_sums[i - 1] : 0;
    return sum;
  }

  // The first value whose sum is over the rank. The block counts the steps before it, and then the
  // values within its step.
  __device__ int value_at (int rank) const
  {
    const int step = max (plan.levels / THREADS, 1), i = threadIdx.x;
    const int start =
        step * __syncthreads_count (i < plan.levels && sum_to ((i + 1) * step - 1) <= rank);

    return step == 1 ? start : start + __syncthreads_count (i < step && sum_to (start + i) <= rank);
  }

  // The level that a value becomes.
  __device__ int operator() (int value) const
  {
    return cuv_lut_level (&plan, &summary, cuv_expand_range (&plan, value), sum_to (value));
  }
};
