// The greedy selection, without sorting more candidates than it gets to.
//
// It advances through the ranks in batches that one block can sort. In each launch, all blocks
// gather the batch that the last launch marked out, and count the ranks after it by their next
// digit. The last block to finish then sorts the batch, accepts corners from it, and marks out the
// next batch from the counts. A digit with too many ranks, as ties give, is split by a finer one.
// Candidates near an accepted corner drop out of all later batches.
#pragma once

#include "core/histogram.cuh"
#include "corners/candidates.cuh"

constexpr int SELECT_THREADS = 1024, THREADS_PER_LIST = 128;
constexpr int BATCH = 2048;
constexpr int DIGIT_BITS = 12, DIGITS = 1 << DIGIT_BITS;
static_assert (CUV_RANK_BITS % DIGIT_BITS == 0);

struct Progress {
  int count; // Of accepted corners.
  int done;
};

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

// Zero at the start of a frame.
struct Selection {
  Span span;
  Progress progress;
  unsigned greatest, gathered, ticket;
  uint32_t counts[DIGITS];
  unsigned long long batch[BATCH];
};

struct Rules {
  double quality;
  int spacing, max_corners;
  int width, height;
  uint32_t *excluded; // A bit for each pixel, in rows of whole words. Zero at the start of a frame.

  __host__ __device__ int word (int x, int y) const
  {
    return y * cuv_div_up (width, 32) + x / 32;
  }
};

static __device__ void
gather_and_count (const Candidates &in, const Rules &rules, const Span &span, Selection *state)
{
  __shared__ uint32_t counts[DIGITS];
  const float threshold = (float) (__uint_as_float (state->greatest) * rules.quality);
  const uint64_t weak = cuv_corner_rank (threshold, CUV_MAX_SIDE - 1, CUV_MAX_SIDE - 1);
  const uint64_t end = span.counted_end () < weak ? span.counted_end () : weak;
  const bool any_excluded = state->progress.count > 0;

  for (int i = threadIdx.x; i < DIGITS; i += SELECT_THREADS)
    counts[i] = 0;
  __syncthreads ();

  for (int tile = (blockIdx.x * SELECT_THREADS + threadIdx.x) / THREADS_PER_LIST; tile < in.tiles;
       tile += gridDim.x * SELECT_THREADS / THREADS_PER_LIST) {
    const int length = in.counts[tile];
#pragma unroll 4
    for (int i = threadIdx.x % THREADS_PER_LIST; i < length; i += THREADS_PER_LIST) {
      const uint64_t rank = __ldg (&in.ranks[(size_t) tile * TILE_ROOM + i]);
      const int x = cuv_rank_x (rank), y = cuv_rank_y (rank);
      if (rank < span.from || rank >= end ||
          (any_excluded && rules.excluded[rules.word (x, y)] >> x % 32 & 1))
        continue;
      if (rank < span.to)
        state->batch[atomicAdd (&state->gathered, 1)] = rank;
      else
        atomicAdd (&counts[(rank >> span.shift ()) % DIGITS], 1);
    }
  }

  // The last block reads the batch, which these threads wrote with plain stores.
  __threadfence ();
  __syncthreads ();
  for (int i = threadIdx.x; i < DIGITS; i += SELECT_THREADS)
    if (counts[i])
      atomicAdd (&state->counts[i], counts[i]);
}

// Bitonic. The length is a power of two.
static __device__ void
sort_ranks (uint64_t *ranks, int length)
{
  static_assert (BATCH <= 2 * SELECT_THREADS);
  for (int run = 2; run <= length; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      const int i = 2 * threadIdx.x - (threadIdx.x & (gap - 1));
      if (i < length) {
        const uint64_t first = ranks[i], second = ranks[i + gap];
        if ((first > second) == ((i & run) == 0)) {
          ranks[i] = second;
          ranks[i + gap] = first;
        }
      }
      __syncthreads ();
    }
  }
}

// Each lane has a candidate, in order. `rivals` has the earlier lanes that are too near it. Returns
// the lanes that are accepted.
static __device__ uint32_t
settle_warp (bool alive, uint32_t rivals)
{
  uint32_t accepted = 0;

  for (uint32_t open; (open = __ballot_sync (~0u, alive));) {
    const bool wins = alive && !(rivals & open);
    accepted |= __ballot_sync (~0u, wins);
    alive = alive && !wins && !(rivals & accepted);
  }
  return accepted;
}

// Accepts corners from sorted ranks until it has `room`, and lists their pixels. The warps take
// turns, and after each turn the later ones drop the candidates that it has ruled out.
static __device__ int
accept (const uint64_t *ranks, int length, int spacing, int room, short2 *pixels, CuvCorner *out)
{
  __shared__ int totals[BATCH / 32];
  const int lane = threadIdx.x % 32;
  int total = 0;

  for (int first = 0; first < length && total < room; first += SELECT_THREADS) {
    const int own = first + threadIdx.x;
    const uint64_t rank = own < length ? ranks[own] : 0;
    const int x = cuv_rank_x (rank), y = cuv_rank_y (rank);
    auto is_near = [&] (int other_x, int other_y) {
      return (other_x - x) * (other_x - x) + (other_y - y) * (other_y - y) < spacing;
    };
    bool alive = own < length;
    uint32_t rivals = 0;
    int tested = 0;

    for (int i = 0; i < 31; i++)
      rivals |= (uint32_t) (is_near (__shfl_sync (~0u, x, i), __shfl_sync (~0u, y, i)) && i < lane)
          << i;

    for (int turn = first / 32; turn * 32 < min (first + SELECT_THREADS, length) && total < room;
         turn++) {
      if (alive) {
#pragma unroll 4
        for (; tested < total; tested++)
          alive &= !is_near (pixels[tested].x, pixels[tested].y);
      }
      if (turn == own / 32) {
        const uint32_t accepted = settle_warp (alive, rivals);
        const int place = total + __popc (accepted & ((1u << lane) - 1));
        if (accepted >> lane & 1 && place < room) {
          pixels[place] = { (short) x, (short) y };
          out[place] = cuv_corner_of (rank);
        }
        if (lane == 0)
          totals[turn] = min (total + __popc (accepted), room);
        alive = false;
      }
      __syncthreads ();
      total = totals[turn];
    }
  }
  return total;
}

// A thread takes one row of one corner's disc at a time.
static __device__ void
exclude_around (const Rules &rules, const short2 *pixels, int count)
{
  const int radius = min (cuv_corner_reach (rules.spacing, 0), rules.height), rows = 2 * radius + 1;

  for (int i = threadIdx.x; i < count * rows; i += SELECT_THREADS) {
    const short2 pixel = pixels[i / rows];
    const int dy = i % rows - radius, y = pixel.y + dy;
    if (y < 0 || y >= rules.height)
      continue;

    const int reach = cuv_corner_reach (rules.spacing, dy);
    const int left = max (pixel.x - reach, 0), right = min (pixel.x + reach, rules.width - 1);
    for (int x = left / 32 * 32; x <= right; x += 32)
      atomicOr (&rules.excluded[rules.word (x, y)],
          ~0u << max (left - x, 0) & ~0u >> max (x + 31 - right, 0));
  }
}

// The next batch has as many whole digits as fit. The counts can only be too high, by candidates
// that the current batch excludes. They are zero afterwards.
static __device__ void
mark_next_batch (const Span &span, Selection *state)
{
  constexpr int EACH = DIGITS / SELECT_THREADS;
  __shared__ uint32_t warp_totals[SELECT_THREADS / 32];
  uint32_t counts[EACH], own = 0;

#pragma unroll
  for (int i = 0; i < EACH; i++)
    own += counts[i] = atomicExch (&state->counts[threadIdx.x * EACH + i], 0);

  uint32_t through = own;
  for (unsigned step = 1; step < 32; step *= 2) {
    const uint32_t earlier = __shfl_up_sync (~0u, through, step);
    through += threadIdx.x % 32 >= step ? earlier : 0;
  }
  if (threadIdx.x % 32 == 31)
    warp_totals[threadIdx.x / 32] = through;
  __syncthreads ();
  for (unsigned warp = 0; warp < threadIdx.x / 32; warp++)
    through += warp_totals[warp];

  uint32_t before = through - own;
#pragma unroll
  for (int i = 0; i < EACH; before += counts[i++]) {
    const uint64_t digits_left = DIGITS - (threadIdx.x * EACH + i);
    if (before <= BATCH && before + counts[i] > BATCH)
      state->span = { span.to, span.counted_end () - (digits_left << span.shift ()),
        span.level + (counts[i] > BATCH) };
  }
  if (threadIdx.x == SELECT_THREADS - 1 && through <= BATCH) {
    Span next = { span.to, span.counted_end (), span.level };
    while (next.level > 0 && (next.to >> next.shift ()) % DIGITS == 0)
      next.level--;
    state->span = next;
  }
}

// progress and corners are on the host.
static __global__ void
__launch_bounds__ (SELECT_THREADS) select_kernel (const Candidates in, const Rules rules,
    Selection *state, Progress *progress, CuvCorner *corners)
{
  __shared__ uint64_t ranks[BATCH];
  __shared__ short2 pixels[BATCH];
  const Span span = state->span;
  const Progress so_far = state->progress;

  if (so_far.done)
    return;
  gather_and_count (in, rules, span, state);
  if (!is_last_block (&state->ticket, gridDim.x))
    return;

  const int length = __ldcg (&state->gathered),
            padded = length > 1 ? 1 << (32 - __clz (length - 1)) : 1;
  for (int i = threadIdx.x; i < padded; i += SELECT_THREADS)
    ranks[i] = i < length ? __ldcg (&state->batch[i]) : CUV_RANK_END;
  __syncthreads ();
  sort_ranks (ranks, padded);

  const int room = rules.max_corners - so_far.count;
  const int accepted = accept (ranks, length, rules.spacing, room, pixels, corners + so_far.count);
  const bool done = accepted == room || span.to == CUV_RANK_END;
  if (threadIdx.x == 0) {
    *progress = state->progress = { so_far.count + accepted, done };
    state->gathered = 0;
  }
  if (!done) {
    exclude_around (rules, pixels, accepted);
    mark_next_batch (span, state);
  }
}
