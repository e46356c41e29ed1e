// Runs a step that the C version shares, step (&job, x, y), over an array. The steps are short, so
// they are chained.
#pragma once

#include "core/chain.cuh"
#include "core/sweep.cuh"
#include "ftp/grid.h"

template <typename... Parameters, typename... Arguments>
static bool
chain_sweep (CuvRunner *runner, void (*kernel) (Parameters...), int width, int height,
    const Arguments &...arguments)
{
  return launch_chained (
      runner, kernel, sweep_blocks (width, height), SWEEP_THREADS, 0, arguments...);
}

template <auto step, typename Job>
static __global__ void
step_kernel (const __grid_constant__ Job job, int width, int height)
{
  wait_for_previous ();
  sweep (width, height, [&] (int x, int y, int) { step (&job, x, y); });
}

template <auto step, typename Job>
static bool
launch_step (CuvRunner *runner, const Job &job, int width, int height)
{
  return chain_sweep (runner, step_kernel<step, Job>, width, height, job, width, height);
}

// A step that fills in job->columns around row y of the nodes, as CUV_SUM_COLUMNS_C does.
template <auto add, int periods, typename Job>
static __device__ __forceinline__ void
sum_column (const Job *job, int x, int y)
{
  CuvWeighted column = {};

  for (CuvWindow window = cuv_window (&job->picture, true, y, periods); window.at <= window.last;
       cuv_window_step (&window))
    add (job, x, window.at, cuv_window_weight (&window), &column);
  job->columns[y * job->picture.width + x] = column;
}
