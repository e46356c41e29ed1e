// Prefix sums. CUB has them too, but its headers take longer to compile than most of our files.
#pragma once

// The sum over the lanes up to this one.
template <typename T>
static __device__ __forceinline__ T
running_sum (T value)
{
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    const T before = __shfl_up_sync (~0u, value, step);
    value += (int) threadIdx.x % 32 >= step ? before : 0;
  }
  return value;
}

template <typename T>
static __device__ __forceinline__ T
warp_sum (T value)
{
  return __shfl_sync (~0u, running_sum (value), 31);
}

// For all threads of a full block of 1024: the sum over those before this one, and over all. The
// block must synchronise between two calls with the same `warps`, which is in shared memory.
static __device__ __forceinline__ void
block_exclusive_sum (int value, int (&warps)[32], int &before, int &total)
{
  const int in_warp = running_sum (value);

  if (threadIdx.x % 32 == 31)
    warps[threadIdx.x / 32] = in_warp;
  __syncthreads ();

  const int own = warps[threadIdx.x % 32], through = running_sum (own);
  before = __shfl_sync (~0u, through - own, threadIdx.x / 32) + in_warp - value;
  total = __shfl_sync (~0u, through, 31);
}
