// Minimum and maximum of two samples at a time.
#pragma once

#include <stdint.h>

// Two samples, one in each 16-bit half. A word of 8-bit samples makes two pairs: its samples 0 and
// 2, and 1 and 3.
template <typename Sample>
struct Pair {
  static constexpr int PER_WORD = 2 / sizeof (Sample);
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
  // These GPUs have no packed integer minimum, but small integers order like the half-precision
  // floats that have their bits.
  static constexpr bool AS_FLOATS = sizeof (Sample) == 1;
#else
  static constexpr bool AS_FLOATS = false;
#endif
  uint32_t bits;

  // The pair that starts at a byte of `first` and may end in `second`. As integers, the halves may
  // as well hold an 8-bit sample twice.
  static __device__ __forceinline__ Pair at (uint32_t first, uint32_t second, int byte)
  {
    return { __byte_perm (first, second, (PER_WORD == 2 ? 0x2200 : 0x3210) + byte * 0x1111) &
      (AS_FLOATS ? 0x00ff00ff : 0xffffffff) };
  }

  static __device__ __forceinline__ uint32_t join (const Pair (&pairs)[PER_WORD])
  {
    return PER_WORD == 1 ? pairs[0].bits
                         : __byte_perm (pairs[0].bits, pairs[PER_WORD - 1].bits, 0x6240);
  }

  friend __device__ __forceinline__ Pair operator^ (Pair a, Pair b)
  {
    return { a.bits ^ b.bits };
  }

  friend __device__ __forceinline__ Pair lesser (Pair a, Pair b)
  {
    if constexpr (AS_FLOATS)
      asm("min.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
    else
      a.bits = __vminu2 (a.bits, b.bits);
    return a;
  }

  friend __device__ __forceinline__ Pair greater (Pair a, Pair b)
  {
    if constexpr (AS_FLOATS)
      asm("max.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
    else
      a.bits = __vmaxu2 (a.bits, b.bits);
    return a;
  }
};
