// Tiles find their trees in shared memory, and are then joined along their edges. Only areas are
// summed for all blobs. The other statistics are for the listed ones, so there is no label image,
// and no memory for each blob.
#include "blobs/blobs.h"

#include <algorithm>

#include "blobs/forest.cuh"
#include "blobs/otsu.h"
#include "blobs/select.cuh"
#include "core/chain.cuh"
#include "core/sweep.cuh"

constexpr int MOST_SELECTING_BLOCKS = 128;
// Ranking compares all pairs, so the host sorts a longer list.
constexpr int MOST_RANKED = 8192;

struct Word {
  uint32_t bits;
  uint32_t roots; // A bit for each span: first the roots within the tile, then those of blobs.
};

struct Tally {
  int total, shortlisted;
  unsigned ticket;
};

struct Job {
  CuvBlobs params;
  CuvPlane src;
  int across; // Words in a row.
  int node_bits, key_bits;
  int room; // For listed blobs.
  Forest forest;
  Word *words;
  int *otsu;
  uint64_t *shortlist, *listed;
  CuvBlob *slots;
  Tally *tally;

  __device__ int threshold () const
  {
    return params.threshold == CUV_BLOBS_OTSU ? *otsu : params.threshold;
  }

  // The greatest is the first in the list.
  __device__ uint64_t key_of (int root, int area) const
  {
    return (uint64_t) area << node_bits | (~root & ((1 << node_bits) - 1));
  }
};

// This thread's word, in a grid of tiles.
struct Place {
  int x, y, word;
  bool inside;

  __device__ Place (const Job &job)
      : x (blockIdx.x * TILE_WORDS + threadIdx.x % TILE_WORDS),
        y (blockIdx.y * TILE_ROWS + threadIdx.x / TILE_WORDS), word (y * job.across + x),
        inside (x < job.across && y < job.src.height)
  {
  }

  static __device__ bool shares_tile (int dx, int dy)
  {
    return threadIdx.x % TILE_WORDS + dx < TILE_WORDS && threadIdx.x / TILE_WORDS + dy < TILE_ROWS;
  }
};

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

static int
bits_for (unsigned highest)
{
  return 32 - __builtin_clz (highest);
}

static bool
place_job (CuvRunner *runner, int selecting_blocks, Job *job)
{
  const size_t words = job->forest.words;
  const size_t shortlist = std::min ((size_t) selecting_blocks * job->room, words * SPANS);

  job->words = (Word *) cuv_scratch (runner,
      words * (sizeof (Word) + SPANS * sizeof (Node)) +
          (shortlist + job->room) * sizeof (uint64_t) + job->room * sizeof (CuvBlob) +
          sizeof (int));
  if (!job->words)
    return false;
  job->forest.nodes = (Node *) (job->words + words);
  job->shortlist = (uint64_t *) (job->forest.nodes + words * SPANS);
  job->listed = job->shortlist + shortlist;
  job->slots = (CuvBlob *) (job->listed + job->room);
  job->otsu = (int *) (job->slots + job->room);
  return true;
}

bool
cuv_blobs_cuda (CuvRunner *runner, CuvBlobsState *state, const CuvBlobs *params,
    const CuvPlane *src, CuvBlobList *found)
{
  const int across = cuv_blob_words (src->width), words = across * src->height,
            pixels = src->width * src->height;
  const int selecting_blocks = std::min (cuv_div_up (words, SELECT_THREADS), MOST_SELECTING_BLOCKS);
  Job job = {};

  job.params = *params;
  job.src = *src;
  job.across = across;
  job.node_bits = bits_for (words * SPANS - 1);
  job.key_bits = job.node_bits + bits_for (pixels);
  job.room = std::min (params->max_blobs, cuv_div_up (pixels, 2));
  job.forest.words = words;
  if (!place_job (runner, selecting_blocks, &job) ||
      (params->threshold == CUV_BLOBS_OTSU && !cuv_otsu_cuda (runner, src, job.otsu)))
    return false;

  // Only now, because Otsu's histogram may move the counters.
  job.tally = (Tally *) cuv_counters (runner, sizeof (Tally));
  uint32_t *mask = cuv_blob_bits (runner, state, src);
  auto *list = (CuvBlob *) cuv_reserve_with (
      runner, &cuv_pinned_allocator, &state->list, job.room * sizeof (CuvBlob));
  unsigned long long *report = job.tally && mask && list ? cuv_expect_cuda (runner, 1) : nullptr;
  if (!report)
    return false;

  const dim3 tiles (cuv_div_up (across, TILE_WORDS), cuv_div_up (src->height, TILE_ROWS));
  const auto label = src->bytes == 1 ? label_tiles_kernel<1> : label_tiles_kernel<2>;
  const auto measure = src->bytes == 1 ? measure_blobs_kernel<1> : measure_blobs_kernel<2>;
  const int summing_blocks = cuv_div_up (words, TILE_THREADS),
            delivering_blocks = std::min (cuv_div_up (job.room, TILE_THREADS / 32), 128);
  if (!launch_chained (runner, label, tiles, TILE_THREADS, 0, job) ||
      !launch_chained (runner, join_tiles_kernel, tiles, TILE_THREADS, 0, job) ||
      !launch_chained (runner, sum_areas_kernel, summing_blocks, TILE_THREADS, 0, job) ||
      !launch_chained (runner, select_blobs_kernel, selecting_blocks, SELECT_THREADS, 0, job) ||
      !launch_chained (runner, measure, tiles, TILE_THREADS, 0, job, mask) ||
      !launch_chained (
          runner, deliver_blobs_kernel, delivering_blocks, TILE_THREADS, 0, job, list, report) ||
      !cuv_await_cuda (runner, 1))
    return false;

  const int total = (int) (uint32_t) *report;
  *found = { (int) (*report >> 32), total, std::min (total, job.room), list };
  if (found->count > MOST_RANKED)
    cuv_sort_blobs (list, found->count);
  return true;
}

static __global__ void
blob_mask_kernel (const uint32_t *bits, const CuvPlane dst)
{
  sweep (dst.width, dst.height, [&] (int x, int y, int) {
    cuv_store (
        &dst, cuv_row (&dst, y), x, cuv_blob_bit (bits, dst.width, x, y) * cuv_full_scale (&dst));
  });
}

bool
cuv_blobs_mask_cuda (CuvRunner *runner, CuvBlobsState *state, const CuvPlane *dst)
{
  const uint32_t *bits = cuv_blob_bits (runner, state, dst);

  if (!bits)
    return false;
  launch_sweep (runner, blob_mask_kernel, dst->width, dst->height, bits, *dst);
  return CUV_LAUNCHED (runner);
}
