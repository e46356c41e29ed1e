// One launch counts each tile, and the tile's last block turns the counts into a LUT. That takes a
// second launch if a LUT depends on the work of other blocks: when its values fill several ranges,
// or a scene cut depends on several tiles.
#include "core/histogram.cuh"
#include "core/ticket.cuh"
#include "core/tile.cuh"
#include "histeq/luts.cuh"
#include "histeq/sums.cuh"

constexpr int THREADS = RUN_THREADS;
// Fewer than 2^13 values get several counters each, in different banks.
constexpr int COUNTER_BITS = 13;

struct TileTally {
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

// True if none of eight values lies in range blockIdx.y, which their top two bits number.
static __device__ __forceinline__ bool
misses_range (const Bytes<16> &values)
{
  static_assert (MAX_RANGES == 4);
  uint32_t all_differ = 0x80008000;

#pragma unroll
  for (const uint32_t word : values.word) {
    const uint32_t differences = word ^ blockIdx.y * RANGE * 0x10001;
    all_differ &= differences | differences << 1;
  }
  return all_differ == 0x80008000;
}

// Calls count (word, i) on this block's share of `rows` rows of `width` samples, whose value is
// sample i of that word. Runs with no value in the block's range may be left out.
template <typename Sample, typename Row, typename Count>
static __device__ __forceinline__ void
for_each_value (const CuvPlane &src, int width, int rows, Row row, Count count)
{
  constexpr int BYTES = sizeof (Sample), PER_WORD = 4 / BYTES;
  const Significant<Sample> significant (src);

  for_each_run (
      cuv_div_up (width * BYTES, 16), rows,
      [&] (int x, int y) { return load_bytes<16> (row (y) + x, width * BYTES - x); },
      [&] (Bytes<16> bytes, int x, int) {
#pragma unroll
        for (uint32_t &word : bytes.word)
          word = significant (word) >> (BYTES == 1 ? 0 : src.shift);
        if (BYTES == 2 && gridDim.y > 1 && misses_range (bytes))
          return;

        auto count_first = [&] (int n) {
#pragma unroll
          for (int i = 0; i < 16 / BYTES; i++)
            if (i < n)
              count (bytes.word[i / PER_WORD], i % PER_WORD);
        };
        if (x + 16 <= width * BYTES)
          count_first (16);
        else
          count_first (width - x / BYTES);
      });
}

static __global__ void
__launch_bounds__ (THREADS, 2)
    count_kernel (const __grid_constant__ CuvPlane src, RunningCounts *counts)
{
  __shared__ BlockHistogram histogram;

  if (blockIdx.x == 0 && threadIdx.x < 256)
    counts->start[threadIdx.x] = counts->seen[threadIdx.x];
  histogram.clear ();
  for_each_value<uint8_t> (
      src, src.width, src.height, [&] (int y) { return cuv_row (&src, y); },
      [&] (uint32_t word, int i) { histogram.add<1> (word, i, 0); });
  histogram.merge<1> (&counts->totals[blockIdx.x % RunningCounts::COPIES]);
}

// Counts this block's share of a tile's n values from `first` on. The copies follow the counts.
template <typename Sample>
static __device__ __forceinline__ void
count_tile (const CuvHisteqPlan &plan, const CuvPlane &src, uint32_t *counts, int first, int n)
{
  constexpr int BYTES = sizeof (Sample);
  const int copy_bits = max (COUNTER_BITS - (BYTES == 1 ? 8 : plan.depth), 0),
            copies = 1 << copy_bits;
  uint32_t *const counters = copies > 1 ? counts + n : counts;
  uint32_t *const own = counters + (threadIdx.x & (copies - 1));
  auto count = [&] (unsigned value) {
    if (BYTES == 1 || value - first < RANGE)
      atomicAdd (own + ((value - first) << copy_bits), 1);
  };

  const int left = blockIdx.z % plan.tiles_x * plan.width;
  const int top = blockIdx.z / plan.tiles_x * plan.height;
  const int inside = cuv_clamp (src.width - left, 0, plan.width), padding = plan.width - inside;
  auto row = [&] (int y) {
    return cuv_row (&src, cuv_border_index (top + y, src.height, CUV_BORDER_REFLECT101));
  };

  for (int i = threadIdx.x; i < n * copies / 4; i += THREADS)
    ((uint4 *) counters)[i] = {};
  __syncthreads ();
  if (inside)
    for_each_value<Sample> (
        src, inside, plan.height, [&] (int y) { return row (y) + left * BYTES; },
        [&] (uint32_t word, int i) { count (sample_at<Sample> (word, i)); });
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < padding * plan.height;
       i += gridDim.x * THREADS)
    count (cuv_load (&src, row (i / padding),
        cuv_border_index (left + inside + i % padding, src.width, CUV_BORDER_REFLECT101)));
  __syncthreads ();

  for (int i = threadIdx.x; copies > 1 && i < n; i += THREADS) {
    uint32_t sum = 0;
    for (int copy = 0; copy < copies; copy++)
      sum += counters[(i << copy_bits) + ((copy + i) & (copies - 1))];
    counts[i] = sum;
  }
}

// Adds n counts to the totals. True in the last block of a range, which takes the totals instead.
static __device__ __forceinline__ bool
merge_counts (uint32_t *counts, int n, uint32_t *totals, unsigned *ticket)
{
  for (int i = threadIdx.x; i < n; i += THREADS)
    if (counts[i])
      atomicAdd (&totals[i], counts[i]);
  if (!is_last_block (ticket, gridDim.x))
    return false;

#pragma unroll 4
  for (int i = threadIdx.x; i < n / 4; i += THREADS)
    ((uint4 *) counts)[i] = ((const uint4 *) totals)[i];
  for (int i = threadIdx.x; i < n / 4; i += THREADS)
    ((uint4 *) totals)[i] = {};
  return true;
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
    else
      luts.entries[i] =
          plan.mode == CUV_HISTEQ_CLAHE ? level : cuv_histeq_finish (&plan, value, level);
  }
}

// blockIdx.z is the tile, and blockIdx.y the range of values.
template <typename Sample>
static __global__ void
__launch_bounds__ (THREADS, 2) tally_kernel (const __grid_constant__ CuvHisteqPlan plan,
    const __grid_constant__ CuvPlane src, Tally tally, Luts luts)
{
  extern __shared__ uint4 storage[];
  uint32_t *const counts = (uint32_t *) storage;
  TileTally *const tile = &tally.tiles[blockIdx.z];
  const int n = sizeof (Sample) == 1 ? 256 : min (plan.levels, RANGE);
  const int first = sizeof (Sample) == 1 ? 0 : blockIdx.y * RANGE;
  const int at = blockIdx.z * plan.levels + first;

  count_tile<Sample> (plan, src, counts, first, n);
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

  write_lut (plan, tally.sums + blockIdx.z * plan.levels, tally.tiles, luts, blockIdx.x * n, n);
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
    const CuvPlane &src, Luts *luts)
{
  const bool clahe = plan.mode == CUV_HISTEQ_CLAHE;
  const int ranges = cuv_div_up (plan.levels, RANGE);
  const int runs = cuv_div_up (plan.width * src.bytes, 16) * plan.height;
  const dim3 grid (run_blocks (runs, plan.n_tiles * ranges), ranges, plan.n_tiles);

  *luts = {};
  if (src.bytes == 1 && !clahe && !plan.smoothed) {
    luts->counts = (RunningCounts *) open_tally (runner, tally_memory, sizeof (RunningCounts), {});
    if (!luts->counts)
      return false;
    count_kernel<<<grid, THREADS, 0, runner->stream>>> (src, luts->counts);
    return CUV_LAUNCHED (runner);
  }

  const size_t n_values = plan.n_tiles * plan.levels, n_counts = grid.x > 1 ? n_values : 0;
  const size_t n_sums = ranges > 1 || (plan.smoothed && plan.n_tiles > 1) ? n_values : 0;
  const size_t n_cells = src.bytes == 1 && clahe ? (plan.tiles_x + 1) * (plan.tiles_y + 1) : 0;
  Tally tally;

  tally.counts = (uint32_t *) open_tally (runner, tally_memory,
      (n_counts + n_sums) * sizeof (uint32_t) + plan.n_tiles * sizeof (TileTally) +
          (n_cells ? n_cells * sizeof (Cell) : n_values * sizeof (uint16_t)),
      { n_counts, n_sums, (size_t) plan.n_tiles });
  if (!tally.counts)
    return false;
  tally.sums = n_sums ? tally.counts + n_counts : nullptr;
  tally.tiles = (TileTally *) (tally.counts + n_counts + n_sums);
  if (n_cells)
    luts->cells = (Cell *) (tally.tiles + plan.n_tiles);
  else
    luts->entries = (uint16_t *) (tally.tiles + plan.n_tiles);

  const auto kernel = src.bytes == 1 ? tally_kernel<uint8_t> : tally_kernel<uint16_t>;
  const size_t shared = sizeof (uint32_t) *
      (min (plan.levels, RANGE) + (plan.depth < COUNTER_BITS ? 1 << COUNTER_BITS : 0));
  if (plan.levels >= RANGE &&
      !CUV_CHECK (runner, cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
          shared))
    return false;
  kernel<<<grid, THREADS, shared, runner->stream>>> (plan, src, tally, *luts);
  if (!CUV_LAUNCHED (runner))
    return false;

  // A single tile is spread wider, for the sake of latency.
  const int parts = cuv_div_up (plan.levels, (plan.n_tiles > 1 ? 8 : 1) * THREADS);
  if (tally.sums)
    lut_kernel<<<dim3 (parts, 1, plan.n_tiles), THREADS, 0, runner->stream>>> (plan, tally, *luts);
  return CUV_LAUNCHED (runner);
}
