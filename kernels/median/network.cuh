// Sorting networks over two samples at a time, built at compile time. Callers sort whole arrays and
// read what they need: the compiler drops every comparison that cannot affect it.
#pragma once

#include <stdint.h>
#include <utility>

// Two 8-bit samples, each in the low byte of a 16-bit half.
struct Pair {
  uint32_t bits;
};

#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
// These GPUs have no packed integer minimum, but small integers order like the half-precision
// floats that have their bits.
constexpr uint32_t PAIR_MASK = 0x00ff00ff;

static __device__ __forceinline__ Pair
lesser (Pair a, Pair b)
{
  asm("min.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
  return a;
}

static __device__ __forceinline__ Pair
greater (Pair a, Pair b)
{
  asm("max.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
  return a;
}
#else
// As integers, the halves may as well hold their sample twice.
constexpr uint32_t PAIR_MASK = 0xffffffff;

static __device__ __forceinline__ Pair
lesser (Pair a, Pair b)
{
  return { __vminu2 (a.bits, b.bits) };
}

static __device__ __forceinline__ Pair
greater (Pair a, Pair b)
{
  return { __vmaxu2 (a.bits, b.bits) };
}
#endif

// Bytes i and i + 2 of an array of words.
static __device__ __forceinline__ Pair
pair_at (const uint32_t *words, int i)
{
  return { __byte_perm (words[i / 4], words[(i + 2) / 4], 0x2200 + i % 4 * 0x1111) & PAIR_MASK };
}

// Batcher's merge exchange, which sorts any number of inputs.
template <int N>
struct Network {
  int size = 0, low[N * N] = {}, high[N * N] = {};

  __host__ __device__ constexpr Network ()
  {
    int top = 1;
    while (2 * top < N)
      top *= 2;
    for (int p = top; p > 0; p /= 2) {
      add_pass (p, 0, p);
      for (int q = top; q > p; q /= 2)
        add_pass (p, p, q - p);
    }
  }

  __host__ __device__ constexpr void add_pass (int bit, int wanted, int distance)
  {
    for (int i = 0; i + distance < N; i++)
      if ((i & bit) == wanted) {
        low[size] = i;
        high[size++] = i + distance;
      }
  }
};

template <int LOW, int HIGH>
static __device__ __forceinline__ void
exchange (Pair *v)
{
  const Pair a = v[LOW], b = v[HIGH];
  v[LOW] = lesser (a, b);
  v[HIGH] = greater (a, b);
}

template <int N, int... I>
static __device__ __forceinline__ void
run_network (Pair *v, std::integer_sequence<int, I...>)
{
  constexpr Network<N> network;
  (exchange<network.low[I], network.high[I]> (v), ...);
}

template <int N>
static __device__ __forceinline__ void
sort (Pair (&v)[N])
{
  if constexpr (N == 3) {
    // Each result on its own, which is shorter when only one is read.
    const Pair low = lesser (v[0], v[1]), high = greater (v[0], v[1]), last = v[2];
    v[0] = lesser (low, last);
    v[1] = greater (low, lesser (high, last));
    v[2] = greater (high, last);
  } else {
    run_network<N> (v, std::make_integer_sequence<int, Network<N> ().size> ());
  }
}
