// Filters as a grid of tiles: blockIdx.z is the plane, so a frame takes one launch. Horizontal
// positions count bytes, which makes interleaved channels a matter of the distance between taps.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "core/bytes.cuh"
#include "core/runner.h"

constexpr int TILE_WIDTH = 256;

struct Frame {
  CuvImage src, dst;
  CuvChroma chroma;
};

// cuv_border_index for a byte position in a row.
static __device__ __forceinline__ int
border_byte (const CuvPlane &plane, int at, CuvBorder border)
{
  if (at >= 0 && at < cuv_row_bytes (&plane))
    return at;
  const int step = cuv_pixel_bytes (&plane), byte = (at % step + step) % step;
  const int pixel = cuv_border_index ((at - byte) / step, plane.width, border);
  return pixel < 0 ? -1 : pixel * step + byte;
}

// Clears the bits below a plane's depth and saturates those above it, in a word of samples.
template <typename Sample>
struct Significant {
  uint32_t largest;

  __device__ explicit Significant (const CuvPlane &plane)
      : largest (0x10001u * (cuv_full_scale (&plane) << plane.shift))
  {
  }

  __device__ uint32_t operator() (uint32_t word) const
  {
    return sizeof (Sample) == 1 ? word : __vminu2 (word, largest) & largest;
  }
};

static inline dim3
tile_grid (const CuvImage *image, int tile_height, int tile_width = TILE_WIDTH)
{
  dim3 grid (1, cuv_div_up (image->plane[0].height, tile_height), image->n_planes);
  for (int i = 0; i < image->n_planes; i++)
    grid.x = max ((int) grid.x, cuv_div_up (cuv_row_bytes (&image->plane[i]), tile_width));
  return grid;
}

// The part of a frame that this block writes. Blocks are one-dimensional. A tile has up
// to HEIGHT rows.
template <int HEIGHT, int THREADS>
struct Tile {
  const CuvPlane &src, &dst;
  const int x, y, own_rows, row_bytes;

  __device__ explicit Tile (const Frame &frame, int rows = HEIGHT)
      : src (frame.src.plane[blockIdx.z]), dst (frame.dst.plane[blockIdx.z]),
        x (blockIdx.x * TILE_WIDTH), y (blockIdx.y * rows), own_rows (rows),
        row_bytes (cuv_row_bytes (&src))
  {
  }

  // Calls map (Bytes<16>, x, y) on the tile's samples and stores what it returns.
  template <typename Map>
  __device__ void map (Map map) const
  {
    constexpr int ACROSS = TILE_WIDTH / 16, DOWN = THREADS / ACROSS,
                  STEPS = (HEIGHT + DOWN - 1) / DOWN;
    const int left = x + threadIdx.x % ACROSS * 16, top = y + threadIdx.x / ACROSS;
    const int bottom = min (y + own_rows, src.height);
    Bytes<16> bytes[STEPS];

    // All loads come first, so that their latencies overlap.
#pragma unroll
    for (int i = 0; i < STEPS; i++)
      if (left < row_bytes && top + i * DOWN < bottom)
        bytes[i] = load_bytes<16> (cuv_row (&src, top + i * DOWN) + left, row_bytes - left);
#pragma unroll
    for (int i = 0; i < STEPS; i++)
      if (left < row_bytes && top + i * DOWN < bottom)
        store_bytes (cuv_row (&dst, top + i * DOWN) + left, map (bytes[i], left, top + i * DOWN),
            row_bytes - left);
  }

  __device__ bool outside () const
  {
    return x >= row_bytes || y >= src.height;
  }

  // Deals with tiles that need no filtering. True if nothing is left to do.
  __device__ bool pass (CuvChroma chroma) const
  {
    if (outside ())
      return true;
    if (blockIdx.z == 0 || chroma == CUV_CHROMA_FILTER)
      return false;

    const uint32_t gray = src.bytes == 1 ? 0x80808080 : 0x10001u << (src.depth + src.shift - 1);
    map ([=] (Bytes<16> bytes, int, int) {
      return chroma == CUV_CHROMA_KEEP ? bytes : Bytes<16>{ { gray, gray, gray, gray } };
    });
    return true;
  }

  // Fills shared memory with `rows` rows of the source from row `top`, borders included, and
  // synchronises the block. Each row starts `halo` bytes left of the tile and ends as far right of
  // it; halo is a multiple of 16. Outside the plane only `reach` bytes on each side are filled.
  __device__ __forceinline__ void stage (
      Bytes<16> *shared, int top, int rows, int halo, int reach, CuvBorder border) const
  {
    const int pitch = TILE_WIDTH + 2 * halo, across = pitch / 16, left = x - halo;
    const int whole = row_bytes / 16 * 16;

    // A thread keeps to one column, which leaves little to work out for each row.
    const int down = max (THREADS / across, 1), height = src.height;
    const ptrdiff_t src_pitch = src.pitch;
    const bool aligned = is_aligned (src.data, 16) && src_pitch % 16 == 0;
    for (int i = threadIdx.x; i < down * across; i += THREADS) {
      const int from_x = left + i % across * 16, first = i / across;
      const uint8_t *column = src.data + from_x;
      if (from_x < 0 || from_x >= whole)
        continue;

      if (aligned && top >= 0 && top + rows <= height) {
        for (int row = 0; row < rows; row += down)
          if (first + row < rows)
            __pipeline_memcpy_async (
                &shared[i + row * across], column + (top + first + row) * src_pitch, 16);
        continue;
      }
#pragma unroll 1
      for (int row = 0; first + row < rows; row += down) {
        const int from_y = cuv_border_index (top + first + row, height, border);
        if (aligned && from_y >= 0)
          __pipeline_memcpy_async (&shared[i + row * across], column + from_y * src_pitch, 16);
        else
          shared[i + row * across] =
              from_y < 0 ? Bytes<16>{} : load_bytes<16> (column + from_y * src_pitch);
      }
    }
    __pipeline_commit ();

    // What is left goes byte by byte: the left border, then the row's ragged end and right border.
    const int n_left = max (0, min (reach, -left));
    const int n_edge = n_left + max (0, min (row_bytes + reach, left + pitch) - whole);
    const int edge_down = n_edge ? max (THREADS / n_edge, 1) : 0;
    for (int i = threadIdx.x; i < edge_down * n_edge; i += THREADS) {
      constexpr int AHEAD = 4;
      const int at = i % n_edge - n_left + (i % n_edge < n_left ? 0 : whole);
      const int from_x = border_byte (src, at, border);

#pragma unroll 1
      for (int first = i / n_edge; first < rows; first += AHEAD * edge_down) {
        uint8_t bytes[AHEAD];
#pragma unroll
        for (int j = 0, row = first; j < AHEAD; j++, row += edge_down)
          if (row < rows)
            bytes[j] = sample (from_x, cuv_border_index (top + row, height, border));
#pragma unroll
        for (int j = 0, row = first; j < AHEAD; j++, row += edge_down)
          if (row < rows)
            ((uint8_t *) shared)[row * pitch + at - left] = bytes[j];
      }
    }
    __pipeline_wait_prior (0);
    __syncthreads ();
  }

  // Negative positions stand for a border of zeros.
  __device__ uint8_t sample (int from_x, int from_y) const
  {
    return from_x < 0 || from_y < 0 ? 0 : cuv_row (&src, from_y)[from_x];
  }
};
