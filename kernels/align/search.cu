#include "align/search.h"
#include "core/chain.cuh"
#include "core/totals.cuh"

constexpr int THREADS = RUN_THREADS, WARPS = THREADS / 32;

static __global__ void
__launch_bounds__ (THREADS)
    find_detail_kernel (const __grid_constant__ CuvSearch job, CuvSearchTotals *totals)
{
  wait_for_previous ();

  const int i = blockIdx.x * THREADS + threadIdx.x;
  const int size = i < cuv_detail_samples (&job) ? cuv_find_detail (&job, i) : -1;
  const bool in_frame = size >= 0 && i < cuv_field_samples (&job), in_view = size >= 0 && !in_frame;
  const Total sums[] = { in_frame ? (Total) size : 0, in_view ? (Total) size : 0, in_frame,
    in_view };

  merge_totals<Sum> (sums, (Total *) totals);
}

static __global__ void
__launch_bounds__ (THREADS)
    limit_detail_kernel (const __grid_constant__ CuvSearch job, const CuvSearchTotals *totals)
{
  wait_for_previous ();

  if (const int i = blockIdx.x * THREADS + threadIdx.x; i < cuv_detail_samples (&job))
    cuv_limit_detail (&job, totals, i);
}

static __device__ __forceinline__ int
warp_sum (int value)
{
  for (int step = 1; step < 32; step *= 2)
    value += __shfl_xor_sync (~0u, value, step);
  return value;
}

// A warp scores four shifts in a row, which read the same words of the field.
static __global__ void
__launch_bounds__ (THREADS) score_shifts_kernel (const __grid_constant__ CuvSearch job)
{
  wait_for_previous ();

  const int first = 4 * (blockIdx.x * WARPS + threadIdx.x / 32), lane = threadIdx.x % 32;
  if (first >= cuv_score_count (&job))
    return;

  const int across = job.shifts.width, view = first / across / job.shifts.height;
  const int own = cuv_view_start (&job, view) / 4,
            under =
                cuv_field_start (&job, view, first % across, first / across % job.shifts.height) /
      4;
  const int words = job.width / 4, pitch = job.field.width / 4;
  const int step_x = 32 % words, step_y = 32 / words;
  const int *detail = (const int *) job.detail, *size = (const int *) job.size;
  int x = lane % words, at = under + lane / words * pitch + x;
  int products[4] = {}, sizes[4] = {}, squares = 0;

#pragma unroll 4
  for (int i = own + lane; i < own + words * job.height; i += 32) {
    const int a = detail[i], b = detail[at], c = detail[at + 1];
    const int a_size = size[i], b_size = size[at], c_size = size[at + 1];
    const bool wraps = x + step_x >= words;

    squares = __dp4a (a, a, squares);
#pragma unroll
    for (int n = 0; n < 4; n++) {
      products[n] = __dp4a (a, (int) __funnelshift_r (b, c, 8 * n), products[n]);
      sizes[n] = __dp4a (a_size, (int) __funnelshift_r (b_size, c_size, 8 * n), sizes[n]);
    }
    x += step_x - (wraps ? words : 0);
    at += step_y * pitch + step_x + (wraps ? pitch - words : 0);
  }
  squares = warp_sum (squares);
#pragma unroll
  for (int n = 0; n < 4; n++) {
    const int product = warp_sum (products[n]), sum = warp_sum (sizes[n]);

    if (lane == n)
      job.scores[first + n] = cuv_search_score (product, sum, squares);
  }
}

// The highest of the peaks below a key, for every thread.
static __device__ Total
next_peak (const CuvSearch &job, unsigned count, Total below)
{
  __shared__ Total warps[WARPS];
  Total best = 0;

  for (unsigned i = threadIdx.x; i < count; i += THREADS)
    if (const Total key = job.peaks[i]; key < below)
      best = max (best, key);
  best = warp_total<Greatest> (best);
  __syncthreads ();
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = best;
  __syncthreads ();
  return warp_total<Greatest> (warps[threadIdx.x % WARPS]);
}

// The peaks are listed in any order, but no two have the same key.
static __global__ void
__launch_bounds__ (THREADS)
    pick_guesses_kernel (const __grid_constant__ CuvSearch job, CuvSearchTotals *totals)
{
  wait_for_previous ();

  const int i = blockIdx.x * THREADS + threadIdx.x;
  if (const Total key = i < cuv_score_count (&job) ? cuv_peak_key (&job, i) : 0)
    job.peaks[atomicAdd (&totals->peaks, 1)] = key;
  if (!is_last_block (&totals->ticket, gridDim.x))
    return;

  const unsigned peaks = totals->peaks;
  const int before = job.adds ? job.guesses->count : 0;
  int count = before + 1;
  const Total best = next_peak (job, peaks, ~0ull);
  Total own = 0;

  for (Total key = best; count < job.most && cuv_is_rival (key, best); count++) {
    if ((int) threadIdx.x == count)
      own = key;
    key = next_peak (job, peaks, key);
  }
  if (own)
    job.guesses->guess[threadIdx.x] = cuv_guess_at (&job, own);
  if (threadIdx.x == 0) {
    cuv_end_search (&job, before, count);
    *totals = {};
  }
}

bool
cuv_search_cuda (CuvRunner *runner, const CuvSearch *job)
{
  auto *totals = (CuvSearchTotals *) cuv_counters (runner, sizeof (CuvSearchTotals));
  const int samples = cuv_div_up (cuv_detail_samples (job), THREADS),
            scores = cuv_score_count (job);

  return totals && launch_chained (runner, find_detail_kernel, samples, THREADS, 0, *job, totals) &&
      launch_chained (runner, limit_detail_kernel, samples, THREADS, 0, *job, totals) &&
      launch_chained (
          runner, score_shifts_kernel, cuv_div_up (scores, 4 * WARPS), THREADS, 0, *job) &&
      launch_chained (
          runner, pick_guesses_kernel, cuv_div_up (scores, THREADS), THREADS, 0, *job, totals);
}
