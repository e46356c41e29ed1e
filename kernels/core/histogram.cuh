// Counting 8-bit samples in shared memory.
#pragma once

#include "core/runs.cuh"

// Each lane counts in a bank of its own, so flat and noisy pictures take the same time. With C
// interleaved channels, neighbouring lanes share a bank per channel.
struct alignas (16) BlockHistogram {
  uint32_t bins[256][32];

  __device__ void clear ()
  {
    for (int i = threadIdx.x; i < 256 * 32 / 4; i += RUN_THREADS)
      ((uint4 *) bins)[i] = {};
    __syncthreads ();
  }

  // Counts a byte of a word. One dot product picks it out and makes its address.
  template <int C>
  __device__ void add (uint32_t word, int byte, int channel)
  {
    const uint32_t bank = threadIdx.x % 32 / C * C + channel;
    atomicAdd ((uint32_t *) ((char *) bins +
                   __dp4a (word, (uint32_t) sizeof bins[0] << 8 * byte, 4 * bank)),
        1);
  }

  // Adds the block's counts to totals[channel][value], in global memory aligned to SECTOR.
  template <int C>
  __device__ void merge (uint32_t (*totals)[256])
  {
    static_assert (RUN_THREADS == 2 * 256);
    const int value = threadIdx.x / 2, half = threadIdx.x % 2;
    uint32_t sums[C] = {};

    __syncthreads ();
    // Two threads share a value. Neighbouring values start at different banks.
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const auto four = ((const Bytes<16> *) bins[value])[4 * half + (i + value) % 4];
#pragma unroll
      for (int bank = 0; bank < 4; bank++)
        sums[bank % C] += four.word[bank];
    }
#pragma unroll
    for (int channel = 0; channel < C; channel++) {
      const uint32_t sum = sums[channel] + __shfl_xor_sync (~0u, sums[channel], 1);
      if (sum && half == channel % 2)
        atomicAdd (&totals[channel][value], sum);
    }
  }
};
