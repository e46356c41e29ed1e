// Faster forms of pixels.h, for the usual layouts.
#pragma once

#include "core/bytes.cuh"
#include "resize/pixels.h"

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
is_nv12 (const CuvSource &source)
{
  const auto *component = source.component;

  return source.bytes == 1 && source.halved[0] && source.halved[1] && !source.fields &&
      component[0].step[0] == 1 && component[1].step[0] == 2 &&
      component[2].data == component[1].data + 1 &&
      ((uintptr_t) component[1].data | component[1].step[1]) % 2 == 0;
}

enum class Reading {
  BYTES, // As they are.
  WORDS, // Likewise, with more than 8 bits.
  NV12, // Converted. 32 bits hold the sums.
  ANY,
};

template <int C, Reading READING>
struct Reader {
  static constexpr int CHANNELS = C;
  static constexpr Reading READS = READING;

  static __device__ __forceinline__ const uint8_t *row (const CuvSource &source, int i, int y)
  {
    return source.component[i].data + (ptrdiff_t) y * (int) source.component[i].step[1];
  }

  // A value may still have to be saturated.
  static __device__ __forceinline__ void read (
      const CuvSource &source, int x, int y, int (&pixel)[C])
  {
    if constexpr (READING == Reading::ANY) {
      cuv_source_pixel (&source, C, x, y, pixel);
    } else if constexpr (READING == Reading::NV12) {
      const uchar2 chroma = __ldg ((const uchar2 *) row (source, 1, y >> 1) + (unsigned) x / 2);
      const int luma = __ldg (row (source, 0, y) + (unsigned) x);
#pragma unroll
      for (int c = 0; c < C; c++) {
        const int32_t *matrix = source.convert.matrix[c];
        pixel[c] = ((int) source.convert.offset[c] + matrix[0] * luma + matrix[1] * chroma.x +
                       matrix[2] * chroma.y) >>
            source.convert.precision;
      }
    } else {
#pragma unroll
      for (int c = 0; c < C; c++) {
        const uint8_t *sample =
            row (source, c, y) + (ptrdiff_t) x * (int) source.component[c].step[0];

        pixel[c] = READING == Reading::BYTES
            ? __ldg (sample)
            : min (__ldg ((const uint16_t *) sample) >> source.shift, (1 << source.depth) - 1);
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

// Calls `launch` with the source's Reader. Without DEEP, the source's pixels must have 8 bits.
template <bool DEEP, typename Launch>
static void
with_reader (const CuvSource &source, Launch launch)
{
  const int channels = source.channels;

  if (source.converts && channels == 3 && is_nv12 (source))
    launch (Reader<3, Reading::NV12> ());
  else if (source.converts || (source.bytes == 2 && source.depth == 8))
    channels == 1 ? launch (Reader<1, Reading::ANY> ()) : launch (Reader<3, Reading::ANY> ());
  else if (source.bytes == 1 && channels % 2)
    channels == 1 ? launch (Reader<1, Reading::BYTES> ()) : launch (Reader<3, Reading::BYTES> ());
  else if (source.bytes == 1)
    channels == 2 ? launch (Reader<2, Reading::BYTES> ()) : launch (Reader<4, Reading::BYTES> ());
  else if constexpr (DEEP)
    channels == 1       ? launch (Reader<1, Reading::WORDS> ())
        : channels == 2 ? launch (Reader<2, Reading::WORDS> ())
                        : launch (Reader<4, Reading::WORDS> ());
}

// A word of the bytes at four places in `words`, which must be known at compile time.
template <int C, typename Place>
static __device__ __forceinline__ uint32_t
pick_bytes (const uint32_t (&words)[C], Place place)
{
  auto pair = [&] (int a, int b) {
    return __byte_perm (words[a / 4], words[b / 4], a % 4 | (4 + b % 4) << 4);
  };
  return C == 1 ? words[0]
                : __byte_perm (pair (place (0), place (1)), pair (place (2), place (3)), 0x5410);
}

// Whether one store can write four samples: those of one channel, or interleaved ones.
enum class Writing {
  SINGLY,
  PLANES,
  PIXELS,
};

static inline Writing
choose_writing (const CuvTarget &target, int channels)
{
  const bool planes = target.step[0] == target.bytes;
  const uintptr_t steps = (uintptr_t) target.data | target.step[1] | target.entry_step |
      (planes && channels > 1 ? target.channel_step : 0);

  if (steps % (4 * target.bytes) || (target.bytes > 1) != (target.values != nullptr))
    return Writing::SINGLY;
  return planes ? Writing::PLANES : Writing::PIXELS;
}

template <bool PLANES, int C>
static __device__ __forceinline__ void
write_runs (const CuvTarget &target, uint8_t *place, const uint32_t (&words)[C])
{
  // Where sample i of run k is in the words.
  auto from = [] (int k, int i) {
    return PLANES ? 4 * k + i : (4 * k + i) % C * 4 + (4 * k + i) / C;
  };
  auto run = [&] (int k, int bytes) {
    return place + k * (PLANES ? target.channel_step : 4 * bytes);
  };

  if (target.bytes == 1) {
#pragma unroll
    for (int k = 0; k < C; k++)
      *(uint32_t *) run (k, 1) =
          PLANES ? words[k] : pick_bytes (words, [&] (int i) { return from (k, i); });
    return;
  }

  uint32_t bits[C][4];
#pragma unroll
  for (int i = 0; i < 4 * C; i++) {
    const int at = from (i / 4, i % 4);
    bits[i / 4][i % 4] =
        __ldg (target.values + sample_at<uint8_t> (words[at / 4], at % 4) + at / 4 * 256);
  }
  if (target.bytes == 4) {
#pragma unroll
    for (int k = 0; k < C; k++)
      *(uint4 *) run (k, 4) = { bits[k][0], bits[k][1], bits[k][2], bits[k][3] };
  } else {
#pragma unroll
    for (int k = 0; k < C; k++)
      *(uint2 *) run (k, 2) = { bits[k][0] | bits[k][1] << 16, bits[k][2] | bits[k][3] << 16 };
  }
}

// Four pixels of 8 bits, as one word for each channel, from a column that is a multiple of 4. The
// bytes outside the mask `shown` get the fill.
template <int C>
static __device__ __forceinline__ void
write_four (
    const CuvTarget &target, Writing writing, int x, int y, uint32_t shown, uint32_t (&words)[C])
{
  uint8_t *pixel = cuv_target_pixel (&target, blockIdx.z, x, y);
  const int count = target.size[0] - x;

  if (shown != ~0u) {
#pragma unroll
    for (int c = 0; c < C; c++)
      words[c] = (words[c] & shown) | (target.fill[c] * 0x01010101u & ~shown);
  }

  if (count >= 4 && writing == Writing::PLANES) {
    write_runs<true> (target, pixel, words);
  } else if (count >= 4 && writing == Writing::PIXELS) {
    write_runs<false> (target, pixel, words);
  } else {
#pragma unroll 1
    for (int i = 0; i < min (count, 4); i++, pixel += target.step[0])
#pragma unroll
      for (int c = 0; c < C; c++)
        cuv_target_store (&target, 8, pixel, c, words[c] >> 8 * i & 255);
  }
}
