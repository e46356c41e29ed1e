#include "core/sweep.cuh"
#include "ftp/demodulate.h"

static __global__ void
row_means_kernel (const __grid_constant__ CuvDemodulation job)
{
  sweep (job.signal.nodes_x, job.signal.height,
      [&] (int x, int y, int i) { job.row_means[i] = cuv_local_mean (&job, false, x, y); });
}

static __global__ void
means_kernel (const __grid_constant__ CuvDemodulation job)
{
  sweep (job.signal.nodes_x, job.signal.nodes_y,
      [&] (int x, int y, int i) { job.means[i] = cuv_local_mean (&job, true, x, y); });
}

static __global__ void
detail_kernel (const __grid_constant__ CuvDemodulation job)
{
  sweep (job.signal.spectrum.width, job.signal.spectrum.height,
      [&] (int x, int y, int) { cuv_take_detail (&job, x, y); });
}

static __global__ void
band_kernel (const __grid_constant__ CuvSignal signal, Partials *partials)
{
  CuvBandSums sums = {};

  sweep (signal.spectrum.width, signal.spectrum.height,
      [&] (int u, int v, int) { cuv_pass_band (&signal, u, v, &sums); });
  if (reduce_grid<cuv_band_merge> (&sums, partials) && threadIdx.x == 0)
    *signal.levels = cuv_levels_of (&signal, &sums);
}

bool
cuv_demodulate_cuda (CuvRunner *runner, const CuvPlane *luma, int white, const CuvSignal *signal)
{
  const int width = signal->spectrum.width, height = signal->spectrum.height;
  const CuvFft forward = { CUV_FFT_FROM_REAL, width, height, 1 },
               inverse = { CUV_FFT_INVERSE, width, height, 1 };
  Partials *partials = get_partials (runner);
  CuvDemodulation job = { *luma, white, *signal, nullptr, nullptr, nullptr };

  if (!partials || !cuv_plan_demodulation (runner, &job))
    return false;
  launch_sweep (runner, row_means_kernel, signal->nodes_x, signal->height, job);
  launch_sweep (runner, means_kernel, signal->nodes_x, signal->nodes_y, job);
  launch_sweep (runner, detail_kernel, width, height, job);
  if (!CUV_LAUNCHED (runner) || !cuv_fft_cuda (runner, &forward, job.detail, signal->spectrum.bins))
    return false;
  launch_sweep (runner, band_kernel, width, height, *signal, partials);
  return CUV_LAUNCHED (runner) && cuv_fft_cuda (runner, &inverse, signal->samples, signal->samples);
}
