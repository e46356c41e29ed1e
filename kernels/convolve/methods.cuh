// What the direct and separable CUDA methods share.
#pragma once

#include <math.h>
#include <type_traits>

#include "convolve/choice.h"
#include "copy/pass.cuh"

// A sample's bits, read as a float, are a denormal: the sample times 2^-149. Multiplying those runs
// at full speed, so samples need no conversion if the weights make up for it. This much keeps both
// the weights and the sums in float32's range.
constexpr double DENORMAL_BOOST = 0x1p100;

// Turns a sum of samples' bits times boosted weights into a sample.
struct Finish {
  float scale, bias;
  uint32_t sign_mask;
  int full, shift;

  // Weights are multiplied by this. It is a power of two, so they keep their digits while they move
  // into float32's range, and has the divisor's sign, so that scale is positive.
  static double unit (const CuvConvolve *params)
  {
    return copysign (ldexp (1, -ilogb (params->divisor)), params->divisor);
  }

  Finish (const CuvConvolve *params, const CuvPlane &plane)
      : scale (ldexp (1 / DENORMAL_BOOST, 149 - plane.shift) / (params->divisor * unit (params))),
        bias (params->bias), sign_mask (params->absolute ? 0x7fffffff : 0xffffffff),
        full (cuv_full_scale (&plane)), shift (plane.shift)
  {
  }

  __device__ int round (float sum) const
  {
    return __float2int_rn (fmaf (__uint_as_float (__float_as_uint (sum) & sign_mask), scale, bias));
  }

  __device__ uint32_t operator() (float sum) const
  {
    return min (max (round (sum), 0), full) << shift;
  }

  // A word of 8-bit samples, and one of deeper samples.

  __device__ uint32_t operator() (const float (&sums)[4]) const
  {
    return pack_saturated (round (sums[0]), round (sums[1]), round (sums[2]), round (sums[3]));
  }

  __device__ uint32_t operator() (const float (&sums)[2]) const
  {
    return __byte_perm ((*this) (sums[0]), (*this) (sums[1]), 0x5410);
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
};

constexpr int BAND = 2 * CUV_KERNEL_STEP;

// Slides TAPS weights along a line of values, for N outputs.
template <int TAPS, int N, typename Value>
static __device__ __forceinline__ void
add_taps (float (&sums)[N], const float *weights, Value value_at)
{
#pragma unroll
  for (int at = 0; at < N + TAPS - 1; at++) {
    const float value = value_at (at);
#pragma unroll
    for (int j = 0; j < TAPS; j++)
      if (at - j >= 0 && at - j < N)
        sums[at - j] = fmaf (weights[j], value, sums[at - j]);
  }
}

// Calls visit (first, taps) for whole bands, and for half of one if that covers the rest. taps has
// a constant `value`.
template <typename Visit>
static __device__ __forceinline__ void
for_each_band (int count, Visit visit)
{
  int first = 0;
#pragma unroll 1
  for (; count - first > BAND / 2; first += BAND)
    visit (first, std::integral_constant<int, BAND> ());
  if (first < count)
    visit (first, std::integral_constant<int, BAND / 2> ());
}

static inline const CuvPlane &
widest_pixels (const Frame &frame)
{
  return frame.src.plane[frame.src.n_planes - 1];
}

// Wide kernels on four-byte pixels pass the default limit of 48 KB of shared memory, static arrays
// included. Every GPU has 64.
template <typename Kernel>
static bool
allow_shared (CuvRunner *runner, Kernel kernel, int dynamic_bytes)
{
  return dynamic_bytes <= 40 << 10 ||
      CUV_CHECK (runner, cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
          56 << 10);
}

using Method = bool (CuvRunner *runner, const CuvConvolve *params, const Frame &frame);

// These take any kernel, or any separable one.
bool convolve_dense (
    CuvRunner *runner, CuvCache *weights, const CuvConvolve *params, const Frame &frame);
Method convolve_separable;
// Faster ones that hold the window in registers, or nullptr if there is none for this kernel.
Method *find_small (const CuvConvolve *params);
Method *find_small_separable (const CuvConvolve *params);

struct WindowMethod {
  int width, height;
  Method *run;
};

template <size_t N>
static const WindowMethod *
first_to_fit (const WindowMethod (&methods)[N], const CuvConvolve *params)
{
  for (const WindowMethod &method : methods)
    if (cuv_convolve_fits (params, method.width, method.height))
      return &method;
  return nullptr;
}

// Filling a window costs as much as sliding it down by its height.
static __host__ __device__ constexpr int
strip_rows (int height)
{
  return height <= 7 ? 16 : height <= 11 ? 32 : 64;
}
