// Candidates, selection and refinement. Only accepted corners are written to the host.
#include "corners/columns.cuh"
#include "corners/refine.h"
#include "corners/select.cuh"
#include "corners/strips.cuh"

constexpr int REFINE_THREADS = 128;

// A warp takes a corner, and a lane one column of its window.
static __global__ void
__launch_bounds__ (REFINE_THREADS)
    refine_kernel (const __grid_constant__ CuvPlane src, CuvCorner *corners, const int *count)
{
  const int index = (blockIdx.x * REFINE_THREADS + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (index >= *count)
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
fits_strips (const CuvCorners *params, const CuvPlane *src)
{
  return src->bytes == 1 && (params->block_size == 3 || params->block_size == 5);
}

template <int BLOCK>
static auto
strips_kernel_for (CuvCornerMethod method)
{
  return method == CUV_CORNERS_HARRIS ? strips_kernel<BLOCK, CUV_CORNERS_HARRIS>
                                      : strips_kernel<BLOCK, CUV_CORNERS_MIN_EIGEN>;
}

static bool
find_candidates (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src, dim3 tiles,
    const Candidates &out)
{
  const CuvScoring scoring = cuv_corner_scoring (params, src);
  const int block = params->block_size;

  cuv_note_method (
      runner, "corner scores", fits_strips (params, src) ? "in registers" : "in shared memory");

  if (fits_strips (params, src)) {
    const auto kernel = (block == 3 ? strips_kernel_for<3> : strips_kernel_for<5>) (params->method);
    kernel<<<tiles, 32, 0, runner->stream>>> (*src, scoring, out);
  } else {
    const auto kernel = src->bytes == 1 ? columns_kernel<uint8_t, 0>
        : block == 3                    ? columns_kernel<uint16_t, 3>
                                        : columns_kernel<uint16_t, 0>;
    kernel<<<tiles, TILE_THREADS, 0, runner->stream>>> (*src, scoring, block, out);
  }
  return CUV_LAUNCHED (runner);
}

// All blocks of a cooperative launch must be resident together, as one for each multiprocessor is.
static bool
select_corners (CuvRunner *runner, Candidates candidates, Rules rules, Tallies *tallies,
    Selection *state, CuvCorner *corners, Found *found)
{
  void *arguments[] = { &candidates, &rules, &tallies, &state, &corners, &found };

  return cuv_count_processors_cuda (runner) &&
      CUV_CHECK (runner, cudaLaunchCooperativeKernel, (const void *) select_kernel,
          min (runner->processors, candidates.tiles), SELECT_THREADS, arguments, 0, runner->stream);
}

bool
cuv_corners_cuda (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src,
    CuvCorner *corners, int *count)
{
  // All pixels are on the outermost ring.
  *count = 0;
  if (min (src->width, src->height) < 3)
    return true;

  const int columns = fits_strips (params, src) ? WARP_COLUMNS : tile_columns (params->block_size);
  const dim3 grid (cuv_div_up (src->width, columns), cuv_div_up (src->height, TILE_ROWS));
  const int tiles = grid.x * grid.y, room = columns * TILE_ROWS,
            words = cuv_div_up (src->width, 32) * src->height;
  const size_t corners_size = params->max_corners * sizeof (CuvCorner);
  auto *state = (Selection *) cuv_scratch (runner,
      sizeof (Selection) + sizeof (uint64_t) * tiles * room + sizeof (int) * (tiles + words) +
          corners_size);
  auto *tallies = (Tallies *) cuv_counters (runner, sizeof (Tallies));
  auto *found =
      (Found *) (state && tallies ? cuv_readback_cuda (runner, sizeof (Found) + corners_size)
                                  : nullptr);
  if (!found)
    return false;

  auto *ranks = (uint64_t *) (state + 1);
  const Candidates candidates = { ranks, (int *) (ranks + (size_t) tiles * room), tiles, room,
    &tallies->greatest };
  const Rules rules = { params->quality, cuv_corner_spacing (params), params->max_corners,
    src->width, src->height, (uint32_t *) (candidates.counts + tiles) };
  if (!find_candidates (runner, params, src, grid, candidates) ||
      !select_corners (
          runner, candidates, rules, tallies, state, (CuvCorner *) (rules.excluded + words), found))
    return false;
  if (params->subpixel)
    refine_kernel<<<cuv_div_up (params->max_corners * 32, REFINE_THREADS), REFINE_THREADS, 0,
        runner->stream>>> (*src, found->corners (), &state->count);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;

  *count = found->count;
  memcpy (corners, found->corners (), *count * sizeof *corners);
  return true;
}
