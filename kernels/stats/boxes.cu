// blockIdx.x is the box, y the component and z a share of its rows. Each block writes its part
// straight to the host, which adds them up.
#include "core/list.cuh"
#include "core/totals.cuh"
#include "stats/boxes.h"

using BoxList = List<CuvRect, 64>;

constexpr int WARPS = RUN_THREADS / 32;

static __global__ void
__launch_bounds__ (RUN_THREADS) box_stats_kernel (const __grid_constant__ CuvImage src,
    const CuvBoxes layout, const __grid_constant__ BoxList list, Total *results)
{
  constexpr int WORDS = sizeof (CuvBoxPart) / sizeof (Total);
  __shared__ Total totals[WORDS];
  const CuvPlane box =
      cuv_crop (src.plane[blockIdx.y], cuv_box_samples (&layout, list[blockIdx.x], blockIdx.y));
  CuvBoxScan scan = CUV_BOX_SCAN_START;

  if (threadIdx.x < WORDS)
    totals[threadIdx.x] = 0;
  for (int y = blockIdx.z * WARPS + threadIdx.x / 32; y < box.height; y += gridDim.z * WARPS)
    cuv_box_scan_row (&scan, &box, y, threadIdx.x % 32, 32);

  const CuvBoxPart part = cuv_box_part (&scan);
  const Total sums[] = { part.sum, part.sum_of_squares }, keys[] = { part.min_key, part.max_key };
  merge_totals<Sum> (sums, totals);
  merge_totals<Greatest> (keys, totals + 2);
  __syncthreads ();
  if (threadIdx.x < WORDS) {
    const size_t index = ((size_t) blockIdx.x * gridDim.y + blockIdx.y) * gridDim.z + blockIdx.z;

    results[index * WORDS + threadIdx.x] = totals[threadIdx.x];
    // The host may learn that this kernel has ended from the results of the next.
    __threadfence_system ();
  }
}

// Enough to spread a few large boxes over the GPU.
static int
count_parts (const CuvBoxes *boxes)
{
  constexpr int BLOCKS = 256, ROWS_PER_WARP = 4;
  int tallest = 1;

  for (int i = 0; i < boxes->n_boxes; i++)
    tallest = std::max (tallest, boxes->boxes[i].height);
  return std::min (
      cuv_div_up (tallest, WARPS * ROWS_PER_WARP), cuv_div_up (BLOCKS, boxes->n_boxes));
}

bool
cuv_box_stats_cuda (
    CuvRunner *runner, CuvBoxStatsState *state, const CuvBoxes *boxes, const CuvImage *src)
{
  BoxList list;

  if (!boxes->n_boxes)
    return true;
  state->components = std::min (src->n_planes, CUV_STATS_MAX_CHANNELS);
  state->parts = count_parts (boxes);

  const dim3 grid (boxes->n_boxes, state->components, state->parts);
  void *results = cuv_reserve_with (runner, &cuv_pinned_allocator, &state->memory,
      cuv_with_room (sizeof (CuvBoxPart) * grid.x * grid.y * grid.z));
  state->results = (const CuvBoxPart *) results;
  if (!results || !list.fill (runner, &state->list, boxes->boxes, boxes->n_boxes))
    return false;
  box_stats_kernel<<<grid, RUN_THREADS, 0, runner->stream>>> (
      *src, *boxes, list, (Total *) results);
  return CUV_LAUNCHED (runner);
}
