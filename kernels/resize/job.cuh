// What the resampling kernels share. blockIdx.z is the entry.
#pragma once

#include "core/bytes.cuh"
#include "core/list.cuh"
#include "resize/weights.h"

// The weights of all entries. Each axis of each has its number of taps, and then a CuvWeights.
struct Tables {
  static constexpr int HEADER = 4; // Keeps the groups of weights aligned.

  int32_t *data;
  int outputs[2], taps[2]; // The most of any entry, as multiples of 4.
  double ratio[2]; // Likewise the largest.

  __host__ __device__ size_t length (int vertical) const
  {
    return HEADER + (size_t) outputs[vertical] * (1 + taps[vertical]);
  }

  __device__ int32_t &taps_of (int entry, int vertical) const
  {
    return data[entry * (length (0) + length (1)) + vertical * length (0)];
  }

  __device__ CuvWeights of (int entry, int vertical) const
  {
    int32_t *first = &taps_of (entry, vertical) + HEADER;
    return { first, first + outputs[vertical], outputs[vertical] };
  }
};

struct Job {
  CuvResize params;
  Tables tables;
  List<CuvPlacement, 64> placements;

  __device__ __forceinline__ CuvAxis axis (int vertical) const
  {
    const CuvPlacement placement = placements[blockIdx.z];
    return cuv_axis (&params, &placement, vertical);
  }
};

// These return false if the job does not suit them.
bool launch_halve (CuvRunner *runner, const Job &job);
bool launch_pillow (CuvRunner *runner, const Job &job);
void launch_linear (CuvRunner *runner, const Job &job);

// Whether the channels are the bytes of a row, in their order.
static inline bool
is_interleaved (const CuvSource &source)
{
  bool is = source.bytes == 1 && !source.converts;

  for (int c = 0; c < source.channels; c++)
    is &= source.component[c].data == source.component[0].data + c &&
        source.component[c].step[0] == source.channels;
  return is;
}

static inline bool
is_interleaved (const CuvTarget &target, int channels)
{
  return target.bytes == 1 && !target.values && target.step[0] == channels &&
      (channels == 1 || target.channel_step == 1);
}

enum class Reading {
  BYTES, // Of 8 bits, as they are.
  MATRIX, // Of 8 bits, converted, where 32 bits hold the sums.
  ANY,
};

template <int C, Reading READING>
struct Reader {
  static constexpr int CHANNELS = C;

  // A value may still have to be saturated.
  static __device__ __forceinline__ void read (
      const CuvSource &source, int x, int y, int (&pixel)[C])
  {
    auto load = [&] (int i, int column, int row) {
      const auto &component = source.component[i];
      return (int) __ldg (
          component.data + (column * (int) component.step[0] + row * (int) component.step[1]));
    };

    if constexpr (READING == Reading::ANY) {
      cuv_source_pixel (&source, C, x, y, pixel);
    } else if constexpr (READING == Reading::BYTES) {
#pragma unroll
      for (int c = 0; c < C; c++)
        pixel[c] = load (c, x, y);
    } else {
      const int column = x >> source.halved[0], row = y >> source.halved[1];
      const int first = load (0, x, y), second = load (1, column, row),
                third = load (2, column, row);
#pragma unroll
      for (int c = 0; c < C; c++) {
        const int32_t *matrix = source.convert.matrix[c];
        pixel[c] = ((int) source.convert.offset[c] + matrix[0] * first + matrix[1] * second +
                       matrix[2] * third) >>
            source.convert.precision;
      }
    }
  }

  static __device__ __forceinline__ void read_one (
      const CuvSource &source, int x, int y, int (&pixel)[C])
  {
    read (source, x, y, pixel);
#pragma unroll
    for (int c = 0; READING == Reading::MATRIX && c < C; c++)
      pixel[c] = cuv_clamp (pixel[c], 0, 255);
  }

  // Four pixels of 8 bits, as one word for each channel.
  static __device__ __forceinline__ void read_four (
      const CuvSource &source, const int (&x)[4], const int (&y)[4], uint32_t (&words)[C])
  {
    int pixels[4][C] = {};
#pragma unroll
    for (int i = 0; i < 4; i++)
      read (source, x[i], y[i], pixels[i]);
#pragma unroll
    for (int c = 0; c < C; c++)
      words[c] = pack_saturated (pixels[0][c], pixels[1][c], pixels[2][c], pixels[3][c]);
  }
};

// Calls `launch` with the source's Reader. Only with DEEP can two or four channels have 16 bits.
template <bool DEEP, typename Launch>
static void
with_reader (const CuvSource &source, Launch launch)
{
  const int channels = source.channels;
  const bool bytes = source.bytes == 1 && !source.converts;

  if (bytes && channels == 1)
    launch (Reader<1, Reading::BYTES> ());
  else if (bytes && channels == 3)
    launch (Reader<3, Reading::BYTES> ());
  else if (bytes)
    channels == 2 ? launch (Reader<2, Reading::BYTES> ()) : launch (Reader<4, Reading::BYTES> ());
  else if (channels == 3 && source.bytes == 1 && !source.fields)
    launch (Reader<3, Reading::MATRIX> ());
  else if (channels % 2)
    channels == 1 ? launch (Reader<1, Reading::ANY> ()) : launch (Reader<3, Reading::ANY> ());
  else if constexpr (DEEP)
    channels == 2 ? launch (Reader<2, Reading::ANY> ()) : launch (Reader<4, Reading::ANY> ());
}
