// The CUDA methods of the rank filter.
#pragma once

#include "copy/pass.cuh"
#include "median/median.h"

constexpr int SMALL_MEDIAN_RADIUS = 3, FEW_SAMPLES = 13, LARGE_SQUARE_RADIUS = 4;

// The median of a square of up to that radius.
bool median_small (CuvRunner *runner, const CuvWindow &window, const Frame &frame);
// Any other rank among up to FEW_SAMPLES.
bool median_few (CuvRunner *runner, const CuvWindow &window, const Frame &frame);
// The first or the last rank.
bool median_extreme (CuvRunner *runner, const CuvWindow &window, const Frame &frame);
// The same for a square of at least LARGE_SQUARE_RADIUS.
bool median_extreme_square (CuvRunner *runner, const CuvWindow &window, const Frame &frame);
// Anything, for samples of one byte and of two.
bool median_sliding (CuvRunner *runner, const CuvWindow &window, const Frame &frame);
bool median_bitwise (
    CuvRunner *runner, const CuvWindow &window, const Frame &frame, CuvCache *cache);
