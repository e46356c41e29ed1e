#include "denoise/estimate.h"

#include "core/chain.cuh"
#include "core/ticket.cuh"

constexpr int THREADS = CUV_LOG_BINS, BLOCKS = CUV_NOISE_SAMPLES / THREADS;

struct Tally {
  int counts[CUV_NOISE_MEASURES][CUV_LOG_BINS];
  int usable;
  unsigned ticket;
};

static __global__ void
__launch_bounds__ (THREADS) estimate_kernel (const __grid_constant__ CuvDenoiseJob job, Tally *all)
{
  wait_for_previous ();

  __shared__ int counts[CUV_NOISE_MEASURES][CUV_LOG_BINS];
  __shared__ float quantiles[CUV_NOISE_QUANTILES];
  const int index = blockIdx.y, i = blockIdx.x * THREADS + threadIdx.x;
  const int samples = cuv_noise_samples (&job.src.plane[cuv_plane_of (&job.src, index)]);
  Tally *tally = &all[index];
  int bins[CUV_NOISE_MEASURES];

  const bool is_usable = i < samples && cuv_bin_sample (&job, index, i, bins);
  for (int measure = 0; measure < CUV_NOISE_MEASURES; measure++)
    counts[measure][threadIdx.x] = 0;
  const int usable_here = __syncthreads_count (is_usable);
  for (int measure = 0; is_usable && measure < CUV_NOISE_MEASURES; measure++)
    atomicAdd (&counts[measure][bins[measure]], 1);
  __syncthreads ();
  for (int measure = 0; measure < CUV_NOISE_MEASURES; measure++)
    if (const int count = counts[measure][threadIdx.x])
      atomicAdd (&tally->counts[measure][threadIdx.x], count);
  if (threadIdx.x == 0)
    atomicAdd (&tally->usable, usable_here);
  if (!is_last_block (&tally->ticket, BLOCKS))
    return;

  const int usable = threadIdx.x == 0 ? atomicExch (&tally->usable, 0) : 0;
  CuvNoise noise = *job.component[index].noise;
  for (int measure = 0; measure < CUV_NOISE_MEASURES; measure++)
    counts[measure][threadIdx.x] = atomicExch (&tally->counts[measure][threadIdx.x], 0);
  __syncthreads ();
  if (const int warp = threadIdx.x / 32; warp < CUV_NOISE_QUANTILES) {
    const int measure = cuv_measure_of (warp);
    const float quantile =
        warp_log_quantile (cuv_noise_scale (measure), counts[measure], cuv_percent_of (warp));

    if (threadIdx.x % 32 == 0)
      quantiles[warp] = quantile;
  }
  __syncthreads ();
  if (threadIdx.x == 0) {
    cuv_update_noise (&job, &noise, quantiles, usable, samples);
    *job.component[index].noise = noise;
  }
}

bool
cuv_estimate_noise_cuda (CuvRunner *runner, const CuvDenoiseJob *job)
{
  auto *tallies = (Tally *) cuv_counters (runner, job->n_components * sizeof (Tally));

  return tallies &&
      launch_chained (
          runner, estimate_kernel, dim3 (BLOCKS, job->n_components), THREADS, 0, *job, tallies);
}
