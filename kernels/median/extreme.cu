// Erosion by any shape. A thread keeps the minima of columns that grow by a row at each end.
// Whenever they are as tall as some columns of the window, it takes those from its neighbours, so
// the cost is in proportion to the side.
#include "median/minima.cuh"

constexpr int THREADS = 256, ROWS = 8;

// Each column's neighbours above and below already cover its new ends, except at the strip's.
template <typename Sample>
static __device__ __forceinline__ void
grow (Minima<Sample, ROWS> &columns, uint32_t above, uint32_t below)
{
  using Two = Pair<Sample>;

#pragma unroll
  for (int pair = 0; pair < Two::PER_WORD; pair++) {
    Two before = Two::at (above, 0, pair);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      const Two old = columns.row[i][pair];
      const Two after = i + 1 < ROWS ? columns.row[i + 1][pair] : Two::at (below, 0, pair);
      columns.row[i][pair] = lesser (lesser (before, old), after);
      before = old;
    }
  }
}

template <typename Sample>
static __global__ void
__launch_bounds__ (THREADS)
    extreme_kernel (const __grid_constant__ Frame frame, const __grid_constant__ CuvWindow window)
{
  __shared__ Bytes<16> shared[ROWS / 4 * (THREADS + 1)];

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
  Minima<Sample, ROWS> columns;

  strip.load (own, rows (y, 1));
  strip.load (ends, rows (y - 1, ROWS + 1));
#pragma unroll
  for (int i = 0; i < ROWS; i++)
    columns.set (i, own[i] ^ invert);
  Minima<Sample, ROWS> result = columns;

  for (int dx = window.radius, reach = 0; dx >= 0;) {
    for (; reach < window.reach[dx]; reach++) {
      const uint32_t above = ends[0] ^ invert, below = ends[1] ^ invert;
      if (reach + 1 < window.radius)
        strip.load (ends, rows (y - reach - 2, ROWS + 2 * reach + 3));
      grow (columns, above, below);
    }

    if (dx < window.radius)
      __syncthreads ();
    columns.offer (shared, THREADS);
    __syncthreads ();
    for (; dx >= 0 && window.reach[dx] == reach; dx--) {
      if (writes)
        result.take (shared, THREADS, dx * step);
      if (writes && dx)
        result.take (shared, THREADS, -dx * step);
    }
  }

  if (writes)
    result.store (dst, x, y, invert, [&] (int i) { return own[i]; });
}

bool
median_extreme (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  const CuvPlane &first = frame.src.plane[0];
  const auto kernel = first.bytes == 1 ? extreme_kernel<uint8_t> : extreme_kernel<uint16_t>;

  if (!pass_chroma (runner, frame))
    return false;
  kernel<<<erosion_grid (window, frame, THREADS, ROWS), THREADS, 0, runner->stream>>> (
      frame, window);
  return CUV_LAUNCHED (runner);
}
