// Applying the maps.
#include "core/tile.cuh"
#include "histeq/maps.cuh"

constexpr int APPLY_HEIGHT = 32, APPLY_THREADS = 256;
using ApplyTile = Tile<APPLY_HEIGHT, APPLY_THREADS>;

static __global__ void
__launch_bounds__ (APPLY_THREADS) apply_global_kernel (const __grid_constant__ Frame frame,
    const __grid_constant__ CuvHisteqPlan plan, const Cell *cell)
{
  __shared__ uint8_t map[256];

  const ApplyTile tile (frame);
  if (tile.pass (frame.chroma))
    return;
  map[threadIdx.x] = cuv_histeq_finish (&plan, threadIdx.x, cell->corners[threadIdx.x][0]);
  __syncthreads ();

  tile.map ([&] (Bytes<16> in, int, int) {
    Bytes<16> out;
#pragma unroll
    for (int i = 0; i < 16; i += 4)
      out.word[i / 4] = pack_low_bytes (map[in[i]], map[in[i + 1]], map[in[i + 2]], map[in[i + 3]]);
    return out;
  });
}

// The cell around a position, and the weights of its two sides.
struct Between {
  int cell;
  float first, second;

  __device__ static Between locate (int position, float tiles_per_pixel)
  {
    const float at = __fadd_rn (__fmul_rn (position, tiles_per_pixel), -0.5f), whole = floorf (at);
    return { (int) whole + 1, 1 - (at - whole), at - whole };
  }

  // A fused multiply-add would differ from OpenCV by 1 in a few samples.
  __device__ float blend (float a, float b) const
  {
    return __fadd_rn (__fmul_rn (a, first), __fmul_rn (b, second));
  }
};

template <bool LIMITED>
static __global__ void
__launch_bounds__ (APPLY_THREADS) apply_clahe_kernel (const __grid_constant__ Frame frame,
    const Cell *__restrict__ cells, int cells_across, float2 tiles_per_pixel, int strength)
{
  constexpr int ACROSS = TILE_WIDTH / 4, ROWS = APPLY_HEIGHT * ACROSS / APPLY_THREADS;
  __shared__ Bytes<16> staged[APPLY_HEIGHT * TILE_WIDTH / 16];
  __shared__ Between down[APPLY_HEIGHT];

  const ApplyTile tile (frame);
  if (tile.pass (frame.chroma))
    return;
  if (threadIdx.x < APPLY_HEIGHT)
    down[threadIdx.x] = Between::locate (tile.y + threadIdx.x, tiles_per_pixel.y);
  tile.stage (staged, tile.y, APPLY_HEIGHT, 0, 0, CUV_BORDER_ZERO);

  // A thread keeps to four columns, whose weights it works out once.
  const int strip = threadIdx.x % ACROSS, x = tile.x + 4 * strip, top = threadIdx.x / ACROSS * ROWS;
  Between across[4];
#pragma unroll
  for (int i = 0; i < 4; i++)
    across[i] = Between::locate (min (x + i, tile.row_bytes - 1), tiles_per_pixel.x);

  const int bottom = x < tile.row_bytes ? min (top + ROWS, tile.src.height - tile.y) : 0;
#pragma unroll 4
  for (int row = top; row < bottom; row++) {
    const Bytes<4> in = ((const Bytes<4> *) staged)[row * ACROSS + strip];
    const Between y = down[row];
    uint32_t out[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const uint32_t corners = ((const uint32_t *)
              cells)[(unsigned) (y.cell * cells_across + across[i].cell) * 256 + in[i]];
      const float upper = across[i].blend (byte_to_float (corners, 0), byte_to_float (corners, 1));
      const float lower = across[i].blend (byte_to_float (corners, 2), byte_to_float (corners, 3));
      out[i] = round_to_byte (y.blend (upper, lower));
      if (LIMITED)
        out[i] = cuv_compress_range (8, out[i] & 0xff);
    }
    if (strength != CUV_WEIGHT_ONE) {
#pragma unroll
      for (int i = 0; i < 4; i++)
        out[i] = cuv_mix (in[i], out[i] & 0xff, strength);
    }
    store_bytes (cuv_row (&tile.dst, tile.y + row) + x,
        Bytes<4>{ { pack_low_bytes (out[0], out[1], out[2], out[3]) } }, tile.row_bytes - x);
  }
}

// Samples of two bytes, in any mode. Their maps are too large to keep four times over in cells.
static __global__ void
__launch_bounds__ (APPLY_THREADS) apply_deep_kernel (const __grid_constant__ Frame frame,
    const __grid_constant__ CuvHisteqPlan plan, const uint16_t *__restrict__ entries,
    float2 tiles_per_pixel)
{
  const ApplyTile tile (frame);
  if (tile.pass (frame.chroma))
    return;

  auto entry = [&] (int tile_x, int tile_y, int level) {
    const int index = cuv_clamp (tile_y, 0, plan.tiles_y - 1) * plan.tiles_x +
        cuv_clamp (tile_x, 0, plan.tiles_x - 1);
    return entries[index * plan.levels + level];
  };
  auto blend = [&] (Between x, Between y, int level) {
    auto across = [&] (int row) {
      return x.blend (entry (x.cell - 1, row, level), entry (x.cell, row, level));
    };
    return __float2int_rn (y.blend (across (y.cell - 1), across (y.cell)));
  };

  tile.map ([&] (Bytes<16> in, int left, int y) {
    const Between down = Between::locate (y, tiles_per_pixel.y);
    Bytes<16> out = {};
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int value = min (
          (int) sample_at<uint16_t> (in.word[i / 2], i % 2) >> tile.src.shift, plan.levels - 1);
      const int level = cuv_expand_range (&plan, value);
      const int mapped = plan.mode == CUV_HISTEQ_CLAHE
          ? blend (Between::locate (left / 2 + i, tiles_per_pixel.x), down, level)
          : entries[level];
      out.word[i / 2] |= (uint32_t) cuv_histeq_finish (&plan, value, mapped)
          << (tile.src.shift + i % 2 * 16);
    }
    return out;
  });
}

bool
cuv_histeq_cuda (
    CuvRunner *runner, const CuvHisteq *params, const CuvImage *src, const CuvImage *dst)
{
  CuvHisteqPlan plan;
  Maps maps;
  if (!cuv_histeq_plan (runner, params, src->plane, &plan) ||
      !make_maps (runner, plan, src->plane[0], &maps))
    return false;

  const Frame frame = { *src, *dst, CUV_CHROMA_KEEP };
  const dim3 grid = tile_grid (src, APPLY_HEIGHT);
  const float2 tiles_per_pixel = { 1.0f / plan.width, 1.0f / plan.height };
  if (!maps.cells) {
    apply_deep_kernel<<<grid, APPLY_THREADS, 0, runner->stream>>> (
        frame, plan, maps.entries, tiles_per_pixel);
  } else if (plan.mode != CUV_HISTEQ_CLAHE) {
    apply_global_kernel<<<grid, APPLY_THREADS, 0, runner->stream>>> (frame, plan, maps.cells);
  } else {
    const auto apply = plan.limited ? apply_clahe_kernel<true> : apply_clahe_kernel<false>;
    apply<<<grid, APPLY_THREADS, 0, runner->stream>>> (
        frame, maps.cells, plan.tiles_x + 1, tiles_per_pixel, plan.strength);
  }
  return CUV_LAUNCHED (runner);
}
