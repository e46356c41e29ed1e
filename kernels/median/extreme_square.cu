// Erosion by large squares. The windows of a thread's rows share their middle, and the rest is a
// running minimum from each end (van Herk; Gil and Werman). Across, the width doubles in each step.
#include "core/chain.cuh"
#include "median/minima.cuh"

constexpr int LEAST_THREADS = 256, MOST_THREADS = 512;

// For a side of more than ROWS.
template <typename Sample, int ROWS>
static __device__ __forceinline__ void
erode_down (Minima<Sample, ROWS> &minima, const Strip &strip, int top, int side, uint32_t invert)
{
  const int last = strip.plane.height - 1, shared_end = cuv_clamp (top + side - 1, 0, last);
  uint32_t upper[ROWS], lower[ROWS];
  Minima<Sample, 1> running;

  running.set (0, ~0u);
  // The last batch overlaps the one before it.
#pragma unroll 1
  for (int next = max (top + ROWS, 0); next < shared_end; next += ROWS) {
    const int first = max (min (next, shared_end + 1 - ROWS), max (top + ROWS - 1, 0));

    strip.load (upper, first + ROWS <= shared_end + 1, first,
        [&] (int i) { return max (min (first + i, shared_end), 0); });
#pragma unroll
    for (const uint32_t word : upper)
      running.lower (0, word ^ invert);
  }

  strip.load (upper, true, top, [&] (int i) { return max (min (top + i, last), 0); });
  strip.load (lower, true, shared_end, [&] (int i) { return max (min (shared_end + i, last), 0); });
#pragma unroll
  for (int i = ROWS - 1; i >= 0; i--) {
    minima.set (i, upper[i] ^ invert);
    minima.lower (i, i == ROWS - 1 ? running.row[0] : minima.row[i + 1]);
  }
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    running.lower (0, lower[i] ^ invert);
    minima.lower (i, running.row[0]);
  }
}

template <typename Sample, int ROWS>
static __global__ void
__launch_bounds__ (MOST_THREADS, 2) extreme_square_kernel (
    const __grid_constant__ Frame frame, const __grid_constant__ CuvWindow window)
{
  extern __shared__ Bytes<16> shared[];

  const CuvPlane &src = frame.src.plane[blockIdx.z], &dst = frame.dst.plane[blockIdx.z];
  const int halo = halo_words (window, src), step = cuv_pixel_bytes (&src), threads = blockDim.x;
  const int left = 4 * blockIdx.x * (threads - 2 * halo), y = blockIdx.y * ROWS;
  const int x = left + 4 * ((int) threadIdx.x - halo), row_bytes = cuv_row_bytes (&src);
  if (left >= row_bytes || y >= src.height)
    return;

  // Repeated edges change no minimum, so columns outside the plane stay at their highest.
  const bool inside = x >= 0 && x < row_bytes, needed = x < row_bytes + 4 * halo;
  const Strip strip (src, inside ? x : 0, CUV_BORDER_REPLICATE);
  const uint32_t invert = window.rank ? ~0u : 0;
  const int side = 2 * window.radius + 1;
  Minima<Sample, ROWS> minima;
  auto clear = [&] {
#pragma unroll
    for (int i = 0; i < ROWS; i++)
      minima.set (i, ~0u);
  };

  wait_for_previous ();
  if (inside)
    erode_down (minima, strip, y - window.radius, side, invert);
  else
    clear ();

  // Each has the minimum of `width` pixels from its own on.
  int width = 1;
#pragma unroll 1
  for (;; width *= 2) {
    if (needed)
      minima.offer (shared, threads);
    __syncthreads ();
    if (2 * width >= side)
      break;
    if (needed && (int) threadIdx.x + width * step / 4 < threads)
      minima.take (shared, threads, width * step);
    __syncthreads ();
  }
  if (x < left || x >= row_bytes || (int) threadIdx.x + halo >= threads)
    return;

  uint32_t alpha[ROWS] = {};
  clear ();
  minima.take (shared, threads, -window.radius * step);
  minima.take (shared, threads, (window.radius + 1 - width) * step);
  if (src.channels == 4)
    strip.load (alpha, [&] (int i) { return min (y + i, src.height - 1); });
  minima.store (dst, x, y, invert, [&] (int i) { return alpha[i]; });
}

template <int ROWS>
static bool
launch (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  const CuvPlane &widest = frame.src.plane[frame.src.n_planes - 1];
  const auto kernel = widest.bytes == 1 ? extreme_square_kernel<uint8_t, ROWS>
                                        : extreme_square_kernel<uint16_t, ROWS>;
  const int threads = halo_words (window, widest) <= 24 ? LEAST_THREADS : MOST_THREADS;

  return launch_chained (runner, kernel, erosion_grid (window, frame, threads, ROWS), threads,
      4 * ROWS * (threads + 1), frame, window);
}

bool
median_extreme_square (CuvRunner *runner, const CuvWindow &window, const Frame &frame)
{
  return pass_chroma (runner, frame) &&
      (window.radius < 8 ? launch<8> : launch<16>) (runner, window, frame);
}
