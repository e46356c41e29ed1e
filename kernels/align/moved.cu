#include "align/moved.h"
#include "core/sweep.cuh"

static __global__ void
mark_moved_kernel (const __grid_constant__ CuvMoved job, const __grid_constant__ CuvPlane marks)
{
  sweep (marks.width, marks.height,
      [&] (int x, int y, int) { cuv_row (&marks, y)[x] = cuv_has_moved (&job, x, y); });
}

bool
cuv_mark_moved_cuda (CuvRunner *runner, const CuvMoved *job, const CuvPlane *marks)
{
  launch_sweep (runner, mark_moved_kernel, marks->width, marks->height, *job, *marks);
  return CUV_LAUNCHED (runner);
}
