// Any kernel on the tensor cores, as the sum of its columns. A warp makes 16 rows of 64 bytes at a
// time, in products of 8 bytes each.
#include "convolve/band_tile.cuh"

constexpr int PRODUCTS = 8;
static_assert (BAND_WARPS * PRODUCTS * 8 == CUV_BAND_TILE_BYTES);

using Sums = int[PRODUCTS][CUV_DIGITS][4];

static __device__ __forceinline__ void
add_pair (Sums &sums, const uint4 *pair, uint32_t column)
{
  const uint4 weights[] = { __ldg (pair), __ldg (pair + 32), __ldg (pair + 64) };

#pragma unroll
  for (int i = 0; i < PRODUCTS; i += 2) {
    const uint4 samples = load_matrices (column + 8 * i * CUV_BAND);
#pragma unroll
    for (int digit = 0; digit < CUV_DIGITS; digit++) {
      multiply_pair<Signs::LEFT> (sums[i][digit], weights[digit], samples.x, samples.y);
      multiply_pair<Signs::LEFT> (sums[i + 1][digit], weights[digit], samples.z, samples.w);
    }
  }
}

// A lane has two bytes of each product, in the row at `to` and in the eighth after it.
template <typename Sample, bool ABSOLUTE>
static __device__ __forceinline__ void
finish_band (const Finish &finish, const Sums &sums, uint8_t *to)
{
#pragma unroll
  for (int i = 0; i < PRODUCTS; i++)
    finish_square<Sample, ABSOLUTE> (
        finish,
        [&] (int row, int byte) {
          return join_digits (
              sums[i][2][2 * row + byte], sums[i][1][2 * row + byte], sums[i][0][2 * row + byte]);
        },
        to + 8 * i, to + 8 * i + 8 * CUV_BAND_RESULT_PITCH);
}

template <typename Sample>
static __global__ void __launch_bounds__ (32 * BAND_WARPS, 4)
    dense_bands_kernel (const __grid_constant__ BandJob job)
{
  extern __shared__ Bytes<16> shared[];

  const BandTile<Sample> tile (job, shared);
  if (tile.outside ())
    return;
  tile.stage ();

  const int lane = threadIdx.x % 32, left = threadIdx.x / 32 * 8 * PRODUCTS;
  // In bytes of shared memory.
  const int tap_step = tile.step * CUV_BAND, chunk_step = tile.columns * CUV_BAND,
            taps = job.footprint.width * tap_step;

#pragma unroll 1
  for (int band = 0; band < tile.bands && left < tile.width; band++) {
    // Each lane names the samples for one chunk of a pair. The last may be a padding of zeros.
    const uint32_t first =
        shared_address (tile.at (band, tile.skipped + left + lane % 8 + lane / 16 * 8));
    const uint32_t last = first + (job.plan.chunks - 1) * chunk_step + taps - tap_step;
    uint32_t column = first + lane / 8 % 2 * tap_step, chunk_end = first + taps;
    const uint4 *pair = job.weights ();
    Sums sums = {};

    // On its own, the first pair needs no sums cleared.
    add_pair (sums, pair, column);
#pragma unroll 1
    for (int more = job.plan.pairs - 1; more > 0; more--) {
      pair += 32 * CUV_DIGITS;
      column += 2 * tap_step;
      if (column >= chunk_end) {
        column = min (column + chunk_step - taps, last);
        chunk_end += chunk_step;
      }
      add_pair (sums, pair, column);
    }

    uint8_t *to = tile.result (left + lane % 4 * 2, lane / 4);
    __syncwarp ();
    if (job.finish.absolute ())
      finish_band<Sample, true> (job.finish, sums, to);
    else
      finish_band<Sample, false> (job.finish, sums, to);
    __syncwarp ();
    tile.template store<PRODUCTS / 2, CUV_BAND> (left, band * CUV_BAND, 0, lane, 32);
  }
}

BandKernel *
find_dense_bands (const CuvPlane &plane)
{
  return plane.bytes == 1 ? dense_bands_kernel<uint8_t> : dense_bands_kernel<uint16_t>;
}
