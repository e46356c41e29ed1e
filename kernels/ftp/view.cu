#include "core/bytes.cuh"
#include "core/sweep.cuh"
#include "ftp/relief.h"

static __global__ void
view_kernel (const __grid_constant__ CuvView view)
{
  const int size = view.dst.channels * view.dst.bytes;

  sweep (view.dst.width, view.dst.height, [&] (int x, int y, int) {
    store_bytes (
        cuv_row (&view.dst, y) + x * size, Bytes<4>{ { cuv_view_pixel (&view, x, y) } }, size);
  });
}

// There are few columns, and small blocks spread them over the GPU.
constexpr int RELIEF_THREADS = 32;

static __global__ void
relief_kernel (const __grid_constant__ CuvView view)
{
  if (const int x = blockIdx.x * RELIEF_THREADS + threadIdx.x; x < view.dst.width)
    cuv_draw_relief_column (&view, x);
}

bool
cuv_view_cuda (CuvRunner *runner, const CuvView *view)
{
  if (view->params.kind == CUV_VIEW_RELIEF)
    relief_kernel<<<cuv_div_up (view->dst.width, RELIEF_THREADS), RELIEF_THREADS, 0,
        runner->stream>>> (*view);
  else
    launch_sweep (runner, view_kernel, view->dst.width, view->dst.height, *view);
  return CUV_LAUNCHED (runner);
}
