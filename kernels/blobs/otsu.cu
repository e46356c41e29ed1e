#include "blobs/otsu.h"

#include "core/runs.cuh"
#include "core/scan.cuh"
#include "core/ticket.cuh"

// A block counts in shared memory. With more levels than bins, the first level that comes to a bin
// takes it, and the others are counted in global memory.
constexpr int BINS = 4096, FREE = -1;

struct Histogram {
  unsigned ticket;
  alignas (SECTOR) unsigned counts[1];
};

// For the whole block: the sum over the threads before this one, and over all.
static __device__ void
block_sums (uint64_t value, uint64_t *warps, uint64_t &before, uint64_t &total)
{
  const uint64_t in_warp = running_sum (value);

  if (threadIdx.x % 32 == 31)
    warps[threadIdx.x / 32] = in_warp;
  __syncthreads ();
  before = in_warp - value;
  total = 0;
  for (unsigned i = 0; i < RUN_THREADS / 32; i++) {
    before += i < threadIdx.x / 32 ? warps[i] : 0;
    total += warps[i];
  }
}

// Each thread takes consecutive levels, and leaves zeros.
static __device__ void
choose_level (unsigned *counts, int levels, int *threshold)
{
  __shared__ uint64_t warps[2][RUN_THREADS / 32];
  __shared__ unsigned long long best_score;
  __shared__ int best_level;
  const int each = cuv_div_up (levels, RUN_THREADS), first = threadIdx.x * each,
            end = min (first + each, levels);
  uint64_t own = 0, own_sum = 0, below, below_sum, count, sum;

  if (threadIdx.x == 0) {
    best_score = 0;
    best_level = levels;
  }
  for (int level = first; level < end; level++) {
    own += counts[level];
    own_sum += (uint64_t) counts[level] * level;
  }
  block_sums (own, warps[0], below, count);
  block_sums (own_sum, warps[1], below_sum, sum);

  double best = 0;
  int chosen = 0;
  for (int level = first; own && level < end; level++) {
    if (const unsigned here = counts[level]) {
      below += here;
      below_sum += (uint64_t) here * level;
      counts[level] = 0;

      const double score = cuv_otsu_score (below, below_sum, count, sum);
      chosen = score > best ? level : chosen;
      best = fmax (score, best);
    }
  }
  // Positive doubles are in the order of their bits.
  const unsigned long long score = __double_as_longlong (best);
  if (score)
    atomicMax (&best_score, score);
  __syncthreads ();
  if (score == best_score)
    atomicMin (&best_level, chosen);
  __syncthreads ();
  if (threadIdx.x == 0)
    *threshold = best_level;
}

template <int BYTES>
static __global__ void
__launch_bounds__ (RUN_THREADS) otsu_kernel (const CuvPlane src, Histogram *all, int *threshold)
{
  constexpr int USED = BYTES == 1 ? 256 : BINS;
  __shared__ unsigned counts[USED];
  __shared__ int owners[USED];
  const int row_bytes = cuv_row_bytes (&src), levels = 1 << src.depth;

  for (int i = threadIdx.x; i < USED; i += RUN_THREADS) {
    counts[i] = 0;
    owners[i] = levels <= USED ? i : FREE;
  }
  __syncthreads ();
  for_each_run<2> (
      cuv_div_up (row_bytes, 16), src.height,
      [&] (int x, int y) { return load_bytes<16> (cuv_row (&src, y) + x, row_bytes - x); },
      [&] (const Bytes<16> &run, int x, int) {
#pragma unroll
        for (int i = 0; i < 16 / BYTES; i++) {
          const int level = load_sample<BYTES> (src, run, i);

          if (x + i * BYTES >= row_bytes)
            break;

          const int owner =
              BYTES == 1 || levels <= USED ? level : atomicCAS (&owners[level % USED], FREE, level);
          if (owner == level || owner == FREE)
            atomicAdd (&counts[level % USED], 1);
          else
            atomicAdd (&all->counts[level], 1);
        }
      });
  __syncthreads ();
  for (int i = threadIdx.x; i < USED; i += RUN_THREADS)
    if (counts[i])
      atomicAdd (&all->counts[owners[i]], counts[i]);
  if (is_last_block (&all->ticket, gridDim.x))
    choose_level (all->counts, levels, threshold);
}

bool
cuv_otsu_cuda (CuvRunner *runner, const CuvPlane *src, int *threshold)
{
  const int runs = cuv_div_up (cuv_row_bytes (src), 16) * src->height;
  auto *all =
      (Histogram *) cuv_counters (runner, sizeof (Histogram) + (sizeof (unsigned) << src->depth));
  if (!all)
    return false;

  const auto kernel = src->bytes == 1 ? otsu_kernel<1> : otsu_kernel<2>;
  kernel<<<run_blocks (runs, 1), RUN_THREADS, 0, runner->stream>>> (*src, all, threshold);
  return CUV_LAUNCHED (runner);
}
