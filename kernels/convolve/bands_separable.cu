// Separable kernels on the tensor cores. A warp takes 16 rows of one channel, and moves to the
// right by 16 pixels at a time. The sums down the columns arrive in the lanes that need them for
// the sums across, so they stay in registers, as three digits.
#include "convolve/band_tile.cuh"

constexpr int RUNS = CUV_BAND_TILE_BYTES / 16; // In a row of a tile.

template <int CHUNKS>
struct Matrix {
  static constexpr int PAIRS = (CHUNKS + 1) / 2;
  uint4 pairs[CUV_DIGITS][PAIRS];

  __device__ __forceinline__ Matrix (const BandJob &job, int first)
  {
#pragma unroll
    for (int i = 0; i < CUV_DIGITS * PAIRS; i++)
      pairs[i % CUV_DIGITS][i / CUV_DIGITS] =
          __ldg (job.weights () + 32 * (first * CUV_DIGITS + i));
  }

  template <Signs SIGNS>
  __device__ __forceinline__ void multiply (int (&sums)[4], int digit, const uint32_t *chunks) const
  {
#pragma unroll
    for (int i = 0; i < CHUNKS / 2; i++)
      multiply_pair<SIGNS> (sums, pairs[digit][i], chunks[2 * i], chunks[2 * i + 1]);
    if constexpr (CHUNKS % 2 == 1)
      multiply_chunk<SIGNS> (
          sums, pairs[digit][PAIRS - 1].x, pairs[digit][PAIRS - 1].y, chunks[CHUNKS - 1]);
  }
};

// Adds the sums down 16 columns of bytes, `step` apart, to `sums`. It holds the first 8 columns and
// then the others.
template <typename Sample, int CHUNKS>
static __device__ __forceinline__ void
sum_down (const BandTile<Sample> &tile, const Matrix<CHUNKS> &down, int band, int column,
    int (&sums)[2][4])
{
  const int lane = threadIdx.x % 32;
  uint32_t samples[2][CHUNKS + 1];

  column += (lane % 8 + lane / 16 * 8) * tile.step;
#pragma unroll
  for (int i = 0; i < CHUNKS; i += 2) {
    const uint4 four = load_matrices (
        shared_address (tile.at (band + min (i + lane / 8 % 2, CHUNKS - 1), column)));

    samples[0][i] = four.x;
    samples[0][i + 1] = four.y;
    samples[1][i] = four.z;
    samples[1][i + 1] = four.w;
  }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    int digits[2][4] = {};

    down.template multiply<Signs::LEFT> (sums[half], 0, samples[half]);
    down.template multiply<Signs::LEFT> (digits[0], 1, samples[half]);
    down.template multiply<Signs::LEFT> (digits[1], 2, samples[half]);
#pragma unroll
    for (int i = 0; i < 4; i++)
      sums[half][i] += (digits[1][i] * 256u + digits[0][i]) * 256;
  }
}

// The latest sums down the columns, for the upper and the lower 8 rows of the band.
template <int CHUNKS>
struct Window {
  uint32_t digits[2][CUV_DIGITS][CHUNKS] = {};

  template <typename Sample>
  __device__ __forceinline__ void push (
      const BandTile<Sample> &tile, const Matrix<CHUNKS> &down, int band, int column)
  {
    int sums[2][4] = {};

    sum_down (tile, down, band, column, sums);
    if constexpr (sizeof (Sample) == 2) {
#pragma unroll
      for (int i = 0; i < 8; i++)
        sums[i / 4][i % 4] >>= 8;
      sum_down (tile, down, band, column + 1, sums);
    }
#pragma unroll
    for (int lower = 0; lower < 2; lower++) {
      const Bytes<16> bytes = transpose_bytes (
          sums[0][2 * lower], sums[0][2 * lower + 1], sums[1][2 * lower], sums[1][2 * lower + 1]);
#pragma unroll
      for (int digit = 0; digit < CUV_DIGITS; digit++)
#pragma unroll
        for (int i = 0; i < CHUNKS; i++)
          digits[lower][digit][i] =
              i + 1 < CHUNKS ? digits[lower][digit][i + 1] : bytes.word[digit + 1];
    }
  }

  // Only the highest digit has a sign. The lowest three of the nine products are left out.
  __device__ __forceinline__ void sum_across (
      const Matrix<CHUNKS> &across, int lower, float (&totals)[4]) const
  {
    const auto &own = digits[lower];
    int high[4] = {}, middle[4] = {}, low[4] = {};

    across.template multiply<Signs::BOTH> (low, 0, own[2]);
    across.template multiply<Signs::BOTH> (middle, 1, own[2]);
    across.template multiply<Signs::LEFT> (low, 1, own[1]);
    across.template multiply<Signs::LEFT> (middle, 2, own[1]);
    across.template multiply<Signs::BOTH> (high, 2, own[2]);
    across.template multiply<Signs::LEFT> (low, 2, own[0]);
#pragma unroll
    for (int i = 0; i < 4; i++)
      totals[i] = join_digits (high[i], middle[i], low[i]);
  }
};

template <typename Sample>
static __device__ __forceinline__ float
centre_sample (const BandTile<Sample> &tile, int byte, int row)
{
  const int column = tile.skipped + byte + tile.job.footprint.width / 2 * tile.step;
  uint32_t bits = 0;

  row += tile.job.footprint.height / 2;
#pragma unroll
  for (int i = 0; i < (int) sizeof (Sample); i++)
    bits |= ((const uint8_t *) tile.at (row / CUV_BAND, column + i))[row % CUV_BAND] << 8 * i;
  return bits;
}

template <typename Sample, int CHUNKS>
static __global__ void __launch_bounds__ (32 * (CHUNKS <= 3 ? BAND_WARPS : MOST_BAND_WARPS),
    CHUNKS <= 3 ? 4 : 2) separable_bands_kernel (const __grid_constant__ BandJob job)
{
  extern __shared__ Bytes<16> shared[];

  const BandTile<Sample> tile (job, shared);
  if (tile.outside ())
    return;
  tile.stage ();

  const Matrix<CHUNKS> down (job, 0), across (job, Matrix<CHUNKS>::PAIRS);
  const int lane = threadIdx.x % 32, channels = cuv_color_channels (&tile.src);
  const int advance = CUV_BAND * tile.step;
  const bool plain = job.middle == 0 && !job.finish.absolute ();

#pragma unroll 1
  for (int task = threadIdx.x / 32; task < tile.bands * channels; task += blockDim.x / 32) {
    const int band = task / channels, channel = task % channels * sizeof (Sample);
    // A lane has two neighbouring pixels, in this row and in the rows 1, 8 and 9 below it.
    const int top = band * CUV_BAND + lane % 4 * 2;
    auto below = [] (int i) { return i % 2 + i / 2 * 8; };
    Window<CHUNKS> window;

#pragma unroll
    for (int i = 0; i < CHUNKS - 1; i++)
      window.push (tile, down, band, tile.skipped + channel + i * advance);
#pragma unroll 1
    for (int left = channel; left < tile.width; left += advance) {
      const int byte = left + lane / 4 * 2 * tile.step;
      float totals[2][4];
      auto total = [&] (int i, int pixel) -> float & { return totals[i / 2][i % 2 + 2 * pixel]; };

      window.push (tile, down, band, tile.skipped + left + (CHUNKS - 1) * advance);
      window.sum_across (across, 0, totals[0]);
      window.sum_across (across, 1, totals[1]);
      if (!plain)
#pragma unroll
        for (int i = 0; i < 8; i++) {
          float &sum = total (i / 2, i % 2);

          sum += job.middle * centre_sample (tile, byte + i % 2 * tile.step, top + below (i / 2));
          sum = job.finish.absolute () ? fabsf (sum) : sum;
        }

      uint32_t two[4];
#pragma unroll
      for (int i = 0; i < 4; i++)
        two[i] = job.finish.two<Sample> (
            job.finish.scaled (total (i, 0)), job.finish.scaled (total (i, 1)));
      if (tile.step == 1) {
#pragma unroll
        for (int i = 0; i < 4; i++)
          *(uint16_t *) tile.result (byte, top + below (i)) = two[i];
      } else {
#pragma unroll
        for (int i = 0; i < 8; i++)
          *(Sample *) tile.result (byte + i % 2 * tile.step, top + below (i / 2)) =
              two[i / 2] >> i % 2 * 8 * sizeof (Sample);
      }
    }
    if (channels == 1) {
      __syncwarp ();
      tile.template store<RUNS, CUV_BAND> (0, band * CUV_BAND, band * CUV_BAND, lane, 32);
    }
  }
  if (channels > 1) {
    __syncthreads ();
    for (int band = 0; band < tile.bands; band++)
      tile.template store<RUNS, CUV_BAND> (
          0, band * CUV_BAND, band * CUV_BAND, threadIdx.x, blockDim.x);
  }
}

template <typename Sample>
static BandKernel *
find_for (int chunks)
{
  return chunks == 2 ? separable_bands_kernel<Sample, 2>
      : chunks == 3  ? separable_bands_kernel<Sample, 3>
                     : separable_bands_kernel<Sample, 5>;
}

BandKernel *
find_separable_bands (const CuvPlane &plane, int chunks)
{
  return plane.bytes == 1 ? find_for<uint8_t> (chunks) : find_for<uint16_t> (chunks);
}
