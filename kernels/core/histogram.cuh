// Counting 8-bit samples in shared memory, and finishing a reduction inside the same launch.
#pragma once

#include "core/bytes.cuh"

constexpr int HISTOGRAM_THREADS = 512;

// How many blocks to give each of `regions` regions of `runs` runs of 16 bytes. More than two per
// multiprocessor of a large GPU would only add merging.
static inline int
histogram_blocks (int runs, int regions)
{
  return cuv_clamp (cuv_div_up (runs, 2 * HISTOGRAM_THREADS), 1, cuv_div_up (256, regions));
}

// Each lane counts in a bank of its own, so flat and noisy pictures take the same time. With C
// interleaved channels, neighbouring lanes share a bank per channel.
struct alignas (16) BlockHistogram {
  uint32_t bins[256][32];

  __device__ void clear ()
  {
    for (int i = threadIdx.x; i < 256 * 32 / 4; i += HISTOGRAM_THREADS)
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

  // Adds the block's counts to totals[channel][value], in global memory.
  template <int C>
  __device__ void merge (uint32_t (*totals)[256])
  {
    static_assert (HISTOGRAM_THREADS == 2 * 256);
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

// Calls visit (run, x, y) for this block's share of `rows` rows of `across` runs of 16 bytes, in
// raster order for each thread. fetch (x, y) loads a run. AHEAD of them are in flight together.
template <int AHEAD = 4, typename Fetch, typename Visit>
static __device__ __forceinline__ void
for_each_run (int across, int rows, Fetch fetch, Visit visit)
{
  const unsigned first = blockIdx.x * HISTOGRAM_THREADS + threadIdx.x,
                 step = gridDim.x * HISTOGRAM_THREADS;
  const int step_x = step % across, step_y = step / across;
  int x = first % across, y = first / across;

  while (y < rows) {
    decltype (fetch (0, 0)) runs[AHEAD];
    int2 at[AHEAD];
#pragma unroll
    for (int i = 0; i < AHEAD; i++) {
      const bool wraps = x + step_x >= across;
      at[i] = { 16 * x, y };
      if (y < rows)
        runs[i] = fetch (16 * x, y);
      x += step_x - (wraps ? across : 0);
      y += step_y + wraps;
    }
#pragma unroll
    for (int i = 0; i < AHEAD; i++)
      if (at[i].y < rows)
        visit (runs[i], at[i].x, at[i].y);
  }
}

// True in the last of `blocks` blocks to get here, which then sees the others' atomic updates.
// The ticket starts at zero and is zero again afterwards.
static __device__ bool
is_last_block (unsigned *ticket, unsigned blocks)
{
  bool last = false;

  __syncthreads ();
  if (threadIdx.x == 0) {
    // Cheaper than a __threadfence on each side, which would also order all blocks' fences.
    unsigned before;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(ticket), "r"(blocks - 1)
                 : "memory");
    last = before == blocks - 1;
  }
  return __syncthreads_or (last);
}
