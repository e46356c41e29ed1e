#include "core/sweep.cuh"
#include "ftp/surface.h"

// The orders nearest to pixel 0's, which are usually all of them, are counted in shared memory.
constexpr int NEAR_ORDERS = SWEEP_THREADS;

struct Fullest {
  int count, bin;
};

static __device__ void
merge_fullest (Fullest *into, Fullest other)
{
  if (other.count > into->count || (other.count == into->count && other.bin < into->bin))
    *into = other;
}

static __global__ void
phase_kernel (const __grid_constant__ CuvSurfaceJob job)
{
  sweep (
      job.map.width, job.map.height, [&] (int x, int y, int) { cuv_compare_signals (&job, x, y); });
  sweep (cuv_orders (&job.map), 1, [&] (int, int, int bin) { job.order_counts[bin] = 0; });
}

static __global__ void
roughness_kernel (const __grid_constant__ CuvUnwrap map)
{
  sweep (map.width, map.height, [&] (int x, int y, int) { cuv_add_roughness (&map, x, y); });
}

static __global__ void
zero_kernel (const __grid_constant__ CuvSurfaceJob job, Partials *partials)
{
  __shared__ int near_counts[NEAR_ORDERS];
  const CuvUnwrap *map = &job.map;
  const int first_near = cuv_orders (map) / 2 - NEAR_ORDERS / 2;
  CuvMean mean = {};

  near_counts[threadIdx.x] = 0;
  __syncthreads ();
  sweep (map->width, map->height, [&] (int, int, int i) {
    const int bin = cuv_is_valid (map, i) ? cuv_order_bin (&job, i) : -1;

    if (bin < 0)
      return;
    if (bin >= first_near && bin < first_near + NEAR_ORDERS)
      atomicAdd (&near_counts[bin - first_near], 1);
    else
      atomicAdd (&job.order_counts[bin], 1);
    cuv_mean_add (&mean, map->phase[i] + (float) map->turns[i], 1);
  });
  __syncthreads ();
  if (near_counts[threadIdx.x])
    atomicAdd (&job.order_counts[first_near + (int) threadIdx.x], near_counts[threadIdx.x]);
  if (!reduce_grid<cuv_mean_merge> (&mean, partials))
    return;

  Fullest fullest = {};
  for (int bin = threadIdx.x; bin < cuv_orders (map); bin += SWEEP_THREADS)
    merge_fullest (&fullest, { __ldcg (&job.order_counts[bin]), bin });
  fullest = reduce_block<merge_fullest> (fullest);
  if (threadIdx.x == 0)
    *job.zero = cuv_choose_zero (&job, mean, fullest.bin);
}

static __global__ void
plate_kernel (const __grid_constant__ CuvSurfaceJob job)
{
  __shared__ CuvPlateSpot spots[CUV_PLATE_SPOTS];
  __shared__ CuvPlateTrial trials[CUV_PLATE_ORDERS];

  spots[threadIdx.x] = cuv_plate_spot (&job, threadIdx.x, *job.zero);
  __syncthreads ();
  if (threadIdx.x < CUV_PLATE_ORDERS)
    trials[threadIdx.x] = cuv_try_plate (spots, threadIdx.x);
  __syncthreads ();
  if (threadIdx.x == 0)
    *job.zero -= cuv_plate_order (trials, job.params.range);
}

static __global__ void
heights_kernel (const __grid_constant__ CuvSurfaceJob job, Partials *partials, CuvSurvey *result)
{
  CuvHeights summary = {};

  sweep (CUV_SURVEY_SPOTS, 1, [&] (int, int, int i) { result->spots[i] = cuv_spot (&job, i); });
  sweep (job.map.width, job.map.height,
      [&] (int, int, int i) { cuv_finish_pixel (&job, i, &summary); });
  if (reduce_grid<cuv_heights_merge> (&summary, partials) && threadIdx.x == 0)
    result->all = summary;
}

bool
cuv_surface_cuda (CuvRunner *runner, const CuvSurfaceJob *job, CuvSurvey *survey)
{
  const int width = job->map.width, height = job->map.height;
  Partials *partials = get_partials (runner);
  CuvSurvey *readback = (CuvSurvey *) cuv_readback_cuda (runner, sizeof *readback);

  if (!partials || !readback)
    return false;
  launch_sweep (runner, phase_kernel, width, height, *job);
  if (job->params.unwrap) {
    launch_sweep (runner, roughness_kernel, width, height, job->map);
    if (!CUV_LAUNCHED (runner) || !cuv_unwrap_cuda (runner, &job->map))
      return false;
    launch_sweep (runner, zero_kernel, width, height, *job, partials);
    if (cuv_may_be_plate (job))
      plate_kernel<<<1, CUV_PLATE_SPOTS, 0, runner->stream>>> (*job);
  }
  launch_sweep (runner, heights_kernel, width, height, *job, partials, readback);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;
  *survey = *readback;
  return true;
}
