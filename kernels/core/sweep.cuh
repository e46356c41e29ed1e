// Kernels that visit every element of an array, and totals that are the same on every run.
#pragma once

#include "core/image.h"
#include "core/runner.h"
#include "core/ticket.cuh"

constexpr int SWEEP_THREADS = 256, SWEEP_BLOCKS = 1024;

static inline int
sweep_blocks (int width, int height)
{
  return cuv_clamp (cuv_div_up (width * height, SWEEP_THREADS), 1, SWEEP_BLOCKS);
}

// Queues a kernel that calls sweep with this size. Follow it with CUV_LAUNCHED.
template <typename... Parameters, typename... Arguments>
static void
launch_sweep (CuvRunner *runner, void (*kernel) (Parameters...), int width, int height,
    Arguments... arguments)
{
  kernel<<<sweep_blocks (width, height), SWEEP_THREADS, 0, runner->stream>>> (arguments...);
}

// Calls visit (x, y, index) for this thread's share.
template <typename Visit>
static __device__ __forceinline__ void
sweep (int width, int height, Visit visit)
{
  const unsigned first = blockIdx.x * SWEEP_THREADS + threadIdx.x, step = gridDim.x * SWEEP_THREADS,
                 count = width * height;

  if (first >= count)
    return;

  // A division for each element would cost as much as a simple visit.
  const int across = step % width, down = step / width;
  int x = first % width, y = first / width;
  for (unsigned i = first; i < count; i += step) {
    visit (x, y, (int) i);
    x += across;
    y += down + (x >= width);
    x -= x >= width ? width : 0;
  }
}

// Working memory for reduce_grid, which leaves it as zeros.
struct alignas (16) Partials {
  double block[SWEEP_BLOCKS][4];
  unsigned ticket;
};

static inline Partials *
get_partials (CuvRunner *runner)
{
  return (Partials *) cuv_counters (runner, sizeof (Partials));
}

// merge (T *into, T other) combines two values. Every thread gets the result.
template <auto merge, typename T>
static __device__ T
reduce_block (T value)
{
  __shared__ T values[SWEEP_THREADS];

  __syncthreads ();
  values[threadIdx.x] = value;
  __syncthreads ();
  for (unsigned half = SWEEP_THREADS / 2; half > 0; half /= 2) {
    if (threadIdx.x < half)
      merge (&values[threadIdx.x], values[threadIdx.x + half]);
    __syncthreads ();
  }
  return values[0];
}

// Merges the values of all threads in a fixed order, which floating-point atomics would not. True
// in the last block to finish, whose threads then have the result. Merging zeros changes nothing.
template <auto merge, typename T>
static __device__ bool
reduce_grid (T *value, Partials *partials)
{
  static_assert (sizeof (T) <= sizeof partials->block[0]);
  T *blocks = (T *) partials->block, total = reduce_block<merge> (*value);

  if (threadIdx.x == 0)
    blocks[blockIdx.x] = total;
  if (!is_last_block (&partials->ticket, gridDim.x))
    return false;

  total = {};
  for (unsigned i = threadIdx.x; i < gridDim.x; i += SWEEP_THREADS)
    merge (&total, blocks[i]);
  *value = reduce_block<merge> (total);
  for (unsigned i = threadIdx.x; i * sizeof (uint4) < gridDim.x * sizeof (T); i += SWEEP_THREADS)
    ((uint4 *) blocks)[i] = {};
  return true;
}
