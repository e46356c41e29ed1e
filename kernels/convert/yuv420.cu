// 8-bit 4:2:0 to RGB at the speed of memory. A thread converts 16x2 pixels. Its packed output is
// wider than one store, so the warp passes it through shared memory and stores it side by side.
#include "convert/tuned.cuh"
#include "core/bytes.cuh"

constexpr int PIXELS = 16, WARPS = 4, PRECISION = 20;

struct Yuv420Job {
  CuvPlane y, u, v;
  // Outputs in the order of memory, which is all that tells RGB from BGR.
  CuvPlane out[3];
  int32_t matrix[3][3], offset[3];
};

// U and V interleaved, from either layout.
static __device__ __forceinline__ Bytes<16>
load_chroma (const Yuv420Job &job, int x, int y)
{
  const int count = job.u.width - x;
  if (job.u.channels == 2)
    return load_bytes<16> (cuv_row (&job.u, y) + 2 * x, 2 * count);

  const Bytes<8> u = load_bytes<8> (cuv_row (&job.u, y) + x, count);
  const Bytes<8> v = load_bytes<8> (cuv_row (&job.v, y) + x, count);
  return { { __byte_perm (u.word[0], v.word[0], 0x5140), __byte_perm (u.word[0], v.word[0], 0x7362),
      __byte_perm (u.word[1], v.word[1], 0x5140), __byte_perm (u.word[1], v.word[1], 0x7362) } };
}

// C is the bytes per output pixel, or 1 for planar output.
template <int C>
static __global__ void __launch_bounds__ (32 * WARPS)
    yuv420_kernel (const __grid_constant__ Yuv420Job job)
{
  // An odd stride between threads avoids bank conflicts.
  constexpr int RUNS = C == 1 ? 3 : C, STRIDE = RUNS | 1;
  __shared__ Bytes<16> shared[WARPS][2][32 * STRIDE];

  const int lane = threadIdx.x, left = blockIdx.x * 32 * PIXELS, x = left + lane * PIXELS;
  const int top = 2 * (blockIdx.y * WARPS + threadIdx.y), rows = min (2, job.y.height - top);
  if (rows <= 0)
    return;

  const int count = job.y.width - x;
  Bytes<16> chroma = {}, luma[2] = {};
  if (count > 0) {
    chroma = load_chroma (job, x / 2, top / 2);
    luma[0] = load_bytes<16> (cuv_row (&job.y, top) + x, count);
    luma[1] = load_bytes<16> (cuv_row (&job.y, top + rows - 1) + x, count);
  }

#pragma unroll
  for (int row = 0; row < 2; row++) {
    auto output = [&] (int byte) {
      const int pixel = C == 1 ? byte % PIXELS : byte / C, i = C == 1 ? byte / PIXELS : byte % C;
      if (i == 3)
        return 255;
      const int colour = job.offset[i] + job.matrix[i][1] * chroma[pixel & ~1] +
          job.matrix[i][2] * chroma[pixel | 1];
      return (colour + job.matrix[i][0] * luma[row][pixel]) >> PRECISION;
    };

#pragma unroll
    for (int run = 0; run < RUNS; run++) {
      Bytes<16> bytes;
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const int byte = 16 * run + 4 * i;
        bytes.word[i] =
            pack_saturated (output (byte), output (byte + 1), output (byte + 2), output (byte + 3));
      }
      if constexpr (C > 1)
        shared[threadIdx.y][row][lane * STRIDE + run] = bytes;
      else if (row < rows && count > 0)
        store_bytes (cuv_row (&job.out[run], top + row) + x, bytes, count);
    }
  }

  if constexpr (C > 1) {
    __syncwarp ();
#pragma unroll
    for (int i = 0; i < 2 * C; i++) {
      const int row = i / C, run = i % C * 32 + lane, at = left * C + 16 * run;
      if (row < rows && at < job.y.width * C)
        store_bytes (cuv_row (&job.out[0], top + row) + at,
            shared[threadIdx.y][row][run / C * STRIDE + run % C], job.y.width * C - at);
    }
  }
}

static bool
is_yuv420 (const CuvConvert *params, const CuvImage *src)
{
  const CuvPlane *y = &src->plane[0], *u = &src->plane[1], *v = &src->plane[2];

  return params->to_pixels[1][0].down && params->to_pixels[1][1].down && y->bytes == 1 &&
      y->channels == 1 && (u->channels == 1 || (u->channels == 2 && v->data == u->data + 1));
}

bool
launch_yuv420_to_rgb (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst)
{
  if (!is_yuv420 (params, src) || params->precision != PRECISION || params->interpolates ||
      params->halves_chroma || dst->n_planes < 3)
    return false;

  const int channels = dst->plane[0].channels;
  const bool reversed = channels > 1 && dst->plane[2].data < dst->plane[0].data;
  if (channels == 4 && dst->plane[3].data != dst->plane[1].data + 2)
    return false;

  Yuv420Job job = { src->plane[0], src->plane[1], src->plane[2], {}, {}, {} };
  for (int i = 0; i < 3; i++) {
    const int component = reversed ? 2 - i : i;
    job.out[i] = dst->plane[component];
    job.offset[i] = params->offset[component];
    for (int j = 0; j < 3; j++)
      job.matrix[i][j] = params->matrix[component][j];
  }

  const dim3 grid (cuv_div_up (job.y.width, 32 * PIXELS), cuv_div_up (job.y.height, 2 * WARPS));
  const auto kernel = channels == 1 ? yuv420_kernel<1>
      : channels == 3               ? yuv420_kernel<3>
                                    : yuv420_kernel<4>;
  kernel<<<grid, dim3 (32, WARPS), 0, runner->stream>>> (job);
  return true;
}
