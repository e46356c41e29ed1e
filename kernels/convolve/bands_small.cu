// Kernels of up to 10x9 on the tensor cores. Here the samples are the left matrix, so a product
// makes only 8 rows, whose windows fit one chunk. That takes about half the products of the dense
// method. A warp moves down 16 columns of bytes at a time.
#include "convolve/band_tile.cuh"

constexpr int WARP_BYTES = CUV_BAND_TILE_BYTES / BAND_WARPS;

// samples[i] has the even and the odd bytes under the kernel's column 2i, and then under the next.
// The lane's results are in the row at `to` and in the one after it.
template <typename Sample, bool ABSOLUTE, int PAIRS>
static __device__ __forceinline__ void
filter_half (const Finish &finish, const uint4 (&samples)[PAIRS],
    const uint4 (&weights)[PAIRS][CUV_DIGITS], bool lower, uint8_t *to)
{
  int sums[CUV_DIGITS][4] = {};
  auto total = [&] (int row, int byte) {
    return join_digits (sums[2][row + 2 * byte], sums[1][row + 2 * byte], sums[0][row + 2 * byte]);
  };

#pragma unroll
  for (int i = 0; i < PAIRS * CUV_DIGITS; i++) {
    const uint4 &both = weights[i / CUV_DIGITS][i % CUV_DIGITS];

    multiply_pair<Signs::RIGHT> (sums[i % CUV_DIGITS], samples[i / CUV_DIGITS],
        lower ? both.z : both.x, lower ? both.w : both.y);
  }
  finish_square<Sample, ABSOLUTE> (finish, total, to, to + CUV_BAND_RESULT_PITCH);
}

template <bool ABSOLUTE, int PAIRS, typename Sample>
static __device__ __forceinline__ void
filter_columns (const BandTile<Sample> &tile, int first)
{
  const BandJob &job = tile.job;
  const int lane = threadIdx.x % 32;
  uint4 weights[PAIRS][CUV_DIGITS];
#pragma unroll
  for (int i = 0; i < PAIRS * CUV_DIGITS; i++)
    weights[i / CUV_DIGITS][i % CUV_DIGITS] = __ldg (job.weights () + 32 * i);

#pragma unroll 1
  for (int left = first; left < min (first + WARP_BYTES, tile.width); left += 16) {
    uint32_t column = shared_address (
        tile.at (0, tile.skipped + left + lane % 8 * 2 + lane / 8 % 2 + lane / 16 * tile.step));
    uint8_t *to = tile.result (left + lane / 4 * 2, lane % 4 * 2);
    auto load = [&] (int pair) { return load_matrices (column + 2 * pair * tile.step * CUV_BAND); };
    uint4 samples[PAIRS], between[PAIRS];

#pragma unroll
    for (int i = 0; i < PAIRS; i++)
      samples[i] = load (i);
#pragma unroll 1
    for (int band = 0; band < tile.bands; band++, to += CUV_BAND * CUV_BAND_RESULT_PITCH) {
      filter_half<Sample, ABSOLUTE> (job.finish, samples, weights, false, to);
      column += tile.columns * CUV_BAND;
      // Two lanes of four have the lower rows of a chunk, and the others the next chunk's upper
      // rows.
#pragma unroll
      for (int i = 0; i < PAIRS; i++) {
        const uint4 last = samples[i];

        samples[i] = load (i);
        between[i] = lane % 4 < 2 ? samples[i] : last;
      }
      filter_half<Sample, ABSOLUTE> (
          job.finish, between, weights, true, to + 8 * CUV_BAND_RESULT_PITCH);
    }
  }
}

template <typename Sample, int PAIRS>
static __global__ void __launch_bounds__ (32 * BAND_WARPS, 4)
    small_bands_kernel (const __grid_constant__ BandJob job)
{
  extern __shared__ Bytes<16> shared[];

  const BandTile<Sample> tile (job, shared);
  if (tile.outside ())
    return;
  tile.stage ();

  const int lane = threadIdx.x % 32, first = threadIdx.x / 32 * WARP_BYTES;
  if (job.finish.absolute ())
    filter_columns<true, PAIRS> (tile, first);
  else
    filter_columns<false, PAIRS> (tile, first);
  __syncwarp ();
  for (int band = 0; band < tile.bands; band++)
    tile.template store<WARP_BYTES / 16, CUV_BAND> (
        first, band * CUV_BAND, band * CUV_BAND, lane, 32);
}

BandKernel *
find_small_bands (const CuvPlane &plane, int pairs)
{
  return plane.bytes == 1
      ? (pairs == 4 ? small_bands_kernel<uint8_t, 4> : small_bands_kernel<uint8_t, 5>)
      : (pairs == 4 ? small_bands_kernel<uint16_t, 4> : small_bands_kernel<uint16_t, 5>);
}
