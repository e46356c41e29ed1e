// Sorting networks over any type with lesser and greater, built at compile time. Callers sort whole
// arrays and read what they need: the compiler drops every comparison that cannot affect it.
#pragma once

#include <utility>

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

template <int LOW, int HIGH, typename T>
static __device__ __forceinline__ void
exchange (T *v)
{
  const T a = v[LOW], b = v[HIGH];
  v[LOW] = lesser (a, b);
  v[HIGH] = greater (a, b);
}

template <int N, typename T, int... I>
static __device__ __forceinline__ void
run_network (T *v, std::integer_sequence<int, I...>)
{
  constexpr Network<N> network;
  (exchange<network.low[I], network.high[I]> (v), ...);
}

template <typename T, int N>
static __device__ __forceinline__ void
sort (T (&v)[N])
{
  if constexpr (N == 3) {
    // Each result on its own, which is shorter when only one is read.
    const T low = lesser (v[0], v[1]), high = greater (v[0], v[1]), last = v[2];
    v[0] = lesser (low, last);
    v[1] = greater (low, lesser (high, last));
    v[2] = greater (high, last);
  } else {
    run_network<N> (v, std::make_integer_sequence<int, Network<N> ().size> ());
  }
}
