#include "core/bytes.cuh"
#include "relight/relight.h"

struct RelightJob {
  CuvPlane before, after;
  CuvImage src, dst;
};

// A thread takes four pixels of C channels: one word from each plane, or C words from the only one.
template <int C>
static __global__ void
relight_kernel (const __grid_constant__ RelightJob job)
{
  constexpr int WORDS = C == 1 ? 3 : C;
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x), pixels = job.before.width - x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (pixels <= 0 || y >= job.before.height)
    return;

  auto address = [&] (const CuvImage &image, int word) {
    return cuv_row (&image.plane[C == 1 ? word : 0], y) + C * x + (C == 1 ? 0 : 4 * word);
  };
  auto count = [&] (int word) { return C * pixels - (C == 1 ? 0 : 4 * word); };
  auto place = [] (int pixel, int channel) {
    return C == 1 ? 4 * channel + pixel : C * pixel + channel;
  };
  const Bytes<4> before = load_bytes<4> (cuv_row (&job.before, y) + x, pixels);
  const Bytes<4> after = load_bytes<4> (cuv_row (&job.after, y) + x, pixels);
  int samples[4 * WORDS];

#pragma unroll
  for (int word = 0; word < WORDS; word++) {
    const Bytes<4> bytes = load_bytes<4> (address (job.src, word), count (word));
#pragma unroll
    for (int i = 0; i < 4; i++)
      samples[4 * word + i] = bytes[i];
  }
#pragma unroll
  for (int i = 0; i < 4; i++) {
    int channels[3] = { samples[place (i, 0)], samples[place (i, 1)], samples[place (i, 2)] };
    cuv_relight_pixel (before[i], after[i], channels);
#pragma unroll
    for (int channel = 0; channel < 3; channel++)
      samples[place (i, channel)] = channels[channel];
  }
#pragma unroll
  for (int word = 0; word < WORDS; word++) {
    const int *from = samples + 4 * word;
    store_bytes (address (job.dst, word),
        Bytes<4>{ { pack_low_bytes (from[0], from[1], from[2], from[3]) } }, count (word));
  }
}

bool
cuv_relight_cuda (CuvRunner *runner, const CuvPlane *before, const CuvPlane *after,
    const CuvImage *src, const CuvImage *dst)
{
  const int channels = src->plane[0].channels;
  const auto kernel = channels == 1 ? relight_kernel<1>
      : channels == 3               ? relight_kernel<3>
                                    : relight_kernel<4>;
  const dim3 block (64, 4),
      grid (cuv_div_up (before->width, 4 * block.x), cuv_div_up (before->height, block.y));

  kernel<<<grid, block, 0, runner->stream>>> ({ *before, *after, *src, *dst });
  return CUV_LAUNCHED (runner);
}
