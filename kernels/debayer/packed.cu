// Bilinear at 8 bits with neutral settings, at the speed of memory. A thread makes a few rows of 16
// pixels, with two samples in each word.
#include "debayer/job.cuh"

constexpr int PIXELS = 16, WORDS = PIXELS / 4, ROWS = 2, WARPS = 4;
static_assert (ROWS % 2 == 0);

// A thread's part of a row, and the samples on both sides of it.
struct Fetched {
  Bytes<16> bytes;
  uint32_t before, after;
};

// Its even and its odd columns.
struct Columns {
  uint32_t samples[2][WORDS];
  uint32_t beside[2][WORDS]; // The sums of their left and right neighbours.

  __device__ __forceinline__ void split (const Fetched &fetched)
  {
    const auto &[bytes, before, after] = fetched;
    uint32_t (&even)[WORDS] = samples[0], (&odd)[WORDS] = samples[1];
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
      even[i] = __byte_perm (bytes.word[i], 0, 0x4240);
      odd[i] = __byte_perm (bytes.word[i], 0, 0x4341);
    }
#pragma unroll
    for (int i = 0; i < WORDS; i++) {
      beside[0][i] = odd[i] + __byte_perm (i > 0 ? odd[i - 1] : before << 16, odd[i], 0x5432);
      beside[1][i] = even[i] + __byte_perm (even[i], i + 1 < WORDS ? even[i + 1] : after, 0x5432);
    }
  }
};

// Rounded means of COUNT samples, in the high byte of each half.
template <int COUNT>
static __device__ __forceinline__ uint32_t
means (uint32_t sums)
{
  return sums * (256 / COUNT) + 0x00800080;
}

// The colour of this row's sites, green and the other colour, from the rows around `row`.
static __device__ __forceinline__ void
interpolate (const Columns *row, int parity, Bytes<16> (&color)[3])
{
  const int site = parity, green = 1 - parity;
  // The low byte of each half is a sample, and the high byte a mean.
  auto weave = [&] (uint32_t at_sites, int site_byte, uint32_t at_greens, int green_byte) {
    return parity
        ? __byte_perm (at_greens, at_sites, 0x6240 + green_byte * 0x101 + site_byte * 0x1010)
        : __byte_perm (at_sites, at_greens, 0x6240 + site_byte * 0x101 + green_byte * 0x1010);
  };

#pragma unroll
  for (int i = 0; i < WORDS; i++) {
    const uint32_t cross =
        row->beside[site][i] + row[-1].samples[site][i] + row[1].samples[site][i];
    const uint32_t diagonal = row[-1].beside[site][i] + row[1].beside[site][i];
    const uint32_t vertical = row[-1].samples[green][i] + row[1].samples[green][i];

    color[0].word[i] = weave (row->samples[site][i], 0, means<2> (row->beside[green][i]), 1);
    color[1].word[i] = weave (means<4> (cross), 1, row->samples[green][i], 0);
    color[2].word[i] = weave (means<4> (diagonal), 1, means<2> (vertical), 1);
  }
}

template <int CHANNELS>
static __device__ __forceinline__ void
interleave (const Bytes<16> (&color)[3], Bytes<16> (&pixels)[CHANNELS])
{
#pragma unroll
  for (int i = 0; i < WORDS; i++) {
    const uint32_t a = color[0].word[i], b = color[1].word[i], c = color[2].word[i];
    const uint32_t low = __byte_perm (a, b, 0x5140), high = __byte_perm (a, b, 0x7362);
    auto word = [&] (int j) -> uint32_t & {
      return pixels[(CHANNELS * i + j) / 4].word[(CHANNELS * i + j) % 4];
    };

    if constexpr (CHANNELS == 3) {
      word (0) = __byte_perm (low, c, 0x2410);
      word (1) = __byte_perm (__byte_perm (low, c, 0x53), high, 0x5410);
      word (2) = __byte_perm (high, c, 0x7326);
    } else {
#pragma unroll
      for (int j = 0; j < 4; j++)
        word (j) =
            __byte_perm (j < 2 ? low : high, c, 0x410 + j * 0x100 + j % 2 * 0x22) | 0xff000000;
    }
  }
}

// CHANNELS is 1 for planar output.
template <int CHANNELS>
static __global__ void __launch_bounds__ (32 * WARPS)
    packed_bilinear_kernel (const __grid_constant__ DebayerJob job)
{
  const int width = job.src.width, height = job.src.height;
  const int left = blockIdx.x * 32 * PIXELS,
            top = job.top + (blockIdx.y * WARPS + threadIdx.y) * ROWS;
  if (top >= height)
    return;
  __builtin_assume (height >= 3 && threadIdx.x < 32);

  // Clamped positions are read only for pixels that are replaced or not stored.
  const int own_x = left + threadIdx.x * PIXELS, x = min (own_x, width - PIXELS);
  const bool first = x == 0, last = x == width - PIXELS;
  Fetched fetched[ROWS + 2];
#pragma unroll
  for (int i = 0; i < ROWS + 2; i++) {
    const uint8_t *from = cuv_row (&job.src, min (max (top + i - 1, 0), height - 1)) + x;
    fetched[i] = { *(const Bytes<16> *) from, first ? 0u : from[-1], last ? 0u : from[PIXELS] };
  }
  // Without this the compiler moves loads behind the first branch, where they wait in turn.
  __syncwarp ();

  Columns rows[ROWS + 2];
#pragma unroll
  for (int i = 0; i < ROWS + 2; i++)
    rows[i].split (fetched[i]);

#pragma unroll
  for (int i = 0; i < ROWS; i++) {
    Bytes<16> color[3];
    interpolate (&rows[i + 1], i % 2, color);
    if (job.swaps != i % 2) {
      const Bytes<16> own = color[0];
      color[0] = color[2];
      color[2] = own;
    }
#pragma unroll
    for (Bytes<16> &bytes : color) {
      bytes.word[0] = __byte_perm (bytes.word[0], 0, first ? 0x3211 : 0x3210);
      bytes.word[WORDS - 1] = __byte_perm (bytes.word[WORDS - 1], 0, last ? 0x2210 : 0x3210);
    }

    // The picture has an inner row, so this skips those outside it too.
    for_each_copy (top + i, height, [&] (int y) {
      if constexpr (CHANNELS == 1) {
#pragma unroll
        for (int c = 0; c < 3; c++)
          if (own_x < width)
            *(Bytes<16> *) (cuv_row (&job.out[c], y) + x) = color[c];
      } else {
        __shared__ Bytes<16> shared[WARPS][32 * CHANNELS];
        Bytes<16> pixels[CHANNELS];

        interleave (color, pixels);
        store_side_by_side<32, true> (cuv_row (job.out, y) + left * CHANNELS,
            (width - left) * CHANNELS, shared[threadIdx.y], threadIdx.x, pixels);
      }
    });
  }
}

static bool
has_aligned_bytes (const CuvPlane &plane)
{
  return plane.bytes == 1 && (uintptr_t) plane.data % 16 == 0 && plane.pitch % 16 == 0;
}

bool
launch_packed_bilinear (CuvRunner *runner, const DebayerJob &job)
{
  const CuvDebayer &params = job.params;
  const int channels = job.out[0].channels;

  if (params.method != CUV_DEBAYER_BILINEAR || params.scales || params.mixes ||
      !params.curve.straight || job.src.width % PIXELS || job.src.height < 3 ||
      !has_aligned_bytes (job.src))
    return false;
  for (int c = 0; c < (channels == 1 ? 3 : 1); c++)
    if (!has_aligned_bytes (job.out[c]))
      return false;

  const dim3 grid (
      cuv_div_up (job.src.width, 32 * PIXELS), cuv_div_up (job.src.height - job.top, ROWS * WARPS));
  const auto kernel = channels == 1 ? packed_bilinear_kernel<1>
      : channels == 3               ? packed_bilinear_kernel<3>
                                    : packed_bilinear_kernel<4>;
  kernel<<<grid, dim3 (32, WARPS), 0, runner->stream>>> (job);
  return true;
}
