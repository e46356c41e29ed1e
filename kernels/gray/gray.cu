#include "gray/gray.h"

constexpr int THREADS = 128, ROWS = 8;

static __global__ void
gray_kernel (bool rgb, const __grid_constant__ CuvImage src, const __grid_constant__ CuvImage dst,
    int first_plane)
{
  const int index = first_plane + blockIdx.z, x = blockIdx.x * THREADS + threadIdx.x;
  const int top = blockIdx.y * ROWS, bottom = min (top + ROWS, dst.plane[index].height);

  for (int y = top; y < bottom && x < dst.plane[index].width; y++)
    cuv_gray_at (rgb, &src, &dst, index, x, y);
}

bool
cuv_gray_cuda (CuvRunner *runner, bool rgb, const CuvImage *src, const CuvImage *dst)
{
  const int first = dst->plane[0].channels == 1;
  if (first == dst->n_planes)
    return true;

  const dim3 grid (cuv_div_up (dst->plane[first].width, THREADS),
      cuv_div_up (dst->plane[first].height, ROWS), dst->n_planes - first);
  gray_kernel<<<grid, THREADS, 0, runner->stream>>> (rgb, *src, *dst, first);
  return CUV_LAUNCHED (runner);
}
