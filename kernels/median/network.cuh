// Sorting networks over any type with lesser, greater and between, built at compile time. Callers
// sort whole arrays and read what they need: the compiler drops every comparison that cannot affect
// it.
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
  // These two suit a minimum of three that is one instruction, as on Hopper.
  if constexpr (N == 3) {
    const T low = lesser (lesser (v[0], v[1]), v[2]), high = greater (greater (v[0], v[1]), v[2]);
    v[1] = between (v[0], v[1], v[2], low, high);
    v[0] = low;
    v[2] = high;
  } else if constexpr (N == 5) {
    T a[3] = { v[0], v[1], v[2] }, b[2] = { v[3], v[4] };
    sort (a);
    sort (b);
    v[0] = lesser (a[0], b[0]);
    v[1] = lesser (lesser (a[1], b[1]), greater (a[0], b[0]));
    v[2] = lesser (lesser (a[2], greater (a[1], b[0])), greater (a[0], b[1]));
    v[3] = greater (greater (a[1], b[0]), lesser (a[2], b[1]));
    v[4] = greater (a[2], b[1]);
  } else {
    run_network<N> (v, std::make_integer_sequence<int, Network<N> ().size> ());
  }
}
