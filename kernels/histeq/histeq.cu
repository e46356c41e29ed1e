// Two launches. The first counts each tile, and the tile's last block turns the counts into a map.
// The second applies the maps.
//
// Maps are stored by cell, the rectangle between four tile centres: one word holds what all four
// tiles make of a sample value, so CLAHE costs one look-up per sample. Range expansion is folded
// in.
#include "core/histogram.cuh"
#include "core/tile.cuh"
#include "histeq/histeq.h"

// Zero between frames.
struct TileCounts {
  uint32_t histogram[1][256];
  unsigned ticket;
};

struct alignas (4) Cell {
  uint8_t corners[256][4]; // Top left, top right, bottom left, bottom right.
};

// The sum of `value` over the threads up to this one, and over all 256. Every thread must call.
static __device__ int2
running_sum (int value)
{
  __shared__ int warp_sums[HISTOGRAM_THREADS / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

  for (int step = 1; step < 32; step *= 2) {
    const int before = __shfl_up_sync (~0u, value, step);
    value += lane >= step ? before : 0;
  }
  __syncthreads ();
  if (lane == 31)
    warp_sums[warp] = value;
  __syncthreads ();

  int total = 0;
  for (int i = 0; i < 256 / 32; i++) {
    value += i < warp ? warp_sums[i] : 0;
    total += warp_sums[i];
  }
  return { value, total };
}

static __device__ int
scale_count (int count, int full)
{
  return min (__float2int_rn (__fmul_rn (count, __fdiv_rn (255, full))), 255);
}

// In these two, thread i has the count of level i and returns what that level becomes.

static __device__ int
global_map (const CuvTileGrid &grid, int count)
{
  const int sum = running_sum (count).x;
  const int lowest_count = running_sum (sum == count ? count : 0).y;
  const int others = grid.width * grid.height - lowest_count;

  return others ? scale_count (max (sum - lowest_count, 0), others) : threadIdx.x;
}

static __device__ int
clipped_map (const CuvTileGrid &grid, int count)
{
  const int kept = min (count, grid.limit), excess = running_sum (count - kept).y;

  return scale_count (
      running_sum (kept + cuv_share_of_excess (threadIdx.x, excess)).x, grid.width * grid.height);
}

// Writes a tile's map into every corner that it is, which at the frame's edge is more than four.
static __device__ void
write_corners (Cell *cells, const CuvTileGrid &grid, int tile_x, int tile_y, int value, int mapped)
{
  for (int y = tile_y; y <= tile_y + 1; y++)
    for (int x = tile_x; x <= tile_x + 1; x++)
      for (int corner = 0; corner < 4; corner++)
        if (cuv_clamp (x - 1 + corner % 2, 0, grid.tiles_x - 1) == tile_x &&
            cuv_clamp (y - 1 + corner / 2, 0, grid.tiles_y - 1) == tile_y)
          cells[y * (grid.tiles_x + 1) + x].corners[value][corner] = mapped;
}

static __device__ void
count_tile (BlockHistogram &block, const CuvPlane &src, const CuvTileGrid &grid)
{
  const int left = blockIdx.y * grid.width, top = blockIdx.z * grid.height;
  const int inside = cuv_clamp (src.width - left, 0, grid.width);
  auto row = [&] (int y) {
    return cuv_row (&src, cuv_border_index (top + y, src.height, CUV_BORDER_REFLECT101));
  };

  block.clear ();
  if (inside)
    for_each_run (
        cuv_div_up (inside, 16), grid.height,
        [&] (int x, int y) { return load_bytes<16> (row (y) + left + x, inside - x); },
        [&] (Bytes<16> bytes, int x, int) {
#pragma unroll
          for (int i = 0; i < 16; i++)
            if (i < inside - x)
              block.add<1> (bytes[i], 0);
        });

  const int padding = grid.width - inside;
  for (int i = blockIdx.x * HISTOGRAM_THREADS + threadIdx.x; i < padding * grid.height;
       i += gridDim.x * HISTOGRAM_THREADS)
    block.add<1> (row (i / padding)[cuv_border_index (
                      left + inside + i % padding, src.width, CUV_BORDER_REFLECT101)],
        0);
}

static __global__ void
__launch_bounds__ (HISTOGRAM_THREADS) map_kernel (const __grid_constant__ CuvPlane src,
    CuvHisteq params, CuvTileGrid grid, TileCounts *tiles, Cell *cells)
{
  __shared__ BlockHistogram block;
  __shared__ int levels[HISTOGRAM_THREADS];
  TileCounts &tile = tiles[blockIdx.z * grid.tiles_x + blockIdx.y];

  count_tile (block, src, grid);
  block.merge<1> (tile.histogram);
  levels[threadIdx.x] = 0;
  if (!is_last_block (&tile.ticket, gridDim.x))
    return;

  const int value = threadIdx.x, level = cuv_expand_range (value, params.limited);
  if (value < 256)
    atomicAdd (&levels[level], atomicExch (&tile.histogram[0][value], 0));
  __syncthreads ();
  const bool clahe = params.mode == CUV_HISTEQ_CLAHE;
  levels[value] = clahe ? clipped_map (grid, levels[value]) : global_map (grid, levels[value]);
  __syncthreads ();
  if (value < 256)
    write_corners (cells, grid, blockIdx.y, blockIdx.z, value,
        clahe ? levels[level] : cuv_compress_range (levels[level], params.limited));
}

constexpr int APPLY_HEIGHT = 32, APPLY_THREADS = 256;
using ApplyTile = Tile<APPLY_HEIGHT, APPLY_THREADS>;

static __global__ void
__launch_bounds__ (APPLY_THREADS)
    apply_global_kernel (const __grid_constant__ Frame frame, const Cell *cell)
{
  __shared__ uint8_t map[256];

  const ApplyTile tile (frame);
  if (tile.pass (frame.chroma))
    return;
  map[threadIdx.x] = cell->corners[threadIdx.x][0];
  __syncthreads ();

  tile.map ([&] (Bytes<16> in) {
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
    const Cell *__restrict__ cells, int cells_across, float2 tiles_per_pixel)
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
        out[i] = cuv_compress_range (out[i] & 0xff, true);
    }
    store_bytes (cuv_row (&tile.dst, tile.y + row) + x,
        Bytes<4>{ { pack_low_bytes (out[0], out[1], out[2], out[3]) } }, tile.row_bytes - x);
  }
}

bool
cuv_histeq_cuda (
    CuvRunner *runner, const CuvHisteq *params, const CuvImage *src, const CuvImage *dst)
{
  const CuvTileGrid grid = cuv_histeq_grid (params, &src->plane[0]);
  const int n_tiles = grid.tiles_x * grid.tiles_y,
            n_cells = (grid.tiles_x + 1) * (grid.tiles_y + 1);
  Cell *cells =
      (Cell *) cuv_scratch_cuda (runner, n_cells * sizeof (Cell) + n_tiles * sizeof (TileCounts));
  if (!cells)
    return false;

  const dim3 blocks (histogram_blocks (cuv_div_up (grid.width, 16) * grid.height, n_tiles),
      grid.tiles_x, grid.tiles_y);
  map_kernel<<<blocks, HISTOGRAM_THREADS, 0, runner->stream>>> (
      src->plane[0], *params, grid, (TileCounts *) (cells + n_cells), cells);
  if (!CUV_LAUNCHED (runner))
    return false;

  const Frame frame = { *src, *dst, CUV_CHROMA_KEEP };
  const dim3 tiles = tile_grid (src, APPLY_HEIGHT);
  if (params->mode == CUV_HISTEQ_GLOBAL) {
    apply_global_kernel<<<tiles, APPLY_THREADS, 0, runner->stream>>> (frame, cells);
  } else {
    const auto apply = params->limited ? apply_clahe_kernel<true> : apply_clahe_kernel<false>;
    apply<<<tiles, APPLY_THREADS, 0, runner->stream>>> (
        frame, cells, grid.tiles_x + 1, { 1.0f / grid.width, 1.0f / grid.height });
  }
  return CUV_LAUNCHED (runner);
}
