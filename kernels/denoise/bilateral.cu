// A block has one tile of one component in shared memory, and a thread one cell, row by row.
#include "denoise/bilateral.h"

#include "core/bytes.cuh"
#include "denoise/tiles.cuh"

constexpr int TILE_COLUMNS = CUV_CELL * CUV_TILE_ACROSS, TILE_LINES = CUV_CELL * CUV_TILE_DOWN;
// A float with this added has the whole number in its low bits.
constexpr float WHOLE = 8388608.0f;

enum Colors {
  BIWEIGHT,
  SHARED_TABLE,
  GLOBAL_TABLE
};
// Windows that are known at compile time, by their greatest squared distance.
constexpr int ANY_WINDOW = 0, USUAL_WINDOW = 5, DISC_5 = 4, DISC_7 = 9, DISC_9 = 16;

static __host__ __device__ constexpr int
radius_of (int window)
{
  return window == DISC_9 ? 4 : window == DISC_7 ? 3 : 2;
}

// In groups of four samples, on each side.
static __host__ __device__ constexpr int
halo_of (int radius)
{
  return (radius + 3) / 4;
}

static __device__ __forceinline__ bool
has_words (const CuvPlane &plane)
{
  return cuv_pixel_bytes (&plane) == 1 && ((uintptr_t) plane.data | plane.pitch) % 4 == 0;
}

static __device__ __forceinline__ void
stage (const CuvPlane &src, int left, int top, int groups, int lines, float4 *shared)
{
  const int group = threadIdx.x % groups, x = left + 4 * group, step = CELL_THREADS / groups;
  const bool is_word = has_words (src) && x >= 0 && x + 4 <= src.width;
  int columns[4];

  // Groups that are far outside the plane are never used.
  if ((int) threadIdx.x >= step * groups || x > src.width + CUV_BILATERAL_MAX_RADIUS + CUV_CELL)
    return;
  for (int i = 0; i < 4; i++)
    columns[i] = cuv_border_index (x + i, src.width, CUV_BORDER_REFLECT101);
#pragma unroll 3
  for (int line = threadIdx.x / groups; line < lines; line += step) {
    const uint8_t *row =
        cuv_row (&src, cuv_border_index (top + line, src.height, CUV_BORDER_REFLECT101));
    float values[4];

    if (is_word) {
      const uint32_t word = *(const uint32_t *) (row + x);

      for (int i = 0; i < 4; i++)
        values[i] = byte_to_float (word, i);
    } else {
      for (int i = 0; i < 4; i++)
        values[i] = cuv_load (&src, row, columns[i]);
    }
    shared[line * groups + group] = { values[0], values[1], values[2], values[3] };
  }
}

// The sums for four samples of a row.
template <Colors COLORS>
struct Sums {
  float centres[4], sums[4], weights[4];
  float scale, origins[4]; // For the biweight.
  const float *table; // At a difference of 0.

  // `values` starts at the tap of the first sample.
  __device__ __forceinline__ void add (const float *values, float space)
  {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const float weight = space *
          (COLORS == BIWEIGHT ? cuv_biweight (scale, origins[i], values[i])
                              : table[__float_as_int (values[i] + WHOLE) -
                                    __float_as_int (centres[i] + WHOLE)]);

      sums[i] = fmaf (weight, values[i], sums[i]);
      weights[i] += weight;
    }
  }
};

static __device__ __forceinline__ void
unpack (float4 group, float *values)
{
  values[0] = group.x;
  values[1] = group.y;
  values[2] = group.z;
  values[3] = group.w;
}

template <int WINDOW, Colors COLORS>
static __device__ __forceinline__ void
add_window (const CuvBilateral &filter, const float4 *own, int groups, Sums<COLORS> &row)
{
  float values[12];

  if constexpr (WINDOW != ANY_WINDOW) {
    constexpr int RADIUS = radius_of (WINDOW);
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
      for (int i = 0; i < 3; i++)
        unpack (own[dy * groups + i - 1], values + 4 * i);
#pragma unroll
      for (int dx = -RADIUS; dx <= RADIUS; dx++)
        if ((dx || dy) && dx * dx + dy * dy <= WINDOW)
          row.add (values + 4 + dx, filter.space_weights[abs (dy)][abs (dx)]);
    }
  } else {
    const int radius = filter.radius, halo = halo_of (radius);

    for (int dy = -radius; dy <= radius; dy++) {
      for (int group = -halo; group <= radius / 4; group++) {
        unpack (own[dy * groups + group], values);
        unpack (own[dy * groups + min (group + 1, halo)], values + 4);
#pragma unroll
        for (int i = 0; i < 4; i++)
          if (const int across = abs (4 * group + i); across <= radius)
            if (const float space = filter.space_weights[abs (dy)][across]; space != 0)
              row.add (values + i, space);
      }
    }
  }
}

static __device__ __forceinline__ void
store_four (const CuvPlane &dst, int x, int y, const float *results)
{
  uint8_t *row = cuv_row (&dst, y);

  if (has_words (dst) && x + 4 <= dst.width) {
    *(uint32_t *) (row + x) = pack_low_bytes (round_to_byte (results[0]),
        round_to_byte (results[1]), round_to_byte (results[2]), round_to_byte (results[3]));
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
    if (x + i < dst.width)
      cuv_store (&dst, row, x + i, __float2int_rn (results[i]));
}

template <int WINDOW, Colors COLORS>
static __global__ void
__launch_bounds__ (CELL_THREADS, 4) bilateral_kernel (const __grid_constant__ CuvDenoiseJob job,
    const __grid_constant__ Tiling tiling, const __grid_constant__ CuvBilateral filter)
{
  extern __shared__ float4 tile[];
  __shared__ float table[COLORS == SHARED_TABLE ? 2 * 255 + 1 : 1];
  const int index = tiling.part (), radius = WINDOW ? radius_of (WINDOW) : filter.radius,
            halo = halo_of (radius), groups = CUV_TILE_ACROSS + 2 * halo;
  const CuvComponent &component = job.component[index];
  const CuvPlane src = cuv_component_of (&job.src, index), dst = cuv_component_of (&job.dst, index);
  const int2 corner = tiling.corner (index);
  const int own_x = threadIdx.x % CUV_TILE_ACROSS, own_y = threadIdx.x / CUV_TILE_ACROSS,
            x = corner.x + own_x, y = corner.y + own_y;
  const bool inside = x < component.across && y < component.down;
  const float need = inside ? cuv_need_of (&component, y * component.across + x) : 1;
  Sums<COLORS> row;

  if (COLORS == BIWEIGHT)
    row.scale = cuv_biweight_scale (&filter, &component, need);
  else
    row.table = COLORS == SHARED_TABLE ? table + 255 : filter.color_weights + cuv_full_scale (&src);
  for (int i = threadIdx.x; COLORS == SHARED_TABLE && i < 2 * 255 + 1; i += CELL_THREADS)
    table[i] = filter.color_weights[i];
  stage (src, CUV_CELL * corner.x - 4 * halo, CUV_CELL * corner.y - radius, groups,
      TILE_LINES + 2 * radius, tile);
  __syncthreads ();

#pragma unroll 1
  for (int line = 0; inside && line < min (CUV_CELL, src.height - CUV_CELL * y); line++) {
    const float4 *own = tile + (CUV_CELL * own_y + line + radius) * groups + own_x + halo;
    float beside[12], above[4], below[4], results[4];

    for (int i = 0; i < 3; i++)
      unpack (own[i - 1], beside + 4 * i);
    unpack (own[-groups], above);
    unpack (own[groups], below);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      row.sums[i] = row.centres[i] = beside[4 + i];
      row.weights[i] = 1;
      if (COLORS == BIWEIGHT)
        row.origins[i] = cuv_biweight_origin (
            row.scale, beside[4 + i], beside[3 + i], beside[5 + i], above[i], below[i]);
    }
    add_window<WINDOW> (filter, own, groups, row);
#pragma unroll
    for (int i = 0; i < 4; i++)
      results[i] = cuv_bilateral_result (
          row.centres[i], row.sums[i], row.weights[i], COLORS == BIWEIGHT ? 1 : need);
    store_four (dst, CUV_CELL * x, CUV_CELL * y + line, results);
  }
}

static auto
choose_kernel (const CuvBilateral &filter, int bytes)
{
  if (!filter.color_weights)
    return filter.is_usual ? bilateral_kernel<USUAL_WINDOW, BIWEIGHT>
                           : bilateral_kernel<ANY_WINDOW, BIWEIGHT>;
  if (bytes == 2)
    return bilateral_kernel<ANY_WINDOW, GLOBAL_TABLE>;
  return filter.radius == 2 && !filter.is_usual ? bilateral_kernel<DISC_5, SHARED_TABLE>
      : filter.radius == 3                      ? bilateral_kernel<DISC_7, SHARED_TABLE>
      : filter.radius == 4                      ? bilateral_kernel<DISC_9, SHARED_TABLE>
                                                : bilateral_kernel<ANY_WINDOW, SHARED_TABLE>;
}

bool
cuv_bilateral_cuda (CuvRunner *runner, const CuvDenoiseJob *job, const CuvBilateral *filter)
{
  const Tiling tiling (*job, job->n_components);
  const size_t shared = sizeof (float) * (TILE_COLUMNS + 8 * halo_of (filter->radius)) *
      (TILE_LINES + 2 * filter->radius);

  choose_kernel (
      *filter, job->src.plane[0].bytes)<<<tiling.blocks, CELL_THREADS, shared, runner->stream>>> (
      *job, tiling, *filter);
  return CUV_LAUNCHED (runner);
}
