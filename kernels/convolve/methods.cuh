// What the direct and separable CUDA methods share.
#pragma once

#include <math.h>
#include <type_traits>

#include "convolve/bands.h"
#include "convolve/choice.h"
#include "copy/pass.cuh"

// A sample's bits, read as a float, are a denormal: the sample times 2^-149. Multiplying those runs
// at full speed, so samples need no conversion if the weights make up for it. This much keeps both
// the weights and the sums in float32's range.
constexpr double DENORMAL_BOOST = 0x1p100;

// Turns a weighted sum into a sample.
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

  // In this order, so that no product overflows.
  static float boosted (const CuvConvolve *params, double weight)
  {
    return weight * unit (params) * DENORMAL_BOOST;
  }

  // For sums that are `factor` times those of the weights and the stored samples.
  Finish (const CuvConvolve *params, const CuvPlane &plane, double factor)
      : scale (ldexp (1 / (params->divisor * factor), -plane.shift)), bias (params->bias),
        sign_mask (params->absolute ? 0x7fffffff : 0xffffffff), full (cuv_full_scale (&plane)),
        shift (plane.shift)
  {
    scale = params->absolute ? fabsf (scale) : scale;
  }

  // For sums of samples' bits times boosted weights.
  Finish (const CuvConvolve *params, const CuvPlane &plane)
      : Finish (params, plane, ldexp (DENORMAL_BOOST, -149) * unit (params))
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

  // In two steps, for kernels that take the magnitude themselves, and only if it is asked for.

  __device__ float scaled (float sum) const
  {
    return fmaf (sum, scale, bias);
  }

  // Two samples side by side.
  template <typename Sample>
  __device__ uint32_t two (float first, float second) const
  {
    const int a = __float2int_rn (first), b = __float2int_rn (second);

    return sizeof (Sample) == 1
        ? pack_two_saturated (a, b, 0)
        : __byte_perm (min (max (a, 0), full), min (max (b, 0), full), 0x5410) << shift;
  }

  __device__ bool absolute () const
  {
    return sign_mask != 0xffffffff;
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

// Writes up to 16 results from byte x of a row on, with the source's alpha.
static __device__ __forceinline__ void
store_filtered (const CuvPlane &src, const CuvPlane &dst, int x, int y, Bytes<16> bytes)
{
  const int count = cuv_row_bytes (&src) - x;

  if (src.channels == 4) {
    const Bytes<16> alpha = load_bytes<16> (cuv_row (&src, y) + x, count);
#pragma unroll
    for (int i = 0; i < 4; i++)
      bytes.word[i] = with_alpha (bytes.word[i], alpha.word[i]);
  }
  store_bytes (cuv_row (&dst, y) + x, bytes, count);
}

// Fills a cache. This needs no wait: a copy from pageable memory has read its source when it
// returns.
static inline bool
send_weights (CuvRunner *runner, CuvCache *cache, void *device, const void *host, size_t size)
{
  cuv_note_transfer (runner, true, size, "for new weights");
  return cache->valid = CUV_CHECK (
             runner, cudaMemcpyAsync, device, host, size, cudaMemcpyHostToDevice, runner->stream);
}

// Large kernels pass the default limit of 48 KB of shared memory, static arrays included.
template <typename Kernel>
static bool
allow_shared (CuvRunner *runner, Kernel kernel, int dynamic_bytes)
{
  return dynamic_bytes <= 40 << 10 ||
      CUV_CHECK (runner, cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
          CUV_CONVOLVE_SHARED_BYTES);
}

using Method = bool (CuvRunner *runner, const CuvConvolve *params, const Frame &frame);

// These take any kernel, or any separable one.
bool convolve_dense (
    CuvRunner *runner, CuvCache *weights, const CuvConvolve *params, const Frame &frame);
Method convolve_separable;
// Only if cuv_convolve_slides.
Method convolve_box;
bool convolve_bands (CuvRunner *runner, CuvCache *weights, const CuvConvolve *params,
    const Frame &frame, const CuvBands &plan);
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
  return height <= 7 ? 16 : 64;
}
