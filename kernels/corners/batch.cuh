// From one batch of candidates to corners: sorting it, accepting from it, and ruling out the
// surroundings of those accepted.
#pragma once

#include "core/scan.cuh"
#include "corners/corners.h"

constexpr int SELECT_THREADS = 1024, BATCH = 4096;

struct Rules {
  double quality;
  int spacing, max_corners;
  int width, height;
  uint32_t *excluded; // A bit for each pixel, in rows of whole words.

  __host__ __device__ int word (int x, int y) const
  {
    return y * cuv_div_up (width, 32) + x / 32;
  }
};

// For the whole grid. A rank's place is the number of lower ones: a block takes 32 ranks at a time,
// and each warp compares them with a part of the batch.
static __device__ void
sort_ranks (const uint64_t *ranks, int length, uint64_t *sorted, int2 *pixels)
{
  __shared__ int places[32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int share = cuv_div_up (length, SELECT_THREADS / 32),
            end = min ((warp + 1) * share, length);

  for (int first = blockIdx.x * 32; first < length; first += gridDim.x * 32) {
    const uint64_t own = ranks[min (first + lane, length - 1)];
    int lower = 0;

    if (warp == 0)
      places[lane] = 0;
#pragma unroll 16
    for (int i = warp * share; i < end; i++)
      lower += ranks[i] < own;
    __syncthreads ();
    atomicAdd (&places[lane], lower);
    __syncthreads ();
    if (warp == 0 && first + lane < length) {
      sorted[places[lane]] = own;
      pixels[places[lane]] = { cuv_rank_x (own), cuv_rank_y (own) };
    }
  }
}

// For each candidate of a sorted batch, the earlier ones that are too near it. Sets of candidates
// are words of 32 bits.
struct Rivals {
  struct alignas (8) Word {
    uint32_t index, bits;
  };
  uint32_t beside[BATCH]; // In its own word.
  int count[BATCH]; // Of earlier words that have any.
  Word earlier[BATCH / 32][BATCH];
};

// For the whole grid. A block takes a word of candidates at a time, and each warp compares them
// with some of the words up to it.
static __device__ void
find_rivals (const int2 *pixels, int length, int spacing, Rivals *rivals)
{
  __shared__ int counts[32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

  for (int word = blockIdx.x; word * 32 < length; word += gridDim.x) {
    const int own = word * 32 + lane;
    const int2 at = pixels[own];

    if (warp == 0)
      counts[lane] = 0;
    __syncthreads ();
    for (int other = warp; other <= word; other += SELECT_THREADS / 32) {
      uint32_t bits = 0;
#pragma unroll
      for (int i = 0; i < 32; i++) {
        const int2 pixel = pixels[other * 32 + i];
        const int dx = pixel.x - at.x, dy = pixel.y - at.y;
        bits |= dx * dx + dy * dy < spacing ? 1u << i : 0;
      }
      if (other == word)
        rivals->beside[own] = bits & ((1u << lane) - 1);
      else if (bits)
        rivals->earlier[atomicAdd (&counts[lane], 1)][own] = { (uint32_t) other, bits };
    }
    __syncthreads ();
    if (warp == 0)
      rivals->count[own] = counts[lane];
  }
}

// Words of the candidates that are accepted, and of those still undecided.
struct Verdicts {
  uint32_t accepted[BATCH / 32], open[BATCH / 32];
};

// For one block, whose threads each have a candidate after all those decided so far. A candidate
// wins once all its rivals have lost. Each round decides at least one more word.
static __device__ bool
decide (const Rivals *rivals, int own, bool open, Verdicts &verdicts)
{
  const int count = open ? rivals->count[own] : 0;
  const uint32_t beside = rivals->beside[own];
  uint32_t accepted = 0;

  do {
    uint32_t waiting = 0, beaten = 0, still_open, winners;
#pragma unroll 4
    for (int i = open ? 0 : count; i < count; i++) {
      const Rivals::Word word = rivals->earlier[i][own];
      beaten |= word.bits & verdicts.accepted[word.index];
      waiting |= word.bits & verdicts.open[word.index];
    }
    open &= !beaten;
    do {
      still_open = __ballot_sync (~0u, open);
      const bool wins = open && !waiting && !(beside & still_open);
      winners = __ballot_sync (~0u, wins);
      accepted |= winners;
      open &= !wins && !(beside & winners);
    } while (winners);

    __syncthreads ();
    if (own % 32 == 0) {
      verdicts.accepted[own / 32] = accepted;
      verdicts.open[own / 32] = still_open;
    }
  } while (__syncthreads_or (open));
  return accepted >> own % 32 & 1;
}

// For one block. Accepts corners from sorted ranks until it has `room`.
static __device__ int
accept (const uint64_t *ranks, int length, const Rivals *rivals, int room, CuvCorner *out)
{
  __shared__ int warps[32];
  __shared__ Verdicts verdicts;
  int total = 0;

  if (threadIdx.x < BATCH / 32) {
    verdicts.accepted[threadIdx.x] = 0;
    verdicts.open[threadIdx.x] = ~0u;
  }
  __syncthreads ();
  for (int first = 0; first < length && total < room; first += SELECT_THREADS) {
    const int own = first + threadIdx.x;
    const uint64_t rank = ranks[own];
    const bool accepted = decide (rivals, own, own < length, verdicts);
    int before, added;

    block_exclusive_sum (accepted, warps, before, added);
    if (accepted && total + before < room)
      out[total + before] = cuv_corner_of (rank);
    total += added;
  }
  return min (total, room);
}

// For the whole grid. A thread takes one row of one corner's disc at a time.
static __device__ void
exclude_around (const Rules &rules, const CuvCorner *corners, int count)
{
  const int radius = min (cuv_corner_reach (rules.spacing, 0), rules.height), rows = 2 * radius + 1;

  for (int i = blockIdx.x * SELECT_THREADS + threadIdx.x; i < count * rows;
       i += gridDim.x * SELECT_THREADS) {
    const int2 pixel = { (int) corners[i / rows].x, (int) corners[i / rows].y };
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
