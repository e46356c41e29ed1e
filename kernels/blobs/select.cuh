// The greatest of many distinct keys, by a radix selection in one block.
#pragma once

#include "core/scan.cuh"

constexpr int DIGIT_BITS = 10, SELECT_THREADS = 1 << DIGIT_BITS;

// Returns a key that exactly `wanted` keys reach, of more than that many. for_each (visit) calls
// visit (key) for this thread's share, the same each time. Keys have up to `bits` bits.
template <typename ForEach>
static __device__ uint64_t
least_of_greatest (int wanted, int bits, ForEach for_each)
{
  __shared__ int counts[SELECT_THREADS], warps[32], found_digit, found_rest;
  // Threads take the digits from the top.
  const int own_digit = SELECT_THREADS - 1 - threadIdx.x;
  uint64_t prefix = 0;

  for (int high = bits; wanted > 0;) {
    const int low = max (high - DIGIT_BITS, 0);
    int above, all;

    counts[own_digit] = 0;
    __syncthreads ();
    for_each ([&] (uint64_t key) {
      if ((key ^ prefix) >> high == 0)
        atomicAdd (&counts[(key ^ prefix) >> low], 1);
    });
    __syncthreads ();

    const int own = counts[own_digit];
    block_exclusive_sum (own, warps, above, all);
    if (above < wanted && wanted <= above + own) {
      found_digit = own_digit;
      found_rest = wanted == above + own ? 0 : wanted - above;
    }
    __syncthreads ();
    prefix |= (uint64_t) found_digit << low;
    wanted = found_rest;
    high = low;
  }
  return prefix;
}
