#include "core/chain.cuh"
#include "core/sweep.cuh"
#include "motion/join.h"
#include "motion/view.h"

constexpr int ACROSS = 32, DOWN = 8, THREADS = ACROSS * DOWN;

static __device__ int2
own_cell ()
{
  return { (int) (blockIdx.x * ACROSS + threadIdx.x % ACROSS),
    (int) (blockIdx.y * DOWN + threadIdx.x / ACROSS) };
}

// A decoder's NV12, in whole words. All its loads are in flight together.
template <int SIDE>
static __device__ __forceinline__ void
reduce_nv12 (const CuvImage &src, int2 at, float *means)
{
  constexpr int WORDS = SIDE / 4;
  const auto word = [&] (int plane, int rows, int i) {
    return ((const uint32_t *) cuv_row (
        &src.plane[plane], at.y * rows + i / WORDS))[at.x * WORDS + i % WORDS];
  };
  uint32_t sums[3] = {};

#pragma unroll
  for (int i = 0; i < SIDE * WORDS; i++)
    sums[0] = __dp4a (word (0, SIDE, i), 0x01010101u, sums[0]);
#pragma unroll
  for (int i = 0; i < SIDE / 2 * WORDS; i++) {
    sums[1] = __dp4a (word (1, SIDE / 2, i), 0x00010001u, sums[1]);
    sums[2] = __dp4a (word (1, SIDE / 2, i), 0x01000100u, sums[2]);
  }
  for (int c = 0; c < 3; c++)
    means[c] = (float) sums[c] / (c ? SIDE * SIDE / 4 : SIDE * SIDE);
}

static __global__ void
__launch_bounds__ (THREADS) reduce_kernel (const __grid_constant__ CuvMotionJob job)
{
  wait_for_previous ();

  const CuvPlane *planes = job.src.plane;
  const int2 at = own_cell ();
  const bool has_words = job.src.n_planes == 2 && planes[0].bytes == 1 &&
      ((uintptr_t) planes[0].data | (uintptr_t) planes[1].data | planes[0].pitch |
          planes[1].pitch) %
              4 ==
          0 &&
      (at.x + 1) * job.side <= planes[0].width && (at.y + 1) * job.side <= planes[0].height;
  float means[3] = {};

  if (at.x >= job.across || at.y >= job.down)
    return;
  if (has_words && job.side == 4)
    reduce_nv12<4> (job.src, at, means);
  else if (has_words && job.side == 8)
    reduce_nv12<8> (job.src, at, means);
  else
    cuv_reduce_cell (&job, at.x, at.y, means);
  cuv_keep_cell (&job, at.x, at.y, means);
}

struct Found {
  float medians[CUV_MEDIANS];
  unsigned ticket;
};

// A block for each median.
static __global__ void
__launch_bounds__ (CUV_LIGHT_SAMPLES)
    light_kernel (const __grid_constant__ CuvMotionJob job, Found *found)
{
  wait_for_previous ();

  __shared__ int counts[CUV_LOG_BINS];
  __shared__ float medians[CUV_MEDIANS];
  const int bin = cuv_light_bin (&job, blockIdx.x, threadIdx.x);

  if (threadIdx.x < CUV_LOG_BINS)
    counts[threadIdx.x] = 0;

  const int total = __syncthreads_count (bin >= 0),
            dead = __syncthreads_count (bin == CUV_DEAD_BIN);
  if (bin >= 0)
    atomicAdd (&counts[bin], 1);
  __syncthreads ();
  if (threadIdx.x < 32) {
    const float median = warp_log_quantile (cuv_light_scale (blockIdx.x), counts, 50);

    if (threadIdx.x == 0)
      found->medians[blockIdx.x] = cuv_are_enough (total, dead) ? median : CUV_UNKNOWN_MEDIAN;
  }
  if (!is_last_block (&found->ticket, CUV_MEDIANS))
    return;

  if (threadIdx.x < CUV_MEDIANS)
    medians[threadIdx.x] = atomicExch (&found->medians[threadIdx.x], 0.0f);
  __syncthreads ();
  if (threadIdx.x < CUV_MEDIANS)
    job.scene->medians[threadIdx.x] = cuv_settle_median (job.scene, medians, threadIdx.x);
  if (threadIdx.x == 0)
    job.scene->onsets = 0;
}

// With four blocks on each multiprocessor, those of 1080p all run at once.
static __global__ void
__launch_bounds__ (THREADS, 4) compare_cells_kernel (const __grid_constant__ CuvMotionJob job)
{
  wait_for_previous ();

  const int2 at = own_cell ();
  const int onsets = __syncthreads_count (
      at.x < job.across && at.y < job.down && cuv_compare_cell (&job, job.scene, at.x, at.y));

  if (threadIdx.x == 0 && onsets)
    atomicAdd (&job.scene->onsets, onsets);
}

// Each pass has a margin of one cell less. Cells beyond the picture are never read.
static __global__ void
__launch_bounds__ (THREADS) join_cells_kernel (const __grid_constant__ CuvMotionJob job)
{
  wait_for_previous ();

  constexpr int WIDTH = ACROSS + 2 * CUV_JOIN_PASSES, HEIGHT = DOWN + 2 * CUV_JOIN_PASSES;
  __shared__ uint8_t tiles[2][HEIGHT][WIDTH];
  const int left = blockIdx.x * ACROSS - CUV_JOIN_PASSES, top = blockIdx.y * DOWN - CUV_JOIN_PASSES;
  const bool is_new = cuv_is_new_scene (&job, job.scene);
  const auto for_each_cell = [&] (int margin, auto visit) {
    const int width = WIDTH - 2 * margin, count = width * (HEIGHT - 2 * margin);

#pragma unroll
    for (int first = 0; first < count; first += THREADS) {
      const int i = first + threadIdx.x, x = left + margin + i % width,
                y = top + margin + i / width;

      if (i < count && x >= 0 && x < job.across && y >= 0 && y < job.down)
        visit (x, y);
    }
  };

  for_each_cell (
      0, [&] (int x, int y) { tiles[0][y - top][x - left] = job.scores[y * job.across + x]; });
#pragma unroll
  for (int pass = 0; pass < CUV_JOIN_PASSES; pass++) {
    __syncthreads ();
    for_each_cell (pass + 1, [&] (int x, int y) {
      const auto &from = tiles[pass % 2];
      int sum = 0;

      for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
          sum += cuv_join_term (from[cuv_clamp (y + j, 0, job.down - 1) - top]
                                    [cuv_clamp (x + i, 0, job.across - 1) - left]);

      const uint8_t kept = cuv_join_pass (pass, from[y - top][x - left], sum);
      if (const int at = y * job.across + x; pass == CUV_JOIN_PASSES - 1)
        job.mask[at] = kept && !is_new && !cuv_is_ignored (&job, at);
      else
        tiles[1 - pass % 2][y - top][x - left] = kept;
    });
  }
  if (blockIdx.x + blockIdx.y + threadIdx.x == 0)
    cuv_count_frame (&job);
}

bool
cuv_motion_steps_cuda (CuvRunner *runner, const CuvMotionJob *job)
{
  const dim3 tiles (cuv_div_up (job->across, ACROSS), cuv_div_up (job->down, DOWN));
  auto *found = (Found *) cuv_counters (runner, sizeof (Found));

  return found && launch_chained (runner, reduce_kernel, tiles, THREADS, 0, *job) &&
      launch_chained (runner, light_kernel, CUV_MEDIANS, CUV_LIGHT_SAMPLES, 0, *job, found) &&
      launch_chained (runner, compare_cells_kernel, tiles, THREADS, 0, *job) &&
      launch_chained (runner, join_cells_kernel, tiles, THREADS, 0, *job);
}

static __global__ void
motion_view_kernel (const __grid_constant__ CuvMotionJob job, const uint32_t *bits,
    const __grid_constant__ CuvImage dst)
{
  for (int c = 0; c < (bits ? 1 : job.n_components); c++) {
    const CuvPlane plane = cuv_component_of (&dst, c);

    sweep (plane.width, plane.height,
        [&] (int x, int y, int) { cuv_view_at (&job, bits, &dst, c, x, y); });
  }
}

bool
cuv_motion_draw_cuda (
    CuvRunner *runner, const CuvMotionJob *job, const uint32_t *bits, const CuvImage *dst)
{
  launch_sweep (
      runner, motion_view_kernel, dst->plane[0].width, dst->plane[0].height, *job, bits, *dst);
  return CUV_LAUNCHED (runner);
}
