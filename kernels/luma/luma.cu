#include "core/bytes.cuh"
#include "luma/luma.h"

// A thread takes four pixels of 8 bits.
static __global__ void
luma_kernel (const __grid_constant__ CuvImage rgb, const __grid_constant__ CuvPlane luma)
{
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x),
            y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= luma.width || y >= luma.height)
    return;

  uint32_t out[4];
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const int at = min (x + i, luma.width - 1) * rgb.plane[0].channels;
    out[i] = cuv_luma_of (cuv_row (&rgb.plane[0], y)[at], cuv_row (&rgb.plane[1], y)[at],
        cuv_row (&rgb.plane[2], y)[at]);
  }
  store_bytes (cuv_row (&luma, y) + x,
      Bytes<4>{ { pack_low_bytes (out[0], out[1], out[2], out[3]) } }, luma.width - x);
}

static __global__ void
deep_luma_kernel (const __grid_constant__ CuvImage rgb, const __grid_constant__ CuvPlane luma)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < luma.width && y < luma.height)
    cuv_luma_at (&rgb, &luma, x, y);
}

bool
cuv_luma_cuda (CuvRunner *runner, const CuvImage *rgb, const CuvPlane *luma)
{
  const bool deep = luma->bytes == 2;
  const auto kernel = deep ? deep_luma_kernel : luma_kernel;
  const dim3 block (64, 4),
      grid (cuv_div_up (luma->width, (deep ? 1 : 4) * block.x), cuv_div_up (luma->height, block.y));

  kernel<<<grid, block, 0, runner->stream>>> (*rgb, *luma);
  return CUV_LAUNCHED (runner);
}
