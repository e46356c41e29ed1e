#include "widen/widen.h"

static __global__ void
widen_kernel (const __grid_constant__ CuvWiden widen, const __grid_constant__ CuvPlane src,
    const __grid_constant__ CuvPlane dst)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < dst.width && y < dst.height)
    cuv_widen_at (&widen, &src, &dst, x, y);
}

bool
cuv_widen_cuda (CuvRunner *runner, const CuvWiden *widen, const CuvPlane *src, const CuvPlane *dst)
{
  const dim3 block (64, 4),
      grid (cuv_div_up (dst->width, block.x), cuv_div_up (dst->height, block.y));

  widen_kernel<<<grid, block, 0, runner->stream>>> (*widen, *src, *dst);
  return CUV_LAUNCHED (runner);
}
