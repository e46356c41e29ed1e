// From the plane to its trees, each with its area in its root.
#pragma once

#include "blobs/job.cuh"

template <int BYTES>
static __device__ __forceinline__ uint32_t
threshold_word (const Job &job, const Place &at)
{
  const WordSamples<BYTES> samples (job.src, at.x, at.y);
  const int threshold = job.threshold (), pixels = min (job.src.width - 32 * at.x, 32);
  uint32_t bits = 0;

  // Each step shifts a sign in from below.
#pragma unroll
  for (int i = 31; i >= 0; i--)
    bits = __funnelshift_l (threshold - samples.at (job.src, i), bits, 1);
  return (job.params.polarity == CUV_POLARITY_DARK ? ~bits : bits) & ~0u >> (32 - pixels);
}

template <int BYTES>
static __global__ void
__launch_bounds__ (TILE_THREADS) label_tiles_kernel (const __grid_constant__ Job job)
{
  wait_for_previous ();

  __shared__ Node nodes[SPANS * TILE_THREADS];
  __shared__ uint32_t tile_bits[TILE_THREADS];
  const Forest tile = { nodes, TILE_THREADS };
  const Place at (job);
  const uint32_t own = at.inside ? threshold_word<BYTES> (job, at) : 0;
  const int first = threadIdx.x * SPANS,
            corner = at.word - threadIdx.x % TILE_WORDS - threadIdx.x / TILE_WORDS * job.across;
  uint32_t roots = 0;

  tile_bits[threadIdx.x] = own;
  for_each_span (own, [&] (int i, uint32_t) { tile[first + i] = { first + i, 0 }; });
  __syncthreads ();
  if (own)
    join_neighbours (
        tile, threadIdx.x, TILE_WORDS, own, job.params.connectivity == 8, [&] (int dx, int dy) {
          return Place::shares_tile (dx, dy) ? tile_bits[threadIdx.x + dy * TILE_WORDS + dx] : 0;
        });
  __syncthreads ();
  for_each_span (own, [&] (int i, uint32_t span) {
    const int root = tile.root (first + i);

    atomicMin (&tile[first + i].parent, root);
    atomicAdd (&tile[root].area, __popc (span));
  });
  __syncthreads ();
  for_each_span (own, [&] (int i, uint32_t) {
    const Node node = tile[first + i];
    const int thread = node.parent / SPANS,
              word = corner + thread / TILE_WORDS * job.across + thread % TILE_WORDS;

    job.forest[at.word * SPANS + i] = { word * SPANS + node.parent % SPANS, node.area };
    roots |= (node.parent == first + i) << i;
  });
  if (at.inside)
    job.words[at.word] = { own, roots };
}

static __global__ void
__launch_bounds__ (TILE_THREADS) join_tiles_kernel (const __grid_constant__ Job job)
{
  wait_for_previous ();

  const Place at (job);
  const bool at_edge = !Place::shares_tile (-1, -1) || !Place::shares_tile (1, -1);
  const uint32_t own = at.inside && at_edge ? job.words[at.word].bits : 0;

  if (own)
    join_neighbours (
        job.forest, at.word, job.across, own, job.params.connectivity == 8, [&] (int dx, int dy) {
          const bool exists = at.x + dx >= 0 && at.x + dx < job.across && at.y + dy >= 0;

          return exists && !Place::shares_tile (dx, dy)
              ? job.words[at.word + dy * job.across + dx].bits
              : 0;
        });
}

// Afterwards a span's parent's parent is its root, because halving moves only to a root of a tile.
static __global__ void
__launch_bounds__ (TILE_THREADS) sum_areas_kernel (const __grid_constant__ Job job)
{
  wait_for_previous ();

  const int word = blockIdx.x * TILE_THREADS + threadIdx.x;
  const uint32_t in_tile = word < job.forest.words ? job.words[word].roots : 0;
  uint32_t roots = in_tile;

  for (uint32_t rest = in_tile; rest; rest &= rest - 1) {
    const int node = word * SPANS + __ffs (rest) - 1, root = job.forest.root (node);

    if (root != node) {
      atomicMin (&job.forest[node].parent, root);
      atomicAdd (&job.forest[root].area, job.forest[node].area);
      roots ^= rest & -rest;
    }
  }
  if (roots != in_tile)
    job.words[word].roots = roots;
}
