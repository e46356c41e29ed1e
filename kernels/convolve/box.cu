// Equal weights, by running sums of whole numbers. Each thread slides a sum down four bytes of the
// rows. A warp then takes one row of those sums, and its lanes slide along a stretch each.
#include "convolve/methods.cuh"
#include "core/strip.cuh"

constexpr int ROWS = 8, LEAST_THREADS = 32 * ROWS, MOST_THREADS = 512, MOST_STRIP_ROWS = 128;

// Of a block's tile.
struct Layout {
  int halo; // Bytes on each side, in whole words. Both have the same, so borders lie within them.
  int pixels;

  __host__ __device__ Layout (const Footprint &footprint, const CuvPlane &plane, int threads)
  {
    const int step = cuv_pixel_bytes (&plane);

    halo = cuv_div_up (cuv_reach (footprint.width, footprint.anchor_x) * step, 4) * 4;
    const int tiles = cuv_div_up (plane.width, (4 * threads - 2 * halo) / step / 16 * 16);
    pixels = cuv_div_up (plane.width, 16 * tiles) * 16;
  }
};

// A sum has twice the bytes of a sample. `all` adds up whole words, so the carries of the even
// samples mix with the odd ones, and `odd` tells them apart again.
template <typename Sample>
struct ColumnSums {
  uint32_t all = 0, odd = 0;

  static __device__ __forceinline__ uint32_t odd_of (uint32_t word)
  {
    return __byte_perm (word, 0, sizeof (Sample) == 1 ? 0x4341 : 0x4432);
  }

  __device__ __forceinline__ void add (uint32_t first, uint32_t second)
  {
    all += first + second;
    odd += odd_of (first) + odd_of (second);
  }

  __device__ __forceinline__ void remove (uint32_t word)
  {
    all -= word;
    odd -= odd_of (word);
  }

  __device__ __forceinline__ uint2 in_order () const
  {
    const uint32_t even = all - (odd << 8 * sizeof (Sample));

    return sizeof (Sample) == 1
        ? uint2{ __byte_perm (even, odd, 0x5410), __byte_perm (even, odd, 0x7632) }
        : uint2{ even, odd };
  }
};

// A warp's lanes, as stretches of a row times its channels.
struct Stretches {
  int channels, count, own, channel;

  __device__ explicit Stretches (int channels)
      : channels (channels), count (32 / channels), own (threadIdx.x % 32 / channels),
        channel (threadIdx.x % 32 % channels)
  {
  }
};

// Gives the pixels from `first` up to `end` of a row, which lie outside the plane, their sums.
template <typename Sum>
static __device__ __forceinline__ void
fill_border (const Stretches &lanes, Sum *row, int first, int end, int width, CuvBorder border)
{
  for (int x = first + lanes.own; x < end && lanes.own < lanes.count; x += lanes.count) {
    const int from = cuv_border_index (x, width, border);

    row[x * lanes.channels + lanes.channel] =
        from < 0 ? 0 : row[from * lanes.channels + lanes.channel];
  }
}

// `sums` starts at the first tap of the first of `pixels` results.
template <typename Sample, typename Sum>
static __device__ __forceinline__ void
slide_across (const Stretches &lanes, const Sum *sums, int pixels, int taps, const Finish &finish,
    Sample *results)
{
  // Stretches are an odd number of words apart, or nearly so, and miss each other's banks.
  const int channels = lanes.channels, least = cuv_div_up (pixels + taps, lanes.count);
  const int length = channels * sizeof (Sample) == 1 ? (least + 1) / 4 * 4 + 2 : least | 1;
  const int start = lanes.own * length, summed = min (length, pixels + taps - 1 - start);
  uint32_t total = 0;
  int i = 0;

  sums += start * channels + lanes.channel;
#pragma unroll 8
  for (; i < min (taps % length, summed); i++)
    total += sums[i * channels];
  const uint32_t part = total;
#pragma unroll 8
  for (; i < summed; i++)
    total += sums[i * channels];

  uint32_t through = total;
  for (int distance = channels; distance < 32; distance *= 2) {
    const uint32_t other = __shfl_up_sync (~0u, through, distance);
    through += (int) threadIdx.x % 32 >= distance ? other : 0;
  }

  // A stretch's first window ends `part` into a later stretch.
  const uint32_t before = through - total;
  uint32_t window = __shfl_down_sync (~0u, before + part, taps / length * channels) - before;
  const Sum *entering = sums + taps * channels;
  const int count = min (length, pixels - start);

  results += start * channels + lanes.channel;
  for (i = 0; i < count; i += 4) {
    float windows[4];
#pragma unroll
    for (int j = 0; j < 4; j++) {
      windows[j] = finish.scaled (window);
      window += entering[(i + j) * channels] - sums[(i + j) * channels];
    }
#pragma unroll
    for (int j = 0; j < 4; j += 2) {
      const uint32_t two = finish.two<Sample> (windows[j], windows[j + 1]);

      if (i + j < count)
        results[(i + j) * channels] = two;
      if (i + j + 1 < count)
        results[(i + j + 1) * channels] = two >> 8 * sizeof (Sample);
    }
  }
}

// Each row of sums has room for what slide_across reads past its end.
static __host__ __device__ int
sums_pitch (int threads)
{
  return 8 * threads + 64;
}

template <typename Sample>
static __global__ void
__launch_bounds__ (MOST_THREADS, 2) box_kernel (
    const __grid_constant__ Frame frame, Footprint footprint, Finish finish, int strip_rows)
{
  using Sum = std::conditional_t<sizeof (Sample) == 1, uint16_t, uint32_t>;
  extern __shared__ Bytes<16> shared[];
  alignas (16) __shared__ int source_row[CUV_CONVOLVE_MAX_SIZE + MOST_STRIP_ROWS + 4 * ROWS];

  const CuvPlane &src = frame.src.plane[blockIdx.z], &dst = frame.dst.plane[blockIdx.z];
  const Layout layout (footprint, src, blockDim.x);
  const int left = blockIdx.x * layout.pixels, top = blockIdx.y * strip_rows;
  const int pixels = min (layout.pixels, src.width - left),
            rows = min (strip_rows, src.height - top);
  if (pixels <= 0 || rows <= 0)
    return;

  // Zeros come first, which makes the rows before the first window's last a whole number of
  // batches.
  const int filling = cuv_div_up (footprint.height - 1, 2 * ROWS) * 2 * ROWS,
            zeros = filling - (footprint.height - 1);
  for (int i = threadIdx.x; i < filling + strip_rows; i += blockDim.x)
    source_row[i] = i < zeros
        ? -1
        : cuv_border_index (top + i - zeros - footprint.anchor_y, src.height, footprint.border);
  __syncthreads ();

  const int step = cuv_pixel_bytes (&src), origin = left * step - layout.halo;
  const int x = origin + 4 * threadIdx.x, warp = threadIdx.x / 32, pitch = sums_pitch (blockDim.x);
  // Other borders repeat columns of this tile, which is quicker than gathering their bytes.
  const bool wraps = footprint.border == CUV_BORDER_WRAP;
  const bool loads =
      x < (left + pixels) * step + layout.halo && (wraps || (x >= 0 && x < cuv_row_bytes (&src)));
  const Strip strip (src, loads ? x : 0, footprint.border);
  const Significant<Sample> significant (src);
  const Stretches lanes (src.channels);
  ColumnSums<Sample> column;
  uint32_t words[2 * ROWS] = {};

#pragma unroll 1
  for (int first = 0; loads && first < filling; first += 2 * ROWS) {
    strip.load (words, first >= zeros, top + first - zeros - footprint.anchor_y,
        [&] (int i) { return source_row[first + i]; });
#pragma unroll
    for (int i = 0; i < 2 * ROWS; i += 2)
      column.add (significant (words[i]), significant (words[i + 1]));
  }

  // The rows that enter the windows, and then those that leave.
  auto load_batch = [&] (int first) {
    if (loads && first < rows)
      strip.load (words,
          [&] (int i) { return source_row[first + i % ROWS + (i < ROWS ? filling : zeros)]; });
  };
  load_batch (0);
#pragma unroll 1
  for (int first = 0; first < rows; first += ROWS) {
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      column.add (significant (words[i]), 0);
      ((uint2 *) (shared + i * pitch / 16))[threadIdx.x] = column.in_order ();
      column.remove (significant (words[ROWS + i]));
    }
    __syncthreads ();
    load_batch (first + ROWS);

    if (warp < min (ROWS, rows - first)) {
      Sum *row = (Sum *) (shared + warp * pitch / 16) - origin / (int) sizeof (Sample);
      Bytes<16> *results = shared + (ROWS * pitch + warp * 4 * blockDim.x) / 16;
      const int tap = left - footprint.anchor_x, y = top + first + warp;

      if (!wraps) {
        fill_border (lanes, row, tap, 0, src.width, footprint.border);
        fill_border (
            lanes, row, src.width, tap + pixels + footprint.width - 1, src.width, footprint.border);
        __syncwarp ();
      }
      // A constant saves the additions for each address.
      if (src.channels == 1)
        slide_across (
            Stretches (1), row + tap, pixels, footprint.width, finish, (Sample *) results);
      else
        slide_across (
            lanes, row + tap * src.channels, pixels, footprint.width, finish, (Sample *) results);
      __syncwarp ();
      for (int i = threadIdx.x % 32; 16 * i < pixels * step; i += 32)
        store_filtered (src, dst, left * step + 16 * i, y, results[i]);
    }
    __syncthreads ();
  }
}

bool
convolve_box (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  const Footprint footprint (params);
  const CuvPlane &widest = widest_pixels (frame);
  const int reach = cuv_reach (params->width, params->anchor_x) * cuv_pixel_bytes (&widest);
  const int threads = reach <= 160 ? LEAST_THREADS : MOST_THREADS;
  const int shared = ROWS * (sums_pitch (threads) + 4 * threads);
  const auto kernel = widest.bytes == 1 ? box_kernel<uint8_t> : box_kernel<uint16_t>;
  dim3 grid (1, 1, cuv_filtered_planes (frame.chroma, &frame.src));
  int tile_rows = 0;

  if (!cuv_count_processors_cuda (runner) || !pass_chroma (runner, frame) ||
      !allow_shared (runner, kernel, shared))
    return false;
  for (const CuvPlane *plane = frame.src.plane; plane < frame.src.plane + grid.z; plane++) {
    const int tiles = cuv_div_up (plane->width, Layout (footprint, *plane, threads).pixels);

    grid.x = max ((int) grid.x, tiles);
    tile_rows += tiles * plane->height;
  }

  // Each strip must first fill its window, so there are no more than can run at once.
  const int blocks = runner->processors * (threads == LEAST_THREADS ? 3 : 2);
  const int strip_rows = min (cuv_div_up (tile_rows, blocks * ROWS) * ROWS, MOST_STRIP_ROWS);
  grid.y = cuv_div_up (frame.src.plane[0].height, strip_rows);
  kernel<<<grid, threads, shared, runner->stream>>> (frame, footprint,
      Finish (params, widest, 1 / (params->across[0] * params->down[0])), strip_rows);
  return CUV_LAUNCHED (runner);
}
