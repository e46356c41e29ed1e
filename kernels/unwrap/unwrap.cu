// Borůvka's algorithm. The first round needs no atomics, since each tree is one pixel. After it,
// each warp keeps a list of its pixels' edges that still part two trees, and a round is two steps:
// trees vote for their cheapest edge, and then hook on to the tree across it.
//
// A round at least halves the trees, so the host queues enough of them for any input and never
// waits. Pictures seldom need more than eight, so the rest are one kernel, which ends when it can.
//
// Threads shorten paths while others follow them. That is safe because a link is read and written
// as one word, and every value that it ever has is true: an ancestor, and the turns to it.
#include "core/sweep.cuh"
#include "core/together.cuh"
#include "unwrap/unwrap.h"

using Word = unsigned long long;

constexpr int THREADS = 256, WARP_PIXELS = 256, WARP_EDGES = 2 * WARP_PIXELS;
constexpr int USUAL_ROUNDS = 8;

struct Forest {
  CuvUnwrap job;
  Word *links;
  Word *votes; // For each root, the least ballot of its edges.
  uint16_t *lists; // Of each warp. An entry is twice the pixel's place there, plus 1 for down.
  int *lengths;
  int warps;
  int *last_round; // The latest in which a list had an edge.

  static __device__ CuvLink unpack (Word word)
  {
    return { (int32_t) word, (int32_t) (word >> 32) };
  }

  __device__ CuvLink link (int pixel) const
  {
    return unpack (((volatile Word *) links)[pixel]);
  }

  __device__ void set_link (int pixel, CuvLink link) const
  {
    ((volatile Word *) links)[pixel] = (Word) (uint32_t) link.turns << 32 | (uint32_t) link.parent;
  }

  // Links a pixel to its root. Each step is published, so a chain of threads doubles its stride.
  __device__ int jump (int pixel) const
  {
    CuvLink own = link (pixel);

    for (CuvLink above; (above = link (own.parent)).parent != own.parent;) {
      own = { above.parent, own.turns + above.turns };
      set_link (pixel, own);
    }
    return own.parent;
  }

  // The same for its parent first, which is the root of the round before.
  __device__ int find_root (int pixel) const
  {
    const int parent = link (pixel).parent;

    return jump (parent) == parent ? parent : jump (pixel);
  }

  // A later round's are lower, so votes need no clearing.
  __device__ Word ballot (int edge, int round) const
  {
    return (Word) (31 - round) << (CUV_UNWRAP_COST_BITS + CUV_EDGE_BITS) |
        cuv_edge_key (&job, edge);
  }

  // Lanes first pool their ballots, or a large tree's would queue at one address. -1 abstains.
  __device__ void vote (int root, Word ballot) const
  {
    Word least = ballot;

    for (int step = 1; step < 32; step *= 2) {
      const Word other = __shfl_xor_sync (~0u, least, step);
      if (__shfl_xor_sync (~0u, root, step) == root)
        least = min (least, other);
    }
    if (root >= 0 && least == ballot)
      atomicMin (&votes[root], ballot);
  }
};

struct Warp {
  int index, lane = threadIdx.x % 32, kept = 0;
  uint16_t *list;

  __device__ explicit Warp (const Forest &forest, int skipped = 0)
      : index ((blockIdx.x * THREADS + threadIdx.x) / 32 + skipped),
        list (forest.lists + index * WARP_EDGES)
  {
  }

  __device__ int edge (int entry) const
  {
    return index * WARP_PIXELS + entry / 2 + entry % 2 * CUV_EDGE_DOWN;
  }

  // Rewrites the list from its start, which never overtakes the reading of it.
  __device__ void keep_if (bool wanted, int entry)
  {
    const unsigned lanes = __ballot_sync (~0u, wanted);

    if (wanted)
      list[kept + __popc (lanes & ((1u << lane) - 1))] = entry;
    kept += __popc (lanes);
  }
};

// The frame has more than one pixel.
static __device__ int
cheapest_edge (const CuvUnwrap *job, int pixel)
{
  const int width = job->width, x = pixel % width;
  Word least = ~0ull;
  auto consider = [&] (bool exists, int edge) {
    if (exists)
      least = min (least, (Word) cuv_edge_key (job, edge));
  };

  consider (x > 0, pixel - 1);
  consider (x < width - 1, pixel);
  consider (pixel >= width, pixel - width + CUV_EDGE_DOWN);
  consider (pixel + width < width * job->height, pixel + CUV_EDGE_DOWN);
  return cuv_edge_of_key (least);
}

// Of two pixels that choose each other, the first is the root.
static __global__ void
first_round_kernel (const __grid_constant__ Forest forest)
{
  const CuvUnwrap *job = &forest.job;

  sweep (job->width, job->height, [&] (int, int, int pixel) {
    const int edge = cheapest_edge (job, pixel), start = cuv_edge_start (edge),
              end = cuv_edge_end (job, edge), turns = cuv_edge_turns (job, edge);

    if (pixel == end) {
      forest.set_link (pixel, { start, turns });
    } else if (cheapest_edge (job, end) != edge) {
      forest.set_link (pixel, { end, -turns });
    } else {
      forest.set_link (pixel, { pixel, 0 });
      forest.votes[pixel] = ~0ull;
    }
  });
}

static __global__ void
flatten_kernel (const __grid_constant__ Forest forest)
{
  const int pixel = blockIdx.x * THREADS + threadIdx.x;

  if (pixel < forest.job.width * forest.job.height)
    forest.jump (pixel);
}

static __global__ void
list_kernel (const __grid_constant__ Forest forest)
{
  const int width = forest.job.width, pixels = width * forest.job.height;
  Warp warp (forest);

  for (int entry = warp.lane; entry < WARP_EDGES; entry += 32) {
    const int edge = warp.edge (entry), start = cuv_edge_start (edge),
              end = cuv_edge_end (&forest.job, edge);

    warp.keep_if (end < pixels && (entry % 2 || end % width) &&
            Forest::unpack (forest.links[start]).parent !=
                Forest::unpack (forest.links[end]).parent,
        entry);
  }
  if (warp.lane == 0)
    forest.lengths[warp.index] = warp.kept;
  if (warp.lane == 0 && warp.index == 0)
    *forest.last_round = 0;
}

// Leaves both ends of every listed edge linked straight to their roots.
static __device__ void
vote (const Forest &forest, Warp warp, int round)
{
  const int length = forest.lengths[warp.index];

  for (int first = 0; first < length; first += 32) {
    int entry = 0, start = 0, end = 0;
    Word ballot = 0;

    if (first + warp.lane < length) {
      entry = warp.list[first + warp.lane];
      const int edge = warp.edge (entry);
      ballot = forest.ballot (edge, round);
      start = forest.find_root (cuv_edge_start (edge));
      end = forest.find_root (cuv_edge_end (&forest.job, edge));
    }
    __syncwarp ();
    warp.keep_if (start != end, entry);
    forest.vote (start != end ? start : -1, ballot);
    forest.vote (start != end ? end : -1, ballot);
  }
  if (warp.lane == 0 && warp.kept != length)
    forest.lengths[warp.index] = warp.kept;
  if (warp.lane == 0 && warp.kept && round >= USUAL_ROUNDS)
    *forest.last_round = round;
}

// A pixel that is a root may have been hooked already, by another edge. Its new parent did not vote
// for this edge, since votes form no cycles, and serves as well to hook on to.
static __device__ void
hook (const Forest &forest, const Warp &warp, int round)
{
  const int length = forest.lengths[warp.index];

  for (int i = warp.lane; i < length; i += 32) {
    const int edge = warp.edge (warp.list[i]);
    const Word ballot = forest.ballot (edge, round);
    const CuvLink start = forest.link (cuv_edge_start (edge)),
                  end = forest.link (cuv_edge_end (&forest.job, edge));
    const int turns = start.turns + cuv_edge_turns (&forest.job, edge) - end.turns;

    if (forest.votes[end.parent] == ballot)
      forest.set_link (end.parent, { start.parent, turns });
    else if (forest.votes[start.parent] == ballot)
      forest.set_link (start.parent, { end.parent, -turns });
  }
}

static __global__ void
vote_kernel (const __grid_constant__ Forest forest, int round)
{
  vote (forest, Warp (forest), round);
}

static __global__ void
hook_kernel (const __grid_constant__ Forest forest, int round)
{
  hook (forest, Warp (forest), round);
}

static __global__ void
late_rounds_kernel (const __grid_constant__ Forest forest)
{
  const int own = Warp (forest).index, step = gridDim.x * THREADS / 32;

  for (int round = USUAL_ROUNDS;; round++) {
    for (int skipped = 0; own + skipped < forest.warps; skipped += step)
      vote (forest, Warp (forest, skipped), round);
    wait_for_all ();
    if (*forest.last_round != round)
      return;
    for (int skipped = 0; own + skipped < forest.warps; skipped += step)
      hook (forest, Warp (forest, skipped), round);
    wait_for_all ();
  }
}

// Paths now have about a link per round, and plain loads keep their common ends in the L1 cache.
static __global__ void
turns_kernel (const __grid_constant__ Forest forest)
{
  auto turns_to_root = [&] (int pixel) {
    int turns = 0;

    for (CuvLink link; (link = Forest::unpack (forest.links[pixel])).parent != pixel;
         pixel = link.parent)
      turns += link.turns;
    return turns;
  };
  const int first = turns_to_root (0);

  sweep (forest.job.width, forest.job.height,
      [&] (int, int, int pixel) { forest.job.turns[pixel] = turns_to_root (pixel) - first; });
}

bool
cuv_unwrap_cuda (CuvRunner *runner, const CuvUnwrap *job)
{
  const int pixels = job->width * job->height,
            blocks = cuv_div_up (pixels, THREADS / 32 * WARP_PIXELS), warps = blocks * THREADS / 32;
  const cudaStream_t stream = runner->stream;

  if (pixels == 1)
    return CUV_CHECK (runner, cudaMemsetAsync, job->turns, 0, sizeof *job->turns, stream);

  Word *words = (Word *) cuv_scratch (runner,
      2 * sizeof (Word) * pixels + (WARP_EDGES * sizeof (uint16_t) + sizeof (int)) * warps +
          sizeof (int));
  if (!words)
    return false;
  uint16_t *lists = (uint16_t *) (words + 2 * pixels);
  int *lengths = (int *) (lists + warps * WARP_EDGES);
  const Forest forest = { *job, words, words + pixels, lists, lengths, warps, lengths + warps };

  launch_sweep (runner, first_round_kernel, job->width, job->height, forest);
  flatten_kernel<<<cuv_div_up (pixels, THREADS), THREADS, 0, stream>>> (forest);
  list_kernel<<<blocks, THREADS, 0, stream>>> (forest);
  for (int round = 1; round < USUAL_ROUNDS && pixels >> round > 1; round++) {
    vote_kernel<<<blocks, THREADS, 0, stream>>> (forest, round);
    hook_kernel<<<blocks, THREADS, 0, stream>>> (forest, round);
  }
  if (!CUV_LAUNCHED (runner) ||
      !launch_together (runner, late_rounds_kernel, blocks, THREADS, forest))
    return false;
  launch_sweep (runner, turns_kernel, job->width, job->height, forest);
  return CUV_LAUNCHED (runner);
}
