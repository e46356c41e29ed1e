#include "integral/local.h"

static __global__ void
local_kernel (const __grid_constant__ CuvLocal params, const __grid_constant__ CuvIntegral tables,
    const __grid_constant__ CuvPlane src, const __grid_constant__ CuvPlane dst)
{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;

  if (x < dst.width && y < dst.height)
    cuv_store (&dst, cuv_row (&dst, y), x, cuv_local_at (&params, &tables, &src, x, y));
}

bool
cuv_local_cuda (CuvRunner *runner, const CuvLocal *params, const CuvIntegral *tables,
    const CuvPlane *src, const CuvPlane *dst)
{
  const dim3 block (128, 2),
      grid (cuv_div_up (dst->width, block.x), cuv_div_up (dst->height, block.y));

  local_kernel<<<grid, block, 0, runner->stream>>> (*params, *tables, *src, *dst);
  return CUV_LAUNCHED (runner);
}
