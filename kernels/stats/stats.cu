// 8-bit samples: the kernel counts every value and finds the extremes, and all else follows from
// those counts. One launch: blockIdx.y is the plane, and the last block to finish writes the
// results straight to the host.
#include "stats/extremes.cuh"

struct Counts {
  uint32_t histogram[CUV_STATS_MAX_CHANNELS][256];
  Total extremes[CUV_STATS_MAX_CHANNELS * SIDES];
};

// Zero between frames.
struct Totals : Counts {
  unsigned ticket;
};

// Of the first N of C interleaved channels.
template <int C, int N>
struct Extremes {
  Total best[N * SIDES] = {};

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
    for (int c = 0; c < N; c++) {
      Total &least = best[c * SIDES + MIN], &most = best[c * SIDES + MAX];
      least = max (least, extreme_key (MIN, 255, low[c] >> 8, position + (low[c] & 15)));
      most = max (most, extreme_key (MAX, 255, high[c] >> 8, position + 15 - (high[c] & 15)));
    }
  }
};

// Up to four pixels of three bytes, spread out as if they had four.
static __device__ __forceinline__ Bytes<16>
load_spread (const uint8_t *p, int pixels)
{
  const uint32_t a = load_bytes<4> (p, 3 * pixels).word[0],
                 b = load_bytes<4> (p + 4, 3 * pixels - 4).word[0],
                 c = load_bytes<4> (p + 8, 3 * pixels - 8).word[0];
  return { { a, __byte_perm (a, b, 0x543), __byte_perm (b, c, 0x432), c >> 8 } };
}

template <int CHANNELS>
static __device__ __forceinline__ void
measure_plane (BlockHistogram &block, const CuvPlane &plane, Totals *totals, int first)
{
  constexpr int C = CHANNELS == 3 ? 4 : CHANNELS, N = CHANNELS == 4 ? 3 : CHANNELS;
  const int row_bytes = plane.width * C;
  Extremes<C, N> extremes;
  auto add = [&] (const Bytes<16> &bytes, int count, int x, int y) {
#pragma unroll
    for (int i = 0; i < 16; i++)
      if (i < count && i % C < N)
        block.add<C> (bytes[i], i % C);
    extremes.add (bytes, count, x, y);
  };

  block.clear ();
  for_each_run (
      cuv_div_up (row_bytes, 16), plane.height,
      [&] (int x, int y) {
        return CHANNELS == 3 ? load_spread (cuv_row (&plane, y) + x / 4 * 3, plane.width - x / 4)
                             : load_bytes<16> (cuv_row (&plane, y) + x, row_bytes - x);
      },
      [&] (Bytes<16> bytes, int x, int y) {
        // A constant count takes the tests out of the usual case.
        if (row_bytes - x >= 16)
          add (bytes, 16, x, y);
        else
          add (bytes, row_bytes - x, x, y);
      });
  merge_totals<Greatest> (extremes.best, totals->extremes + first * SIDES);
  // A fourth channel has no counts, so nothing is written for it.
  block.merge<C> (totals->histogram + first);
}

// For planes of FEWEST channels, or one more.
template <int FEWEST>
static __global__ void
__launch_bounds__ (HISTOGRAM_THREADS)
    stats_kernel (const __grid_constant__ CuvImage src, Totals *totals, Counts *counts)
{
  __shared__ BlockHistogram block;
  const int first = first_channel (src);

  if (src.plane[blockIdx.y].channels == FEWEST)
    measure_plane<FEWEST> (block, src.plane[blockIdx.y], totals, first);
  else
    measure_plane<FEWEST + 1> (block, src.plane[blockIdx.y], totals, first);
  if (!is_last_block (&totals->ticket, gridDim.x * gridDim.y))
    return;

  for (int i = threadIdx.x; i < CUV_STATS_MAX_CHANNELS * 256; i += HISTOGRAM_THREADS)
    counts->histogram[i / 256][i % 256] = atomicExch (&totals->histogram[i / 256][i % 256], 0);
  if (threadIdx.x < CUV_STATS_MAX_CHANNELS * SIDES)
    counts->extremes[threadIdx.x] = atomicExch (&totals->extremes[threadIdx.x], 0);
}

bool
cuv_stats_cuda (
    CuvRunner *runner, const CuvCounting *counting, const CuvImage *src, CuvStats *stats)
{
  const CuvPlane *first = &src->plane[0];
  if (first->bytes == 2)
    return cuv_deep_stats_cuda (runner, counting, src, stats);

  Totals *totals = (Totals *) cuv_scratch_cuda (runner, sizeof (Totals));
  Counts *counts = totals ? (Counts *) cuv_readback_cuda (runner, sizeof (Counts)) : nullptr;
  if (!counts)
    return false;

  const auto kernel = first->channels < 3 ? stats_kernel<1> : stats_kernel<3>;
  const dim3 blocks (
      histogram_blocks (cuv_div_up (cuv_row_bytes (first), 16) * first->height, 1), src->n_planes);
  kernel<<<blocks, HISTOGRAM_THREADS, 0, runner->stream>>> (*src, totals, counts);
  if (!CUV_LAUNCHED (runner) || !cuv_wait_cuda (runner))
    return false;

  for (int i = 0, c = 0; i < src->n_planes; i++) {
    for (const int end = c + cuv_stats_channels (&src->plane[i]); c < end; c++) {
      cuv_stats_from_counts (&counting[c], counts->histogram[c], 256, &stats[c]);
      stats[c].min = decode_extreme (MIN, 255, counts->extremes[c * SIDES + MIN]);
      stats[c].max = decode_extreme (MAX, 255, counts->extremes[c * SIDES + MAX]);
    }
  }
  return true;
}
