#include "convolve/fourier.h"

constexpr int ACROSS = 128, ROWS = 16;

// blockIdx.z is the array, and a thread takes ROWS points of one column.
static dim3
array_grid (const CuvBlocks *blocks, int width, int height)
{
  return dim3 (cuv_div_up (width, ACROSS), cuv_div_up (height, ROWS), blocks->n_arrays);
}

struct Column {
  const int x, top;
  const CuvBlockPlace re, im;
  float2 *const points;

  __device__ explicit Column (const CuvBlocks &blocks)
      : x (blockIdx.x * ACROSS + threadIdx.x), top (blockIdx.y * ROWS),
        re (cuv_place_block (&blocks, blocks.first_block + 2 * blockIdx.z)),
        im (cuv_place_block (&blocks, blocks.first_block + 2 * blockIdx.z + 1)),
        points ((float2 *) blocks.arrays + (blockIdx.z * blocks.height + top) * blocks.width + x)
  {
  }
};

static __global__ void
__launch_bounds__ (ACROSS) gather_kernel (const __grid_constant__ CuvBlocks blocks)
{
  const Column column (blocks);
  float2 points[ROWS];
  if (column.x >= blocks.width)
    return;

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    points[i] = { cuv_block_load (&blocks, &column.re, column.x, column.top + i),
      cuv_block_load (&blocks, &column.im, column.x, column.top + i) };
#pragma unroll
  for (int i = 0; i < ROWS; i++)
    column.points[i * blocks.width] = points[i];
}

static __global__ void
__launch_bounds__ (ACROSS) scatter_kernel (const __grid_constant__ CuvBlocks blocks)
{
  const Column column (blocks);
  float2 points[ROWS];
  if (column.x >= blocks.step_x)
    return;

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    points[i] = column.points[i * blocks.width];
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    if (column.top + i < blocks.step_y) {
      cuv_block_store (&blocks, &column.re, column.x, column.top + i, points[i].x);
      cuv_block_store (&blocks, &column.im, column.x, column.top + i, points[i].y);
    }
  }
}

bool
cuv_gather_blocks_cuda (CuvRunner *runner, const CuvBlocks *blocks)
{
  gather_kernel<<<array_grid (blocks, blocks->width, blocks->height), ACROSS, 0, runner->stream>>> (
      *blocks);
  return CUV_LAUNCHED (runner);
}

bool
cuv_scatter_blocks_cuda (CuvRunner *runner, const CuvBlocks *blocks)
{
  scatter_kernel<<<array_grid (blocks, blocks->step_x, blocks->step_y), ACROSS, 0,
      runner->stream>>> (*blocks);
  return CUV_LAUNCHED (runner);
}
