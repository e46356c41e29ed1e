#include "core/bytes.cuh"
#include "core/sweep.cuh"
#include "ftp/view.h"

static __global__ void
view_kernel (const __grid_constant__ CuvView view)
{
  const int size = view.dst.channels * view.dst.bytes;

  sweep (view.dst.width, view.dst.height, [&] (int x, int y, int) {
    store_bytes (
        cuv_row (&view.dst, y) + x * size, Bytes<4>{ { cuv_view_pixel (&view, x, y) } }, size);
  });
}

bool
cuv_view_cuda (CuvRunner *runner, const CuvView *view)
{
  launch_sweep (runner, view_kernel, view->dst.width, view->dst.height, *view);
  return CUV_LAUNCHED (runner);
}
