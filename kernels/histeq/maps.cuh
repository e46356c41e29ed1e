// The maps that the first CUDA step makes and the second applies.
#pragma once

#include "histeq/plan.h"

// For 8-bit samples, the rectangle between four tile centres. One word holds what all four tiles
// make of a value, range expansion included, so CLAHE costs one look-up per sample.
struct alignas (4) Cell {
  uint8_t corners[256][4]; // Top left, top right, bottom left, bottom right.
};

struct Maps {
  uint16_t *entries; // For each tile, by level.
  Cell *cells; // One more each way than there are tiles. Only for 8-bit planes.
};

bool make_maps (CuvRunner *runner, const CuvHisteqPlan &plan, const CuvPlane &src, Maps *maps);
