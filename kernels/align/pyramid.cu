#include "align/pyramid.h"
#include "core/chain.cuh"

constexpr int THREADS = 256, ACROSS = 29, DOWN = 13, MARGIN = CUV_PYRAMID_TAPS - 2;
constexpr int WIDTH = 2 * ACROSS + MARGIN, HEIGHT = 2 * DOWN + MARGIN;
static_assert (THREADS % WIDTH == 0 && WIDTH * HEIGHT % THREADS == 0);

static __global__ void
__launch_bounds__ (THREADS) halve_level_kernel (
    const __grid_constant__ CuvPlane plane, const __grid_constant__ CuvLevel from, CuvLevel to)
{
  wait_for_previous ();

  constexpr int LOADS = WIDTH * HEIGHT / THREADS, STEP = THREADS / WIDTH;
  __shared__ float tile[HEIGHT][WIDTH], rows[HEIGHT * ACROSS];
  const int left = blockIdx.x * ACROSS, top = blockIdx.y * DOWN;
  const int column = threadIdx.x % WIDTH, row = threadIdx.x / WIDTH;
  const int x = cuv_first_tap (left) + column, y = cuv_first_tap (top) + row;
  float loaded[LOADS];
  const auto load = [&] {
#pragma unroll
    for (int i = 0; i < LOADS; i++)
      loaded[i] = cuv_pyramid_source (&plane, &from, x, y + i * STEP);
  };

  // Each branch compiles to loads alone, which are then in flight together.
  if (from.data) // NOLINT(bugprone-branch-clone)
    load ();
  else if (plane.bytes == 1)
    load ();
  else
    load ();
#pragma unroll
  for (int i = 0; i < LOADS; i++)
    tile[row + i * STEP][column] = loaded[i];
  __syncthreads ();
  for (int i = threadIdx.x; i < HEIGHT * ACROSS; i += THREADS)
    rows[i] = cuv_binomial (&tile[i / ACROSS][i % ACROSS * 2], 1);
  __syncthreads ();
  for (int i = threadIdx.x; i < DOWN * ACROSS; i += THREADS)
    if (const int dx = i % ACROSS, dy = i / ACROSS; left + dx < to.width && top + dy < to.height)
      to.data[(top + dy) * to.width + left + dx] =
          cuv_binomial (&rows[2 * dy * ACROSS + dx], ACROSS);
}

bool
cuv_pyramid_cuda (CuvRunner *runner, const CuvPlane *src, float *pyramid)
{
  for (int level = 1; level <= cuv_pyramid_top (src->width, src->height); level++) {
    const CuvLevel from = cuv_pyramid_level (pyramid, src->width, src->height, level - 1),
                   to = cuv_pyramid_level (pyramid, src->width, src->height, level);
    const dim3 tiles (cuv_div_up (to.width, ACROSS), cuv_div_up (to.height, DOWN));

    if (!launch_chained (runner, halve_level_kernel, tiles, THREADS, 0, *src, from, to))
      return false;
  }
  return true;
}
