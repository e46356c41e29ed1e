// Applying the LUTs.
#include "copy/pass.cuh"
#include "core/chain.cuh"
#include "histeq/luts.cuh"
#include "histeq/sums.cuh"

constexpr int APPLY_HEIGHT = 32, APPLY_THREADS = 256;
using ApplyTile = Tile<APPLY_HEIGHT, APPLY_THREADS>;
// For the kernels that have more to prepare.
constexpr int TALL_HEIGHT = 64;
using TallTile = Tile<TALL_HEIGHT, APPLY_THREADS>;
constexpr int DEEP_THREADS = 1024;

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

  wait_for_previous ();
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

  wait_for_previous ();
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
  wait_for_previous ();
  const ApplyTile tile (frame);
  if (!tile.pass (frame.chroma))
    tile.map ([&] (Bytes<16> run, int, int) {
      return look_up_deep (tile.src, run, [&] (unsigned value, int) { return entries[value]; });
    });
}

// As byte_to_float.
static __device__ __forceinline__ float
half_to_float (uint32_t word, int half)
{
  return __uint_as_float (__byte_perm (word, 0x4b000000, 0x7410 + 0x22 * half)) - 8388608.0f;
}

// Its look-ups are as fast as they hit the L1 cache. So a multiprocessor has one large block, which
// moves down a strip of `rows` rows, and meets only a few of the values at a time. A PLAIN result
// is not blended with the input.
template <bool PLAIN>
static __global__ void
__launch_bounds__ (DEEP_THREADS) apply_deep_clahe_kernel (const __grid_constant__ CuvPlane src,
    const __grid_constant__ CuvPlane dst, const __grid_constant__ CuvHisteqPlan plan,
    const uint32_t *pairs, float2 tiles_per_pixel, int rows)
{
  constexpr int ACROSS = TILE_WIDTH / 16, DOWN = DEEP_THREADS / ACROSS;

  // A thread keeps to eight columns, whose weights and tiles it works out once. Outside the
  // outermost centres, both sides are one half of a pair.
  const int x = (blockIdx.x * ACROSS + threadIdx.x % ACROSS) * 8,
            pairs_in_row = pairs_across (plan);
  float second[8];
  unsigned start_and_halves[8];
#pragma unroll
  for (int i = 0; i < 8; i++) {
    const Between across = Between::locate (x + i, tiles_per_pixel.x);
    const int pair = across.tile (0, pairs_in_row);

    second[i] = across.second;
    start_and_halves[i] = pair << 16 |
        (0x1010 + 0x22 * (across.tile (0, plan.tiles_x) - pair) +
            0x2200 * (across.tile (1, plan.tiles_x) - pair));
  }

  const int count = 2 * (src.width - x), top = blockIdx.y * rows + threadIdx.x / ACROSS;
  const int bottom = count > 0 ? min ((int) (blockIdx.y + 1) * rows, src.height) : 0;
  auto load = [&] (int y) {
    return y < bottom ? load_bytes<16> (cuv_row (&src, y) + 2 * x, count) : Bytes<16>{};
  };

  wait_for_previous ();
  Bytes<16> next = load (top);
#pragma unroll 1
  for (int y = top; y < bottom; y += DOWN) {
    const Between down = Between::locate (y, tiles_per_pixel.y);
    const uint32_t *upper = pairs + down.tile (0, plan.tiles_y) * pairs_in_row * plan.levels;
    const uint32_t *lower = pairs + down.tile (1, plan.tiles_y) * pairs_in_row * plan.levels;
    const Bytes<16> run = next;

    next = load (y + DOWN);
    const Bytes<16> mapped = look_up_deep (src, run, [&] (unsigned value, int i) {
      const Between across = { 0, 1 - second[i], second[i] };
      auto blend = [&] (const uint32_t *row) {
        const uint32_t both = __byte_perm (
            row[(start_and_halves[i] >> 16) * plan.levels + value], 0, start_and_halves[i]);
        return across.blend (half_to_float (both, 0), half_to_float (both, 1));
      };
      const int level = __float2int_rn (down.blend (blend (upper), blend (lower)));

      return !PLAIN      ? cuv_histeq_finish (&plan, value, level)
          : plan.limited ? cuv_compress_range (plan.depth, level)
                         : level;
    });
    store_bytes (cuv_row (&dst, y) + 2 * x, mapped, count);
  }
}

static bool
apply_deep_clahe (CuvRunner *runner, const Frame &frame, const CuvHisteqPlan &plan,
    const uint32_t *pairs, float2 tiles_per_pixel)
{
  if (!cuv_count_processors_cuda (runner))
    return false;

  const CuvPlane &src = frame.src.plane[0];
  const int across = cuv_div_up (cuv_row_bytes (&src), TILE_WIDTH);
  // With one round of blocks, unless that would leave many multiprocessors idle.
  const int rounds = 8 * (runner->processors % across) > runner->processors ? 4 : 1;
  const int rows = max (cuv_div_up (src.height, max (rounds * runner->processors / across, 1)), 64);
  const auto kernel = plan.strength == CUV_WEIGHT_ONE ? apply_deep_clahe_kernel<true>
                                                      : apply_deep_clahe_kernel<false>;

  return launch_chained (runner, kernel, dim3 (across, cuv_div_up (src.height, rows)), DEEP_THREADS,
             0, src, frame.dst.plane[0], plan, pairs, tiles_per_pixel, rows) &&
      pass_chroma (runner, frame);
}

bool
cuv_histeq_cuda (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvImage *src, const CuvImage *dst)
{
  CuvHisteqPlan plan;
  Luts luts;
  if (!cuv_histeq_plan (runner, state, params, src->plane, &plan) ||
      !make_luts (runner, &state->tally, plan, src->plane[0], PackedLuma (false), &luts))
    return false;

  const Frame frame = { *src, *dst, CUV_CHROMA_KEEP };
  const float2 tiles_per_pixel = { 1.0f / plan.width, 1.0f / plan.height };
  auto apply = [&] (auto kernel, int height, int threads, const auto &...arguments) {
    return launch_chained (
        runner, kernel, tile_grid (src, height), threads, 0, frame, arguments...);
  };

  if (luts.cells)
    return apply (plan.limited ? apply_clahe_kernel<true> : apply_clahe_kernel<false>, APPLY_HEIGHT,
        APPLY_THREADS, luts.cells, plan.tiles_x + 1, tiles_per_pixel, plan.strength);
  if (luts.pairs)
    return apply_deep_clahe (runner, frame, plan, luts.pairs, tiles_per_pixel);
  if (src->plane[0].bytes == 2)
    return apply (apply_deep_global_kernel, APPLY_HEIGHT, APPLY_THREADS, luts.entries);
  return apply (apply_global_kernel, TALL_HEIGHT, APPLY_THREADS, plan, luts);
}

bool
cuv_histeq_packed_cuda (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvRelight *relight, bool blue_first, const CuvImage *src, const CuvImage *dst)
{
  CuvHisteqPlan plan;
  Luts luts;

  return cuv_histeq_plan (runner, state, params, src->plane, &plan) &&
      make_luts (runner, &state->tally, plan, src->plane[0], PackedLuma (blue_first), &luts) &&
      cuv_relight_by_table_cuda (runner, relight, blue_first, luts.entries, src, dst);
}
