// Minimum and maximum of two samples at a time.
#pragma once

#include <stdint.h>

// Factors that the compiler cannot see through move subtractions to the multipliers, which are idle
// while comparisons fill the integer units.
static __constant__ int MINUS_ONES[] = { -1, -1 };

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

  // The pair that starts at a byte of `first` and may end in `second`. As integers, an 8-bit sample
  // is the top of its half, and what lies below it only breaks ties.
  static __device__ __forceinline__ Pair at (uint32_t first, uint32_t second, int byte)
  {
    return { __byte_perm (first, second, (PER_WORD == 2 ? 0x2200 : 0x3210) + byte * 0x1111) &
      (AS_FLOATS ? 0x00ff00ff : 0xffffffff) };
  }

  // For a byte that is known at compile time, where some pairs need no permutation.
  static __device__ __forceinline__ Pair at_known (uint32_t first, uint32_t second, int byte)
  {
    return PER_WORD == 2 && !AS_FLOATS && byte < 2 ? Pair{ byte ? first : first << 8 }
                                                   : at (first, second, byte);
  }

  static __device__ __forceinline__ uint32_t join (const Pair (&pairs)[PER_WORD])
  {
    return PER_WORD == 1
        ? pairs[0].bits
        : __byte_perm (pairs[0].bits, pairs[PER_WORD - 1].bits, AS_FLOATS ? 0x6240 : 0x7351);
  }

  // The one of a, b and c that is neither their least nor their greatest. Carries between the
  // halves cancel out.
  friend __device__ __forceinline__ Pair between (Pair a, Pair b, Pair c, Pair low, Pair high)
  {
    return { (a.bits + b.bits + c.bits) + low.bits * MINUS_ONES[0] + high.bits * MINUS_ONES[1] };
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
