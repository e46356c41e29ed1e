// Small windows. A thread slides down a strip that is four bytes wide and holds the window
// in registers, so each row is fetched and prepared once for all the outputs that it touches.
#pragma once

#include "core/tile.cuh"

constexpr int STRIPS_ACROSS = TILE_WIDTH / 4;

// One row of a strip, with the neighbours that SIZE taps over C channels reach.
template <int SIZE, typename Sample, int C>
struct StripRow {
  static constexpr int BYTES = sizeof (Sample), SAMPLES = 4 / BYTES;
  static constexpr int REACH = SIZE / 2 * C * BYTES, SIDE_WORDS = (REACH + 3) / 4;
  uint32_t word[2 * SIDE_WORDS + 1];

  // The byte of `word` where tap `tap` of the strip's sample `sample` starts.
  static __device__ constexpr int index (int sample, int tap)
  {
    return 4 * SIDE_WORDS - REACH + (sample + tap * C) * BYTES;
  }
};

// A Filter has WIDTH, HEIGHT, UNROLL and Window<Sample, C>, which is made from it and has push
// (StripRow), which moves it down a row, and result (), the four output bytes.
constexpr int STRIP_ROWS = 16, WINDOW_THREADS = 128;
constexpr int WINDOW_HEIGHT = WINDOW_THREADS / STRIPS_ACROSS * STRIP_ROWS;
template <typename Filter, typename Sample, int C>
constexpr int WINDOW_HALO = (StripRow < Filter::WIDTH, Sample, C == 1 ? 2 : C > ::REACH + 15) / 16 *
    16;
using WindowTile = Tile<WINDOW_HEIGHT, WINDOW_THREADS>;

template <typename Sample, int C, int HALO, typename Filter>
static __device__ __forceinline__ void
slide (const WindowTile &tile, const Bytes<16> *shared, const Filter &filter)
{
  using Row = StripRow<Filter::WIDTH, Sample, C>;
  constexpr int WORDS = (TILE_WIDTH + 2 * HALO) / 4;
  const int strip = threadIdx.x % STRIPS_ACROSS, top = threadIdx.x / STRIPS_ACROSS * STRIP_ROWS;
  const int x = tile.x + 4 * strip, count = tile.row_bytes - x;
  const int rows = tile.src.height - tile.y - top;
  if (count <= 0 || rows <= 0)
    return;

  typename Filter::template Window<Sample, C> window{ filter };
  const Significant<Sample> significant (tile.src);
  const uint32_t *from = (const uint32_t *) shared + top * WORDS + HALO / 4 + strip;
  auto push = [&] (int row) {
    Row samples;
#pragma unroll
    for (int i = 0; i <= 2 * Row::SIDE_WORDS; i++)
      samples.word[i] = significant (from[row * WORDS + i - Row::SIDE_WORDS]);
    window.push (samples);
  };
  auto next = [&] (int row) {
    push (row + Filter::HEIGHT - 1);
    return C == 4 ? __byte_perm (window.result (), from[(row + Filter::HEIGHT / 2) * WORDS], 0x7210)
                  : window.result ();
  };

#pragma unroll
  for (int row = 0; row < Filter::HEIGHT - 1; row++)
    push (row);

  const ptrdiff_t pitch = tile.dst.pitch;
  uint8_t *to = cuv_row (&tile.dst, tile.y + top) + x;
  const bool whole_words = count >= 4 && is_aligned (to, 4) && pitch % 4 == 0;
  if (Filter::UNROLL > 1 && whole_words && rows >= STRIP_ROWS) {
#pragma unroll Filter::UNROLL
    for (int row = 0; row < STRIP_ROWS; row++, to += pitch)
      *(uint32_t *) to = next (row);
    return;
  }
#pragma unroll 1
  for (int row = 0; row < min (rows, STRIP_ROWS); row++, to += pitch) {
    const uint32_t word = next (row);
    if (whole_words)
      *(uint32_t *) to = word;
    else
      store_bytes (to, Bytes<4>{ { word } }, count);
  }
}

// C is the channels of the first plane. With 1, the others may have 2.
template <typename Sample, int C, typename Filter>
static __global__ void
__launch_bounds__ (WINDOW_THREADS) window_kernel (
    const __grid_constant__ Frame frame, const __grid_constant__ Filter filter, CuvBorder border)
{
  constexpr int ROWS = WINDOW_HEIGHT + Filter::HEIGHT - 1, HALO = WINDOW_HALO<Filter, Sample, C>;
  __shared__ Bytes<16> shared[ROWS * (TILE_WIDTH + 2 * HALO) / 16];

  const WindowTile tile (frame);
  if (tile.pass (frame.chroma))
    return;
  tile.stage (shared, tile.y - Filter::HEIGHT / 2, ROWS, HALO,
      Filter::WIDTH / 2 * cuv_pixel_bytes (&tile.src), border);
  if (C > 1 || tile.src.channels == 1)
    slide<Sample, C, HALO> (tile, shared, filter);
  else if constexpr (C == 1)
    slide<Sample, 2, HALO> (tile, shared, filter);
}

template <typename Filter>
static bool
launch_window (CuvRunner *runner, const Frame &frame, const Filter &filter, CuvBorder border)
{
  const CuvPlane &first = frame.src.plane[0];
  const auto kernel = first.bytes == 2 ? window_kernel<uint16_t, 1, Filter>
      : first.channels == 1            ? window_kernel<uint8_t, 1, Filter>
      : first.channels == 3            ? window_kernel<uint8_t, 3, Filter>
                                       : window_kernel<uint8_t, 4, Filter>;

  kernel<<<tile_grid (&frame.src, WINDOW_HEIGHT), WINDOW_THREADS, 0, runner->stream>>> (
      frame, filter, border);
  return CUV_LAUNCHED (runner);
}
