#include "ftp/demodulate.h"
#include "ftp/steps.cuh"

// The probes are few and slow. In this launch, the columns keep the GPU busy meanwhile.
static __global__ void
columns_kernel (const __grid_constant__ CuvDemodulation job)
{
  wait_for_previous ();
  sweep (job.border.count, CUV_PROBES,
      [&] (int post, int probe, int) { cuv_take_probe (&job.picture, &job.border, post, probe); });
  sweep (job.picture.width, job.picture.nodes_y,
      [&] (int x, int y, int) { sum_column<cuv_add_level, CUV_MEAN_PERIODS> (&job, x, y); });
}

static __global__ void
means_kernel (const __grid_constant__ CuvDemodulation job)
{
  wait_for_previous ();
  sweep (job.border.count, 1,
      [&] (int post, int, int) { cuv_read_probes (&job.picture, &job.border, post); });
  sweep (job.picture.nodes_x, job.picture.nodes_y,
      [&] (int x, int y, int) { cuv_find_mean (&job, x, y); });
}

static __global__ void
band_kernel (const __grid_constant__ CuvDemodulation job, Partials *partials)
{
  const CuvSignal *signal = &job.signal;
  CuvBandSums sums = {};

  sweep (signal->spectrum.width, signal->spectrum.height,
      [&] (int u, int v, int) { cuv_pass_band (signal, u, v, &sums); });
  if (reduce_grid<cuv_band_merge> (&sums, partials) && threadIdx.x == 0)
    *signal->levels = cuv_levels_of (&job, &sums);
}

bool
cuv_demodulate_cuda (CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal)
{
  const int width = signal->spectrum.width, height = signal->spectrum.height;
  const CuvFft forward = { CUV_FFT_FROM_REAL, width, height, 1 },
               inverse = { CUV_FFT_INVERSE, width, height, 1 };
  Partials *partials = get_partials (runner);
  CuvDemodulation job = { *picture, *signal, {}, nullptr, nullptr };

  if (!partials || !cuv_plan_demodulation (runner, &job) ||
      !chain_sweep (runner, columns_kernel, picture->width, picture->nodes_y, job) ||
      !chain_sweep (runner, means_kernel, picture->nodes_x, picture->nodes_y, job) ||
      !launch_step<cuv_take_detail> (runner, job, width, height) ||
      !cuv_fft_cuda (runner, &forward, picture->detail, signal->spectrum.bins))
    return false;
  launch_sweep (runner, band_kernel, width, height, job, partials);
  return CUV_LAUNCHED (runner) && cuv_fft_cuda (runner, &inverse, signal->samples, signal->samples);
}
