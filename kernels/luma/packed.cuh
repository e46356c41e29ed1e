// The luma of packed 8-bit RGB, for kernels that work it out on their way.
#pragma once

#include "core/bytes.cuh"
#include "luma/luma.h"

struct PackedLuma {
  uint32_t first_two, third; // The weights, in 16 bits each.

  explicit PackedLuma (bool blue_first)
      : first_two (587 << 16 | (blue_first ? 114 : 299)), third (blue_first ? 299 : 114)
  {
  }

  // cuv_luma_of the three low bytes.
  __device__ __forceinline__ uint32_t operator() (uint32_t pixel) const
  {
    return __dp2a_hi (third, pixel, __dp2a_lo (first_two, pixel, 500u)) / 1000;
  }

  // Of pixel i among pixels of C bytes. word (j) is word j of those.
  template <int C, typename Word>
  __device__ __forceinline__ uint32_t at (int i, Word word) const
  {
    const int first = i * C / 4, last = (i * C + 2) / 4;

    return (*this) (__funnelshift_r (word (first), word (last), i * C % 4 * 8));
  }

  // Of up to 16 pixels.
  template <int C>
  __device__ __forceinline__ Bytes<16> of_run (const uint8_t *from, int pixels) const
  {
    Bytes<16> runs[C] = {}, lumas;
    auto luma = [&] (int i) { return at<C> (i, [&] (int j) { return runs[j / 4].word[j % 4]; }); };

#pragma unroll
    for (int i = 0; i < C; i++)
      runs[i] = load_bytes<16> (from + 16 * i, C * pixels - 16 * i);
#pragma unroll
    for (int i = 0; i < 16; i += 4)
      lumas.word[i / 4] = pack_low_bytes (luma (i), luma (i + 1), luma (i + 2), luma (i + 3));
    return lumas;
  }
};
