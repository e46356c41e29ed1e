// A block makes a tile. It copies the window of the input that the tile's outline encloses to
// shared memory, with the border where it lies outside, and interpolates from there. A pixel that
// needs a sample outside the window takes the C version's path, so the window only has to be a good
// guess.
#include <cuda_pipeline.h>

#include "core/bytes.cuh"
#include "warp/pixel.h"

constexpr int THREADS = 128, TILE_WIDTH = 64;
// Blocks on a multiprocessor, which limits their registers. Turing has threads for only eight.
#if __CUDA_ARCH__ >= 800
constexpr int RESIDENT = 9;
#else
constexpr int RESIDENT = 8;
#endif
constexpr int GROUP = 8; // Pixels of a column that share their branches.
constexpr int RUN = 16;
constexpr int FARTHEST = CUV_MAX_SIDE * 5 / 4; // Of a window's edges, so that its size fits an int.

// Samples need no conversion instruction. As a float, a sample's bits are a subnormal number, which
// LIFT scales exactly to units of 1 / WHOLE. Adding 1 to such a value rounds it into its low bits.
constexpr float LIFT = 0x1p126f, WHOLE = 0x1p23f;

static __host__ __device__ constexpr int
tile_height (int pixel_bytes)
{
  return pixel_bytes <= 4 ? 32 : 16;
}

// Enough for a tile at any angle.
static __host__ __device__ constexpr int
window_bytes (int pixel_bytes)
{
  return (pixel_bytes == 1 ? 10 : pixel_bytes == 3 ? 18 : 24) << 10;
}

struct Job {
  CuvWarpPlane plane[CUV_MAX_PLANES];
};

struct Window {
  int left, top, width, height; // In pixels.
  int first_byte, runs; // Of a row of the input.
  int pitch;
  bool is_inside;
};

template <int PIXEL>
struct Shared {
  alignas (RUN) uint8_t input[window_bytes (PIXEL) + RUN]; // The last word may reach past a pixel.
  alignas (RUN) uint8_t output[tile_height (PIXEL) * TILE_WIDTH * PIXEL];
  Window window;
};

static __device__ __forceinline__ int
warp_min (int value)
{
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync (~0u, value);
#else
  for (int step = 16; step; step /= 2)
    value = min (value, __shfl_xor_sync (~0u, value, step));
  return value;
#endif
}

// For one warp, whose lanes try a grid of 8x4 points from corner to corner of the tile.
static __device__ __forceinline__ Window
find_window (const CuvWarpPlane &plane, CuvRect tile, int pixel_bytes, int taps)
{
  const int lane = threadIdx.x, before = taps / 2, after = taps / 2 + 2;
  float x, y;

  cuv_warp_positions (&plane.map, tile.x + (tile.width - 1) * (lane % 8) / 7,
      tile.y + (tile.height - 1) * (lane / 8) / 3, 1, &x, &y);

  const int column = __float2int_rd (cuv_warp_limit (x)), row = __float2int_rd (cuv_warp_limit (y));
  Window window;
  window.left = cuv_clamp (warp_min (column) - before, -FARTHEST, FARTHEST);
  window.top = cuv_clamp (warp_min (row) - before, -FARTHEST, FARTHEST);
  window.width = cuv_clamp (after - warp_min (-column), -FARTHEST, FARTHEST) - window.left;
  window.height = cuv_clamp (after - warp_min (-row), -FARTHEST, FARTHEST) - window.top;
  window.first_byte = window.left * pixel_bytes & -RUN;
  window.runs = cuv_div_up ((window.left + window.width) * pixel_bytes - window.first_byte, RUN);
  window.is_inside = window.left >= 0 && window.top >= 0 &&
      window.first_byte + window.runs * RUN <= cuv_row_bytes (&plane.src) &&
      window.top + window.height <= plane.src.height;
  // An odd number of runs spreads a column over the banks.
  window.pitch = (window.runs | 1) * RUN;
  if (window.width < taps || window.height < taps ||
      window.height * (window.pitch / RUN) > window_bytes (pixel_bytes) / RUN)
    window.width = window.height = window.runs = 0;
  return window;
}

// A run of the input with its border, from any byte of any row.
template <typename Sample, int C>
static __device__ __forceinline__ void
stage_with_border (const CuvWarpPlane &plane, int byte, int y, Sample *to)
{
  const CuvPlane &src = plane.src;
  const int row = cuv_border_index (y, src.height, plane.border);
  const Sample *from = (const Sample *) cuv_row (&src, max (row, 0));

  if (row >= 0 && byte >= 0 && byte + RUN <= cuv_row_bytes (&src)) {
    const uint8_t *start = (const uint8_t *) from + byte;

    if (is_aligned (start, RUN))
      __pipeline_memcpy_async (to, start, RUN);
    else
      *(Bytes<RUN> *) to = load_bytes<RUN> (start);
    return;
  }

  // Positive, so that the divisions round down.
  const unsigned first = byte / (int) sizeof (Sample) + 2 * FARTHEST * C;
  if (plane.border == CUV_BORDER_ZERO && (row < 0 || byte < 0 || byte >= cuv_row_bytes (&src))) {
#pragma unroll
    for (int c = 0; c < C; c++) {
      const Sample fill = plane.fill[(first + c) % C] << src.shift;
#pragma unroll
      for (int i = c; i < RUN / (int) sizeof (Sample); i += C)
        to[i] = fill;
    }
    return;
  }
#pragma unroll 4
  for (unsigned i = 0; i < RUN / sizeof (Sample); i++) {
    const int c = (first + i) % C,
              column = cuv_border_index (
                  (int) ((first + i) / C) - 2 * FARTHEST, src.width, plane.border);

    to[i] = row < 0 || column < 0 ? plane.fill[c] << src.shift : from[column * C + c];
  }
}

template <typename Sample, int C>
static __device__ __forceinline__ void
stage (const CuvWarpPlane &plane, const Window &window, uint8_t *input)
{
  const CuvPlane &src = plane.src;
  const float rows_per_run = __fdividef (1, window.runs);
  const auto for_each_run = [&] (auto visit) {
#pragma unroll 1
    for (int i = threadIdx.x; i < window.height * window.runs; i += THREADS) {
      const int row = (int) ((i + 0.5f) * rows_per_run);

      visit (row, (i - row * window.runs) * RUN);
    }
  };

  if (window.is_inside && is_aligned (src.data, RUN) && src.pitch % RUN == 0) {
    const uint8_t *corner = cuv_row (&src, window.top) + window.first_byte;

    for_each_run ([&] (int row, int byte) {
      __pipeline_memcpy_async (
          input + row * window.pitch + byte, corner + row * src.pitch + byte, RUN);
    });
  } else {
    for_each_run ([&] (int row, int byte) {
      stage_with_border<Sample, C> (plane, window.first_byte + byte, window.top + row,
          (Sample *) (input + row * window.pitch + byte));
    });
  }
  __pipeline_commit ();
  __pipeline_wait_prior (0);
}

// cuv_warp_weigh for each channel of the four pixels at this byte of the window.
template <int C>
static __device__ __forceinline__ void
weigh_pixels (const uint8_t *input, int pitch, unsigned at, float across, float down, float *values)
{
  uint32_t weights[2], sums[4] = {};

  cuv_warp_weights (across, down, weights);
#pragma unroll
  for (int j = 0; j < 2; j++) {
    const uint32_t *words = (const uint32_t *) (input + j * pitch + (at & ~3u));
    const uint32_t low = C == 4 ? words[0] : __funnelshift_r (words[0], words[1], 8 * at),
                   high = C == 4 ? words[1] : __funnelshift_r (words[1], words[2], 8 * at);
    // The two samples of a channel side by side.
    const uint32_t first = __byte_perm (low, high, 0x1100 + C * 0x1010),
                   second = __byte_perm (low, high, 0x3322 + C * 0x1010);

    sums[0] = __dp2a_lo (weights[j], first, sums[0]);
    sums[1] = __dp2a_hi (weights[j], first, sums[1]);
    sums[2] = __dp2a_lo (weights[j], second, sums[2]);
    sums[3] = __dp2a_hi (weights[j], second, sums[3]);
  }
#pragma unroll
  for (int c = 0; c < C; c++)
    values[c] = cuv_bits_float (sums[c]);
}

// Interpolates each channel along the TAPS pixels at this byte of the window.
template <typename Sample, int C, int TAPS>
static __device__ __forceinline__ void
interpolate_row (const CuvPlane &src, const uint8_t *input, unsigned at, float t, float *values)
{
  uint32_t bits[TAPS * C];

  if constexpr (sizeof (Sample) == 1 && C >= 3) {
    const uint32_t *words = (const uint32_t *) (input + (at & ~3u));
#pragma unroll
    for (int i = 0; i < TAPS * C; i++)
      bits[i] = sample_at<Sample> (
          C == 4 ? words[i / 4] : __funnelshift_r (words[i / 4], words[i / 4 + 1], 8 * at), i % 4);
  } else {
#pragma unroll
    for (int i = 0; i < TAPS * C; i++) {
      const int stored = ((const Sample *) (input + at))[i];
      bits[i] = sizeof (Sample) == 1 ? stored : min (stored >> src.shift, cuv_full_scale (&src));
    }
  }
#pragma unroll
  for (int c = 0; c < C; c++) {
    if constexpr (TAPS == 2) {
      // cuv_interpolate, with one lift fewer.
      const float left = cuv_bits_float (bits[c]), right = cuv_bits_float (bits[C + c]);
      values[c] = fmaf (t * LIFT, right - left, left * LIFT);
    } else {
      float samples[TAPS];
#pragma unroll
      for (int i = 0; i < TAPS; i++)
        samples[i] = cuv_bits_float (bits[i * C + c]) * LIFT;
      values[c] = cuv_interpolate (TAPS, samples, t);
    }
  }
}

// Makes GROUP pixels from (column, row) downwards, if all their samples are in the window.
template <typename Sample, int C, int TAPS>
static __device__ __forceinline__ bool
warp_group (const CuvWarpPlane &plane, const Window &window, const uint8_t *input, float column,
    float row, Sample *out)
{
  constexpr int PIXEL = C * sizeof (Sample), BEFORE = TAPS / 2 - 1;
  // Adding these, rounded down, leaves the place of the first tap in a float's low bits.
  const float whole = cuv_bits_float (CUV_WHOLE_BITS);
  const float to_left = whole - (window.left + BEFORE), to_top = whole - (window.top + BEFORE);
  const unsigned origin =
      window.left * PIXEL - window.first_byte - CUV_WHOLE_BITS * (window.pitch + PIXEL);
  float x[GROUP], y[GROUP], values[GROUP][C];
  unsigned at[GROUP], last_column = 0, last_row = 0; // A place before the window wraps around.

  cuv_warp_positions (&plane.map, column, row, GROUP, x, y);
  if (TAPS == 2 && plane.method == CUV_WARP_NEAREST) {
#pragma unroll
    for (int i = 0; i < GROUP; i++) {
      x[i] = cuv_warp_snap (x[i]);
      y[i] = cuv_warp_snap (y[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < GROUP; i++) {
    const float left = __fadd_rd (x[i], to_left), top = __fadd_rd (y[i], to_top);

    last_column = max (last_column, cuv_float_bits (left) - CUV_WHOLE_BITS);
    last_row = max (last_row, cuv_float_bits (top) - CUV_WHOLE_BITS);
    at[i] = cuv_float_bits (top) * window.pitch + (cuv_float_bits (left) * PIXEL + origin);
    x[i] -= left - to_left;
    y[i] -= top - to_top;
  }
  if (last_column >= (unsigned) max (window.width - TAPS + 1, 0) ||
      last_row >= (unsigned) max (window.height - TAPS + 1, 0))
    return false;

  // The weighted sums are subnormal, and get their lift last.
  constexpr bool WEIGHS = sizeof (Sample) == 1 && C >= 3 && TAPS == 2;
  constexpr float SCALE = WEIGHS ? LIFT / (1 << CUV_WARP_WEIGHT_BITS) : 1;
#pragma unroll
  for (int i = 0; i < GROUP; i++) {
    if constexpr (WEIGHS) {
      weigh_pixels<C> (input, window.pitch, at[i], x[i], y[i], values[i]);
    } else {
      float lines[TAPS][C];
#pragma unroll
      for (int j = 0; j < TAPS; j++)
        interpolate_row<Sample, C, TAPS> (
            plane.src, input + j * window.pitch, at[i], x[i], lines[j]);
#pragma unroll
      for (int c = 0; c < C; c++) {
        float samples[TAPS];
#pragma unroll
        for (int j = 0; j < TAPS; j++)
          samples[j] = lines[j][c];
        values[i][c] = cuv_interpolate (TAPS, samples, y[i]);
      }
    }
  }

  const auto store = [&] (auto finish) {
#pragma unroll
    for (int i = 0; i < GROUP * C; i++)
      out[i / C * TILE_WIDTH * C + i % C] = cuv_float_bits (finish (i % C, values[i / C][i % C]))
          << (sizeof (Sample) == 1 ? 0 : plane.dst.shift);
  };
  // A linear value is in range by itself.
  if (TAPS > 2 || plane.relights)
    store ([&] (int c, float value) {
      return fmaf (cuv_warp_finish (&plane, c, value * SCALE * WHOLE), 1 / WHOLE, 1);
    });
  else
    store ([&] (int, float value) { return fmaf (value, SCALE, 1); });
  return true;
}

// Replaces those of `count` pixels from (column, row) downwards that the input does not cover.
template <typename Sample, int C>
static __device__ __forceinline__ void
show_backdrop (const CuvWarpPlane &plane, int column, int row, int count, Sample *out)
{
  const CuvPlane &backdrop = plane.backdrop;

#pragma unroll 1
  for (int i = 0; i < count; i++) {
    float x, y;

    cuv_warp_positions (&plane.map, column, row + i, 1, &x, &y);
    if (!cuv_warp_is_outside (&plane.src, cuv_warp_limit (x), cuv_warp_limit (y)))
      continue;

    Sample stored[C];
#pragma unroll
    for (int c = 0; c < C; c++)
      stored[c] = ((const Sample *) cuv_row (&backdrop, row + i))[column * C + c];
#pragma unroll
    for (int c = 0; c < C; c++)
      out[i * TILE_WIDTH * C + c] = min (stored[c] >> backdrop.shift, cuv_full_scale (&backdrop))
          << plane.dst.shift;
  }
}

template <typename Sample, int C, int TAPS>
static __device__ __forceinline__ void
warp_tile (const CuvWarpPlane &plane, Shared<C * sizeof (Sample)> &shared)
{
  constexpr int PIXEL = C * sizeof (Sample), HEIGHT = tile_height (PIXEL);
  constexpr int ROWS = HEIGHT * TILE_WIDTH / THREADS, RUNS = TILE_WIDTH * PIXEL / RUN;
  static_assert (ROWS % GROUP == 0);
  CuvRect tile = { (int) blockIdx.x * TILE_WIDTH, (int) blockIdx.y * HEIGHT, 0, 0 };

  tile.width = min (plane.dst.width - tile.x, TILE_WIDTH);
  tile.height = min (plane.dst.height - tile.y, HEIGHT);
  if (tile.width <= 0 || tile.height <= 0)
    return;
  if (threadIdx.x < 32) {
    const Window found = find_window (plane, tile, PIXEL, TAPS);

    if (threadIdx.x == 0)
      shared.window = found;
  }
  __syncthreads ();

  const Window window = shared.window;
  stage<Sample, C> (plane, window, shared.input);
  __syncthreads ();

  const int x = threadIdx.x % TILE_WIDTH, first = threadIdx.x / TILE_WIDTH * ROWS;
  const int count = x < tile.width ? min (tile.height - first, ROWS) : 0;
  Sample *const out = (Sample *) shared.output + (first * TILE_WIDTH + x) * C;
  const float column = tile.x + x;
  float row = tile.y + first;
  unsigned missed = 0; // A bit for each of the thread's rows.

#pragma unroll 1
  for (int i = 0; i < count; i += GROUP, row += GROUP)
    if (!warp_group<Sample, C, TAPS> (
            plane, window, shared.input, column, row, out + i * TILE_WIDTH * C))
      missed |= ((1u << GROUP) - 1) << i;
#pragma unroll 1
  for (int i = 0; missed >> i && i < count; i++) {
    int values[C];

    if (!(missed >> i & 1))
      continue;
    cuv_warp_pixel (&plane, C, TAPS, tile.x + x, tile.y + first + i, values);
#pragma unroll
    for (int c = 0; c < C; c++)
      out[i * TILE_WIDTH * C + c] = values[c] << plane.dst.shift;
  }
  if (plane.backdrop.data && !window.is_inside)
    show_backdrop<Sample, C> (plane, tile.x + x, tile.y + first, count, out);
  __syncthreads ();

#pragma unroll 1
  for (unsigned i = threadIdx.x; i < tile.height * RUNS; i += THREADS) {
    const int byte = i % RUNS * RUN;

    store_bytes (cuv_row (&plane.dst, tile.y + i / RUNS) + tile.x * PIXEL + byte,
        ((const Bytes<RUN> *) shared.output)[i], tile.width * PIXEL - byte);
  }
}

// C is the number of channels in the last plane. With 2, the first plane has one.
template <typename Sample, int C, int TAPS>
static __global__ void
__launch_bounds__ (THREADS, TAPS == 2 ? RESIDENT : RESIDENT / 2)
    warp_kernel (const __grid_constant__ Job job)
{
  __shared__ union {
    Shared<sizeof (Sample)> first;
    Shared<C * sizeof (Sample)> last;
  } shared;

  if (C == 2 && blockIdx.z == 0)
    warp_tile<Sample, 1, TAPS> (job.plane[0], shared.first);
  else
    warp_tile<Sample, C, TAPS> (job.plane[C == 1 ? blockIdx.z : C == 2], shared.last);
}

template <int TAPS>
static auto
choose_kernel (const CuvPlane &last)
{
  if (last.bytes == 2)
    return last.channels == 1 ? warp_kernel<uint16_t, 1, TAPS>
        : last.channels == 2  ? warp_kernel<uint16_t, 2, TAPS>
                              : warp_kernel<uint16_t, 4, TAPS>;
  return last.channels == 1 ? warp_kernel<uint8_t, 1, TAPS>
      : last.channels == 2  ? warp_kernel<uint8_t, 2, TAPS>
      : last.channels == 3  ? warp_kernel<uint8_t, 3, TAPS>
                            : warp_kernel<uint8_t, 4, TAPS>;
}

bool
cuv_warp_cuda (CuvRunner *runner, const CuvWarp *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane &last = dst->plane[dst->n_planes - 1];
  const auto kernel =
      cuv_warp_taps (params->method) == 2 ? choose_kernel<2> (last) : choose_kernel<4> (last);
  Job job = {};
  int rows = 0;

  for (int i = 0; i < dst->n_planes; i++) {
    const CuvPlane *plane = &dst->plane[i];

    job.plane[i] = cuv_warp_plane (params, src, dst, i);
    rows = max (rows, cuv_div_up (plane->height, tile_height (cuv_pixel_bytes (plane))));
  }

  const dim3 grid (cuv_div_up (dst->plane[0].width, TILE_WIDTH), rows, dst->n_planes);
  kernel<<<grid, THREADS, 0, runner->stream>>> (job);
  return CUV_LAUNCHED (runner);
}
