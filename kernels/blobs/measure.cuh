// The statistics of the listed blobs, and their way to the host.
#pragma once

#include "blobs/job.cuh"
#include "core/scan.cuh"

// Ranking compares all pairs, so the host sorts a longer list.
constexpr int MOST_RANKED = 8192;

// A part of a blob. Its sums fit, if it is within one tile.
struct Part {
  int left, top, right, bottom, max;
  unsigned sum_x, sum_y, sum;

  // To a Part or a CuvBlob.
  template <typename Sum, typename Whole>
  __device__ void add_to (Whole *whole) const
  {
    atomicMin (&whole->left, left);
    atomicMin (&whole->top, top);
    atomicMax (&whole->right, right);
    atomicMax (&whole->bottom, bottom);
    atomicMax (&whole->max, max);
    atomicAdd ((Sum *) &whole->sum_x, sum_x);
    atomicAdd ((Sum *) &whole->sum_y, sum_y);
    atomicAdd ((Sum *) &whole->sum, sum);
  }
};

template <int BYTES>
static __device__ __forceinline__ Part
measure_part (const Job &job, const Place &at, uint32_t bits)
{
  const WordSamples<BYTES> samples (job.src, at.x, at.y);
  const int x = 32 * at.x, count = __popc (bits);
  // Each mask has the positions in which one bit is set.
  const int positions = __popc (bits & 0xaaaaaaaa) + 2 * __popc (bits & 0xcccccccc) +
      4 * __popc (bits & 0xf0f0f0f0) + 8 * __popc (bits & 0xff00ff00) + 16 * __popc (bits >> 16);
  Part part = { x + __ffs (bits) - 1, at.y, x + 31 - __clz (bits), at.y, 0,
    (unsigned) (x * count + positions), (unsigned) (at.y * count), 0 };

#pragma unroll
  for (int i = 0; i < 32; i++) {
    if (bits >> i & 1) {
      part.sum += samples.at (job.src, i);
      part.max = max (part.max, samples.at (job.src, i));
    }
  }
  return part;
}

// A tile sums in shared memory first. Blobs that find their place there taken go straight on.
template <int BYTES>
static __global__ void
__launch_bounds__ (TILE_THREADS)
    measure_blobs_kernel (const __grid_constant__ Job job, uint32_t *mask)
{
  wait_for_previous ();

  constexpr int NONE = -1;
  __shared__ Part parts[TILE_THREADS];
  __shared__ int owners[TILE_THREADS];
  const Place at (job);
  uint32_t rest = at.inside ? job.words[at.word].bits : 0, fitting = 0, bits = 0;

  owners[threadIdx.x] = NONE;
  parts[threadIdx.x] = { CUV_MAX_SIDE, CUV_MAX_SIDE, 0, 0, 0, 0, 0, 0 };
  __syncthreads ();
  // Spans of one blob that follow each other are measured together.
  for (int node = at.word * SPANS, slot = NONE; rest;) {
    for (; rest; node++) {
      const uint32_t span = first_span (rest);
      const int area = job.forest[job.forest[job.forest[node].parent].parent].area;

      if (area < 0 && bits && ~area != slot)
        break;
      slot = area < 0 ? ~area : slot;
      bits |= area < 0 ? span : 0;
      fitting |= area < 0 || cuv_blob_fits (&job.params, area) ? span : 0;
      rest ^= span;
    }
    if (bits) {
      const Part part = measure_part<BYTES> (job, at, bits);
      const int owner = atomicCAS (&owners[slot % TILE_THREADS], NONE, slot);

      if (owner == NONE || owner == slot)
        part.add_to<unsigned> (&parts[slot % TILE_THREADS]);
      else
        part.add_to<unsigned long long> (&job.slots[slot]);
      bits = 0;
    }
  }
  if (at.inside)
    mask[at.word] = fitting;
  __syncthreads ();
  if (owners[threadIdx.x] != NONE)
    parts[threadIdx.x].add_to<unsigned long long> (&job.slots[owners[threadIdx.x]]);
}

// A warp takes a blob to its place in the host's list. The last block then reports the numbers.
static __global__ void
__launch_bounds__ (TILE_THREADS) deliver_blobs_kernel (
    const __grid_constant__ Job job, CuvBlob *list, unsigned long long *report)
{
  wait_for_previous ();

  constexpr int WARPS = TILE_THREADS / 32;
  const int total = job.tally->total, count = min (total, job.room), lane = threadIdx.x % 32;

  for (int slot = blockIdx.x * WARPS + threadIdx.x / 32; slot < count; slot += gridDim.x * WARPS) {
    const uint64_t key = job.listed[slot];
    int greater = 0;

    for (int i = lane; count <= MOST_RANKED && i < count; i += 32)
      greater += job.listed[i] > key;

    const int place = count <= MOST_RANKED ? warp_sum (greater) : slot;
    if (lane < (int) (sizeof (CuvBlob) / sizeof (uint64_t)))
      ((uint64_t *) &list[place])[lane] = ((const uint64_t *) &job.slots[slot])[lane];
  }
  if (blockIdx.x * WARPS < count)
    __threadfence_system ();
  if (is_last_block (&job.tally->ticket, gridDim.x) && threadIdx.x == 0) {
    job.tally->total = job.tally->shortlisted = 0;
    *report = (uint64_t) job.threshold () << 32 | total;
  }
}
