// A warp takes a tile. The first launch adds up each tile's rows and columns, the second carries
// those totals across and down, and the third writes the tables, which are never read back.
#include <type_traits>

#include "integral/integral.h"

constexpr int COLUMNS = 4; // Per lane, 32 apart, so that a warp's stores are contiguous.
constexpr int TILE_WIDTH = 32 * COLUMNS, TILE_HEIGHT = 32;
constexpr int BATCH = 8; // Rows that are loaded before the first is used.
constexpr int THREADS = 128;

// Both are [table][line][position], padded to whole tiles.
struct Carries {
  int strips, bands;
  uint64_t *above; // By band and x: of the earlier bands, the strip's columns up to x.
  uint64_t *left; // By strip and y: of the earlier strips, row y.

  __device__ uint64_t *above_at (int table, int band) const
  {
    return above + (table * bands + band) * strips * TILE_WIDTH;
  }

  __device__ uint64_t *left_at (int table, int strip) const
  {
    return left + (table * strips + strip) * bands * TILE_HEIGHT;
  }
};

template <typename Sample>
struct Place {
  // Holds any total within a tile.
  using Sum = std::conditional_t<sizeof (Sample) == 1, uint32_t, uint64_t>;
  int lane, strip, band, x, y;

  __device__ explicit Place (const Carries &carries)
  {
    const int tile = (blockIdx.x * THREADS + threadIdx.x) / 32;
    lane = threadIdx.x % 32;
    strip = tile % carries.strips;
    band = tile / carries.strips;
    x = strip * TILE_WIDTH + lane;
    y = band * TILE_HEIGHT;
  }

  // Calls visit (row, samples) for each row of the tile. Samples outside the plane are zero.
  template <typename Visit>
  __device__ __forceinline__ void for_each_row (const CuvPlane &src, Visit visit) const
  {
#pragma unroll 1
    for (int first = 0; first < TILE_HEIGHT && y + first < src.height; first += BATCH) {
      uint32_t samples[BATCH][COLUMNS];
#pragma unroll
      for (int i = 0; i < BATCH * COLUMNS; i++) {
        const int at_x = x + i % COLUMNS * 32, at_y = y + first + i / COLUMNS;
        uint32_t value = 0;
        if (at_x < src.width && at_y < src.height)
          value = ((const Sample *) cuv_row (&src, at_y))[at_x * src.channels];
        samples[i / COLUMNS][i % COLUMNS] =
            sizeof (Sample) == 1 ? value : min (value >> src.shift, cuv_full_scale (&src));
      }
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        visit (first + i, samples[i]);
    }
  }

  // Turns a row of the tile into its running sums.
  __device__ __forceinline__ void scan (Sum (&values)[COLUMNS]) const
  {
#pragma unroll
    for (int step = 1; step < 32; step *= 2)
#pragma unroll
      for (Sum &value : values) {
        const Sum before = __shfl_up_sync (~0u, value, step);
        value += lane >= step ? before : 0;
      }
#pragma unroll
    for (int i = 1; i < COLUMNS; i++)
      values[i] += __shfl_sync (~0u, values[i - 1], 31);
  }
};

template <typename T>
static __device__ __forceinline__ T
sum_over_lanes (T value)
{
#pragma unroll
  for (int step = 1; step < 32; step *= 2)
    value += __shfl_xor_sync (~0u, value, step);
  return value;
}

static __device__ __forceinline__ uint32_t
term (uint32_t sample, int table)
{
  return table ? sample * sample : sample;
}

template <typename Sample, int TABLES>
static __global__ void
__launch_bounds__ (THREADS) total_kernel (const __grid_constant__ CuvPlane src, Carries carries)
{
  using Sum = typename Place<Sample>::Sum;
  const Place<Sample> place (carries);
  if (place.band >= carries.bands)
    return;

  Sum columns[TABLES][COLUMNS] = {}, own_row[TABLES] = {};
  place.for_each_row (src, [&] (int row, const uint32_t *samples) {
#pragma unroll
    for (int table = 0; table < TABLES; table++) {
      Sum total = 0;
#pragma unroll
      for (int i = 0; i < COLUMNS; i++) {
        columns[table][i] += term (samples[i], table);
        total += term (samples[i], table);
      }
      total = sum_over_lanes (total);
      if (place.lane == row)
        own_row[table] = total;
    }
  });

#pragma unroll
  for (int table = 0; table < TABLES; table++) {
    carries.left_at (table, place.strip)[place.y + place.lane] = own_row[table];
    place.scan (columns[table]);
#pragma unroll
    for (int i = 0; i < COLUMNS; i++)
      carries.above_at (table, place.band)[place.x + 32 * i] = columns[table][i];
  }
}

// A thread takes a column or a row, and replaces each tile's total by that of the tiles before it.
static __global__ void
__launch_bounds__ (THREADS) carry_kernel (Carries carries)
{
  constexpr int AHEAD = 16;
  const int width = carries.strips * TILE_WIDTH, height = carries.bands * TILE_HEIGHT;
  const int index = blockIdx.x * THREADS + threadIdx.x;
  if (index >= width + height)
    return;

  const bool down = index < width;
  const int count = down ? carries.bands : carries.strips, step = down ? width : height;
  uint64_t *line = down ? carries.above_at (blockIdx.y, 0) + index
                        : carries.left_at (blockIdx.y, 0) + (index - width);
  uint64_t total = 0;
  for (int first = 0; first < count; first += AHEAD) {
    uint64_t values[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
      values[i] = first + i < count ? line[(first + i) * step] : 0;
#pragma unroll
    for (int i = 0; i < AHEAD; i++) {
      if (first + i < count)
        line[(first + i) * step] = total;
      total += values[i];
    }
  }
}

static __device__ __forceinline__ void
put (const CuvIntegral &tables, int table, int x, int y, uint64_t value)
{
  const int at = y * (tables.width + 1) + x;

  if (x > tables.width || y > tables.height)
    return;
  if (table)
    tables.squares[at] = value;
  else if (tables.wide)
    ((uint64_t *) tables.sums)[at] = value;
  else
    ((uint32_t *) tables.sums)[at] = (uint32_t) value;
}

template <typename Sample, int TABLES>
static __global__ void
__launch_bounds__ (THREADS) write_kernel (const __grid_constant__ CuvPlane src, Carries carries,
    const __grid_constant__ CuvIntegral tables)
{
  const Place<Sample> place (carries);
  if (place.band >= carries.bands)
    return;

  uint64_t entries[TABLES][COLUMNS], own_left[TABLES];
#pragma unroll
  for (int table = 0; table < TABLES; table++) {
    const uint64_t *above = carries.above_at (table, place.band);
    uint64_t corner = 0;

    for (int strip = place.lane; strip < place.strip; strip += 32)
      corner += above[(strip + 1) * TILE_WIDTH - 1];
    corner = sum_over_lanes (corner);
    own_left[table] = carries.left_at (table, place.strip)[place.y + place.lane];
#pragma unroll
    for (int i = 0; i < COLUMNS; i++) {
      entries[table][i] = corner + above[place.x + 32 * i];
      if (place.band == 0)
        put (tables, table, place.x + 32 * i + 1, 0, 0);
    }
    if (place.strip == 0)
      put (tables, table, 0, place.y + place.lane + 1, 0);
    if (place.x == 0 && place.y == 0)
      put (tables, table, 0, 0, 0);
  }

  place.for_each_row (src, [&] (int row, const uint32_t *samples) {
#pragma unroll
    for (int table = 0; table < TABLES; table++) {
      const uint64_t left = __shfl_sync (~0u, own_left[table], row);
      typename Place<Sample>::Sum in_row[COLUMNS];
#pragma unroll
      for (int i = 0; i < COLUMNS; i++)
        in_row[i] = term (samples[i], table);
      place.scan (in_row);
#pragma unroll
      for (int i = 0; i < COLUMNS; i++) {
        entries[table][i] += left + in_row[i];
        put (tables, table, place.x + 32 * i + 1, place.y + row + 1, entries[table][i]);
      }
    }
  });
}

template <typename Sample, int TABLES>
static bool
integrate (CuvRunner *runner, const CuvPlane *src, const CuvIntegral *tables)
{
  const int strips = cuv_div_up (src->width, TILE_WIDTH),
            bands = cuv_div_up (src->height, TILE_HEIGHT), tiles = strips * bands;
  uint64_t *memory = (uint64_t *) cuv_scratch (
      runner, sizeof (uint64_t) * TABLES * tiles * (TILE_WIDTH + TILE_HEIGHT));
  if (!memory)
    return false;

  const Carries carries = { strips, bands, memory, memory + TABLES * tiles * TILE_WIDTH };
  const int blocks = cuv_div_up (32 * tiles, THREADS);
  const dim3 lines (cuv_div_up (strips * TILE_WIDTH + bands * TILE_HEIGHT, THREADS), TABLES);
  total_kernel<Sample, TABLES><<<blocks, THREADS, 0, runner->stream>>> (*src, carries);
  carry_kernel<<<lines, THREADS, 0, runner->stream>>> (carries);
  write_kernel<Sample, TABLES><<<blocks, THREADS, 0, runner->stream>>> (*src, carries, *tables);
  return CUV_LAUNCHED (runner);
}

bool
cuv_integral_cuda (CuvRunner *runner, const CuvPlane *src, const CuvIntegral *tables)
{
  constexpr decltype (&cuv_integral_cuda) versions[2][2] = {
    { integrate<uint8_t, 1>, integrate<uint8_t, 2> },
    { integrate<uint16_t, 1>, integrate<uint16_t, 2> },
  };

  return versions[src->bytes - 1][tables->squares != nullptr](runner, src, tables);
}
