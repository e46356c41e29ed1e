// The greedy selection, without sorting more candidates than it gets to.
//
// One cooperative launch advances through the ranks in batches. In each round, all blocks gather
// the batch that the last round marked out, and count the ranks after it by their next digit. The
// counts mark out the next batch; a digit with too many ranks, as ties give, is split by a finer
// one. Candidates near an accepted corner drop out of all later batches.
#pragma once

#include <cooperative_groups.h>

#include "corners/batch.cuh"
#include "corners/candidates.cuh"

constexpr int DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS;
static_assert (CUV_RANK_BITS % DIGIT_BITS == 0);

// The ranks of a batch are from <= rank < to. `level` digits of `to` are those of the counted ones.
struct Span {
  uint64_t from, to;
  int level;

  __device__ int shift () const
  {
    return CUV_RANK_BITS - DIGIT_BITS * (level + 1);
  }

  __device__ uint64_t counted_end () const
  {
    return (to | (((uint64_t) DIGITS << shift ()) - 1)) + 1;
  }
};

// In the runner's counters.
struct Tallies {
  unsigned greatest, gathered;
  uint32_t counts[DIGITS];
};

struct Selection {
  Span span;
  int count; // Of accepted corners.
  uint64_t batch[BATCH], sorted[BATCH];
  int2 pixels[BATCH]; // Of the sorted ones.
  Rivals rivals;
};

// A warp takes one list at a time. Ranks from `weak` up are left out.
static __device__ void
gather_and_count (const Candidates &in, const Rules &rules, const Span &span, uint64_t weak,
    bool any_excluded, Tallies *tallies, Selection *state)
{
  __shared__ uint32_t counts[DIGITS];
  constexpr int AHEAD = 8, WARPS = SELECT_THREADS / 32;
  const uint64_t end = span.counted_end () < weak ? span.counted_end () : weak;

  for (int i = threadIdx.x; i < DIGITS; i += SELECT_THREADS)
    counts[i] = 0;
  __syncthreads ();

  for (int tile = threadIdx.x / 32 * gridDim.x + blockIdx.x; tile < in.tiles;
       tile += gridDim.x * WARPS) {
    const int length = in.counts[tile];

    for (int first = threadIdx.x % 32; first < length; first += 32 * AHEAD) {
      uint64_t ranks[AHEAD];
      bool open[AHEAD];
      unsigned gathered = 0;

#pragma unroll
      for (int i = 0; i < AHEAD; i++)
        ranks[i] = first + 32 * i < length ? __ldg (&in.list (tile)[first + 32 * i]) : CUV_RANK_END;
#pragma unroll
      for (int i = 0; i < AHEAD; i++) {
        const int x = cuv_rank_x (ranks[i]), y = cuv_rank_y (ranks[i]);
        open[i] = ranks[i] >= span.from && ranks[i] < end;
        const uint32_t excluded = open[i] && any_excluded ? rules.excluded[rules.word (x, y)] : 0;
        open[i] &= !(excluded >> x % 32 & 1);
        gathered += open[i] && ranks[i] < span.to;
      }

      unsigned place = gathered ? atomicAdd (&tallies->gathered, gathered) : 0;
#pragma unroll
      for (int i = 0; i < AHEAD; i++) {
        if (open[i] && ranks[i] < span.to)
          state->batch[place++] = ranks[i];
        else if (open[i])
          atomicAdd (&counts[(ranks[i] >> span.shift ()) % DIGITS], 1);
      }
    }
  }

  __syncthreads ();
  for (int i = threadIdx.x; i < DIGITS; i += SELECT_THREADS)
    if (counts[i])
      atomicAdd (&tallies->counts[i], counts[i]);
}

// For one block. The next batch has as many whole digits as fit. The counts can only be too high,
// by candidates that the current batch excludes. They are zero afterwards.
static __device__ void
mark_next_batch (const Span &span, Tallies *tallies, Selection *state)
{
  constexpr int EACH = DIGITS / SELECT_THREADS;
  __shared__ int warps[32];
  int counts[EACH], own = 0;

#pragma unroll
  for (int i = 0; i < EACH; i++)
    own += counts[i] = atomicExch (&tallies->counts[threadIdx.x * EACH + i], 0);

  int before, total;
  block_exclusive_sum (own, warps, before, total);
#pragma unroll
  for (int i = 0; i < EACH; before += counts[i++]) {
    const uint64_t digits_left = DIGITS - (threadIdx.x * EACH + i);
    if (before <= BATCH && before + counts[i] > BATCH)
      state->span = { span.to, span.counted_end () - (digits_left << span.shift ()),
        span.level + (counts[i] > BATCH) };
  }
  if (threadIdx.x == 0 && total <= BATCH) {
    Span next = { span.to, span.counted_end (), span.level };
    while (next.level > 0 && (next.to >> next.shift ()) % DIGITS == 0)
      next.level--;
    state->span = next;
  }
}

// On the host, followed by the corners.
struct Found {
  int count;

  __host__ __device__ CuvCorner *corners ()
  {
    return (CuvCorner *) (this + 1);
  }
};

// `corners` is working memory with room for all.
static __global__ void
__launch_bounds__ (SELECT_THREADS) select_kernel (const Candidates in, const Rules rules,
    Tallies *tallies, Selection *state, CuvCorner *corners, Found *found)
{
  const auto grid = cooperative_groups::this_grid ();
  const float threshold = (float) (__uint_as_float (tallies->greatest) * rules.quality);
  const uint64_t weak = cuv_corner_rank (threshold, CUV_MAX_SIDE - 1, CUV_MAX_SIDE - 1);
  int count = 0;

  for (int i = grid.thread_rank (); i < rules.word (0, rules.height); i += grid.size ())
    rules.excluded[i] = 0;

  for (Span span = {};; span = state->span) {
    gather_and_count (in, rules, span, weak, count > 0, tallies, state);
    grid.sync ();

    const int length = tallies->gathered;
    sort_ranks (state->batch, length, state->sorted, state->pixels);
    if (blockIdx.x == gridDim.x - 1)
      mark_next_batch (span, tallies, state);
    grid.sync ();

    const int before = count;
    if (length > 0) {
      find_rivals (state->pixels, length, rules.spacing, &state->rivals);
      grid.sync ();
      if (blockIdx.x == 0) {
        count += accept (
            state->sorted, length, &state->rivals, rules.max_corners - count, corners + count);
        if (threadIdx.x == 0) {
          state->count = count;
          tallies->gathered = 0;
        }
      }
      grid.sync ();
      count = state->count;
    }
    if (count == rules.max_corners || span.to == CUV_RANK_END)
      break;
    if (count > before) {
      exclude_around (rules, corners + before, count - before);
      grid.sync ();
    }
  }

  // Whole words in a row cross the bus in few packets.
  for (int i = grid.thread_rank (); i < count * 3; i += grid.size ())
    ((float *) found->corners ())[i] = ((const float *) corners)[i];
  if (grid.thread_rank () == 0) {
    found->count = state->count = count;
    tallies->greatest = 0;
  }
}
