// What the tuned kernels leave: rare formats, unaligned planes, and the last columns of a ragged
// width. A thread converts 2x2 pixels, the area of one output chroma sample.
#include "convert/tuned.cuh"

struct Conversion {
  CuvConvert params;
  CuvImage src, dst;
  int left; // The first column to convert, which is even.
};

// A component at a position of the output's grid, in sixteenths.
template <bool INTERPOLATES>
static __device__ __forceinline__ int
resample (const CuvPlane &plane, const CuvTaps (&taps)[2], int x, int y)
{
  const int centre_x = x << taps[0].up >> taps[0].down, centre_y = y << taps[1].up >> taps[1].down;
  if (!INTERPOLATES)
    return 16 * cuv_load (&plane, cuv_row (&plane, centre_y), centre_x);

  int sum = 0;
#pragma unroll
  for (int j = 0; j < 3; j++) {
    const uint8_t *row = cuv_row (&plane, cuv_clamp (centre_y + j - 1, 0, plane.height - 1));
#pragma unroll
    for (int i = 0; i < 3; i++) {
      const int weight = taps[1].quarters[y & 1][j] * taps[0].quarters[x & 1][i];
      if (weight)
        sum += weight * cuv_load (&plane, row, cuv_clamp (centre_x + i - 1, 0, plane.width - 1));
    }
  }
  return sum;
}

static __device__ __forceinline__ void
put (const Conversion &job, int output, int x, int y, const int (&in)[3])
{
  const CuvPlane *plane = &job.dst.plane[output];
  cuv_store (
      plane, cuv_row (plane, y), x, cuv_convert_mix (&job.params, output, in[0], in[1], in[2]));
}

template <bool INTERPOLATES>
static __global__ void
convert_kernel (const __grid_constant__ Conversion job)
{
  const CuvConvert &params = job.params;
  const int half_x = job.left / 2 + blockIdx.x * blockDim.x + threadIdx.x,
            half_y = blockIdx.y * blockDim.y + threadIdx.y;
  const int width = job.dst.plane[0].width, height = job.dst.plane[0].height;
  const bool rgb = job.dst.n_planes > 1 && !params.halves_chroma;
  if (2 * half_x >= width || 2 * half_y >= height)
    return;

  // All loads come before the first store, so that their latencies overlap. At an odd edge a pixel
  // is converted twice.
  int x[4], y[4], pixels[4][3] = {}, alpha[4], chroma[3] = {};
#pragma unroll
  for (int i = 0; i < 4; i++) {
    x[i] = min (2 * half_x + i % 2, width - 1);
    y[i] = min (2 * half_y + i / 2, height - 1);
    alpha[i] = job.dst.n_planes == 4 ? cuv_convert_alpha (&job.src, &job.dst, x[i], y[i]) : 0;
    pixels[i][0] = resample<false> (job.src.plane[0], params.to_pixels[0], x[i], y[i]);
  }
#pragma unroll
  for (int j = 0; j < 3; j++) {
    if (j > 0 && j < job.src.n_planes && (rgb || params.matrix[0][j])) {
#pragma unroll
      for (int i = 0; i < 4; i++)
        pixels[i][j] = resample<INTERPOLATES> (job.src.plane[j], params.to_pixels[j], x[i], y[i]);
    }
    if (params.halves_chroma && (params.matrix[1][j] || params.matrix[2][j]))
      chroma[j] = resample<true> (job.src.plane[j], params.to_chroma, half_x, half_y);
  }

#pragma unroll
  for (int i = 0; i < 4; i++) {
    put (job, 0, x[i], y[i], pixels[i]);
    if (rgb) {
      put (job, 1, x[i], y[i], pixels[i]);
      put (job, 2, x[i], y[i], pixels[i]);
    }
    if (job.dst.n_planes == 4)
      cuv_store (&job.dst.plane[3], cuv_row (&job.dst.plane[3], y[i]), x[i], alpha[i]);
  }
  if (params.halves_chroma) {
    put (job, 1, half_x, half_y, chroma);
    put (job, 2, half_x, half_y, chroma);
  }
}

bool
cuv_convert_cuda (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst)
{
  const int width = dst->plane[0].width;
  const bool yuv420 = launch_yuv420_to_rgb (runner, params, src, dst);
  const int left = yuv420 ? width : launch_aligned (runner, params, src, dst);

  cuv_note_method (runner, "conversion",
      yuv420         ? "4:2:0 to RGB"
          : left > 0 ? "aligned planes"
                     : "unaligned planes");

  if (left < width) {
    const dim3 block (32, 8);
    const dim3 grid (
        cuv_div_up (width - left, 2 * block.x), cuv_div_up (dst->plane[0].height, 2 * block.y));
    const auto kernel = params->interpolates ? convert_kernel<true> : convert_kernel<false>;
    kernel<<<grid, block, 0, runner->stream>>> ({ *params, *src, *dst, left });
  }
  return CUV_LAUNCHED (runner);
}
