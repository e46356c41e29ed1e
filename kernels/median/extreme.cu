// Erosion, and dilation as the erosion of the inverted picture. A thread keeps the minima of
// columns that grow by a row at each end. Whenever they are as tall as some columns of the window,
// it takes those from its neighbours, so any shape costs in proportion to its side.
#include "core/strip.cuh"
#include "median/methods.cuh"
#include "median/pair.cuh"

// Each thread has four bytes of ROWS rows. Those in the halo only serve their neighbours.
constexpr int THREADS = 256, ROWS = 8;

static __host__ __device__ int
halo_words (const CuvWindow &window, const CuvPlane &plane)
{
  return cuv_div_up (window.radius * cuv_pixel_bytes (&plane), 4);
}

template <typename Sample>
struct Minima {
  using Two = Pair<Sample>;
  Two row[ROWS][Two::PER_WORD];

  __device__ __forceinline__ void set (int i, uint32_t word)
  {
#pragma unroll
    for (int pair = 0; pair < Two::PER_WORD; pair++)
      row[i][pair] = Two::at (word, 0, pair);
  }

  // Each column's neighbours above and below already cover its new ends, except at the strip's.
  __device__ __forceinline__ void grow (uint32_t above, uint32_t below)
  {
#pragma unroll
    for (int pair = 0; pair < Two::PER_WORD; pair++) {
      Two before = Two::at (above, 0, pair);
#pragma unroll
      for (int i = 0; i < ROWS; i++) {
        const Two old = row[i][pair];
        const Two after = i + 1 < ROWS ? row[i + 1][pair] : Two::at (below, 0, pair);
        row[i][pair] = lesser (lesser (before, old), after);
        before = old;
      }
    }
  }

  // Takes in the block's columns from `offset` bytes to the right of this thread's.
  __device__ __forceinline__ void take (const Bytes<16> (*columns)[THREADS + 1], int offset)
  {
    const int word = threadIdx.x + (offset >> 2);
#pragma unroll
    for (int top = 0; top < ROWS; top += 4) {
      const Bytes<16> first = columns[top / 4][word], second = columns[top / 4][word + 1];
#pragma unroll
      for (int i = 0; i < 4; i++)
#pragma unroll
        for (int pair = 0; pair < Two::PER_WORD; pair++)
          row[top + i][pair] = lesser (
              row[top + i][pair], Two::at (first.word[i], second.word[i], (offset & 3) + pair));
    }
  }

  __device__ __forceinline__ uint32_t word (int i) const
  {
    return Two::join (row[i]);
  }
};

template <typename Sample>
static __global__ void
__launch_bounds__ (THREADS)
    extreme_kernel (const __grid_constant__ Frame frame, const __grid_constant__ CuvWindow window)
{
  __shared__ Bytes<16> shared[ROWS / 4][THREADS + 1];

  const CuvPlane &src = frame.src.plane[blockIdx.z], &dst = frame.dst.plane[blockIdx.z];
  const int halo = halo_words (window, src), step = cuv_pixel_bytes (&src);
  const int left = 4 * blockIdx.x * (THREADS - 2 * halo), y = blockIdx.y * ROWS;
  const int x = left + 4 * ((int) threadIdx.x - halo), row_bytes = cuv_row_bytes (&src);
  if (left >= row_bytes || y >= src.height)
    return;

  const bool writes = x >= left && x < row_bytes && threadIdx.x + halo < THREADS;
  const uint32_t invert = window.rank ? ~0u : 0;
  const Strip strip (src, x < row_bytes + 4 * halo ? x : 0, CUV_BORDER_REPLICATE);
  auto rows = [&] (int first, int apart) {
    return [=, last = src.height - 1] (int i) { return max (min (first + i * apart, last), 0); };
  };
  uint32_t own[ROWS], ends[2];
  Minima<Sample> columns;

  strip.load (own, rows (y, 1));
  strip.load (ends, rows (y - 1, ROWS + 1));
#pragma unroll
  for (int i = 0; i < ROWS; i++)
    columns.set (i, own[i] ^ invert);
  Minima<Sample> result = columns;

  for (int dx = window.radius, reach = 0; dx >= 0;) {
    for (; reach < window.reach[dx]; reach++) {
      const uint32_t above = ends[0] ^ invert, below = ends[1] ^ invert;
      if (reach + 1 < window.radius)
        strip.load (ends, rows (y - reach - 2, ROWS + 2 * reach + 3));
      columns.grow (above, below);
    }

    if (dx < window.radius)
      __syncthreads ();
#pragma unroll
    for (int i = 0; i < ROWS; i += 4)
      shared[i / 4][threadIdx.x] = { { columns.word (i), columns.word (i + 1), columns.word (i + 2),
          columns.word (i + 3) } };
    __syncthreads ();
    for (; dx >= 0 && window.reach[dx] == reach; dx--) {
      if (writes)
        result.take (shared, dx * step);
      if (writes && dx)
        result.take (shared, -dx * step);
    }
  }

  const Significant<Sample> significant (src);
  const bool whole = x + 4 <= row_bytes && is_aligned (dst.data, 4) && dst.pitch % 4 == 0;
  uint8_t *to = cuv_row (&dst, y) + x;
#pragma unroll
  for (int i = 0; i < ROWS; i++, to += dst.pitch) {
    const uint32_t word = __byte_perm (
        significant (result.word (i) ^ invert), own[i], src.channels == 4 ? 0x7210 : 0x3210);
    if (!writes || y + i >= src.height)
      return;
    if (whole)
      *(uint32_t *) to = word;
    else
      store_bytes (to, Bytes<4>{ { word } }, row_bytes - x);
  }
}

bool
median_extreme (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  const CuvPlane &first = frame.src.plane[0];
  const auto kernel = first.bytes == 1 ? extreme_kernel<uint8_t> : extreme_kernel<uint16_t>;
  dim3 grid (1, cuv_div_up (first.height, ROWS), cuv_filtered_planes (frame.chroma, &frame.src));

  if (!pass_chroma (runner, frame))
    return false;
  for (const CuvPlane *plane = frame.src.plane; plane < frame.src.plane + grid.z; plane++)
    grid.x = max ((int) grid.x,
        cuv_div_up (cuv_row_bytes (plane), 4 * (THREADS - 2 * halo_words (window, *plane))));
  kernel<<<grid, THREADS, 0, runner->stream>>> (frame, window);
  return CUV_LAUNCHED (runner);
}
