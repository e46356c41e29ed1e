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

constexpr int RELIEF_COLUMNS = 8;

// A warp has a column, and takes 32 of its points at a time.
static __global__ void
relief_kernel (const __grid_constant__ CuvView view)
{
  const int column = blockIdx.x * RELIEF_COLUMNS + threadIdx.x / 32, lane = threadIdx.x % 32;
  int drawn = view.dst.height;

  if (column >= view.dst.width)
    return;
  for (int front = view.height - 1; front >= 0; front -= 32) {
    const CuvReliefPoint point = cuv_relief_point (&view, column, front - lane);
    int through = min (point.top, drawn);

    for (int step = 1; step < 32; step *= 2)
      through = min (through, __shfl_up_sync (~0u, through, step));

    const int before = __shfl_up_sync (~0u, through, 1);
    cuv_relief_draw (&view, column, front - lane, point, lane ? before : drawn);
    drawn = __shfl_sync (~0u, through, 31);
  }
  for (int row = lane; row < drawn; row += 32)
    cuv_relief_put (&view, column, row, CUV_OPAQUE_BLACK);
}

bool
cuv_view_cuda (CuvRunner *runner, const CuvView *view)
{
  if (view->params.kind == CUV_VIEW_RELIEF)
    relief_kernel<<<cuv_div_up (view->dst.width, RELIEF_COLUMNS), 32 * RELIEF_COLUMNS, 0,
        runner->stream>>> (*view);
  else
    launch_sweep (runner, view_kernel, view->dst.width, view->dst.height, *view);
  return CUV_LAUNCHED (runner);
}
