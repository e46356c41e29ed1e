// Small windows. A thread slides down a strip that is four bytes wide and holds the window
// in registers, so each row is fetched and prepared once for all the outputs that it touches.
#pragma once

#include <limits.h>

#include "core/chain.cuh"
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

  __device__ __forceinline__ uint32_t at (int sample, int tap) const
  {
    return sample_at<Sample> (word[index (sample, tap) / 4], index (sample, tap) % 4 / BYTES);
  }
};

// A Filter has:
// - WIDTH and HEIGHT;
// - ROWS, of a strip at most. Longer ones share the cost of filling the window, and shorter ones
//   give more threads;
// - Window<Sample, C>, which is made from it and has push (StripRow), which moves it down a row,
//   and result (), the four output bytes.
//
// Filters with strips this short take about as long as their loads. Away from the edges they skip
// shared memory and its barrier, so that arithmetic starts with the first row to arrive.
constexpr int LIGHT_ROWS = 12;

template <typename Filter>
struct WindowShape {
  static constexpr int STRIPS_DOWN = Filter::ROWS <= 16 ? 2 : 1;
  static constexpr int THREADS = STRIPS_DOWN * STRIPS_ACROSS, HEIGHT = STRIPS_DOWN * Filter::ROWS;
  using Tile = ::Tile<HEIGHT, THREADS>;
};

// word_at (i) is word i of a row, counted from the strip's own.
template <typename Row, typename Window, typename Sample, typename WordAt>
static __device__ __forceinline__ void
push_row (Window &window, const Significant<Sample> &significant, WordAt word_at)
{
  Row samples;
#pragma unroll
  for (int i = 0; i <= 2 * Row::SIDE_WORDS; i++)
    samples.word[i] = significant (word_at (i - Row::SIDE_WORDS));
  window.push (samples);
}

// For a tile whose windows all lie inside planes that are aligned to words.
template <typename Sample, int C, typename Filter>
static __device__ __forceinline__ void
slide_inside (const CuvPlane &src, const CuvPlane &dst, int x, int y, const Filter &filter)
{
  using Row = StripRow<Filter::WIDTH, Sample, C>;
  constexpr int REACH = Filter::HEIGHT / 2;
  typename Filter::template Window<Sample, C> window{ filter };
  const Significant<Sample> significant (src);
  const ptrdiff_t src_pitch = src.pitch, dst_pitch = dst.pitch;
  const uint8_t *from = cuv_row (&src, y - REACH) + x;
  uint8_t *to = cuv_row (&dst, y) + x;
  Row rows[Filter::ROWS + 2 * REACH];

#pragma unroll
  for (int row = 0; row < Filter::ROWS + 2 * REACH; row++, from += src_pitch)
#pragma unroll
    for (int i = 0; i <= 2 * Row::SIDE_WORDS; i++)
      rows[row].word[i] = __ldg ((const uint32_t *) from + i - Row::SIDE_WORDS);
#pragma unroll
  for (int row = 0; row < Filter::ROWS + 2 * REACH; row++) {
    push_row<Row> (
        window, significant, [&] (int i) { return rows[row].word[Row::SIDE_WORDS + i]; });
    if (row >= 2 * REACH) {
      *(uint32_t *) to = C == 4
          ? with_alpha (window.result (), rows[row - REACH].word[Row::SIDE_WORDS])
          : window.result ();
      to += dst_pitch;
    }
  }
}

// `from` is the strip's first word in shared memory, whose rows have WORDS.
template <typename Sample, int C, int WORDS, typename Filter>
static __device__ __forceinline__ void
slide_staged (
    const uint32_t *from, const CuvPlane &dst, int x, int y, int strip_rows, const Filter &filter)
{
  const int count = cuv_row_bytes (&dst) - x, rows = min (dst.height - y, strip_rows);
  if (count <= 0 || rows <= 0)
    return;

  typename Filter::template Window<Sample, C> window{ filter };
  const Significant<Sample> significant (dst);
  const ptrdiff_t pitch = dst.pitch;
  uint8_t *to = cuv_row (&dst, y) + x;
  const bool whole_words = count >= 4 && is_aligned (to, 4) && pitch % 4 == 0;

  auto push = [&] {
    push_row<StripRow<Filter::WIDTH, Sample, C>> (
        window, significant, [&] (int i) { return from[i]; });
  };

  // Filling a window in straight code drops the sums of outputs above the strip. For a tall one
  // that would overflow the instruction cache.
  constexpr int FILLED = Filter::HEIGHT <= 7 ? Filter::HEIGHT - 1 : 0;
#pragma unroll
  for (int row = 0; row < FILLED; row++, from += WORDS)
    push ();
#pragma unroll 1
  for (int row = FILLED + 1 - Filter::HEIGHT; row < rows; row++, from += WORDS) {
    push ();
    if (!FILLED && row < 0)
      continue;

    const uint32_t word = C == 4
        ? with_alpha (window.result (), from[-(Filter::HEIGHT / 2) * WORDS])
        : window.result ();
    if (whole_words)
      *(uint32_t *) to = word;
    else
      store_bytes (to, Bytes<4>{ { word } }, count);
    to += pitch;
  }
}

// Staging would take more registers than the smallest filters do, and leave room for fewer blocks'
// loads. Turing has no room for more in any case.
template <typename Filter>
static __host__ __device__ constexpr int
least_blocks (int pixel_bytes)
{
  const bool small =
      pixel_bytes == 1 && Filter::ROWS == LIGHT_ROWS && Filter::WIDTH <= 5 && Filter::HEIGHT <= 5;
#if __CUDA_ARCH__ >= 800
  return small ? 12 : 0;
#else
  return small ? 8 : 0;
#endif
}

// Passing and staging are half of a small filter's code, and so of the time that it takes to build.
// As functions, all filters in a file share them. On planes of single bytes, frames take too little
// time to hide the calls.

template <typename AnyTile>
static __device__ __noinline__ void
pass_out_of_line (const Frame &frame, int rows)
{
  AnyTile (frame, rows).pass (frame.chroma);
}

template <typename AnyTile>
static __device__ __noinline__ void
stage_out_of_line (
    const Frame &frame, Bytes<16> *shared, int top, int rows, int halo, int reach, CuvBorder border)
{
  __builtin_assume (__isShared (shared));
  AnyTile (frame).stage (shared, top, rows, halo, reach, border);
}

// C is the channels of the first plane. With 1, the others may have 2.
template <typename Sample, int C, typename Filter>
static __global__ void
__launch_bounds__ (WindowShape<Filter>::THREADS, least_blocks<Filter> (C * sizeof (Sample)))
    window_kernel (const __grid_constant__ Frame frame, const __grid_constant__ Filter filter,
        CuvBorder border, int any_rows)
{
  using Shape = WindowShape<Filter>;
  constexpr int OTHER_C = C == 1 ? 2 : C, ROWS = Shape::HEIGHT + Filter::HEIGHT - 1;
  constexpr int HALO = (StripRow<Filter::WIDTH, Sample, OTHER_C>::REACH + 15) / 16 * 16;
  constexpr int WORDS = (TILE_WIDTH + 2 * HALO) / 4;
  constexpr bool INLINE_STAGE = C * sizeof (Sample) == 1,
                 INLINE_PASS = INLINE_STAGE && Filter::ROWS <= 16;
  __shared__ Bytes<16> shared[ROWS * WORDS / 4];

  const int rows = Filter::ROWS == LIGHT_ROWS ? LIGHT_ROWS : any_rows;
  const typename Shape::Tile tile (frame, Shape::STRIPS_DOWN * rows);
  const CuvPlane &src = tile.src, &dst = tile.dst;
  const int strip = threadIdx.x % STRIPS_ACROSS, down = threadIdx.x / STRIPS_ACROSS * rows;
  const int x = tile.x + 4 * strip, y = tile.y + down, top = tile.y - Filter::HEIGHT / 2;
  const bool usual = C > 1 || src.channels == 1;
  wait_for_previous ();
  if (INLINE_PASS ? tile.pass (frame.chroma) : tile.outside ())
    return;
  if (!INLINE_PASS && C == 1 && blockIdx.z > 0 && frame.chroma != CUV_CHROMA_FILTER)
    return pass_out_of_line<typename Shape::Tile> (frame, tile.own_rows);

  if constexpr (Filter::ROWS == LIGHT_ROWS) {
    if (tile.x >= HALO && tile.x + TILE_WIDTH + HALO <= tile.row_bytes && top >= 0 &&
        top + ROWS <= src.height &&
        ((uintptr_t) src.data | (uintptr_t) dst.data | src.pitch | dst.pitch) % 4 == 0)
      return usual ? slide_inside<Sample, C> (src, dst, x, y, filter)
                   : slide_inside<Sample, OTHER_C> (src, dst, x, y, filter);
  }

  const uint32_t *from = (const uint32_t *) shared + down * WORDS + HALO / 4 + strip;
  const int staged = tile.own_rows + Filter::HEIGHT - 1,
            reach = Filter::WIDTH / 2 * cuv_pixel_bytes (&src);
  if constexpr (INLINE_STAGE)
    tile.stage (shared, top, staged, HALO, reach, border);
  else
    stage_out_of_line<typename Shape::Tile> (frame, shared, top, staged, HALO, reach, border);
  if (usual)
    slide_staged<Sample, C, WORDS> (from, dst, x, y, rows, filter);
  else
    slide_staged<Sample, OTHER_C, WORDS> (from, dst, x, y, rows, filter);
}

// Long strips would leave a small frame too few warps for the GPU. A frame takes as long as the
// scheduler with the most warps needs for their rows, and a warp on its own cannot keep one busy.
template <typename Filter>
static int
choose_rows (const Frame &frame, int processors)
{
  using Shape = WindowShape<Filter>;
  int best = Filter::ROWS, least = INT_MAX;

  for (int rows = Filter::ROWS; rows >= 4 && Filter::ROWS != LIGHT_ROWS; rows -= 2) {
    int blocks = 0;
    for (int i = 0; i < cuv_filtered_planes (frame.chroma, &frame.src); i++)
      blocks += cuv_div_up (cuv_row_bytes (&frame.src.plane[i]), TILE_WIDTH) *
          cuv_div_up (frame.src.plane[i].height, Shape::STRIPS_DOWN * rows);

    const int warps = cuv_div_up (blocks * Shape::THREADS / 32, 4 * processors);
    const int time = (3 * warps + 1) * (rows + Filter::HEIGHT - 1);
    if (time < least) {
      least = time;
      best = rows;
    }
  }
  return best;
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

  if (!cuv_count_processors_cuda (runner))
    return false;

  using Shape = WindowShape<Filter>;
  const int rows = choose_rows<Filter> (frame, runner->processors);
  return launch_chained (runner, kernel, tile_grid (&frame.src, Shape::STRIPS_DOWN * rows),
      Shape::THREADS, 0, frame, filter, border, rows);
}
