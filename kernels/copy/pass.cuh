#pragma once

#include "copy/copy.h"
#include "core/tile.cuh"

// For kernels that have a grid of their own, and see to alpha themselves.
static inline bool
pass_chroma (CuvRunner *runner, const Frame &frame)
{
  return frame.src.n_planes == 1 || cuv_pass_cuda (runner, frame.chroma, &frame.src, &frame.dst);
}
