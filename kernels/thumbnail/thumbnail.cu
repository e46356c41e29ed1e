#include "thumbnail/thumbnail.h"

// A thread takes a cell. There are few, so small blocks spread them over the GPU.
static __global__ void
thumbnail_kernel (const __grid_constant__ CuvPlane src, const __grid_constant__ CuvPlane dst)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x;

  if (x < dst.width)
    cuv_thumbnail_at (&src, &dst, x, blockIdx.y);
}

bool
cuv_thumbnail_cuda (CuvRunner *runner, const CuvPlane *src, const CuvPlane *dst)
{
  const dim3 block (32), grid (cuv_div_up (dst->width, block.x), dst->height);

  thumbnail_kernel<<<grid, block, 0, runner->stream>>> (*src, *dst);
  return CUV_LAUNCHED (runner);
}
