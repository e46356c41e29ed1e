#include "copy/copy.h"
#include "core/tile.cuh"

constexpr int HEIGHT = 32, THREADS = 256;

static __global__ void
__launch_bounds__ (THREADS) copy_kernel (const __grid_constant__ Frame frame)
{
  Tile<HEIGHT, THREADS> (frame).map ([] (Bytes<16> bytes, int, int) { return bytes; });
}

bool
cuv_copy_cuda (CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  copy_kernel<<<tile_grid (src, HEIGHT), THREADS, 0, runner->stream>>> (
      { *src, *dst, CUV_CHROMA_KEEP });
  return CUV_LAUNCHED (runner);
}

static __global__ void
__launch_bounds__ (THREADS) pass_kernel (const __grid_constant__ Frame frame)
{
  Tile<HEIGHT, THREADS> (frame).pass (frame.chroma);
}

bool
cuv_pass_cuda (CuvRunner *runner, CuvChroma chroma, const CuvImage *src, const CuvImage *dst)
{
  if (src->plane[0].channels == 4)
    return cuv_copy_cuda (runner, src, dst);

  if (cuv_filtered_planes (chroma, src) < src->n_planes)
    pass_kernel<<<tile_grid (src, HEIGHT), THREADS, 0, runner->stream>>> ({ *src, *dst, chroma });
  return CUV_LAUNCHED (runner);
}

bool
cuv_clear_cuda (CuvRunner *runner, const CuvImage *dst)
{
  for (const CuvPlane *plane = dst->plane; plane < dst->plane + dst->n_planes; plane++)
    if (!CUV_CHECK (runner, cudaMemset2DAsync, plane->data, plane->pitch, 0, cuv_row_bytes (plane),
            plane->height, runner->stream))
      return false;
  return true;
}
