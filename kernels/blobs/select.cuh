// Chooses the blobs to list, by a radix selection of their keys.
#pragma once

#include "blobs/job.cuh"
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

// Calls keep (key, place) for the greatest `room` of the block's keys. Returns how many it has.
template <typename ForEach, typename Reserve, typename Keep>
static __device__ __forceinline__ int
keep_greatest (const Job &job, ForEach for_each, Reserve reserve, Keep keep)
{
  __shared__ int warps[32], next;
  int own = 0, before, count;

  for_each ([&] (uint64_t) { own++; });
  block_exclusive_sum (own, warps, before, count);
  if (threadIdx.x == 0)
    next = count ? reserve (min (count, job.room)) : 0;

  const uint64_t least =
      count > job.room ? least_of_greatest (job.room, job.key_bits, for_each) : 0;
  __syncthreads ();
  for_each ([&] (uint64_t key) {
    if (key >= least)
      keep (key, atomicAdd (&next, 1));
  });
  return count;
}

// Each block puts its largest blobs on a shortlist, from which the last block fills the slots.
static __global__ void
__launch_bounds__ (SELECT_THREADS) select_blobs_kernel (const __grid_constant__ Job job)
{
  wait_for_previous ();

  Tally *tally = job.tally;
  const int count = keep_greatest (
      job,
      [&] (auto visit) {
        for (int word = blockIdx.x * SELECT_THREADS + threadIdx.x; word < job.forest.words;
             word += gridDim.x * SELECT_THREADS) {
          for (uint32_t roots = job.words[word].roots; roots; roots &= roots - 1) {
            const int root = word * SPANS + __ffs (roots) - 1, area = job.forest[root].area;

            if (cuv_blob_fits (&job.params, area))
              visit (job.key_of (root, area));
          }
        }
      },
      [&] (int kept) { return atomicAdd (&tally->shortlisted, kept); },
      [&] (uint64_t key, int place) { job.shortlist[place] = key; });

  if (threadIdx.x == 0 && count)
    atomicAdd (&tally->total, count);
  if (!is_last_block (&tally->ticket, gridDim.x))
    return;

  const int shortlisted = *(volatile int *) &tally->shortlisted;
  keep_greatest (
      job,
      [&] (auto visit) {
#pragma unroll 4
        for (int i = threadIdx.x; i < shortlisted; i += SELECT_THREADS)
          visit (__ldcg (&job.shortlist[i]));
      },
      [] (int) { return 0; },
      [&] (uint64_t key, int slot) {
        job.listed[slot] = key;
        job.slots[slot] = cuv_empty_blob (key >> job.node_bits, key);
        job.forest[~key & ((1 << job.node_bits) - 1)].area = ~slot;
      });
}
