// What the CUDA methods of convolution share.
#pragma once

#include <math.h>

#include "convolve/convolve.h"
#include "core/tile.cuh"

// Turns a sum into a sample.
struct Finish {
  float scale, bias;
  uint32_t sign_mask;

  // Weights are multiplied by this. It is a power of two, so they keep their digits while they move
  // into float32's range, and has the divisor's sign, so that scale is positive.
  static double unit (const CuvConvolve *params)
  {
    return copysign (ldexp (1, -ilogb (params->divisor)), params->divisor);
  }

  explicit Finish (const CuvConvolve *params)
      : scale (1 / (params->divisor * unit (params))), bias (params->bias),
        sign_mask (params->absolute ? 0x7fffffff : 0xffffffff)
  {
  }

  // Only the low byte is meaningful.
  __device__ uint32_t operator() (float sum) const
  {
    const float value = fmaf (__uint_as_float (__float_as_uint (sum) & sign_mask), scale, bias);
    return round_to_byte (fminf (fmaxf (value, 0), 255));
  }
};

struct Footprint {
  int width, height, anchor_x, anchor_y;
  CuvBorder border;

  explicit Footprint (const CuvConvolve *params)
      : width (params->width), height (params->height), anchor_x (params->anchor_x),
        anchor_y (params->anchor_y), border (params->border)
  {
  }

  // The farthest tap from the anchor, in pixels.
  __host__ __device__ int reach_x () const
  {
    return max (anchor_x, width - 1 - anchor_x);
  }

  int reach_y () const
  {
    return max (anchor_y, height - 1 - anchor_y);
  }
};

// Large kernels are taken this many rows at a time, padded with zeros.
constexpr int BAND = 8;

// Slides one band of a column of weights down a column of samples, for ROWS outputs.
template <int ROWS, typename Sample>
static __device__ __forceinline__ void
add_band (float (&sums)[ROWS], const float *weights, Sample sample)
{
#pragma unroll
  for (int row = 0; row < ROWS + BAND - 1; row++) {
    const float value = byte_to_float (sample (row), 0);
#pragma unroll
    for (int j = 0; j < BAND; j++)
      if (row - j >= 0 && row - j < ROWS)
        sums[row - j] = fmaf (weights[j], value, sums[row - j]);
  }
}

// Stores the sums of a block that has one thread for each column of its tile.
template <int ROWS>
static __device__ __forceinline__ void
store_column (const Tile<ROWS, TILE_WIDTH> &tile, const float (&sums)[ROWS], const Finish &finish)
{
  const int x = tile.x + threadIdx.x;
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    if (x < tile.row_bytes && tile.y + row < tile.dst.height)
      cuv_row (&tile.dst, tile.y + row)[x] = finish (sums[row]);
}

// The last plane has the most channels.
static inline int
most_channels (const Frame &frame)
{
  return frame.src.plane[frame.src.n_planes - 1].channels;
}

bool convolve_dense (CuvRunner *runner, const CuvConvolve *params, const Frame &frame);
bool convolve_separable (CuvRunner *runner, const CuvConvolve *params, const Frame &frame);
