// From one batch of candidates to corners: sorting it, accepting from it, and ruling out the
// surroundings of those accepted.
#pragma once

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

// The corners accepted from a batch, in lists by a hash of their square cell. A cell is wide enough
// that all which can be too near a pixel are in four.
struct Accepted {
  static constexpr int BUCKETS = 4096, NONE = -1;
  int head[BUCKETS];
  short2 pixel[BATCH];
  short next[BATCH];

  static __device__ int bucket (int x, int y, int reach)
  {
    const unsigned cell = max (2 * reach, 1);
    return (max (x, 0) / cell + max (y, 0) / cell * 157) % BUCKETS;
  }
};

// For one block. Accepts corners from sorted ranks until it has `room`. The warps take turns, with
// 32 candidates each.
static __device__ int
accept (
    const uint64_t *ranks, int length, int spacing, int room, Accepted &accepted, CuvCorner *out)
{
  __shared__ int totals[BATCH / 32];
  const int lane = threadIdx.x % 32, reach = cuv_corner_reach (spacing, 0);
  int total = 0;

  for (int i = threadIdx.x; i < Accepted::BUCKETS; i += SELECT_THREADS)
    accepted.head[i] = Accepted::NONE;
  __syncthreads ();

  for (int first = 0; first < length && total < room; first += SELECT_THREADS) {
    const int own = first + threadIdx.x;
    const uint64_t rank = own < length ? ranks[own] : 0;
    const int x = cuv_rank_x (rank), y = cuv_rank_y (rank), home = Accepted::bucket (x, y, reach);
    auto is_near = [&] (int other_x, int other_y) {
      return (other_x - x) * (other_x - x) + (other_y - y) * (other_y - y) < spacing;
    };
    uint32_t rivals = 0;
    int nodes[4];

#pragma unroll
    for (int i = 0; i < 31; i++)
      rivals |= (uint32_t) is_near (__shfl_sync (~0u, x, i), __shfl_sync (~0u, y, i)) << i;
#pragma unroll
    for (int i = 0; i < 4; i++)
      nodes[i] =
          Accepted::bucket (x + (i % 2 ? reach : -reach), y + (i / 2 ? reach : -reach), reach);

    for (int turn = first / 32; turn * 32 < min (first + SELECT_THREADS, length) && total < room;
         turn++) {
      if (turn == own / 32) {
        bool alive = own < length;
#pragma unroll
        for (int &node : nodes)
          node = accepted.head[node];
        // The four lists go side by side, so that their latencies overlap.
        while (alive && (nodes[0] & nodes[1] & nodes[2] & nodes[3]) != Accepted::NONE) {
#pragma unroll
          for (int &node : nodes) {
            const short2 pixel = accepted.pixel[max (node, 0)];
            const int next = accepted.next[max (node, 0)];
            alive &= node == Accepted::NONE || !is_near (pixel.x, pixel.y);
            node = node == Accepted::NONE ? node : next;
          }
        }
        __syncwarp ();

        const uint32_t earlier = (1u << lane) - 1, winners = settle_warp (alive, rivals & earlier);
        const int place = total + __popc (winners & earlier);
        if (winners >> lane & 1 && place < room) {
          accepted.pixel[place] = { (short) x, (short) y };
          accepted.next[place] = atomicExch (&accepted.head[home], place);
          out[place] = cuv_corner_of (rank);
        }
        if (lane == 0)
          totals[turn] = min (total + __popc (winners), room);
      }
      __syncthreads ();
      total = totals[turn];
    }
  }
  return total;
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
