// The LUTs that the first CUDA step makes and the second applies.
#pragma once

#include "histeq/plan.h"
#include "luma/packed.cuh"

// For 8-bit CLAHE, the rectangle between four tile centres. One word holds what all four tiles make
// of a value, so a sample costs one look-up.
struct alignas (4) Cell {
  uint8_t corners[256][4]; // Top left, top right, bottom left, bottom right.
};

// The counts of an 8-bit frame, from which each block of the second step makes the LUT for itself
// while it waits for its samples. No block knows when all have read them, so instead of being
// cleared they run on, modulo 2^32.
struct RunningCounts {
  static constexpr int COPIES = 4; // Blocks take turns, and so contend less.
  uint32_t totals[COPIES][256];
  // The second step notes the totals that it saw, and the next frame's first makes them its start.
  uint32_t seen[256], start[256];
};

// One of these is set.
struct Luts {
  uint16_t *entries; // The output, by value.
  // For deeper CLAHE, whose LUTs are too large to keep four times over: for each tile but the last
  // of its row, by value, its level and its right neighbour's.
  uint32_t *pairs;
  Cell *cells; // One more each way than there are tiles.
  RunningCounts *counts;
};

static __host__ __device__ __forceinline__ int
pairs_across (const CuvHisteqPlan &plan)
{
  return max (plan.tiles_x - 1, 1);
}

// A source with three or four channels is counted by its `luma`.
bool make_luts (CuvRunner *runner, CuvCache *tally_memory, const CuvHisteqPlan &plan,
    const CuvPlane &src, PackedLuma luma, Luts *luts);
