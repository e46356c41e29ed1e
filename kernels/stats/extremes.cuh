// An extreme is found as the greatest key. Its value (inverted for the minimum) is above its
// position (always inverted, so that the first wins a tie), and zero is worse than any sample.
#pragma once

#include "core/totals.cuh"
#include "stats/stats.h"

enum Side {
  MIN,
  MAX,
  SIDES
};

// `top` is the largest value that a sample's bytes can hold, and position is y << 16 | x.
static __device__ __forceinline__ Total
extreme_key (int side, uint32_t top, uint32_t value, uint32_t position)
{
  return (Total) (side == MIN ? top - value : value) << 32 | ~position;
}

static inline CuvExtreme
decode_extreme (int side, int top, Total key)
{
  const int value = key >> 32;
  const uint32_t position = ~(uint32_t) key;
  return { side == MIN ? top - value : value, (int) (position & 0xffff), (int) (position >> 16) };
}

// The number of the first channel of this block's plane.
static __device__ __forceinline__ int
first_channel (const CuvImage &src)
{
  int first = 0;

  for (unsigned i = 0; i < blockIdx.y; i++)
    first += src.plane[i].channels;
  return first;
}
