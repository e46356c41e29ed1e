// Small square windows. A thread slides down a strip that is four bytes wide and holds the window
// in registers, so each row is fetched and prepared once for all the outputs that it touches.
#pragma once

#include "core/tile.cuh"

constexpr int STRIPS_ACROSS = TILE_WIDTH / 4;

// One row of a strip, with the neighbours that SIZE taps over C channels reach.
template <int SIZE, int C>
struct StripRow {
  static constexpr int REACH = SIZE / 2 * C, SIDE_WORDS = (REACH + 3) / 4;
  uint32_t word[2 * SIDE_WORDS + 1];

  // The byte of `word` that is tap `tap` for the strip's sample `sample`.
  static __device__ constexpr int index (int sample, int tap)
  {
    return 4 * SIDE_WORDS - REACH + sample + tap * C;
  }
};

// Window<C> has SIZE, ROWS (per thread) and UNROLL, push (StripRow), which moves it down a row, and
// result (), the four output bytes.
template <template <int> class Window>
struct WindowShape {
  static constexpr int SIZE = Window<1>::SIZE, ROWS = Window<1>::ROWS;
  static constexpr int THREADS = 128, HEIGHT = THREADS / STRIPS_ACROSS * ROWS;
  static constexpr int HALO = 16, PITCH = TILE_WIDTH + 2 * HALO;
};

template <typename Shape, int C, typename Window>
static __device__ __forceinline__ void
slide (const Tile<Shape::HEIGHT, Shape::THREADS> &tile, const Bytes<16> *shared, Window window)
{
  using Row = StripRow<Shape::SIZE, C>;
  const int strip = threadIdx.x % STRIPS_ACROSS, top = threadIdx.x / STRIPS_ACROSS * Shape::ROWS;
  const int x = tile.x + 4 * strip, count = tile.row_bytes - x;
  const int rows = tile.src.height - tile.y - top;
  if (count <= 0 || rows <= 0)
    return;

  const uint32_t *from = (const uint32_t *) shared + (top * Shape::PITCH + Shape::HALO) / 4 + strip;
  auto push = [&] (int row) {
    Row samples;
#pragma unroll
    for (int i = 0; i <= 2 * Row::SIDE_WORDS; i++)
      samples.word[i] = from[row * (Shape::PITCH / 4) + i - Row::SIDE_WORDS];
    window.push (samples);
  };

#pragma unroll
  for (int row = 0; row < Shape::SIZE - 1; row++)
    push (row);

  const ptrdiff_t pitch = tile.dst.pitch;
  uint8_t *to = cuv_row (&tile.dst, tile.y + top) + x;
  const bool whole_words =
      count >= 4 && rows >= Shape::ROWS && is_aligned (to, 4) && pitch % 4 == 0;
#pragma unroll Window::UNROLL
  for (int row = 0; row < Shape::ROWS; row++, to += pitch) {
    push (row + Shape::SIZE - 1);
    const uint32_t result = window.result ();
    if (whole_words)
      *(uint32_t *) to = result;
    else if (row < rows)
      store_bytes (to, Bytes<4>{ { result } }, count);
  }
}

template <template <int> class Window, typename Params>
static __global__ void
__launch_bounds__ (WindowShape<Window>::THREADS) window_kernel (
    const __grid_constant__ Frame frame, const __grid_constant__ Params params, CuvBorder border)
{
  using Shape = WindowShape<Window>;
  constexpr int RADIUS = Shape::SIZE / 2, ROWS = Shape::HEIGHT + 2 * RADIUS;
  __shared__ Bytes<16> shared[ROWS * Shape::PITCH / 16];

  const Tile<Shape::HEIGHT, Shape::THREADS> tile (frame);
  if (tile.pass (frame.chroma))
    return;
  tile.stage (shared, tile.y - RADIUS, ROWS, Shape::HALO, RADIUS * tile.src.channels, border);
  if (tile.src.channels == 1)
    slide<Shape, 1> (tile, shared, Window<1>{ params });
  else
    slide<Shape, 2> (tile, shared, Window<2>{ params });
}

// Each thread's window is made from params.
template <template <int> class Window, typename Params>
static void
launch_window (CuvRunner *runner, const Frame &frame, const Params &params, CuvBorder border)
{
  using Shape = WindowShape<Window>;
  window_kernel<Window>
      <<<tile_grid (&frame.src, Shape::HEIGHT), Shape::THREADS, 0, runner->stream>>> (
          frame, params, border);
}
