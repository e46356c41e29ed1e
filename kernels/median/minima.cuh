// What the kernels of erosion share. Dilation is the erosion of the inverted picture.
#pragma once

#include "core/strip.cuh"
#include "median/methods.cuh"
#include "median/pair.cuh"

static __host__ __device__ int
halo_words (const CuvWindow &window, const CuvPlane &plane)
{
  return cuv_div_up (window.radius * cuv_pixel_bytes (&plane), 4);
}

// Each thread has four bytes of some rows. Those in the halo only serve their neighbours.
static inline dim3
erosion_grid (const CuvWindow &window, const Frame &frame, int threads, int rows)
{
  dim3 grid (1, cuv_div_up (frame.src.plane[0].height, rows),
      cuv_filtered_planes (frame.chroma, &frame.src));

  for (const CuvPlane *plane = frame.src.plane; plane < frame.src.plane + grid.z; plane++)
    grid.x = max ((int) grid.x,
        cuv_div_up (cuv_row_bytes (plane), 4 * (threads - 2 * halo_words (window, *plane))));
  return grid;
}

// Threads exchange these through `columns`: for every four rows, threads + 1 entries.
template <typename Sample, int ROWS>
struct Minima {
  using Two = Pair<Sample>;
  Two row[ROWS][Two::PER_WORD];

  __device__ __forceinline__ void set (int i, uint32_t word)
  {
#pragma unroll
    for (int pair = 0; pair < Two::PER_WORD; pair++)
      row[i][pair] = Two::at_known (word, 0, pair);
  }

  __device__ __forceinline__ void lower (int i, const Two (&other)[Two::PER_WORD])
  {
#pragma unroll
    for (int pair = 0; pair < Two::PER_WORD; pair++)
      row[i][pair] = lesser (row[i][pair], other[pair]);
  }

  __device__ __forceinline__ void lower (int i, uint32_t word)
  {
    Minima<Sample, 1> other;

    other.set (0, word);
    lower (i, other.row[0]);
  }

  __device__ __forceinline__ uint32_t word (int i) const
  {
    return Two::join (row[i]);
  }

  __device__ __forceinline__ void offer (Bytes<16> *columns, int threads) const
  {
#pragma unroll
    for (int i = 0; i < ROWS; i += 4)
      columns[i / 4 * (threads + 1) + threadIdx.x] = { { word (i), word (i + 1), word (i + 2),
          word (i + 3) } };
  }

  // Takes in the block's columns from `offset` bytes to the right of this thread's.
  __device__ __forceinline__ void take (const Bytes<16> *columns, int threads, int offset)
  {
    columns += (int) threadIdx.x + (offset >> 2);
#pragma unroll
    for (int top = 0; top < ROWS; top += 4, columns += threads + 1) {
      const Bytes<16> first = columns[0], second = offset & 3 ? columns[1] : first;
#pragma unroll
      for (int i = 0; i < 4; i++)
#pragma unroll
        for (int pair = 0; pair < Two::PER_WORD; pair++)
          row[top + i][pair] = lesser (
              row[top + i][pair], Two::at (first.word[i], second.word[i], (offset & 3) + pair));
    }
  }

  // alpha (i) is the source's word in row i, for planes of four channels.
  template <typename Alpha>
  __device__ __forceinline__ void store (
      const CuvPlane &dst, int x, int y, uint32_t invert, Alpha alpha) const
  {
    const Significant<Sample> significant (dst);
    const int count = cuv_row_bytes (&dst) - x, rows = dst.height - y;
    const bool whole = count >= 4 && is_aligned (dst.data, 4) && dst.pitch % 4 == 0;
    const uint32_t select = dst.channels == 4 ? 0x7210 : 0x3210;
    uint8_t *to = cuv_row (&dst, y) + x;

#pragma unroll
    for (int i = 0; i < ROWS && i < rows; i++, to += dst.pitch) {
      const uint32_t result = __byte_perm (significant (word (i) ^ invert), alpha (i), select);

      if (whole)
        *(uint32_t *) to = result;
      else
        store_bytes (to, Bytes<4>{ { result } }, count);
    }
  }
};
