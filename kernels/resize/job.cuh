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

static inline bool
is_nv12 (const CuvSource &source)
{
  const auto *component = source.component;

  return source.bytes == 1 && source.halved[0] && source.halved[1] && !source.fields &&
      component[0].step[0] == 1 && component[1].step[0] == 2 &&
      component[2].data == component[1].data + 1 && (uintptr_t) component[1].data % 2 == 0 &&
      component[1].step[1] % 2 == 0;
}

enum class Reading {
  BYTES, // Of 8 bits, as they are.
  NV12, // Converted. 32 bits hold the sums.
  ANY,
};

template <int C, Reading READING>
struct Reader {
  static constexpr int CHANNELS = C;

  // A value may still have to be saturated.
  static __device__ __forceinline__ void read (
      const CuvSource &source, int x, int y, int (&pixel)[C])
  {
    auto row = [&] (int i, int index) {
      return source.component[i].data + (ptrdiff_t) index * (int) source.component[i].step[1];
    };

    if constexpr (READING == Reading::ANY) {
      cuv_source_pixel (&source, C, x, y, pixel);
    } else if constexpr (READING == Reading::BYTES) {
#pragma unroll
      for (int c = 0; c < C; c++)
        pixel[c] = __ldg (row (c, y) + (ptrdiff_t) x * (int) source.component[c].step[0]);
    } else {
      const uchar2 chroma = __ldg ((const uchar2 *) row (1, y >> 1) + (unsigned) x / 2);
      const int first = __ldg (row (0, y) + (unsigned) x), second = chroma.x, third = chroma.y;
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
    for (int c = 0; READING == Reading::NV12 && c < C; c++)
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
  else if (channels == 3 && is_nv12 (source))
    launch (Reader<3, Reading::NV12> ());
  else if (channels % 2)
    channels == 1 ? launch (Reader<1, Reading::ANY> ()) : launch (Reader<3, Reading::ANY> ());
  else if constexpr (DEEP)
    channels == 2 ? launch (Reader<2, Reading::ANY> ()) : launch (Reader<4, Reading::ANY> ());
}
