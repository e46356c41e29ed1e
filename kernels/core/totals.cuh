// From each thread's 64-bit sums and maxima to those of a block, of a launch, and to the host.
#pragma once

#include "core/runner.h"
#include "core/runs.cuh"
#include "core/ticket.cuh"

// For sm_90, ptxas 12.0 puts the result of such an instruction into the wrong half of a 64-bit
// value. Later releases of CUDA 12 are untested.
#define WARP_REDUCTIONS (__CUDA_ARCH__ >= 800 && __CUDACC_VER_MAJOR__ >= 13)

using Total = unsigned long long;

struct Sum {
  static __device__ Total of (Total a, Total b)
  {
    return a + b;
  }
#if WARP_REDUCTIONS
  // In three parts, each with room for its carries.
  static __device__ Total of_warp (Total value)
  {
    Total total = 0;
    for (int shift = 0; shift < 64; shift += 24)
      total += (Total) __reduce_add_sync (~0u, (uint32_t) (value >> shift) & 0xffffff) << shift;
    return total;
  }
#endif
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
#if WARP_REDUCTIONS
  static __device__ Total of_warp (Total value)
  {
    const uint32_t high = __reduce_max_sync (~0u, (uint32_t) (value >> 32));
    return (Total) high << 32 | __reduce_max_sync (~0u, value >> 32 == high ? (uint32_t) value : 0);
  }
#endif
  static __device__ void merge (Total *total, Total value)
  {
    atomicMax (total, value);
  }
};

template <typename Op>
static __device__ __forceinline__ Total
warp_total (Total value)
{
#if WARP_REDUCTIONS
  return Op::of_warp (value);
#else
  for (int step = 1; step < 32; step *= 2)
    value = Op::of (value, __shfl_xor_sync (~0u, value, step));
  return value;
#endif
}

// Merges N values of each of RUN_THREADS threads into totals, in global memory. A block may
// call each instance of this once.
template <typename Op, int N>
static __device__ __forceinline__ void
merge_totals (const Total (&values)[N], Total *totals)
{
  static_assert (N <= RUN_THREADS / 32);
  __shared__ Total warps[RUN_THREADS / 32][N];
#pragma unroll
  for (int i = 0; i < N; i++) {
    const Total total = warp_total<Op> (values[i]);
    if (threadIdx.x % 32 == 0)
      warps[threadIdx.x / 32][i] = total;
  }
  __syncthreads ();
  // A warp for each value.
  if (const int i = threadIdx.x / 32, lane = threadIdx.x % 32; i < N) {
    const Total total = warp_total<Op> (lane < RUN_THREADS / 32 ? warps[lane][i] : 0);
    if (lane == 0)
      Op::merge (&totals[i], total);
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
