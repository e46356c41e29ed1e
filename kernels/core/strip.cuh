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

  // As the next, in half the instructions if the rows are `regular`: those from `top` on, as far as
  // they are in the plane.
  template <int N, typename RowOf>
  __device__ __forceinline__ void load (
      uint32_t (&words)[N], bool regular, int top, RowOf row_of) const
  {
    if (!whole || !regular || top < 0 || top + N > plane.height)
      return load (words, row_of);

    const int pitch = plane.pitch;
    const uint8_t *from = row_address (plane.data + at[0], top, pitch);
#pragma unroll
    for (int i = 0; i < N; i++)
      words[i] = __ldg ((const uint32_t *) row_address (from, i, pitch));
  }

  // words[i] comes from row row_of (i), or is 0 if that is negative.
  template <int N, typename RowOf>
  __device__ __forceinline__ void load (uint32_t (&words)[N], RowOf row_of) const
  {
    auto fetch = [&] (int i, int byte, auto none) {
      const auto *from =
          (const decltype (none) *) row_address (plane.data + at[byte], row_of (i), plane.pitch);
      return row_of (i) < 0 ? none : __ldg (from);
    };

    if (whole) {
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] = fetch (i, 0, 0u);
    } else {
      constexpr uint8_t NONE = 0;
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] = pack_low_bytes (fetch (i, 0, NONE), fetch (i, 1, NONE), fetch (i, 2, NONE),
                       fetch (i, 3, NONE)) &
            kept;
    }
  }
};
