// A tile in shared memory, as the tensor cores read it: each column of bytes in chunks of 16 rows.
// Any column can then go to any place in a product, so channels and the halves of deep samples need
// no kernels of their own.
#pragma once

#include "convolve/methods.cuh"
#include "convolve/mma.cuh"
#include "core/chain.cuh"

constexpr int BAND_WARPS = 4, MOST_BAND_WARPS = 6;

struct BandJob {
  Frame frame;
  CuvBands plan;
  Footprint footprint;
  Finish finish;
  const uint4 *pairs; // The matrices, as CuvChunkPair.
  float middle;

  // This lane's part of the first digit of the first pair. The others follow 32 apart.
  __device__ __forceinline__ const uint4 *weights () const
  {
    return pairs + threadIdx.x % 32;
  }
};

// Byte j ^ swaps of argument i becomes byte i of word j.
static __device__ __forceinline__ Bytes<16>
transpose_bytes (uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t swaps = 0)
{
  const uint32_t first = 0x5140 ^ swaps * 0x1111, second = first ^ 0x2222;
  const uint32_t low[] = { __byte_perm (a, b, first), __byte_perm (c, d, first) },
                 high[] = { __byte_perm (a, b, second), __byte_perm (c, d, second) };

  return { { __byte_perm (low[0], low[1], 0x5410), __byte_perm (low[0], low[1], 0x7632),
      __byte_perm (high[0], high[1], 0x5410), __byte_perm (high[0], high[1], 0x7632) } };
}

// The three digits of a sum, without its lowest byte.
static __device__ __forceinline__ float
join_digits (int high, int middle, int low)
{
  return (int) (high * 256u + middle + (low >> 8));
}

// Writes two neighbouring bytes in each of two rows. total (row, byte) is the sum over one column
// of bytes, which for a deep sample is a part of its own.
template <typename Sample, bool ABSOLUTE, typename Total>
static __device__ __forceinline__ void
finish_square (const Finish &finish, Total total, uint8_t *first_row, uint8_t *second_row)
{
  auto scaled = [&] (float sum) { return finish.scaled (ABSOLUTE ? fabsf (sum) : sum); };

  if constexpr (sizeof (Sample) == 1) {
    *(uint16_t *) first_row = finish.two<Sample> (scaled (total (0, 0)), scaled (total (0, 1)));
    *(uint16_t *) second_row = finish.two<Sample> (scaled (total (1, 0)), scaled (total (1, 1)));
  } else {
    const uint32_t two = finish.two<Sample> (scaled (fmaf (total (0, 1), 256, total (0, 0))),
        scaled (fmaf (total (1, 1), 256, total (1, 0))));

    *(uint16_t *) first_row = two;
    *(uint16_t *) second_row = two >> 16;
  }
}

template <typename Sample>
struct BandTile {
  const BandJob &job;
  const CuvPlane &src, &dst;
  Bytes<16> *const results, *const staged;
  const int step, row_bytes, x, y, width, bands, columns;
  const int skipped; // The columns before the first tap of the first output.

  __device__ __forceinline__ BandTile (const BandJob &job, Bytes<16> *shared)
      : job (job), src (job.frame.src.plane[blockIdx.z]), dst (job.frame.dst.plane[blockIdx.z]),
        results (shared),
        staged (shared + cuv_band_result_rows (&job.plan) * CUV_BAND_RESULT_PITCH / 16),
        step (src.channels * sizeof (Sample)), row_bytes (src.width * step),
        x (blockIdx.x * cuv_band_tile_width (&job.plan, step)),
        y (blockIdx.y * job.plan.bands * CUV_BAND),
        width (min (cuv_band_tile_width (&job.plan, step), row_bytes - x)),
        bands (min (job.plan.bands, cuv_div_up (src.height - y, CUV_BAND))),
        columns (cuv_band_columns (&job.plan, step)),
        skipped (((uintptr_t) src.data + x - job.footprint.anchor_x * step) % 4)
  {
  }

  __device__ __forceinline__ bool outside () const
  {
    return width <= 0 || y >= src.height;
  }

  __device__ __forceinline__ Bytes<16> *at (int chunk, int column) const
  {
    return staged + chunk * columns + column;
  }

  __device__ __forceinline__ uint8_t *result (int byte, int row) const
  {
    return (uint8_t *) results + row * CUV_BAND_RESULT_PITCH + byte;
  }

  // Deep samples move to the top of their bytes. What meets only weights of 0 may be left out.
  __device__ __forceinline__ void stage () const
  {
    alignas (16) __shared__ int table[(CUV_MOST_BANDS + CUV_MOST_CHUNKS - 1) * CUV_BAND];
    const Footprint &footprint = job.footprint;
    const int top = y - footprint.anchor_y,
              chunks = bands + cuv_div_up (footprint.height - 1, CUV_BAND);
    const int *source_row = top < 0 || top + chunks * CUV_BAND > src.height ? table : nullptr;

    if (source_row) {
#pragma unroll 1
      for (int i = threadIdx.x; i < chunks * CUV_BAND; i += blockDim.x)
        table[i] = cuv_border_index (top + i, src.height, footprint.border);
      __syncthreads ();
    }

    const int left = x - footprint.anchor_x * step - skipped,
              needed = skipped + width + (footprint.width - 1) * step;
    const int first = cuv_div_up (max (-left, 0), 4) * 4;
    const int words = src.pitch % 4 ? 0 : max (min (needed + 3, row_bytes - left) - first, 0) / 4;

    wait_for_previous (Next::AT_THE_END);
    // The loop takes several rounds. All but the first can find their lines on the way.
    for (int i = threadIdx.x; !source_row && i < chunks * CUV_BAND * 4; i += blockDim.x)
      if (const int word = i % 4 * 32; word < words)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(
            row_address (src.data + left + first + 4 * word, top + i / 4, src.pitch)));
    for (int i = threadIdx.x; i < words * chunks; i += blockDim.x) {
      const int column = first + i % words * 4;

      stage_columns<uint32_t> (source_row, i / words, column, left + column);
    }

    // The borders, a ragged end, or all of a plane whose rows are not aligned.
    const int others = (max (needed, first + 4 * words) - 4 * words) / sizeof (Sample);
    for (int i = threadIdx.x; i < others * chunks; i += blockDim.x) {
      const int offset = i % others * sizeof (Sample),
                column = offset + (offset < first ? 0 : 4 * words);

      stage_columns<Sample> (
          source_row, i / others, column, border_byte (src, left + column, footprint.border));
    }
    __syncthreads ();
  }

  // Writes ACROSS runs of 16 results from byte `left` on, in ROWS rows from `top` on. Thread i of
  // `threads` takes its share. The results start at row `stored`.
  template <int ACROSS, int ROWS>
  __device__ __forceinline__ void store (int left, int top, int stored, int i, int threads) const
  {
    const int byte = left + i % ACROSS * 16, down = threads / ACROSS,
              rows = min (ROWS, dst.height - y - top);
    const uint8_t *from = result (byte, stored + i / ACROSS);
    uint8_t *to = cuv_row (&dst, y + top + i / ACROSS) + x + byte;

    if (byte + 16 <= width && src.channels < 4 && ((uintptr_t) to | dst.pitch) % 16 == 0) {
#pragma unroll 2
      for (int row = i / ACROSS; row < rows;
           row += down, from += down * CUV_BAND_RESULT_PITCH, to += down * dst.pitch)
        *(Bytes<16> *) to = *(const Bytes<16> *) from;
    } else if (byte < width) {
#pragma unroll 1
      for (int row = i / ACROSS; row < rows; row += down, from += down * CUV_BAND_RESULT_PITCH)
        store_filtered (src, dst, x + byte, y + top + row, *(const Bytes<16> *) from);
    }
  }

private:
  // Negative rows and bytes stand for zeros. Without a table, all rows are in the plane.
  template <typename Unit>
  __device__ __forceinline__ void stage_columns (
      const int *source_row, int chunk, int column, int byte) const
  {
    const Significant<Sample> significant (src);
    const uint8_t *from = src.data + byte;
    const int pitch = src.pitch;
    // Neighbouring threads write their columns in different orders, and miss each other's banks.
    const int swaps = sizeof (Unit) == 4 ? column / 8 % 4 : 0;
    uint32_t words[CUV_BAND] = {};
    Bytes<16> lines[4];

    const bool exists = sizeof (Unit) == 4 || byte >= 0;
    if (exists && source_row) {
#pragma unroll
      for (int i = 0; i < CUV_BAND; i++)
        if (const int row = source_row[chunk * CUV_BAND + i]; row >= 0)
          words[i] = __ldg ((const Unit *) row_address (from, row, pitch));
    } else if (exists) {
      from = row_address (from, y - job.footprint.anchor_y + chunk * CUV_BAND, pitch);
#pragma unroll
      for (int i = 0; i < CUV_BAND; i++)
        words[i] = __ldg ((const Unit *) row_address (from, i, pitch));
    }
#pragma unroll
    for (int i = 0; sizeof (Sample) == 2 && i < CUV_BAND; i++)
      words[i] = significant (words[i]) << (16 - src.depth - src.shift);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const Bytes<16> turned = transpose_bytes (
          words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3], swaps);
#pragma unroll
      for (int j = 0; j < 4; j++)
        lines[j].word[i] = turned.word[j];
    }
#pragma unroll
    for (int j = 0; j < (int) sizeof (Unit); j++)
      *at (chunk, column + (j ^ swaps)) = lines[j];
  }
};

using BandKernel = void (BandJob);

BandKernel *find_dense_bands (const CuvPlane &plane);
BandKernel *find_small_bands (const CuvPlane &plane, int pairs);
BandKernel *find_separable_bands (const CuvPlane &plane, int chunks);
