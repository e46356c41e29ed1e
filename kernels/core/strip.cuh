// Four bytes from one place in any row, straight from global memory. This is for windows too tall
// to stage in shared memory.
#pragma once

#include "core/tile.cuh"

struct Strip {
  const CuvPlane &plane;
  const bool whole;
  int at[4];

  __device__ Strip (const CuvPlane &plane, int x, CuvBorder border)
      : plane (plane), whole (x >= 0 && x + 4 <= cuv_row_bytes (&plane) &&
                           is_aligned (plane.data, 4) && plane.pitch % 4 == 0),
        at{ x }
  {
#pragma unroll
    for (int i = 0; i < 4; i++)
      if (!whole)
        at[i] = border_byte (plane, x + i, border);
  }

  // words[i] comes from row row_of (i), or is 0 if that is negative.
  template <int N, typename RowOf>
  __device__ __forceinline__ void load (uint32_t (&words)[N], RowOf row_of) const
  {
    auto address = [&] (int x, int y) { return plane.data + x + (int64_t) y * (int) plane.pitch; };

    if (whole) {
#pragma unroll
      for (int i = 0; i < N; i++)
        words[i] = row_of (i) < 0 ? 0 : *(const uint32_t *) address (at[0], row_of (i));
      return;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
      const int y = row_of (i);
      auto byte = [&] (int x) { return (x | y) < 0 ? 0 : *address (x, y); };
      words[i] = pack_low_bytes (byte (at[0]), byte (at[1]), byte (at[2]), byte (at[3]));
    }
  }
};
