#include "luma/packed.cuh"
#include "relight/relight.h"

constexpr int PIXELS = 8, WARPS = 4;

struct RelightJob {
  CuvPlane before, after;
  CuvImage src, dst;
  CuvRelight params;
  const uint16_t *table; // With `luma`, in the place of the two planes.
  PackedLuma luma;
};

// (room << 16) / need in a third of a division's instructions. The float quotient is within 0.02,
// so rounding it gives the result or one more.
static __device__ __forceinline__ int
factor_of (CuvShrink shrink)
{
  const float quotient = __fdividef (shrink.room, shrink.need);
  const int nearest = __float_as_uint (fmaf (quotient, 65536.0f, 8388608.0f)) & 0x1ffff;

  return nearest - (nearest * shrink.need > shrink.room << 16);
}

// A thread takes eight pixels of C channels: one run from each plane, or C runs from the only one.
// Those the warp moves side by side, and deals out through shared memory.
template <int C, bool SCALE, bool TABLE = false>
static __global__ void __launch_bounds__ (32 * WARPS)
    relight_kernel (const __grid_constant__ RelightJob job)
{
  // An odd stride between threads avoids bank conflicts.
  constexpr int RUNS = C == 1 ? 3 : C, STRIDE = RUNS | 1;
  __shared__ Bytes<PIXELS> shared[WARPS][32 * STRIDE];

  const int lane = threadIdx.x, left = blockIdx.x * 32 * PIXELS, x = left + lane * PIXELS;
  const int y = blockIdx.y * WARPS + threadIdx.y, width = job.src.plane[0].width;
  if (y >= job.src.plane[0].height)
    return;

  auto start = [&] (int run) { return C == 1 ? x : C * left + (32 * run + lane) * PIXELS; };
  auto address = [&] (const CuvImage &image, int run) {
    return cuv_row (&image.plane[C == 1 ? run : 0], y) + start (run);
  };
  Bytes<PIXELS> runs[RUNS];
  auto exchange = [&] (bool to_pixels) {
    auto slot = [&] (int run, bool of_pixels) -> Bytes<PIXELS> & {
      const unsigned at = 32 * run + lane;
      return shared[threadIdx.y][of_pixels ? lane * STRIDE + run : at + at / C * (STRIDE - C)];
    };
#pragma unroll
    for (int run = 0; run < RUNS; run++)
      slot (run, !to_pixels) = runs[run];
    __syncwarp ();
#pragma unroll
    for (int run = 0; run < RUNS; run++)
      runs[run] = slot (run, to_pixels);
  };

  const auto befores =
      TABLE ? Bytes<PIXELS>{} : load_bytes<PIXELS> (cuv_row (&job.before, y) + x, width - x);
  const auto afters =
      TABLE ? Bytes<PIXELS>{} : load_bytes<PIXELS> (cuv_row (&job.after, y) + x, width - x);
#pragma unroll
  for (int run = 0; run < RUNS; run++)
    runs[run] = load_bytes<PIXELS> (address (job.src, run), C * width - start (run));
  if (C > 1)
    exchange (true);

  int samples[RUNS * PIXELS];
#pragma unroll
  for (int i = 0; i < RUNS * PIXELS; i++)
    samples[i] = runs[i / PIXELS][i % PIXELS];
#pragma unroll
  for (int i = 0; i < PIXELS; i++) {
    constexpr int STEP = C == 1 ? PIXELS : 1;
    int *const pixel = samples + C * i;
    int channels[3] = { pixel[0], pixel[STEP], pixel[2 * STEP] };
    const int before =
        TABLE ? job.luma.at<C> (i, [&] (int j) { return runs[j / 2].word[j % 2]; }) : befores[i];
    const int after = TABLE ? __ldg (job.table + (unsigned) before) : afters[i];

    if constexpr (SCALE) {
      cuv_relight_scaled (job.params.black, 255, before, after, channels);
#pragma unroll
      for (int j = 0; j < 3; j++)
        pixel[j * STEP] = channels[j];
    } else {
      const int factor = factor_of (cuv_relight_shrink (before, after, channels, 255));
#pragma unroll
      for (int j = 0; j < 3; j++)
        pixel[j * STEP] = cuv_relight_channel (before, after, factor, channels[j]);
    }
  }
#pragma unroll
  for (int i = 0; i < RUNS * PIXELS; i += 4)
    runs[i / PIXELS].word[i % PIXELS / 4] =
        pack_low_bytes (samples[i], samples[i + 1], samples[i + 2], samples[i + 3]);

  if (C > 1)
    exchange (false);
#pragma unroll
  for (int run = 0; run < RUNS; run++)
    store_bytes (address (job.dst, run), runs[run], C * width - start (run));
}

static __global__ void
deep_relight_kernel (const __grid_constant__ RelightJob job)
{
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * WARPS + threadIdx.y;

  if (x < job.before.width && y < job.before.height)
    cuv_relight_deep_at (&job.params, &job.before, &job.after, &job.src, &job.dst, x, y);
}

bool
cuv_relight_cuda (CuvRunner *runner, const CuvRelight *params, const CuvPlane *before,
    const CuvPlane *after, const CuvImage *src, const CuvImage *dst)
{
  const int channels = src->plane[0].channels;
  const bool deep = before->bytes == 2;
  const auto kernel = deep ? deep_relight_kernel
      : channels == 1      ? (params->scale ? relight_kernel<1, true> : relight_kernel<1, false>)
      : channels == 3      ? (params->scale ? relight_kernel<3, true> : relight_kernel<3, false>)
                           : (params->scale ? relight_kernel<4, true> : relight_kernel<4, false>);
  const dim3 grid (
      cuv_div_up (before->width, deep ? 32 : 32 * PIXELS), cuv_div_up (before->height, WARPS));

  kernel<<<grid, dim3 (32, WARPS), 0, runner->stream>>> (
      { *before, *after, *src, *dst, *params, nullptr, PackedLuma (false) });
  return CUV_LAUNCHED (runner);
}

bool
cuv_relight_by_table_cuda (CuvRunner *runner, const CuvRelight *params, bool blue_first,
    const uint16_t *table, const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane &plane = src->plane[0];
  const auto kernel = plane.channels == 3
      ? (params->scale ? relight_kernel<3, true, true> : relight_kernel<3, false, true>)
      : (params->scale ? relight_kernel<4, true, true> : relight_kernel<4, false, true>);
  const dim3 grid (cuv_div_up (plane.width, 32 * PIXELS), cuv_div_up (plane.height, WARPS));

  kernel<<<grid, dim3 (32, WARPS), 0, runner->stream>>> (
      { {}, {}, *src, *dst, *params, table, PackedLuma (blue_first) });
  return CUV_LAUNCHED (runner);
}
