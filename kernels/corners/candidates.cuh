// The local maxima of the scores, as the kernels that find them list them.
#pragma once

#include "corners/corners.h"

constexpr int TILE_ROWS = 36;

// Each tile has a list of its own, in no order. One counter for all would be a bottleneck.
struct Candidates {
  uint64_t *ranks;
  int *counts;
  int tiles;
  int room; // Of a list. Every pixel of a tile can be a candidate, because ties count.
  unsigned *greatest; // The bits of the greatest score. Starts at zero.

  __device__ uint64_t *list (int tile) const
  {
    return ranks + (size_t) tile * room;
  }

  // For all lanes of a warp.
  __device__ void offer_greatest (float score) const
  {
    for (int step = 1; step < 32; step *= 2)
      score = fmaxf (score, __shfl_xor_sync (~0u, score, step));
    if (threadIdx.x % 32 == 0 && score > 0)
      atomicMax (greatest, __float_as_uint (score));
  }
};

static __device__ __forceinline__ int
reflect (int i, int size)
{
  return cuv_border_index (i, size, CUV_BORDER_REFLECT101);
}
