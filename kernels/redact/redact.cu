// Two launches: one finds the means of the blocks, or the sums that give them, and one copies the
// frame and paints the covers over it on the way.
#include "core/list.cuh"
#include "core/tile.cuh"
#include "redact/blocks.h"

using CoverList = List<CuvCover, 32>;

constexpr int THREADS = 128, WARPS = THREADS / 32;

// The means. blockIdx.x is the block of the picture, and blockIdx.y the plane.

// Adds this thread's share of a rectangle to the sum of each channel. It keeps to a column of
// words, in which each channel always has the same bytes.
static __device__ __forceinline__ void
add_samples (const CuvPlane &plane, CuvRect rect, uint32_t (&sums)[3])
{
  constexpr int AHEAD = 8;
  const int begin = rect.x * cuv_pixel_bytes (&plane),
            end = begin + rect.width * cuv_pixel_bytes (&plane);
  const int across = min (cuv_div_up (end, 4) - begin / 4, THREADS), down = THREADS / across;
  const int top = threadIdx.x / across, row_bytes = cuv_row_bytes (&plane);
  const Significant<uint16_t> significant (plane);

  for (int x = (begin / 4 + threadIdx.x % across) * 4; x < end && top < down; x += 4 * across) {
    // Byte i is 1 if sample i of the word counts for the channel.
    uint32_t weights[3] = {};
    for (int i = 0, channel = (x >> (plane.bytes - 1)) % plane.channels; i * plane.bytes < 4; i++) {
      const bool inside = x + i * plane.bytes >= begin && x + i * plane.bytes < end;
#pragma unroll
      for (int c = 0; c < 3; c++)
        weights[c] |= (uint32_t) (inside && c == channel) << 8 * i;
      channel = channel + 1 == plane.channels ? 0 : channel + 1;
    }

    for (int y = top; y < rect.height; y += AHEAD * down) {
      uint32_t words[AHEAD] = {};
#pragma unroll
      for (int i = 0; i < AHEAD; i++)
        if (y + i * down < rect.height)
          words[i] =
              load_bytes<4> (cuv_row (&plane, rect.y + y + i * down) + x, row_bytes - x).word[0];
#pragma unroll
      for (int i = 0; i < AHEAD; i++)
#pragma unroll
        for (int c = 0; c < 3; c++)
          sums[c] = plane.bytes == 1 ? __dp4a (words[i], weights[c], sums[c])
                                     : __dp2a_lo (significant (words[i]), weights[c], sums[c]);
    }
  }
}

static __global__ void
__launch_bounds__ (THREADS) means_kernel (
    const __grid_constant__ CuvRedactLayers layers, const __grid_constant__ CoverList list)
{
  __shared__ uint32_t warps[WARPS][3];
  const CuvRedactLayer &layer = layers.layer[blockIdx.y];

  int index = 0;
  for (int step = 1 << (31 - __clz (list.count)); step; step /= 2)
    if (index + step < list.count && list[index + step].first_block <= (int) blockIdx.x)
      index += step;

  const CuvCover cover = list[index];
  const unsigned block = blockIdx.x - cover.first_block;
  const CuvRect rect =
      cuv_block_samples (&layer, &cover, block % cover.blocks[0], block / cover.blocks[0]);
  uint32_t sums[3] = {};

  add_samples (layer.src, rect, sums);
#pragma unroll
  for (int c = 0; c < 3; c++) {
    for (int step = 1; step < 32; step *= 2)
      sums[c] += __shfl_xor_sync (~0u, sums[c], step);
    if (threadIdx.x % 32 == 0)
      warps[threadIdx.x / 32][c] = sums[c];
  }
  __syncthreads ();
  if (threadIdx.x == 0) {
    const uint32_t count = rect.width * rect.height;
    uint32_t color = 0;

    for (int c = 0; c < cuv_color_channels (&layer.src); c++) {
      uint32_t sum = 0;
      for (int i = 0; i < WARPS; i++)
        sum += warps[i][c];
      color |= cuv_to_color (&layer.src, c, ((sum >> layer.src.shift) + count / 2) / count);
    }
    layer.means[blockIdx.x] = color;
  }
}

// The sums. blockIdx.x is the band, y the plane and z the channel. A warp adds along each row, and
// then a thread down each column.
static __global__ void __launch_bounds__ (32 * CUV_REDACT_BAND)
    sums_kernel (const __grid_constant__ CuvRedactLayers layers)
{
  const CuvRedactLayer &layer = layers.layer[blockIdx.y];
  const int channel = blockIdx.z, top = blockIdx.x * layer.band, lane = threadIdx.x % 32;
  const int bottom = min (top + layer.band, layer.src.height);

  if (top >= bottom || channel >= cuv_color_channels (&layer.src))
    return;

  const CuvPlane plane = cuv_channel (layer.src, channel);
  if (const int y = top + threadIdx.x / 32; y < bottom) {
    uint32_t before = 0;

    for (int x = lane; x - lane <= plane.width; x += 32) {
      const uint32_t own = x < plane.width ? cuv_load (&plane, cuv_row (&plane, y), x) : 0;
      uint32_t through = own;

      for (int step = 1; step < 32; step *= 2) {
        const uint32_t left = __shfl_up_sync (~0u, through, step);
        through += lane >= step ? left : 0;
      }
      if (x <= plane.width)
        cuv_sums_row (&layer, channel, y)[x] = before + through - own;
      before += __shfl_sync (~0u, through, 31);
    }
  }
  __syncthreads ();
  for (int x = threadIdx.x; x <= plane.width; x += blockDim.x) {
    uint32_t sum = 0;

    for (int y = top; y < bottom; y++) {
      uint32_t &entry = cuv_sums_row (&layer, channel, y)[x];
      entry = sum += entry;
    }
  }
}

// Painting. A thread has a run in each of ROWS rows. Sets of a run's bytes are masks of 16 bits.

constexpr int ROWS = 2, PAINT_THREADS = 256, ACROSS = TILE_WIDTH / 16,
              HEIGHT = PAINT_THREADS / ACROSS * ROWS;

static __device__ __forceinline__ uint32_t
bytes_before (int end)
{
  return (1u << min (max (end, 0), 16)) - 1;
}

static __device__ __forceinline__ void
replace_bytes (Bytes<16> &run, const Bytes<16> &paint, uint32_t bytes)
{
#pragma unroll
  for (int i = 0; i < 4; i++) {
    const uint32_t mask = ((bytes >> 4 * i & 15) * 0x204081 & 0x01010101) * 0xff;
    run.word[i] = (run.word[i] & ~mask) | (paint.word[i] & mask);
  }
}

// Out of line, because the blur has many calls.
static __device__ __noinline__ uint32_t
mean_from_sums (const CuvRedactLayer &layer, CuvRect rect)
{
  return cuv_mean_from_sums (&layer, rect);
}

static __device__ __forceinline__ uint32_t
marked_bytes (const CuvRedactLayers &layers, const CuvRedactLayer &layer, int step, int left, int y,
    uint32_t bytes)
{
  uint32_t marked = 0;

#pragma unroll 1
  for (int x = left / step, at = x * step - left; at < 16; x++, at += step) {
    const uint32_t pixel = bytes & bytes_before (at + step) & ~bytes_before (at);
    if (pixel && cuv_is_marked (&layers, &layer, x, y))
      marked |= pixel;
  }
  return marked;
}

// For a plane with pixels of CHANNELS samples of BYTES bytes.
template <int BYTES, int CHANNELS, bool BLUR, bool SUMS>
struct Painter {
  static constexpr int STEP = BYTES * CHANNELS;

  const CuvRedactLayers &layers;
  const CuvRedactLayer &layer;
  const int left, top;
  Bytes<16> runs[ROWS];
  uint32_t unpainted[ROWS];

  __device__ __forceinline__ uint32_t color_of (const CuvCover &cover, int column, int row) const
  {
    if (SUMS)
      return mean_from_sums (layer, cuv_block_samples (&layer, &cover, column, row));
    return BLUR || layer.means
        ? __ldg (&layer.means[cover.first_block + row * cover.blocks[0] + column])
        : layer.fill;
  }

  __device__ __forceinline__ Bytes<16> flat (uint32_t color) const
  {
    Bytes<16> run;
#pragma unroll
    for (int i = 0; i < 4; i++)
      run.word[i] = __byte_perm (color, 0,
          STEP == 3       ? 0x210210 >> (left + i) % 3 * 4 & 0xffff
              : STEP == 4 ? 0x3210
                          : (STEP - 1) * 0x1010);
    return run;
  }

  __device__ __forceinline__ Bytes<16> blurred (
      const CuvCover &cover, int column, int row, int y) const
  {
    uint32_t colors[9];
#pragma unroll
    for (int i = 0; i < 9; i++)
      colors[i] = color_of (cover, cuv_clamp (column + i % 3 - 1, 0, cover.blocks[0] - 1),
          cuv_clamp (row + i / 3 - 1, 0, cover.blocks[1] - 1));

    // In the order of the run's first samples. Only a pixel of three bytes can straddle runs.
    float columns[CHANNELS][3];
#pragma unroll
    for (int i = 0; i < CHANNELS; i++)
      cuv_blur_down (&layer.src, CHANNELS == 3 ? (left + i) % 3 : i, colors,
          cuv_block_phase (&layer, &cover, 1, row, y), columns[i]);

    // Samples of other blocks are left out later, but must not spill into their neighbours.
    Bytes<16> run = {};
#pragma unroll
    for (int i = 0; i < 16; i += BYTES) {
      const int x = STEP == 3 ? (left + i) / 3 : left / STEP + i / STEP;
      const uint32_t value = cuv_blur_across (
          columns[i / BYTES % CHANNELS], cuv_block_phase (&layer, &cover, 0, column, x));

      run.word[i / 4] |= (BYTES == 1 ? value & 0xff : value << layer.src.shift & 0xffff)
          << i % 4 * 8;
    }
    return run;
  }

  __device__ __forceinline__ void paint (const CuvCover &cover)
  {
    const CuvRect rect = cuv_cover_samples (&layer, &cover);
    const uint32_t span =
        bytes_before ((rect.x + rect.width) * STEP - left) & ~bytes_before (rect.x * STEP - left);
    uint32_t own[ROWS], rest = 0;

#pragma unroll
    for (int i = 0; i < ROWS; i++) {
      own[i] = top + i >= rect.y && top + i < rect.y + rect.height ? span & unpainted[i] : 0;
      if (cover.masked && own[i])
        own[i] = marked_bytes (layers, layer, STEP, left, top + i, own[i]);
      unpainted[i] &= ~own[i];
      rest |= own[i];
    }
    while (rest) {
      const int column = cuv_block_of (&layer, &cover, 0, (left + __ffs (rest) - 1) / STEP);
      const uint32_t part =
          rest & bytes_before (cuv_block_start (&layer, &cover, 0, column + 1) * STEP - left);

      rest &= ~part;
#pragma unroll
      for (int i = 0; i < ROWS; i++) {
        const int row = cuv_block_of (&layer, &cover, 1, top + i);
        if (own[i] & part)
          replace_bytes (runs[i],
              BLUR ? blurred (cover, column, row, top + i) : flat (color_of (cover, column, row)),
              own[i] & part);
      }
    }
  }
};

// Some of the list, and which of those covers touch this block's tile.
struct Chunk {
  CuvCover covers[PAINT_THREADS];
  uint32_t touching[PAINT_THREADS / 32];
};

template <int BYTES, int CHANNELS, bool BLUR, bool SUMS>
static __device__ __forceinline__ void
paint_tile (const CuvRedactLayers &layers, const CoverList &list, const CuvPlane &dst, Chunk &chunk)
{
  constexpr int STEP = BYTES * CHANNELS;
  const CuvRedactLayer &layer = layers.layer[blockIdx.z];
  const int x = blockIdx.x * TILE_WIDTH, y = blockIdx.y * HEIGHT, row_bytes = dst.width * STEP;
  const int left = x + threadIdx.x % ACROSS * 16, top = y + threadIdx.x / ACROSS * ROWS;
  Painter<BYTES, CHANNELS, BLUR, SUMS> painter = { layers, layer, left, top };

  if (x >= row_bytes || y >= dst.height)
    return;
#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    painter.unpainted[i] = CHANNELS == 4 ? 0x7777 : 0xffff;
    if (left < row_bytes && top + i < dst.height)
      painter.runs[i] = load_bytes<16> (cuv_row (&layer.src, top + i) + left, row_bytes - left);
  }

  for (int first = 0; first < list.count; first += PAINT_THREADS) {
    bool touches = false;

    if (first)
      __syncthreads ();
    if (first + (int) threadIdx.x < list.count) {
      const CuvCover cover = chunk.covers[threadIdx.x] = list[first + threadIdx.x];
      const CuvRect rect = cuv_cover_samples (&layer, &cover);

      touches = rect.x * STEP < x + TILE_WIDTH && (rect.x + rect.width) * STEP > x &&
          rect.y < y + HEIGHT && rect.y + rect.height > y;
    }
    const uint32_t touching = __ballot_sync (~0u, touches);
    if (threadIdx.x % 32 == 0)
      chunk.touching[threadIdx.x / 32] = touching;
    __syncthreads ();

#pragma unroll 1
    for (int i = 0; i < min (list.count - first, PAINT_THREADS); i += 32)
      for (uint32_t rest = chunk.touching[i / 32]; rest; rest &= rest - 1)
        painter.paint (CuvCover (chunk.covers[i + __ffs (rest) - 1]));
  }

#pragma unroll
  for (int i = 0; i < ROWS; i++)
    if (left < row_bytes && top + i < dst.height)
      store_bytes (cuv_row (&dst, top + i) + left, painter.runs[i], row_bytes - left);
}

// For planes of FEWEST channels, or one more. With 4 blocks on each multiprocessor, a large GPU has
// all tiles of a 1080p frame in flight at once.
template <int BYTES, int FEWEST, bool BLUR, bool SUMS>
static __global__ void
__launch_bounds__ (PAINT_THREADS, SUMS ? 1 : 4)
    paint_kernel (const __grid_constant__ CuvRedactLayers layers,
        const __grid_constant__ CoverList list, const __grid_constant__ CuvImage dst)
{
  __shared__ Chunk chunk;
  const CuvPlane &plane = dst.plane[blockIdx.z];

  if (plane.channels == FEWEST)
    paint_tile<BYTES, FEWEST, BLUR, SUMS> (layers, list, plane, chunk);
  else
    paint_tile<BYTES, FEWEST + 1, BLUR, SUMS> (layers, list, plane, chunk);
}

template <bool BLUR, bool SUMS>
static auto
paint_kernel_for (const CuvPlane *plane)
{
  if (plane->bytes == 2)
    return paint_kernel<2, 1, BLUR, SUMS>;
  return plane->channels < 3 ? paint_kernel<1, 1, BLUR, SUMS> : paint_kernel<1, 3, BLUR, SUMS>;
}

// means_kernel is slow for very many blocks and for very large ones, and adds in 32 bits.
static bool
needs_sums (const CuvCovers &covers, const CuvPlane *plane)
{
  constexpr int PIXELS_PER_BLOCK = 1024, MOST_FRAMES = 16, LARGEST_BLOCK = 1 << 19;

  return covers.pixels + covers.blocks * PIXELS_PER_BLOCK >
      (int64_t) MOST_FRAMES * plane->width * plane->height ||
      covers.largest_block > (plane->bytes == 1 ? LARGEST_BLOCK : 1 << 16);
}

bool
cuv_redact_cuda (CuvRunner *runner, CuvRedactState *state, const CuvRedact *params,
    const CuvImage *src, const CuvImage *dst)
{
  const CuvPlane *plane = src->plane;
  CuvCovers covers;
  CuvRedactLayers layers;
  CoverList list;

  if (!cuv_redact_plan_covers (runner, state, params, &covers) ||
      !cuv_redact_plan_layers (runner, params, &covers, needs_sums (covers, plane), src, &layers) ||
      !list.fill (runner, &state->list, covers.covers, covers.n_covers))
    return false;

  if (layers.layer[0].sums) {
    // The first plane has the most bands.
    const dim3 grid (cuv_div_up (plane->height, layers.layer[0].band), src->n_planes,
        cuv_color_channels (&plane[src->n_planes - 1]));
    sums_kernel<<<grid, 32 * CUV_REDACT_BAND, 0, runner->stream>>> (layers);
  } else if (layers.layer[0].means && covers.blocks) {
    means_kernel<<<dim3 (covers.blocks, src->n_planes), THREADS, 0, runner->stream>>> (
        layers, list);
  }
  if (!CUV_LAUNCHED (runner))
    return false;

  const bool blur = params->method == CUV_REDACT_BLUR;
  const auto kernel = layers.layer[0].sums
      ? (blur ? paint_kernel_for<true, true> : paint_kernel_for<false, true>) (plane)
      : (blur ? paint_kernel_for<true, false> : paint_kernel_for<false, false>) (plane);
  kernel<<<tile_grid (src, HEIGHT), PAINT_THREADS, 0, runner->stream>>> (layers, list, *dst);
  return CUV_LAUNCHED (runner);
}
