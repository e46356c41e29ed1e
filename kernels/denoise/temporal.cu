// A thread has one cell of a plane, with all its channels.
#include "denoise/temporal.h"

#include "core/bytes.cuh"
#include "core/chain.cuh"
#include "denoise/tiles.cuh"

// Adding these leaves a rounded number in a float's low bits: whole, or in 256ths.
constexpr float WHOLE = 8388608.0f, FINE = 32768.0f;

template <int BYTES, int CHANNELS>
struct Cell {
  static constexpr int PIXEL = BYTES * CHANNELS, WORDS = CUV_CELL * PIXEL / 4;
  uint32_t words[CUV_CELL][WORDS];

  static __device__ bool is_simple (const CuvPlane &plane, int x, int y)
  {
    return x + CUV_CELL <= plane.width && y + CUV_CELL <= plane.height &&
        ((uintptr_t) plane.data | plane.pitch) % 4 == 0;
  }

  __device__ __forceinline__ void load (const CuvPlane &plane, int x, int y)
  {
    if (is_simple (plane, x, y)) {
#pragma unroll
      for (int i = 0; i < CUV_CELL * WORDS; i++)
        words[i / WORDS][i % WORDS] =
            ((const uint32_t *) (cuv_row (&plane, y + i / WORDS) + x * PIXEL))[i % WORDS];
      return;
    }
#pragma unroll
    for (int j = 0; j < CUV_CELL; j++) {
      const uint8_t *row = cuv_row (&plane, min (y + j, plane.height - 1));
      const auto byte = [&] (int i) {
        return row[min (x + i / PIXEL, plane.width - 1) * PIXEL + i % PIXEL];
      };

#pragma unroll
      for (int i = 0; i < 4 * WORDS; i += 4)
        words[j][i / 4] = pack_low_bytes (byte (i), byte (i + 1), byte (i + 2), byte (i + 3));
    }
  }

  __device__ __forceinline__ void store (const CuvPlane &plane, int x, int y) const
  {
    if (is_simple (plane, x, y)) {
#pragma unroll
      for (int i = 0; i < CUV_CELL * WORDS; i++)
        ((uint32_t *) (cuv_row (&plane, y + i / WORDS) + x * PIXEL))[i % WORDS] =
            words[i / WORDS][i % WORDS];
      return;
    }
#pragma unroll
    for (int j = 0; j < CUV_CELL; j++)
#pragma unroll
      for (int i = 0; i < 4 * WORDS; i++)
        if (y + j < plane.height && x + i / PIXEL < plane.width)
          cuv_row (&plane, y + j)[x * PIXEL + i] = words[j][i / 4] >> i % 4 * 8;
  }

  // The channel and i must be known at compile time.
  __device__ __forceinline__ float get (const CuvPlane &plane, int channel, int i) const
  {
    const int at = i % CUV_CELL * PIXEL + channel * BYTES;
    const uint32_t word = words[i / CUV_CELL][at / 4];

    if constexpr (BYTES == 1)
      return byte_to_float (word, at % 4);
    else
      return min (
          (int) sample_at<uint16_t> (word, at % 4 / 2) >> plane.shift, cuv_full_scale (&plane));
  }

  __device__ __forceinline__ void set (const CuvPlane &plane, int channel, int i, float value)
  {
    const int at = i % CUV_CELL * PIXEL + channel * BYTES;
    const uint32_t bits = __float_as_uint (value + WHOLE) << (BYTES == 1 ? 0 : plane.shift);
    uint32_t &word = words[i / CUV_CELL][at / 4];

    word = __byte_perm (word, bits,
        (0x3210 & ~((BYTES == 1 ? 0xf : 0xff) << at % 4 * 4)) |
            (BYTES == 1 ? 0x4 : 0x54) << at % 4 * 4);
  }
};

template <int BYTES>
struct Means {
  static constexpr int PIECE = BYTES == 1 ? 8 : 4;
  float values[CUV_CELL_SAMPLES];

  static __device__ Bytes<16> &piece (const CuvComponent &component, int cell, int i)
  {
    return ((Bytes<16> *) component.means)[cuv_mean_index (&component, BYTES, cell, i) / PIECE];
  }

  __device__ __forceinline__ void load (const CuvComponent &component, int cell)
  {
#pragma unroll
    for (int first = 0; first < CUV_CELL_SAMPLES; first += PIECE) {
      const Bytes<16> bytes = piece (component, cell, first);

#pragma unroll
      for (int i = 0; i < PIECE; i++)
        values[first + i] = BYTES == 2 ? __uint_as_float (bytes.word[i % 4])
                                       : __uint_as_float (__byte_perm (bytes.word[i / 2],
                                             __float_as_uint (FINE), i % 2 ? 0x7632 : 0x7610)) -
                FINE;
    }
  }

  __device__ __forceinline__ void store (const CuvComponent &component, int cell) const
  {
#pragma unroll
    for (int first = 0; first < CUV_CELL_SAMPLES; first += PIECE) {
      Bytes<16> bytes;

#pragma unroll
      for (int i = 0; i < 4; i++) {
        if constexpr (BYTES == 2)
          bytes.word[i] = __float_as_uint (values[first + i]);
        else
          bytes.word[i] = __byte_perm (__float_as_uint (values[first + 2 * i] + FINE),
              __float_as_uint (values[first + 2 * i + 1] + FINE), 0x5410);
      }
      piece (component, cell, first) = bytes;
    }
  }
};

template <int BYTES, int CHANNELS>
static __device__ __forceinline__ void
filter_tile (const CuvDenoiseJob &job, float strength, int plane, int2 corner,
    CuvChange (*changes)[CELL_THREADS])
{
  const CuvPlane &src = job.src.plane[plane];
  const int across = min (job.component[plane].across - corner.x, CUV_TILE_ACROSS),
            down = min (job.component[plane].down - corner.y, CUV_TILE_DOWN);
  // Spare threads repeat a cell, and store nothing.
  const int own_x = threadIdx.x % CUV_TILE_ACROSS, own_y = threadIdx.x / CUV_TILE_ACROSS;
  const int x = min (own_x, across - 1), y = min (own_y, down - 1),
            cell = (corner.y + y) * job.component[plane].across + corner.x + x;
  const bool stores = x == own_x && y == own_y;
  Cell<BYTES, CHANNELS> pixels;

  pixels.load (src, CUV_CELL * (corner.x + x), CUV_CELL * (corner.y + y));
#pragma unroll
  for (int channel = 0; channel < min (CHANNELS, 3); channel++) {
    const CuvComponent &component = job.component[plane + channel];
    const CuvNoise noise = *component.noise;
    const float residue = component.residues[cell];
    float samples[CUV_CELL_SAMPLES];
    Means<BYTES> means;

    means.load (component, cell);
#pragma unroll
    for (int i = 0; i < CUV_CELL_SAMPLES; i++)
      samples[i] = pixels.get (src, channel, i);
    changes[channel][threadIdx.x] =
        cuv_predict (&noise, cuv_full_scale (&src), residue, samples, means.values);
    __syncthreads ();

    const float renewal = job.follows
        ? cuv_renewal (&noise, strength, residue, changes[channel], x, y, across, down)
        : 1;
#pragma unroll
    for (int i = 0; i < CUV_CELL_SAMPLES; i++) {
      means.values[i] = cuv_renewed (samples[i], means.values[i], renewal);
      pixels.set (src, channel, i, means.values[i]);
    }
    if (stores) {
      component.residues[cell] = renewal;
      means.store (component, cell);
    }
  }
  if (stores)
    pixels.store (job.dst.plane[plane], CUV_CELL * (corner.x + x), CUV_CELL * (corner.y + y));
}

// CHANNELS are those of the last plane.
template <int BYTES, int CHANNELS>
static __global__ void
__launch_bounds__ (CELL_THREADS, CHANNELS > 2 ? 3 : 4)
    temporal_kernel (const __grid_constant__ CuvDenoiseJob job,
        const __grid_constant__ Tiling tiling, float strength)
{
  wait_for_previous ();

  __shared__ CuvChange changes[CHANNELS][CELL_THREADS];
  const int plane = tiling.part ();

  if (CHANNELS == 2 && plane == 0)
    filter_tile<BYTES, 1> (job, strength, plane, tiling.corner (plane), changes);
  else
    filter_tile<BYTES, CHANNELS> (job, strength, plane, tiling.corner (plane), changes);
}

bool
cuv_temporal_cuda (CuvRunner *runner, const CuvDenoiseJob *job, float strength)
{
  static constexpr decltype (&temporal_kernel<1, 1>) kernels[2][4] = {
    { temporal_kernel<1, 1>, temporal_kernel<1, 2>, temporal_kernel<1, 3>, temporal_kernel<1, 4> },
    { temporal_kernel<2, 1>, temporal_kernel<2, 2> },
  };
  const CuvPlane &last = job->src.plane[job->src.n_planes - 1];
  const Tiling tiling (*job, job->src.n_planes);

  return launch_chained (runner, kernels[last.bytes - 1][last.channels - 1], tiling.blocks,
      CELL_THREADS, 0, *job, tiling, strength);
}
