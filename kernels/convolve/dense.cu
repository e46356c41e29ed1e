// Any kernel. A block stages the rows under one band of weights at a time, which bounds its shared
// memory whatever the kernel's height.
#include "convolve/methods.cuh"

#include <vector>

constexpr int ROWS = 16, STAGED_ROWS = ROWS + BAND - 1;

struct alignas (16) BandColumn {
  float weights[BAND];
};

static __host__ __device__ int
halo_bytes (const Footprint &footprint, int channels)
{
  return cuv_div_up (footprint.reach_x () * channels, 16) * 16;
}

static __global__ void
__launch_bounds__ (TILE_WIDTH) dense_kernel (const __grid_constant__ Frame frame,
    const BandColumn *__restrict__ columns, Footprint footprint, Finish finish)
{
  extern __shared__ Bytes<16> shared[];

  const Tile<ROWS, TILE_WIDTH> tile (frame);
  if (tile.pass (frame.chroma))
    return;

  const int channels = tile.src.channels, halo = halo_bytes (footprint, channels);
  const int pitch = TILE_WIDTH + 2 * halo;
  float sums[ROWS] = {};

  for (int band = 0; band < footprint.height; band += BAND) {
    tile.stage (shared, tile.y + band - footprint.anchor_y, STAGED_ROWS, halo,
        footprint.reach_x () * channels, footprint.border);

    // Summing each band apart keeps the rounding error of the largest kernels small.
    float partial[ROWS] = {};
    const uint8_t *samples =
        (const uint8_t *) shared + halo + threadIdx.x - footprint.anchor_x * channels;
    for (int i = 0; i < footprint.width; i++, samples += channels) {
      const BandColumn column = *columns++;
      add_band (partial, column.weights, [&] (int row) { return samples[row * pitch]; });
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
      sums[row] += partial[row];
    __syncthreads ();
  }
  store_column (tile, sums, finish);
}

// The weights are too many for kernel arguments, so they stay in the scratch memory.
static const BandColumn *
upload_weights (CuvRunner *runner, const CuvConvolve *params)
{
  const int count = cuv_div_up (params->height, BAND) * params->width;
  if (runner->primed)
    return (const BandColumn *) runner->scratch.data;

  const size_t size = count * sizeof (BandColumn);
  void *device = cuv_scratch_cuda (runner, size);
  if (!device)
    return nullptr;

  std::vector<BandColumn> columns (count);
  const double unit = Finish::unit (params);
  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      columns[j / BAND * params->width + i].weights[j % BAND] =
          cuv_convolve_weight (params, i, j) * unit;

  // A copy from pageable memory has read its source by the time that it returns.
  runner->primed = CUV_CHECK (runner, cudaMemcpyAsync, device, columns.data (), size,
      cudaMemcpyHostToDevice, runner->stream);
  return runner->primed ? (const BandColumn *) device : nullptr;
}

bool
convolve_dense (CuvRunner *runner, const CuvConvolve *params, const Frame &frame)
{
  const BandColumn *columns = upload_weights (runner, params);
  if (!columns)
    return false;

  const Footprint footprint (params);
  const int shared = STAGED_ROWS * (TILE_WIDTH + 2 * halo_bytes (footprint, most_channels (frame)));
  dense_kernel<<<tile_grid (&frame.src, ROWS), TILE_WIDTH, shared, runner->stream>>> (
      frame, columns, footprint, Finish (params));
  return CUV_LAUNCHED (runner);
}
