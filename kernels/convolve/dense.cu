// Any kernel. A block stages the rows under one band of weights at a time, which bounds its shared
// memory whatever the kernel's height.
#include "convolve/methods.cuh"

#include <vector>

constexpr int ROWS = 16, STAGED_ROWS = ROWS + BAND - 1;
// Summing this many columns of a band apart keeps the rounding error of the largest kernels small.
constexpr int PIECE = 32;

// A block has one thread for each column of samples in its tile.
template <typename Sample>
constexpr int COLUMNS = TILE_WIDTH / sizeof (Sample);

struct alignas (16) BandColumn {
  float weights[BAND];
};

static __host__ __device__ int
reach_bytes (const Footprint &footprint, const CuvPlane &plane)
{
  return cuv_reach (footprint.width, footprint.anchor_x) * cuv_pixel_bytes (&plane);
}

static __host__ __device__ int
halo_bytes (const Footprint &footprint, const CuvPlane &plane)
{
  return cuv_div_up (reach_bytes (footprint, plane), 16) * 16;
}

template <typename Sample>
static __global__ void
__launch_bounds__ (COLUMNS<Sample>) dense_kernel (const __grid_constant__ Frame frame,
    const BandColumn *__restrict__ columns, Footprint footprint, Finish finish)
{
  extern __shared__ Bytes<16> shared[];

  const Tile<ROWS, COLUMNS<Sample>> tile (frame);
  if (tile.pass (frame.chroma))
    return;

  const Significant<Sample> significant (tile.src);
  const int channels = tile.src.channels, halo = halo_bytes (footprint, tile.src);
  const int pitch = (TILE_WIDTH + 2 * halo) / sizeof (Sample);
  float sums[ROWS] = {};

  for_each_band (footprint.height, [&] (int top, auto taps) {
    tile.stage (shared, tile.y + top - footprint.anchor_y, ROWS + taps.value - 1, halo,
        reach_bytes (footprint, tile.src), footprint.border);

    const Sample *samples =
        (const Sample *) (shared + halo / 16) + threadIdx.x - footprint.anchor_x * channels;
    for (int left = 0; left < footprint.width; left += PIECE) {
      float partial[ROWS] = {};
      for (int i = left; i < min (left + PIECE, footprint.width); i++, samples += channels) {
        const BandColumn column = *columns++;
        add_taps<taps.value> (partial, column.weights,
            [&] (int row) { return __uint_as_float (significant (samples[row * pitch])); });
      }
#pragma unroll
      for (int row = 0; row < ROWS; row++)
        sums[row] += partial[row];
    }
    __syncthreads ();
  });

  const int x = tile.x + threadIdx.x * sizeof (Sample);
  const bool alpha = channels == 4 && x % 4 == 3;
#pragma unroll
  for (int row = 0; row < ROWS; row++)
    if (x < tile.row_bytes && tile.y + row < tile.dst.height)
      *(Sample *) (cuv_row (&tile.dst, tile.y + row) + x) =
          alpha ? cuv_row (&tile.src, tile.y + row)[x] : finish (sums[row]);
}

// The weights are too many for kernel arguments.
static const BandColumn *
upload_weights (CuvRunner *runner, CuvCache *cache, const CuvConvolve *params)
{
  const int count = cuv_div_up (params->height, BAND) * params->width;
  const size_t size = count * sizeof (BandColumn);
  void *device = cuv_convolve_open_cache (runner, cache, size, params, {});
  if (!device || cache->valid)
    return (const BandColumn *) device;

  std::vector<BandColumn> columns (count);
  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      columns[j / BAND * params->width + i].weights[j % BAND] =
          Finish::boosted (params, cuv_convolve_weight (params, i, j));

  return send_weights (runner, cache, device, columns.data (), size) ? (const BandColumn *) device
                                                                     : nullptr;
}

bool
convolve_dense (CuvRunner *runner, CuvCache *weights, const CuvConvolve *params, const Frame &frame)
{
  const BandColumn *columns = upload_weights (runner, weights, params);
  if (!columns)
    return false;

  const Footprint footprint (params);
  const CuvPlane &plane = widest_pixels (frame);
  const int shared = STAGED_ROWS * (TILE_WIDTH + 2 * halo_bytes (footprint, plane));
  const auto kernel = plane.bytes == 1 ? dense_kernel<uint8_t> : dense_kernel<uint16_t>;
  if (!allow_shared (runner, kernel, shared))
    return false;
  kernel<<<tile_grid (&frame.src, ROWS), TILE_WIDTH / plane.bytes, shared, runner->stream>>> (
      frame, columns, footprint, Finish (params, plane));
  return CUV_LAUNCHED (runner);
}
