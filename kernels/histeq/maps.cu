// One launch counts each tile, and the tile's last block turns the counts into a map. Smoothing
// takes another, because a scene cut depends on all tiles.
#include "core/histogram.cuh"
#include "histeq/maps.cuh"

constexpr int THREADS = HISTOGRAM_THREADS, WARPS = THREADS / 32;
// A block has 2^13 counters. Fewer levels get several each, in different banks, and more levels are
// shared out between blocks, so that no picture makes threads contend in global memory.
constexpr int COUNTER_BITS = 13;

struct Tally {
  uint32_t *counts; // For each tile, by level. These and the tickets are zero between frames.
  unsigned *tickets;
  int64_t *changes; // Of cuv_scene_change.
};

// blockIdx.z is the tile, and blockIdx.y the range of values.
template <typename Sample>
static __device__ __forceinline__ void
count_tile (const CuvHisteqPlan &plan, const CuvPlane &src, uint32_t *counts)
{
  __shared__ uint4 storage[(1 << COUNTER_BITS) / 4];
  uint32_t *counters = (uint32_t *) storage;

  constexpr int BYTES = sizeof (Sample);
  const int value_bits = BYTES == 1 ? 8 : min (plan.depth, COUNTER_BITS);
  const int copy_bits = COUNTER_BITS - value_bits, copies = 1 << copy_bits;
  const int first = blockIdx.y << COUNTER_BITS;
  uint32_t *const own = counters + (threadIdx.x & (copies - 1));
  auto count = [&] (int bits) {
    const unsigned index = BYTES == 1 ? bits : min (bits >> src.shift, plan.levels - 1) - first;
    if (BYTES == 1 || index < 1 << COUNTER_BITS)
      atomicAdd (own + (index << copy_bits), 1);
  };

  const int left = blockIdx.z % plan.tiles_x * plan.width;
  const int top = blockIdx.z / plan.tiles_x * plan.height;
  const int inside = cuv_clamp (src.width - left, 0, plan.width), padding = plan.width - inside;
  auto row = [&] (int y) {
    return (const Sample *) cuv_row (
        &src, cuv_border_index (top + y, src.height, CUV_BORDER_REFLECT101));
  };

  for (int i = threadIdx.x; i < (1 << COUNTER_BITS) / 4; i += THREADS)
    storage[i] = {};
  __syncthreads ();
  if (inside)
    for_each_run (
        cuv_div_up (inside * BYTES, 16), plan.height,
        [&] (int x, int y) {
          return load_bytes<16> ((const uint8_t *) (row (y) + left) + x, inside * BYTES - x);
        },
        [&] (Bytes<16> bytes, int x, int) {
#pragma unroll
          for (int i = 0; i < 16; i += BYTES)
            if (i < inside * BYTES - x)
              count (BYTES == 1 ? bytes[i] : (uint16_t) (bytes.word[i / 4] >> i % 4 * 8));
        });
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < padding * plan.height;
       i += gridDim.x * THREADS)
    count (row (i /
        padding)[cuv_border_index (left + inside + i % padding, src.width, CUV_BORDER_REFLECT101)]);
  __syncthreads ();

  for (int i = threadIdx.x; i < 1 << value_bits; i += THREADS) {
    uint32_t sum = 0;
    for (int copy = 0; copy < copies; copy++)
      sum += counters[(i << copy_bits) + ((copy + i) & (copies - 1))];
    if (sum)
      atomicAdd (&counts[cuv_expand_range (&plan, first + i)], sum);
  }
}

// The sum over the lanes up to this one.
template <typename T>
static __device__ __forceinline__ T
running_sum (T value)
{
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    const T before = __shfl_up_sync (~0u, value, step);
    value += (int) threadIdx.x % 32 >= step ? before : 0;
  }
  return value;
}

static __device__ void
add_up (unsigned long long *total, unsigned long long value)
{
  value = running_sum (value);
  if (threadIdx.x % 32 == 31)
    atomicAdd (total, value);
}

// Each warp takes a stretch of the levels. Leaves the counts zero.
static __device__ __forceinline__ void
make_map (const CuvHisteqPlan &plan, uint32_t *counts, uint16_t *map, int64_t *change)
{
  __shared__ int warp_sums[WARPS];
  __shared__ unsigned long long moments[2];
  __shared__ CuvTileSummary summary;

  const int warp = threadIdx.x / 32, length = max (plan.levels / WARPS, 32);
  const int first = warp * length + threadIdx.x % 32, end = min ((warp + 1) * length, plan.levels);
  unsigned long long sum = 0, squares = 0;
  int kept = 0, before = 0, all = 0;

#pragma unroll 8
  for (int level = first; level < end; level += 32) {
    const unsigned long long count = counts[level];
    kept += min ((int) count, plan.limit);
    sum += count * level;
    squares += count * level * level;
  }
  kept = running_sum (kept);
  if (threadIdx.x % 32 == 31)
    warp_sums[warp] = kept;
  if (threadIdx.x < 2)
    moments[threadIdx.x] = 0;
  __syncthreads ();
  for (int i = 0; i < WARPS; i++) {
    before += i < warp ? warp_sums[i] : 0;
    all += warp_sums[i];
  }

  // Calls visit (level, limited count, running sum). Loads go in batches, to overlap their latency.
  auto scan = [&] (auto visit) {
    constexpr int BATCH = 8;
    for (int start = first, carry = before; start < end; start += 32 * BATCH) {
      int batch[BATCH];
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        batch[i] = start + 32 * i < end ? min ((int) counts[start + 32 * i], plan.limit) : 0;
#pragma unroll
      for (int i = 0; i < BATCH && start + 32 * i < end; i++) {
        const int running = carry + running_sum (batch[i]);
        visit (start + 32 * i, batch[i], running);
        carry = __shfl_sync (~0u, running, 31);
      }
    }
  };

  auto holds = [&] (int rank) { return before <= rank && rank < before + warp_sums[warp]; };
  if (plan.mode != CUV_HISTEQ_CLAHE && (holds (plan.low_rank) || holds (plan.high_rank)))
    scan ([&] (int level, int count, int running) {
      cuv_note_ranks (&plan, &summary, level, count, running);
    });
  if (threadIdx.x == 0)
    summary.excess = plan.area - all;
  if (plan.smoothed) {
    add_up (&moments[0], sum);
    add_up (&moments[1], squares);
  }
  __syncthreads ();

  const CuvTileSummary tile = summary;
  scan ([&] (int level, int, int running) {
    map[level] = cuv_map_level (&plan, &tile, level, running);
    counts[level] = 0;
  });
  if (plan.smoothed && threadIdx.x == 0)
    *change = cuv_scene_change (&plan, blockIdx.z, moments[0], moments[1]);
}

// Writes a tile's map into every corner that it is, which at the frame's edge is more than four.
static __device__ void
write_cells (const CuvHisteqPlan &plan, const Maps &maps)
{
  const int tile_x = blockIdx.z % plan.tiles_x, tile_y = blockIdx.z / plan.tiles_x;

  __syncthreads ();
  if (!maps.cells || threadIdx.x >= 256)
    return;
  const int entry = maps.entries[blockIdx.z * 256 + cuv_expand_range (&plan, threadIdx.x)];
  for (int y = tile_y; y <= tile_y + 1; y++)
    for (int x = tile_x; x <= tile_x + 1; x++)
      for (int corner = 0; corner < 4; corner++)
        if (cuv_clamp (x - 1 + corner % 2, 0, plan.tiles_x - 1) == tile_x &&
            cuv_clamp (y - 1 + corner / 2, 0, plan.tiles_y - 1) == tile_y)
          maps.cells[y * (plan.tiles_x + 1) + x].corners[threadIdx.x][corner] = entry;
}

template <typename Sample>
static __global__ void
__launch_bounds__ (THREADS, 2) map_kernel (const __grid_constant__ CuvHisteqPlan plan,
    const __grid_constant__ CuvPlane src, Tally tally, Maps maps)
{
  const int first = blockIdx.z * plan.levels;

  count_tile<Sample> (plan, src, tally.counts + first);
  if (!is_last_block (&tally.tickets[blockIdx.z], gridDim.x * gridDim.y))
    return;
  make_map (plan, tally.counts + first, maps.entries + first, &tally.changes[blockIdx.z]);
  if (!plan.smoothed)
    write_cells (plan, maps);
}

// blockIdx.z is the tile, and blockIdx.x a range of its levels.
static __global__ void
__launch_bounds__ (THREADS)
    smooth_kernel (const __grid_constant__ CuvHisteqPlan plan, const int64_t *changes, Maps maps)
{
  __shared__ unsigned long long change;
  int64_t share = 0;

  if (threadIdx.x == 0)
    change = 0;
  __syncthreads ();
  for (int tile = threadIdx.x; tile < plan.n_tiles; tile += THREADS)
    share += changes[tile];
  add_up (&change, share);
  __syncthreads ();

  for (int level = blockIdx.x * THREADS + threadIdx.x; level < plan.levels;
       level += gridDim.x * THREADS) {
    const int i = blockIdx.z * plan.levels + level;
    maps.entries[i] = cuv_smooth_entry (&plan, i, maps.entries[i], (int64_t) change > 0);
  }
  write_cells (plan, maps);
}

bool
make_maps (CuvRunner *runner, const CuvHisteqPlan &plan, const CuvPlane &src, Maps *maps)
{
  const size_t n_entries = plan.n_tiles * plan.levels;
  const size_t n_cells = src.bytes == 1 ? (plan.tiles_x + 1) * (plan.tiles_y + 1) : 0;
  Tally tally;

  tally.counts = (uint32_t *) cuv_scratch_cuda (runner,
      n_entries * (sizeof (uint32_t) + sizeof (uint16_t)) + n_cells * sizeof (Cell) +
          plan.n_tiles * (sizeof (int64_t) + sizeof (unsigned)));
  if (!tally.counts)
    return false;
  maps->entries = (uint16_t *) (tally.counts + n_entries);
  Cell *const cells = (Cell *) (maps->entries + n_entries);
  maps->cells = n_cells ? cells : nullptr;
  tally.changes = (int64_t *) (cells + n_cells);
  tally.tickets = (unsigned *) (tally.changes + plan.n_tiles);

  const int ranges = cuv_div_up (plan.levels, 1 << COUNTER_BITS);
  const int runs = cuv_div_up (plan.width * src.bytes, 16) * plan.height;
  const dim3 grid (histogram_blocks (runs, plan.n_tiles * ranges), ranges, plan.n_tiles);
  const auto kernel = src.bytes == 1 ? map_kernel<uint8_t> : map_kernel<uint16_t>;
  kernel<<<grid, THREADS, 0, runner->stream>>> (plan, src, tally, *maps);
  if (!CUV_LAUNCHED (runner))
    return false;

  if (plan.smoothed)
    smooth_kernel<<<dim3 (cuv_div_up (plan.levels, 4 * THREADS), 1, plan.n_tiles), THREADS, 0,
        runner->stream>>> (plan, tally.changes, *maps);
  return CUV_LAUNCHED (runner);
}
