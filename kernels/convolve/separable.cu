// Separable kernels in one launch: a block filters its columns downwards into shared memory, and
// then those across.
#include "convolve/methods.cuh"

constexpr int ROWS = 8, MAX_TAPS = CUV_CONVOLVE_MAX_SIZE + 1;
static_assert (MAX_TAPS % BAND == 0, "the last band must fit");

struct Factors {
  float across[MAX_TAPS], down[MAX_TAPS];
};

static __host__ __device__ int
count_columns (const Footprint &footprint, int channels)
{
  return TILE_WIDTH + (footprint.width - 1) * channels;
}

static __global__ void
__launch_bounds__ (TILE_WIDTH) separable_kernel (const __grid_constant__ Frame frame,
    const __grid_constant__ Factors factors, Footprint footprint, Finish finish)
{
  extern __shared__ float4 filtered[]; // The upper four rows of every column, then the lower four.
  __shared__ int source_row[MAX_TAPS + ROWS];

  const Tile<ROWS, TILE_WIDTH> tile (frame);
  if (tile.pass (frame.chroma))
    return;

  for (int i = threadIdx.x; i < footprint.height + BAND + ROWS - 2; i += TILE_WIDTH)
    source_row[i] =
        cuv_border_index (tile.y + i - footprint.anchor_y, tile.src.height, footprint.border);
  __syncthreads ();

  const int channels = tile.src.channels, columns = count_columns (footprint, channels);
  for (int column = threadIdx.x; column < columns; column += TILE_WIDTH) {
    const int x =
        tile.border_byte (tile.x + column - footprint.anchor_x * channels, footprint.border);
    float sums[ROWS] = {};

    for (int band = 0; band < footprint.height; band += BAND)
      add_band (sums, factors.down + band,
          [&] (int row) { return tile.sample (x, source_row[band + row]); });
    filtered[column] = { sums[0], sums[1], sums[2], sums[3] };
    filtered[columns + column] = { sums[4], sums[5], sums[6], sums[7] };
  }
  __syncthreads ();

  float sums[ROWS] = {};
  for (int i = 0; i < footprint.width; i++) {
    const float4 upper = filtered[threadIdx.x + i * channels];
    const float4 lower = filtered[columns + threadIdx.x + i * channels];
    const float values[ROWS] = { upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z,
      lower.w };
#pragma unroll
    for (int row = 0; row < ROWS; row++)
      sums[row] = fmaf (factors.across[i], values[row], sums[row]);
  }
  store_column (tile, sums, finish);
}

bool
convolve_separable (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  const double unit = Finish::unit (params);
  Factors factors = {};
  for (int i = 0; i < params->width; i++)
    factors.across[i] = params->across[i] * unit;
  for (int j = 0; j < params->height; j++)
    factors.down[j] = params->down[j];

  const Footprint footprint (params);
  const size_t shared = count_columns (footprint, most_channels (frame)) * ROWS * sizeof (float);
  separable_kernel<<<tile_grid (&frame.src, ROWS), TILE_WIDTH, shared, runner->stream>>> (
      frame, factors, footprint, Finish (params));
  return CUV_LAUNCHED (runner);
}
