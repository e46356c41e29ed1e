// From each thread's 64-bit sums and maxima to those of a block, of a launch, and to the host.
#pragma once

#include "core/histogram.cuh"
#include "core/runner.h"

using Total = unsigned long long;

struct Sum {
  static __device__ Total of (Total a, Total b)
  {
    return a + b;
  }
  static __device__ void merge (Total *total, Total value)
  {
    atomicAdd (total, value);
  }
};

struct Greatest {
  static __device__ Total of (Total a, Total b)
  {
    return max (a, b);
  }
  static __device__ void merge (Total *total, Total value)
  {
    atomicMax (total, value);
  }
};

template <typename Op>
static __device__ __forceinline__ Total
warp_total (Total value)
{
  for (int step = 1; step < 32; step *= 2)
    value = Op::of (value, __shfl_xor_sync (~0u, value, step));
  return value;
}

// Merges N values of each of HISTOGRAM_THREADS threads into totals, in global memory. A block may
// call each instance of this once.
template <typename Op, int N>
static __device__ __forceinline__ void
merge_totals (const Total (&values)[N], Total *totals)
{
  __shared__ Total warps[HISTOGRAM_THREADS / 32][N];
#pragma unroll
  for (int i = 0; i < N; i++) {
    const Total total = warp_total<Op> (values[i]);
    if (threadIdx.x % 32 == 0)
      warps[threadIdx.x / 32][i] = total;
  }
  __syncthreads ();
  if (threadIdx.x < N) {
    Total total = 0;
    for (const auto &warp : warps)
      total = Op::of (total, warp[threadIdx.x]);
    Op::merge (&totals[threadIdx.x], total);
  }
}

// The last block to get here moves the totals to what cuv_expect_cuda gave, and leaves zeros.
static __device__ __forceinline__ void
deliver (unsigned *ticket, void *totals, Total *results, int words)
{
  if (is_last_block (ticket, gridDim.x * gridDim.y * gridDim.z))
    for (int i = threadIdx.x; i < words; i += blockDim.x)
      results[i] = atomicExch ((Total *) totals + i, 0);
}

// Sample i of a run, as cuv_load gives it. i must be known at compile time.
template <int BYTES>
static __device__ __forceinline__ int
sample_of (const CuvPlane &plane, const Bytes<16> &run, int i)
{
  if constexpr (BYTES == 1)
    return run[i];
  else
    return min (
        (int) (run.word[i / 2] >> i % 2 * 16 & 0xffff) >> plane.shift, cuv_full_scale (&plane));
}
