// Applying the LUTs.
#include "core/tile.cuh"
#include "histeq/luts.cuh"
#include "histeq/sums.cuh"

constexpr int APPLY_HEIGHT = 32, APPLY_THREADS = 256;
using ApplyTile = Tile<APPLY_HEIGHT, APPLY_THREADS>;
// For the kernels that have more to prepare.
constexpr int TALL_HEIGHT = 64;
using TallTile = Tile<TALL_HEIGHT, APPLY_THREADS>;

// The output for the value threadIdx.x.
static __device__ __forceinline__ int
lut_from_counts (CuvHisteqPlan plan, RunningCounts *running)
{
  __shared__ uint4 storage[256 / 4];
  uint32_t *const counts = (uint32_t *) storage;
  const int value = threadIdx.x;
  uint32_t total = 0;

  // These hold already, and let the compiler drop all that larger LUTs need.
  plan.depth = 8;
  plan.levels = 256;
  plan.mode = plan.mode == CUV_HISTEQ_GLOBAL ? CUV_HISTEQ_GLOBAL : CUV_HISTEQ_STRETCH;

#pragma unroll
  for (const auto &copy : running->totals)
    total += copy[value];
  counts[value] = total - running->start[value];
  if (blockIdx.x == 0 && blockIdx.y == 0)
    running->seen[value] = total;

  fold_counts<APPLY_THREADS> (plan, counts, 0, 256);
  accumulate<APPLY_THREADS> (storage, 256, plan.limit);
  return cuv_histeq_finish (&plan, value, TileLut<APPLY_THREADS> (plan, counts) (value));
}

static __global__ void
__launch_bounds__ (APPLY_THREADS) apply_global_kernel (
    const __grid_constant__ Frame frame, const __grid_constant__ CuvHisteqPlan plan, Luts luts)
{
  constexpr int ACROSS = TILE_WIDTH / 16, DOWN = APPLY_THREADS / ACROSS, STEPS = TALL_HEIGHT / DOWN;
  // At most two of its words share a bank.
  __shared__ uint8_t lut[256];

  const TallTile tile (frame);
  if (tile.pass (frame.chroma))
    return;

  // The samples are on their way while the block makes the LUT.
  const int x = tile.x + threadIdx.x % ACROSS * 16, y = tile.y + threadIdx.x / ACROSS;
  const int count = tile.row_bytes - x, rows = count > 0 ? tile.src.height - y : 0;
  Bytes<16> in[STEPS];
#pragma unroll
  for (int step = 0; step < STEPS; step++)
    if (step * DOWN < rows)
      in[step] = load_bytes<16> (cuv_row (&tile.src, y + step * DOWN) + x, count);
  lut[threadIdx.x] = luts.counts ? lut_from_counts (plan, luts.counts) : luts.entries[threadIdx.x];
  __syncthreads ();

#pragma unroll
  for (int step = 0; step < STEPS && step * DOWN < rows; step++) {
    const Bytes<16> &run = in[step];
    Bytes<16> out;
#pragma unroll
    for (int i = 0; i < 16; i += 4)
      out.word[i / 4] =
          pack_low_bytes (lut[run[i]], lut[run[i + 1]], lut[run[i + 2]], lut[run[i + 3]]);
    store_bytes (cuv_row (&tile.dst, y + step * DOWN) + x, out, count);
  }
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

  // The first or the second of the tiles around the cell.
  __device__ int tile (int side, int tiles) const
  {
    return cuv_clamp (cell - 1 + side, 0, tiles - 1);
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

// Replaces each of eight two-byte samples with look_up (value, position).
template <typename LookUp>
static __device__ __forceinline__ Bytes<16>
look_up_deep (const CuvPlane &plane, Bytes<16> run, LookUp look_up)
{
  const Significant<uint16_t> significant (plane);

#pragma unroll
  for (int i = 0; i < 4; i++) {
    const uint32_t values = significant (run.word[i]) >> plane.shift;
    run.word[i] =
        __byte_perm (look_up (values & 0xffff, 2 * i), look_up (values >> 16, 2 * i + 1), 0x5410)
        << plane.shift;
  }
  return run;
}

static __global__ void
__launch_bounds__ (APPLY_THREADS) apply_deep_global_kernel (
    const __grid_constant__ Frame frame, const uint16_t *__restrict__ entries)
{
  const ApplyTile tile (frame);
  if (!tile.pass (frame.chroma))
    tile.map ([&] (Bytes<16> run, int, int) {
      return look_up_deep (tile.src, run, [&] (unsigned value, int) { return entries[value]; });
    });
}

// These LUTs are too large to keep four times over in cells.
static __global__ void
__launch_bounds__ (APPLY_THREADS) apply_deep_clahe_kernel (const __grid_constant__ Frame frame,
    const __grid_constant__ CuvHisteqPlan plan, const uint16_t *__restrict__ entries,
    float2 tiles_per_pixel)
{
  const TallTile tile (frame);
  if (tile.pass (frame.chroma))
    return;

  // A thread keeps to eight columns, whose weights and tiles it works out once.
  const int x = (tile.x + threadIdx.x * 16 % TILE_WIDTH) / 2;
  Between across[8];
  unsigned left[8], right[8];
#pragma unroll
  for (int i = 0; i < 8; i++) {
    across[i] = Between::locate (x + i, tiles_per_pixel.x);
    left[i] = across[i].tile (0, plan.tiles_x) * plan.levels;
    right[i] = across[i].tile (1, plan.tiles_x) * plan.levels;
  }

  tile.map ([&] (Bytes<16> run, int, int y) {
    const Between down = Between::locate (y, tiles_per_pixel.y);
    const unsigned upper = down.tile (0, plan.tiles_y) * plan.tiles_x * plan.levels;
    const unsigned lower = down.tile (1, plan.tiles_y) * plan.tiles_x * plan.levels;

    return look_up_deep (tile.src, run, [&] (unsigned value, int i) {
      auto blend = [&] (unsigned row) {
        return across[i].blend (entries[row + left[i] + value], entries[row + right[i] + value]);
      };
      return cuv_histeq_finish (
          &plan, value, __float2int_rn (down.blend (blend (upper), blend (lower))));
    });
  });
}

bool
cuv_histeq_cuda (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvImage *src, const CuvImage *dst)
{
  CuvHisteqPlan plan;
  Luts luts;
  if (!cuv_histeq_plan (runner, state, params, src->plane, &plan) ||
      !make_luts (runner, &state->tally, plan, src->plane[0], &luts))
    return false;

  const Frame frame = { *src, *dst, CUV_CHROMA_KEEP };
  const dim3 grid = tile_grid (src, APPLY_HEIGHT), tall_grid = tile_grid (src, TALL_HEIGHT);
  const float2 tiles_per_pixel = { 1.0f / plan.width, 1.0f / plan.height };
  if (luts.cells) {
    const auto apply = plan.limited ? apply_clahe_kernel<true> : apply_clahe_kernel<false>;
    apply<<<grid, APPLY_THREADS, 0, runner->stream>>> (
        frame, luts.cells, plan.tiles_x + 1, tiles_per_pixel, plan.strength);
  } else if (plan.mode == CUV_HISTEQ_CLAHE) {
    apply_deep_clahe_kernel<<<tall_grid, APPLY_THREADS, 0, runner->stream>>> (
        frame, plan, luts.entries, tiles_per_pixel);
  } else if (src->plane[0].bytes == 2) {
    apply_deep_global_kernel<<<grid, APPLY_THREADS, 0, runner->stream>>> (frame, luts.entries);
  } else {
    apply_global_kernel<<<tall_grid, APPLY_THREADS, 0, runner->stream>>> (frame, plan, luts);
  }
  return CUV_LAUNCHED (runner);
}
