// Candidates, selection and refinement. Only accepted corners are written to the host.
#include "corners/refine.h"
#include "corners/select.cuh"

// Most frames are done after two or three. The launches after that return at once.
constexpr int LAUNCHES_PER_WAIT = 4;
constexpr int REFINE_THREADS = 128;

// A warp takes a corner, and a lane one column of its window.
static __global__ void
__launch_bounds__ (REFINE_THREADS)
    refine_kernel (const __grid_constant__ CuvPlane src, CuvCorner *corners, int count)
{
  const int index = (blockIdx.x * REFINE_THREADS + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (index >= count)
    return;

  CuvRefinement at = { (int) corners[index].x, (int) corners[index].y, 0, 0, 0 };
  for (bool moving = true; moving;) {
    float window[CUV_TERMS] = {}, column[CUV_TERMS];

    cuv_refine_column (&src, &at, min (lane - CUV_REFINE_RADIUS, CUV_REFINE_RADIUS), column);
    for (int i = 0; i < CUV_REFINE_SIDE; i++)
#pragma unroll
      for (int term = 0; term < CUV_TERMS; term++)
        window[term] += __shfl_sync (~0u, column[term], i);
    moving = cuv_refine_step (&src, &at, window);
  }
  if (lane == 0)
    cuv_refine_finish (&at, &corners[index]);
}

static bool
find_candidates (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src, dim3 tiles,
    const Candidates &out)
{
  const int block = params->block_size;
  const auto kernel = src->bytes == 2
      ? (block == 3 ? candidates_kernel<uint16_t, 3> : candidates_kernel<uint16_t, 0>)
      : block == 3 ? candidates_kernel<uint8_t, 3>
      : block == 5 ? candidates_kernel<uint8_t, 5>
                   : candidates_kernel<uint8_t, 0>;

  kernel<<<tiles, TILE_THREADS, 0, runner->stream>>> (
      *src, cuv_corner_scoring (params, src), block, out);
  return CUV_LAUNCHED (runner);
}

bool
cuv_corners_cuda (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src,
    CuvCorner *corners, int *count)
{
  const dim3 grid (cuv_div_up (src->width, tile_columns (params->block_size)),
      cuv_div_up (src->height, TILE_ROWS));
  const int tiles = grid.x * grid.y, words = cuv_div_up (src->width, 32) * src->height;
  const size_t ranks_size = sizeof (uint64_t) * tiles * TILE_ROOM,
               zeroed_size = sizeof (Selection) + words * sizeof (uint32_t);
  auto *ranks =
      (uint64_t *) cuv_scratch_cuda (runner, ranks_size + zeroed_size + tiles * sizeof (int));
  auto *progress = (Progress *) (ranks
          ? cuv_readback_cuda (runner, sizeof (Progress) + params->max_corners * sizeof (CuvCorner))
          : nullptr);
  if (!progress)
    return false;

  auto *state = (Selection *) (ranks + (size_t) tiles * TILE_ROOM);
  auto *found = (CuvCorner *) (progress + 1);
  const Rules rules = { params->quality, cuv_corner_spacing (params), params->max_corners,
    src->width, src->height, (uint32_t *) (state + 1) };
  const Candidates candidates = { ranks, (int *) rules.excluded + words, tiles, &state->greatest };
  if (!CUV_CHECK (runner, cudaMemsetAsync, state, 0, zeroed_size, runner->stream) ||
      !find_candidates (runner, params, src, grid, candidates))
    return false;

  const int blocks = cuv_clamp (cuv_div_up (tiles * THREADS_PER_LIST, SELECT_THREADS), 1, 128);
  do {
    for (int i = 0; i < LAUNCHES_PER_WAIT; i++) {
      select_kernel<<<blocks, SELECT_THREADS, 0, runner->stream>>> (
          candidates, rules, state, progress, found);
      if (!CUV_LAUNCHED (runner))
        return false;
    }
    if (!cuv_wait_cuda (runner))
      return false;
  } while (!progress->done);

  *count = progress->count;
  if (params->subpixel && *count > 0) {
    refine_kernel<<<cuv_div_up (*count * 32, REFINE_THREADS), REFINE_THREADS, 0, runner->stream>>> (
        *src, found, *count);
    if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
      return false;
  }
  memcpy (corners, found, *count * sizeof *corners);
  return true;
}
