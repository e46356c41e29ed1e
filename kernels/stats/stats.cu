// One launch: blockIdx.y is the plane, and the last block to finish writes the results straight to
// the host.
#include "core/histogram.cuh"
#include "stats/stats.h"

// An extreme is found as the greatest key. Its value (inverted for the minimum) is above its
// position (always inverted, so that the first wins a tie), and zero is worse than any sample.
using Key = unsigned long long;
enum Side {
  MIN,
  MAX,
  SIDES
};

// Zero between frames.
struct Totals {
  uint32_t histogram[CUV_STATS_MAX_CHANNELS][256];
  Key extremes[CUV_STATS_MAX_CHANNELS][SIDES];
  unsigned ticket;
};

static __device__ CuvExtreme
decode (Key key, int side)
{
  const int value = key >> 32;
  const uint32_t position = ~(uint32_t) key;
  return { side == MIN ? 255 - value : value, (int) (position & 0xffff), (int) (position >> 16) };
}

template <int C>
struct Extremes {
  Key best[C][SIDES] = {};

  // `count` bytes of the run at byte x of row y are inside the plane.
  __device__ __forceinline__ void add (const Bytes<16> &bytes, int count, int x, int y)
  {
    // Within a run, the value and the pixel fit one short key.
    uint32_t low[C], high[C];
#pragma unroll
    for (int i = 0; i < 16; i++) {
      const uint32_t word = bytes.word[i / 4], select = 0x5504 + i % 4 * 16;
      const uint32_t rising = __byte_perm (word, i / C, select),
                     falling = __byte_perm (word, 15 - i / C, select);
      if (i < C || i < count) {
        low[i % C] = i < C ? rising : min (low[i % C], rising);
        high[i % C] = i < C ? falling : max (high[i % C], falling);
      }
    }

    const uint32_t position = y << 16 | x / C;
#pragma unroll
    for (int c = 0; c < C; c++) {
      best[c][MIN] =
          max (best[c][MIN], (Key) (255 - (low[c] >> 8)) << 32 | ~(position + (low[c] & 15)));
      best[c][MAX] =
          max (best[c][MAX], (Key) (high[c] >> 8) << 32 | ~(position + 15 - (high[c] & 15)));
    }
  }

  __device__ void merge (Key (*totals)[SIDES])
  {
    __shared__ Key warps[HISTOGRAM_THREADS / 32][C * SIDES];
#pragma unroll
    for (int i = 0; i < C * SIDES; i++) {
      Key key = best[i / SIDES][i % SIDES];
      for (int step = 1; step < 32; step *= 2)
        key = max (key, __shfl_xor_sync (~0u, key, step));
      if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32][i] = key;
    }
    __syncthreads ();
    if (threadIdx.x < C * SIDES) {
      Key key = 0;
      for (const auto &warp : warps)
        key = max (key, warp[threadIdx.x]);
      atomicMax (&totals[threadIdx.x / SIDES][threadIdx.x % SIDES], key);
    }
  }
};

template <int C>
static __device__ __forceinline__ void
measure_plane (BlockHistogram &block, const CuvPlane &plane, Totals *totals, int first_channel)
{
  const int row_bytes = cuv_row_bytes (&plane);
  Extremes<C> extremes;
  auto add = [&] (const Bytes<16> &bytes, int count, int x, int y) {
#pragma unroll
    for (int i = 0; i < 16; i++)
      if (i < count)
        block.add<C> (bytes[i], i % C);
    extremes.add (bytes, count, x, y);
  };

  block.clear ();
  for_each_run (
      cuv_div_up (row_bytes, 16), plane.height,
      [&] (int x, int y) { return load_bytes<16> (cuv_row (&plane, y) + x, row_bytes - x); },
      [&] (Bytes<16> bytes, int x, int y) {
        // A constant count takes the tests out of the usual case.
        if (row_bytes - x >= 16)
          add (bytes, 16, x, y);
        else
          add (bytes, row_bytes - x, x, y);
      });
  extremes.merge (totals->extremes + first_channel);
  block.merge<C> (totals->histogram + first_channel);
}

static __global__ void
__launch_bounds__ (HISTOGRAM_THREADS)
    stats_kernel (const __grid_constant__ CuvImage src, Totals *totals, CuvStats *stats)
{
  __shared__ BlockHistogram block;
  int first_channel = 0;

  for (unsigned i = 0; i < blockIdx.y; i++)
    first_channel += src.plane[i].channels;
  if (src.plane[blockIdx.y].channels == 1)
    measure_plane<1> (block, src.plane[blockIdx.y], totals, first_channel);
  else
    measure_plane<2> (block, src.plane[blockIdx.y], totals, first_channel);
  if (!is_last_block (&totals->ticket, gridDim.x * gridDim.y))
    return;

  for (int i = threadIdx.x; i < CUV_STATS_MAX_CHANNELS * 256; i += HISTOGRAM_THREADS)
    stats->channel[i / 256].histogram[i % 256] =
        atomicExch (&totals->histogram[i / 256][i % 256], 0);
  if (threadIdx.x < CUV_STATS_MAX_CHANNELS * SIDES) {
    const int c = threadIdx.x / SIDES, side = threadIdx.x % SIDES;
    (side == MIN ? stats->channel[c].min : stats->channel[c].max) =
        decode (atomicExch (&totals->extremes[c][side], 0), side);
  }
}

bool
cuv_stats_cuda (CuvRunner *runner, const CuvImage *src, CuvStats *stats)
{
  Totals *totals = (Totals *) cuv_scratch_cuda (runner, sizeof (Totals));
  CuvStats *readback =
      totals ? (CuvStats *) cuv_readback_cuda (runner, sizeof (CuvStats)) : nullptr;
  if (!readback)
    return false;

  const CuvPlane *first = &src->plane[0];
  const dim3 blocks (
      histogram_blocks (cuv_div_up (cuv_row_bytes (first), 16) * first->height, 1), src->n_planes);
  stats_kernel<<<blocks, HISTOGRAM_THREADS, 0, runner->stream>>> (*src, totals, readback);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;
  *stats = *readback;
  return true;
}
