// From one batch of candidates to corners: sorting it, accepting from it, and ruling out the
// surroundings of those accepted.
#pragma once

#include <cub/block/block_scan.cuh>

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
sort_ranks (const uint64_t *ranks, int length, uint64_t *sorted)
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
    if (warp == 0 && first + lane < length)
      sorted[places[lane]] = own;
  }
}

// A batch in lists by a hash of square cells. A cell is wide enough that all which can be too near
// a pixel are in four. A list has each group of SELECT_THREADS candidates before the later groups.
struct Neighbours {
  static constexpr int BUCKETS = 4096, END = BATCH;
  enum Fate : uint8_t {
    OPEN,
    ACCEPTED,
    REJECTED
  };
  int head[BUCKETS];
  short2 pixel[BATCH];
  short next[BATCH];
  Fate fate[BATCH];

  static __device__ int bucket (int x, int y, int reach)
  {
    const unsigned cell = max (2 * reach, 1);
    return (max (x, 0) / cell + max (y, 0) / cell * 157) % BUCKETS;
  }

  __device__ void fill (const uint64_t *ranks, int length, int reach)
  {
    for (int i = threadIdx.x; i < BUCKETS; i += SELECT_THREADS)
      head[i] = END;
    for (int i = threadIdx.x; i < length; i += SELECT_THREADS) {
      pixel[i] = { (short) cuv_rank_x (ranks[i]), (short) cuv_rank_y (ranks[i]) };
      fate[i] = OPEN;
    }
    __syncthreads ();
    for (int i = BATCH - 1 - threadIdx.x; i >= 0; i -= SELECT_THREADS) {
      if (i < length)
        next[i] = atomicExch (&head[bucket (pixel[i].x, pixel[i].y, reach)], i);
      __syncthreads ();
    }
  }

  // Decides a group, whose candidate `own` is this thread's if it is below `length`. Each goes
  // through its lists once, and waits a round at an earlier one nearby that is still open.
  __device__ bool decide (int own, int length, int spacing, int reach)
  {
    const int group_end = (own / SELECT_THREADS + 1) * SELECT_THREADS;
    const short2 at = pixel[min (own, length - 1)];
    Fate result = own < length ? OPEN : REJECTED;
    uint64_t heads = 0; // Of the lists still to go through, each plus one in 16 bits.
    int node = END;

#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int first =
          head[bucket (at.x + (i % 2 ? reach : -reach), at.y + (i / 2 ? reach : -reach), reach)];
      heads = first < group_end ? heads << 16 | (first + 1) : heads;
    }
    do {
      while (result == OPEN) {
        if (node >= group_end) {
          if (!heads) {
            result = ACCEPTED;
            break;
          }
          node = (int) (heads & 0xffff) - 1;
          heads >>= 16;
        }
        const int dx = pixel[node].x - at.x, dy = pixel[node].y - at.y, after = next[node];
        const Fate other = node < own && dx * dx + dy * dy < spacing ? fate[node] : REJECTED;
        if (other == OPEN)
          break;
        result = other == ACCEPTED ? REJECTED : OPEN;
        node = after;
      }
      __syncthreads ();
      fate[own] = result;
    } while (__syncthreads_or (result == OPEN));
    return result == ACCEPTED;
  }
};

using BlockSum = cub::BlockScan<int, SELECT_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;

// For one block. Accepts corners from sorted ranks until it has `room`.
static __device__ int
accept (const uint64_t *ranks, int length, int spacing, int room, Neighbours &neighbours,
    CuvCorner *out)
{
  __shared__ BlockSum::TempStorage scan;
  const int reach = cuv_corner_reach (spacing, 0);
  int total = 0;

  neighbours.fill (ranks, length, reach);
  for (int first = 0; first < length && total < room; first += SELECT_THREADS) {
    const int own = first + threadIdx.x;
    const bool accepted = neighbours.decide (own, length, spacing, reach);
    int before, added;

    BlockSum (scan).ExclusiveSum ((int) accepted, before, added);
    if (accepted && total + before < room)
      out[total + before] = cuv_corner_of (ranks[own]);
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
