// Four bytes from one place in any row, straight from global memory. This is for windows too tall
// to stage in shared memory.
#pragma once

#include "core/tile.cuh"

struct Strip {
  const CuvPlane &plane;
  const bool whole;
  int at[4];
  uint32_t kept = ~0u; // The bytes that are not in a border of zeros.

  __device__ Strip (const CuvPlane &plane, int x, CuvBorder border)
      : plane (plane), whole (x >= 0 && x + 4 <= cuv_row_bytes (&plane) &&
                           is_aligned (plane.data, 4) && plane.pitch % 4 == 0),
        at{ x }
  {
#pragma unroll
    for (int i = 0; i < 4 && !whole; i++) {
      const int from = border_byte (plane, x + i, border);
      at[i] = max (from, 0);
      kept &= from < 0 && border == CUV_BORDER_ZERO ? ~(0xffu << 8 * i) : ~0u;
    }
  }

  // words[i] comes from row row_of (i), or is 0 if that is negative.
  template <int N, typename RowOf>
  __device__ __forceinline__ void load (uint32_t (&words)[N], RowOf row_of) const
  {
    // Masking afterwards, instead of branching, lets all the loads be in flight together.
    auto row = [&] (int i) {
      return plane.data + (int64_t) max (row_of (i), 0) * (int) plane.pitch;
    };

    if (whole) {
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] = *(const uint32_t *) (row (i) + at[0]);
    } else {
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] =
            pack_low_bytes (row (i)[at[0]], row (i)[at[1]], row (i)[at[2]], row (i)[at[3]]) & kept;
    }
#pragma unroll
    for (int i = 0; i < N; i++)
      words[i] = row_of (i) < 0 ? 0 : words[i];
  }
};
