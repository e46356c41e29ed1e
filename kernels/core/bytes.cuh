// Runs of bytes in registers. Aligned runs move in one instruction; unaligned planes and the ends
// of rows take a slower path, so that kernels need no second version for them.
#pragma once

#include "core/image.h"

// Sample i of a word.
template <typename Sample>
static __device__ __forceinline__ uint32_t
sample_at (uint32_t word, int i)
{
  return __byte_perm (word, 0, sizeof (Sample) == 1 ? 0x4440 + i : 0x4410 + i * 0x22);
}

template <int N>
struct alignas (N) Bytes {
  uint32_t word[N / 4];

  // i must be known at compile time, or the array leaves the registers.
  __device__ int operator[] (int i) const
  {
    return sample_at<uint8_t> (word[i / 4], i % 4);
  }
};

static __device__ __forceinline__ bool
is_aligned (const void *p, unsigned alignment)
{
  return (uintptr_t) p % alignment == 0;
}

// first + row * pitch in one instruction. The compiler takes five if the pitch came from 64 bits.
static __device__ __forceinline__ const uint8_t *
row_address (const uint8_t *first, int row, int pitch)
{
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(first) : "r"(row), "r"(pitch));
  return first;
}

// Reads min (count, N) bytes. The others are zero.
template <int N>
static __device__ __forceinline__ Bytes<N>
load_bytes (const uint8_t *p, int count = N)
{
  if (count >= N && is_aligned (p, N))
    return *(const Bytes<N> *) p;

  Bytes<N> bytes = {};
  if (count >= N && is_aligned (p, 4)) {
#pragma unroll
    for (int i = 0; i < N / 4; i++)
      bytes.word[i] = ((const uint32_t *) p)[i];
  } else {
#pragma unroll
    for (int i = 0; i < N; i++)
      if (i < count)
        bytes.word[i / 4] |= (uint32_t) p[i] << i % 4 * 8;
  }
  return bytes;
}

// Writes min (count, N) bytes.
template <int N>
static __device__ __forceinline__ void
store_bytes (uint8_t *p, Bytes<N> bytes, int count = N)
{
  if (count >= N && is_aligned (p, N)) {
    *(Bytes<N> *) p = bytes;
  } else if (count >= N && is_aligned (p, 4)) {
#pragma unroll
    for (int i = 0; i < N / 4; i++)
      ((uint32_t *) p)[i] = bytes.word[i];
  } else {
#pragma unroll
    for (int i = 0; i < N; i++)
      if (i < count)
        p[i] = bytes.word[i / 4] >> i % 4 * 8;
  }
}

// The low bytes of four words, a first.
static __device__ __forceinline__ uint32_t
pack_low_bytes (uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
  return __byte_perm (__byte_perm (a, b, 0x40), __byte_perm (c, d, 0x40), 0x5410);
}

// A pixel of four bytes, with the last from another.
static __device__ __forceinline__ uint32_t
with_alpha (uint32_t pixel, uint32_t source)
{
  return __byte_perm (pixel, source, 0x7210);
}

// The bytes a and b, below the low half of `upper`.
static __device__ __forceinline__ uint32_t
pack_two_saturated (int a, int b, uint32_t upper)
{
  uint32_t word;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(b), "r"(a), "r"(upper));
  return word;
}

static __device__ __forceinline__ uint32_t
pack_saturated (int a, int b, int c, int d)
{
  return pack_two_saturated (a, b, pack_two_saturated (c, d, 0));
}

// Conversion instructions run at a fraction of the rate of additions, so the next two go through
// the floats from 2^23 up, whose low bits count whole numbers.

static __device__ __forceinline__ float
byte_to_float (uint32_t word, int byte)
{
  return __uint_as_float (__byte_perm (word, 0x4b000000, 0x7440 + byte)) - 8388608.0f;
}

// Rounds 0..255 to the nearest whole number, ties to even. Only the low byte is meaningful.
static __device__ __forceinline__ uint32_t
round_to_byte (float value)
{
  return __float_as_uint (__fadd_rn (value, 8388608.0f));
}
