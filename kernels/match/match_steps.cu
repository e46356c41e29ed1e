// The array of merits is cut into tiles, each with its best position. One block then takes the best
// of those, rules out its surroundings, renews the few tiles that changed, and repeats.
#include <string.h>

#include "core/totals.cuh"
#include "match/estimate.h"

constexpr int THREADS = 256, PICK_THREADS = 512;
constexpr int TILE = 32, CENTRE_ROWS = 16;

static __global__ void
__launch_bounds__ (THREADS) centre_kernel (const __grid_constant__ CuvField field)
{
  const int x = blockIdx.x * THREADS + threadIdx.x, top = blockIdx.y * CENTRE_ROWS;
  const CuvSpread mean = cuv_spread_at (&field, 0, 0, &field.plane);
  float values[CENTRE_ROWS];

#pragma unroll
  for (int i = 0; i < CENTRE_ROWS; i++)
    values[i] = cuv_centred (&field.plane, mean, x, top + i);
#pragma unroll
  for (int i = 0; i < CENTRE_ROWS; i++)
    if (x < field.array_width && top + i < field.array_height)
      field.array[(top + i) * field.array_width + x] = values[i];
}

bool
cuv_match_centre_cuda (CuvRunner *runner, const CuvField *field)
{
  const dim3 blocks (
      cuv_div_up (field->array_width, THREADS), cuv_div_up (field->array_height, CENTRE_ROWS));

  centre_kernel<<<blocks, THREADS, 0, runner->stream>>> (*field);
  return CUV_LAUNCHED (runner);
}

static __global__ void
__launch_bounds__ (THREADS) map_kernel (const __grid_constant__ CuvSearch search, float *scores)
{
  const int x = blockIdx.x * THREADS + threadIdx.x, y = blockIdx.y;

  if (x < search.columns)
    scores[y * search.columns + x] = cuv_match_estimate (&search, x, y);
}

bool
cuv_match_map_cuda (CuvRunner *runner, const CuvSearch *search, float *scores)
{
  const dim3 blocks (cuv_div_up (search->columns, THREADS), search->rows);

  map_kernel<<<blocks, THREADS, 0, runner->stream>>> (*search, scores);
  return CUV_LAUNCHED (runner);
}

// The greatest key has the highest merit, and of those the first position. 0 is no position.
static __device__ __forceinline__ Total
key_of (float merit, int x, int y)
{
  const uint32_t bits = __float_as_uint (merit), ordered = bits >> 31 ? ~bits : bits | 1u << 31;
  return merit == -INFINITY ? 0 : (Total) ordered << 32 | ~(uint32_t) (y << 16 | x);
}

// Every thread of a block of N gets the total.
template <typename Op, int N>
static __device__ Total
block_total (Total value)
{
  __shared__ Total warps[N / 32];

  value = warp_total<Op> (value);
  __syncthreads ();
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = value;
  __syncthreads ();
  return warp_total<Op> (threadIdx.x % 32 < N / 32 ? warps[threadIdx.x % 32] : 0);
}

static __global__ void
__launch_bounds__ (THREADS) merit_kernel (const __grid_constant__ CuvSearch search, Total *tiles)
{
  const int x = blockIdx.x * TILE + threadIdx.x % TILE,
            top = blockIdx.y * TILE + threadIdx.x / TILE;
  const float doubt = cuv_match_doubt (&search);
  Total best = 0;

  for (int y = top; y < min (top + TILE, search.rows) && x < search.columns; y += THREADS / TILE) {
    const float merit = cuv_match_merit (&search, doubt, x, y);
    search.frame.array[y * search.frame.array_width + x] = merit;
    best = max (best, key_of (merit, x, y));
  }
  best = block_total<Greatest, THREADS> (best);
  if (threadIdx.x == 0)
    tiles[blockIdx.y * gridDim.x + blockIdx.x] = best;
}

static __device__ Total
sum_products (const CuvSearch &search, int left, int top)
{
  const CuvPlane &frame = search.frame.plane, &tpl = search.tpl.plane;
  Total products = 0;

#pragma unroll 4
  for (int i = threadIdx.x; i < tpl.width * tpl.height; i += PICK_THREADS) {
    const int x = i % tpl.width, y = i / tpl.width;
    products += (Total) cuv_load (&tpl, cuv_row (&tpl, y), x) *
        cuv_load (&frame, cuv_row (&frame, top + y), left + x);
  }
  return block_total<Sum, PICK_THREADS> (products);
}

// A warp takes a tile at a time, and a lane one column of it.
static __device__ void
rule_out (const CuvSearch &search, CuvRect shadow, Total *tiles, int tiles_across)
{
  const int left = shadow.x / TILE, across = (shadow.x + shadow.width - 1) / TILE - left + 1;
  const int top = shadow.y / TILE, down = (shadow.y + shadow.height - 1) / TILE - top + 1;

  for (int i = threadIdx.x / 32; i < across * down; i += PICK_THREADS / 32) {
    const int tile_x = left + i % across, tile_y = top + i / across;
    const int x = tile_x * TILE + threadIdx.x % 32;
    const bool crosses = x >= shadow.x && x < shadow.x + shadow.width;
    auto is_shaded = [&] (int y) {
      return crosses && y >= shadow.y && y < shadow.y + shadow.height;
    };
    float *column = search.frame.array + x;
    Total best = 0;

#pragma unroll
    for (int row = 0; row < TILE; row++) {
      const int y = tile_y * TILE + row;
      const bool open = x < search.columns && y < search.rows && !is_shaded (y);
      best = max (best, key_of (open ? column[y * search.frame.array_width] : -INFINITY, x, y));
    }
    for (int y = tile_y * TILE; y < (tile_y + 1) * TILE; y++)
      if (is_shaded (y))
        column[y * search.frame.array_width] = -INFINITY;
    best = warp_total<Greatest> (best);
    if (threadIdx.x % 32 == 0)
      tiles[tile_y * tiles_across + tile_x] = best;
  }
  __syncthreads ();
}

// matches and count are on the host.
static __global__ void
__launch_bounds__ (PICK_THREADS) pick_kernel (const __grid_constant__ CuvSearch search,
    Total *tiles, int tiles_across, int n_tiles, CuvMatch *matches, int *count)
{
  int found = 0;

  for (;;) {
    Total best = 0;
    for (int i = threadIdx.x; i < n_tiles; i += PICK_THREADS)
      best = max (best, tiles[i]);
    best = block_total<Greatest, PICK_THREADS> (best);
    if (!best)
      break;

    const int x = ~best & 0xffff, y = ~best >> 16 & 0xffff;
    const CuvMatch match = cuv_match_at (&search, x, y, sum_products (search, x, y));
    if (!cuv_match_passes (&search.params, match.score))
      break;
    if (threadIdx.x == 0)
      matches[found] = match;
    if (++found == search.params.max_matches)
      break;
    rule_out (search, cuv_match_shadow (&search, x, y), tiles, tiles_across);
  }
  if (threadIdx.x == 0)
    *count = found;
}

bool
cuv_match_pick_cuda (CuvRunner *runner, const CuvSearch *search, CuvMatch *matches, int *count)
{
  const dim3 grid (cuv_div_up (search->columns, TILE), cuv_div_up (search->rows, TILE));
  const int n_tiles = grid.x * grid.y, room = search->params.max_matches;
  const size_t results_size = room * sizeof (CuvMatch) + sizeof (int);
  auto *tiles = (Total *) cuv_scratch (runner, n_tiles * sizeof (Total));
  auto *found = tiles ? (CuvMatch *) cuv_readback_cuda (runner, results_size) : nullptr;
  if (!found)
    return false;

  int *n_found = (int *) (found + room);
  merit_kernel<<<grid, THREADS, 0, runner->stream>>> (*search, tiles);
  pick_kernel<<<1, PICK_THREADS, 0, runner->stream>>> (
      *search, tiles, grid.x, n_tiles, found, n_found);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;
  *count = *n_found;
  memcpy (matches, found, *count * sizeof *matches);
  return true;
}
