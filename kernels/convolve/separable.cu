// Separable kernels in one launch: a block filters its columns downwards into shared memory, and
// then those across.
#include "convolve/methods.cuh"

constexpr int ROWS = 8, MAX_TAPS = CUV_CONVOLVE_MAX_SIZE + 1;
static_assert (MAX_TAPS % BAND == 0, "the last band must fit");

struct Factors {
  float across[MAX_TAPS], down[MAX_TAPS], middle;
};

static __host__ __device__ int
count_columns (const Footprint &footprint, const CuvPlane &plane)
{
  return TILE_WIDTH / plane.bytes + (footprint.width - 1) * plane.channels;
}

template <typename Sample>
static __global__ void
__launch_bounds__ (COLUMNS<Sample>) separable_kernel (const __grid_constant__ Frame frame,
    const __grid_constant__ Factors factors, Footprint footprint, Finish finish)
{
  extern __shared__ float4 filtered[]; // The upper four rows of every column, then the lower four.
  __shared__ int source_row[MAX_TAPS + ROWS];

  const Tile<ROWS, COLUMNS<Sample>> tile (frame);
  if (tile.pass (frame.chroma))
    return;

  for (int i = threadIdx.x; i < footprint.height + BAND + ROWS - 2; i += COLUMNS<Sample>)
    source_row[i] =
        cuv_border_index (tile.y + i - footprint.anchor_y, tile.src.height, footprint.border);
  __syncthreads ();

  const Significant<Sample> significant (tile.src);
  const int channels = tile.src.channels, columns = count_columns (footprint, tile.src);
  auto source_column = [&] (int column) {
    return border_byte (tile.src,
        tile.x + (column - footprint.anchor_x * channels) * (int) sizeof (Sample),
        footprint.border);
  };
  auto load = [&] (int x, int row) {
    return significant (tile.template sample<Sample> (x, source_row[row]));
  };

  for (int column = threadIdx.x; column < columns; column += COLUMNS<Sample>) {
    const int x = source_column (column);
    float sums[ROWS] = {};

    for (int band = 0; band < footprint.height; band += BAND)
      add_band (sums, factors.down + band, [&] (int row) { return load (x, band + row); });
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
  if (factors.middle != 0) {
    const int x = source_column (threadIdx.x + footprint.width / 2 * channels);
#pragma unroll
    for (int row = 0; row < ROWS; row++)
      sums[row] =
          fmaf (factors.middle, __uint_as_float (load (x, footprint.height / 2 + row)), sums[row]);
  }
  store_column<Sample> (tile, sums, finish);
}

bool
convolve_separable (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  const double unit = Finish::unit (params);
  Factors factors = {};
  for (int i = 0; i < params->width; i++)
    factors.across[i] = params->across[i] * unit;
  for (int j = 0; j < params->height; j++)
    factors.down[j] = params->down[j] * DENORMAL_BOOST;
  factors.middle = params->middle * unit * DENORMAL_BOOST;

  const Footprint footprint (params);
  const CuvPlane &plane = widest_pixels (frame);
  const size_t shared = count_columns (footprint, plane) * ROWS * sizeof (float);
  const auto kernel = plane.bytes == 1 ? separable_kernel<uint8_t> : separable_kernel<uint16_t>;
  kernel<<<tile_grid (&frame.src, ROWS), TILE_WIDTH / plane.bytes, shared, runner->stream>>> (
      frame, factors, footprint, Finish (params, plane));
  return CUV_LAUNCHED (runner);
}
