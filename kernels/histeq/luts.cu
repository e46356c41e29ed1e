// One launch counts each tile, and the tile's last block turns the counts into a LUT. That takes a
// second launch if a LUT depends on the work of other blocks: when its values fill several ranges,
// or a scene cut depends on several tiles.
#include "core/histogram.cuh"
#include "histeq/count.cuh"
#include "histeq/luts.cuh"

constexpr int PAIR_THREADS = 256;

struct alignas (16) TileTally {
  unsigned long long moments[2];
  int64_t change; // Of cuv_scene_change.
  unsigned range_tickets[MAX_RANGES], ticket;
};

// All but the sums and the changes is zero between frames.
struct Tally {
  uint32_t *counts; // For each tile, by value, if blocks share a range.
  uint32_t *sums; // Likewise, if there is a second launch.
  TileTally *tiles;
};

static __global__ void
__launch_bounds__ (THREADS, 2)
    count_kernel (const __grid_constant__ CuvPlane src, PackedLuma luma, RunningCounts *counts)
{
  __shared__ BlockHistogram histogram;

  histogram.clear ();
  wait_for_previous ();
  if (blockIdx.x == 0 && threadIdx.x < 256)
    counts->start[threadIdx.x] = counts->seen[threadIdx.x];
  for_each_value<uint8_t, 1, false> (
      src, luma, src.width, src.height, [&] (int y) { return cuv_row (&src, y); },
      [&] (uint32_t word, int i) { histogram.add<1> (word, i, 0); });
  histogram.merge<1> (&counts->totals[blockIdx.x % RunningCounts::COPIES]);
}

// The tile's last range to get here works out its share of the scene's change.
static __device__ __forceinline__ void
note_brightness (
    const CuvHisteqPlan &plan, const uint32_t *counts, int first, int n, TileTally *tile)
{
  unsigned long long moments[2] = {};

  for (int i = threadIdx.x; i < n; i += THREADS) {
    const unsigned long long level = cuv_expand_range (&plan, first + i);
    moments[0] += counts[i] * level;
    moments[1] += counts[i] * level * level;
  }
#pragma unroll
  for (int i = 0; i < 2; i++) {
    const unsigned long long sum = running_sum (moments[i]);
    if (threadIdx.x % 32 == 31 && sum)
      atomicAdd (&tile->moments[i], sum);
  }
  __syncthreads ();
  if ((gridDim.y == 1 || is_last_block (&tile->ticket, gridDim.y)) && threadIdx.x == 0)
    tile->change = cuv_scene_change (
        &plan, blockIdx.z, atomicExch (&tile->moments[0], 0), atomicExch (&tile->moments[1], 0));
}

static __device__ __forceinline__ bool
is_scene_cut (const CuvHisteqPlan &plan, const TileTally *tiles)
{
  int64_t change = 0;

  for (int tile = threadIdx.x % 32; tile < plan.n_tiles; tile += 32)
    change += tiles[tile].change;
  return warp_sum (change) > 0;
}

// Writes an entry into every corner that its tile is, which at the frame's edge is more than four.
static __device__ __forceinline__ void
write_corners (const CuvHisteqPlan &plan, Cell *cells, int value, int entry)
{
  const int tile_x = blockIdx.z % plan.tiles_x, tile_y = blockIdx.z / plan.tiles_x;

  for (int y = tile_y; y <= tile_y + 1; y++)
    for (int x = tile_x; x <= tile_x + 1; x++)
      for (int corner = 0; corner < 4; corner++)
        if (cuv_clamp (x - 1 + corner % 2, 0, plan.tiles_x - 1) == tile_x &&
            cuv_clamp (y - 1 + corner / 2, 0, plan.tiles_y - 1) == tile_y)
          cells[y * (plan.tiles_x + 1) + x].corners[value][corner] = entry;
}

static __device__ __forceinline__ void
write_halves (const CuvHisteqPlan &plan, uint32_t *pairs, int value, int entry)
{
  const int tile_x = blockIdx.z % plan.tiles_x, across = pairs_across (plan);
  uint16_t *own =
      (uint16_t *) (pairs + (blockIdx.z / plan.tiles_x * across + tile_x) * plan.levels + value);

  if (tile_x < across)
    own[0] = entry;
  if (tile_x > 0)
    own[1 - 2 * plan.levels] = entry;
}

// Writes the LUT of tile blockIdx.z, for n values from `first` on.
static __device__ __forceinline__ void
write_lut (const CuvHisteqPlan &plan, const uint32_t *sums, const TileTally *tiles,
    const Luts &luts, int first, int n)
{
  const bool cut = plan.smoothed && is_scene_cut (plan, tiles);
  const TileLut<THREADS> lut (plan, sums);

  for (int value = first + threadIdx.x; value < first + n; value += THREADS) {
    const int i = blockIdx.z * plan.levels + value;
    const int level = plan.smoothed ? cuv_smooth_entry (&plan, i, lut (value), cut) : lut (value);

    if (luts.cells)
      write_corners (plan, luts.cells, value, level);
    else if (luts.pairs)
      write_halves (plan, luts.pairs, value, level);
    else
      luts.entries[i] = cuv_histeq_finish (&plan, value, level);
  }
}

// blockIdx.z is the tile, and blockIdx.y the range of values.
template <typename Sample, int C>
static __global__ void
__launch_bounds__ (THREADS, 2) tally_kernel (const __grid_constant__ CuvHisteqPlan plan,
    const __grid_constant__ CuvPlane src, PackedLuma luma, Tally tally, Luts luts)
{
  extern __shared__ uint4 storage[];
  uint32_t *const counts = (uint32_t *) storage;
  TileTally *const tile = &tally.tiles[blockIdx.z];
  const int n = sizeof (Sample) == 1 ? 256 : min (plan.levels, RANGE);
  const int first = sizeof (Sample) == 1 ? 0 : blockIdx.y * RANGE;
  const int at = blockIdx.z * plan.levels + first;

  count_tile<Sample, C> (plan, src, luma, counts, first, n);
  if (gridDim.x > 1 &&
      !merge_counts (counts, n, tally.counts + at, &tile->range_tickets[blockIdx.y]))
    return;
  fold_counts<THREADS> (plan, counts, first, n);
  if (plan.smoothed)
    note_brightness (plan, counts, first, n, tile);
  accumulate<THREADS> (storage, n, plan.limit);

  if (!tally.sums)
    return write_lut (plan, counts, tally.tiles, luts, 0, n);
  for (int i = threadIdx.x; i < n / 4; i += THREADS)
    ((uint4 *) (tally.sums + at))[i] = storage[i];
}

// blockIdx.z is the tile, and blockIdx.x a part of its values.
static __global__ void
__launch_bounds__ (THREADS)
    lut_kernel (const __grid_constant__ CuvHisteqPlan plan, Tally tally, Luts luts)
{
  const int n = plan.levels / gridDim.x;

  wait_for_previous ();
  write_lut (plan, tally.sums + blockIdx.z * plan.levels, tally.tiles, luts, blockIdx.x * n, n);
}

// The same for deep CLAHE, whose LUTs have as many entries as a frame has pixels. blockIdx.y is a
// row of tiles, and a thread takes four values through all of them.
static __global__ void
__launch_bounds__ (PAIR_THREADS)
    pairs_kernel (const __grid_constant__ CuvHisteqPlan plan, Tally tally, uint32_t *pairs)
{
  __shared__ CuvTileSummary summaries[CUV_HISTEQ_MAX_TILES];
  __shared__ int range_starts[CUV_HISTEQ_MAX_TILES];
  const int value = 4 * (blockIdx.x * blockDim.x + threadIdx.x), row = blockIdx.y * plan.tiles_x;

  wait_for_previous ();
  if (threadIdx.x < plan.tiles_x) {
    const uint32_t *sums = tally.sums + (row + threadIdx.x) * plan.levels;
    int total = 0;

    for (int first = 0; first < plan.levels; first += RANGE) {
      if (first <= value)
        range_starts[threadIdx.x] = total;
      total += sums[min (first + RANGE, plan.levels) - 1];
    }
    cuv_spread_excess (&plan, plan.area - total, &summaries[threadIdx.x]);
  }
  __syncthreads ();

  const bool cut = plan.smoothed && is_scene_cut (plan, tally.tiles);
  uint4 *to = (uint4 *) (pairs + blockIdx.y * pairs_across (plan) * plan.levels + value);
  Bytes<16> both = {}, next = *(const Bytes<16> *) (tally.sums + row * plan.levels + value);
  int levels[4];
#pragma unroll
  for (int i = 0; i < 4; i++)
    levels[i] = cuv_expand_range (&plan, value + i);

  for (int tile = 0; tile < plan.tiles_x; tile++) {
    const int at = (row + tile) * plan.levels + value;
    const CuvTileSummary summary = summaries[tile];
    const Bytes<16> sums = next;

    if (tile + 1 < plan.tiles_x)
      next = *(const Bytes<16> *) (tally.sums + at + plan.levels);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      int level = cuv_clahe_level (&plan, &summary, levels[i], range_starts[tile] + sums.word[i]);

      if (plan.smoothed)
        level = cuv_smooth_entry (&plan, at + i, level, cut);
      both.word[i] = __byte_perm (both.word[i], level, plan.tiles_x > 1 ? 0x5432 : 0x5454);
    }
    if (tile > 0 || plan.tiles_x == 1)
      *(Bytes<16> *) (to + max (tile - 1, 0) * plan.levels / 4) = both;
  }
}

// The kernels need what they left in this memory, or zeros for a new layout.
static void *
open_tally (CuvRunner *runner, CuvCache *cache, size_t size, const size_t (&layout)[3])
{
  const CuvKey key[] = { { layout, sizeof layout } };
  void *memory = CUV_CACHE_OPEN (runner, cache, size, key);

  cache->valid = memory != nullptr;
  return memory;
}

bool
make_luts (CuvRunner *runner, CuvCache *tally_memory, const CuvHisteqPlan &plan,
    const CuvPlane &src, PackedLuma luma, Luts *luts)
{
  const bool clahe = plan.mode == CUV_HISTEQ_CLAHE;
  const int ranges = cuv_div_up (plan.levels, RANGE);
  const int runs = cuv_div_up (plan.width * src.bytes, 16) * plan.height;
  const dim3 grid (run_blocks (runs, plan.n_tiles * ranges), ranges, plan.n_tiles);

  *luts = {};
  if (cuv_pixel_bytes (&src) == 1 && !clahe && !plan.smoothed) {
    luts->counts = (RunningCounts *) open_tally (runner, tally_memory, sizeof (RunningCounts), {});
    return luts->counts &&
        launch_chained (runner, count_kernel, grid, THREADS, 0, src, luma, luts->counts);
  }

  const size_t n_values = plan.n_tiles * plan.levels, n_counts = grid.x > 1 ? n_values : 0;
  const size_t n_sums = ranges > 1 || (plan.smoothed && plan.n_tiles > 1) ? n_values : 0;
  const size_t n_cells = src.bytes == 1 && clahe ? (plan.tiles_x + 1) * (plan.tiles_y + 1) : 0;
  const size_t n_pairs =
      src.bytes == 2 && clahe ? pairs_across (plan) * plan.tiles_y * plan.levels : 0;
  Tally tally;

  tally.counts = (uint32_t *) open_tally (runner, tally_memory,
      (n_counts + n_sums) * sizeof (uint32_t) + plan.n_tiles * sizeof (TileTally) +
          n_cells * sizeof (Cell) + n_pairs * sizeof (uint32_t) +
          (clahe ? 0 : n_values * sizeof (uint16_t)),
      { n_counts, n_sums, (size_t) plan.n_tiles });
  if (!tally.counts)
    return false;
  tally.sums = n_sums ? tally.counts + n_counts : nullptr;
  tally.tiles = (TileTally *) (tally.counts + n_counts + n_sums);
  if (n_cells)
    luts->cells = (Cell *) (tally.tiles + plan.n_tiles);
  else if (n_pairs)
    luts->pairs = (uint32_t *) (tally.tiles + plan.n_tiles);
  else
    luts->entries = (uint16_t *) (tally.tiles + plan.n_tiles);

  const auto kernel = src.bytes == 2 ? tally_kernel<uint16_t, 1>
      : src.channels == 1            ? tally_kernel<uint8_t, 1>
      : src.channels == 3            ? tally_kernel<uint8_t, 3>
                                     : tally_kernel<uint8_t, 4>;
  const size_t shared = allow_counters (runner, (const void *) kernel, plan);
  if (!shared ||
      !launch_chained (runner, kernel, grid, THREADS, shared, plan, src, luma, tally, *luts))
    return false;

  if (tally.sums && luts->pairs) {
    const int threads = min (plan.levels / 4, PAIR_THREADS);

    return launch_chained (runner, pairs_kernel, dim3 (plan.levels / 4 / threads, plan.tiles_y),
        threads, 0, plan, tally, luts->pairs);
  }

  // A single tile is spread wider, for the sake of latency.
  const int parts = cuv_div_up (plan.levels, (plan.n_tiles > 1 ? 8 : 1) * THREADS);
  return !tally.sums ||
      launch_chained (
          runner, lut_kernel, dim3 (parts, 1, plan.n_tiles), THREADS, 0, plan, tally, *luts);
}
