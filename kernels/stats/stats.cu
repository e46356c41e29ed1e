// 8-bit samples: the kernel counts every value and finds the extremes, and all else follows from
// those counts. One launch: blockIdx.y is the plane, and the last block to finish writes the
// results straight to the host.
#include "core/chain.cuh"
#include "core/histogram.cuh"
#include "core/results.cuh"
#include "stats/extremes.cuh"

struct Counts {
  Total extremes[CUV_STATS_MAX_CHANNELS * SIDES];
  alignas (SECTOR) uint32_t histogram[CUV_STATS_MAX_CHANNELS][256];
};

// In the runner's counters.
struct Totals {
  Counts counts;
  unsigned ticket;
};

// Of the first N of C interleaved channels.
template <int C, int N>
struct Extremes {
  Total best[N * SIDES] = {};

  // `count` bytes of the run at byte x of row y are inside the plane.
  __device__ __forceinline__ void add (const Bytes<16> &bytes, int count, int x, int y)
  {
    // Within a run, the value and the pixel fit a key of 16 bits. The bytes 0 and 2 of each word
    // make one pair of keys, and 1 and 3 another.
    uint32_t lows[2] = { ~0u, ~0u }, highs[2] = {};
#pragma unroll
    for (int i = 0; i < 16; i += i % 2 ? 3 : 1) {
      const uint32_t word = bytes.word[i / 4], select = 0x2504 + i % 2 * 0x1010;
      const uint32_t pixels = i / C | (i + 2) / C << 8;
      const uint32_t inside = (i < count ? 0xffff : 0) | (i + 2 < count ? 0xffff0000 : 0);
      lows[i % 2] = __vminu2 (lows[i % 2], __byte_perm (word, pixels, select) | ~inside);
      highs[i % 2] = __vmaxu2 (highs[i % 2], __byte_perm (word, pixels ^ 0xf0f, select) & inside);
    }

    uint32_t low[C], high[C];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const uint32_t least = lows[i % 2] >> i / 2 * 16 & 0xffff,
                     most = highs[i % 2] >> i / 2 * 16 & 0xffff;
      low[i % C] = i < C ? least : min (low[i % C], least);
      high[i % C] = i < C ? most : max (high[i % C], most);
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
measure_plane (BlockHistogram &block, const CuvPlane &plane, Counts *totals, int first)
{
  constexpr int C = CHANNELS == 3 ? 4 : CHANNELS, N = CHANNELS == 4 ? 3 : CHANNELS;
  const int row_bytes = plane.width * C;
  Extremes<C, N> extremes;
  auto add = [&] (const Bytes<16> &bytes, int count, int x, int y) {
#pragma unroll
    for (int i = 0; i < 16; i++)
      if (i < count && i % C < N)
        block.add<C> (bytes.word[i / 4], i % 4, i % C);
    extremes.add (bytes, count, x, y);
  };

  block.clear ();
  wait_for_previous ();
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
  // A fourth channel has no counts, so nothing is written for it.
  block.merge<C> (totals->histogram + first);
  merge_totals<Greatest> (extremes.best, totals->extremes + first * SIDES);
}

// For planes of FEWEST channels, or one more.
template <int FEWEST>
static __global__ void
__launch_bounds__ (RUN_THREADS)
    stats_kernel (const __grid_constant__ CuvImage src, Totals *totals, Total *results, int words)
{
  __shared__ BlockHistogram block;
  const int first = first_channel (src);

  if (src.plane[blockIdx.y].channels == FEWEST)
    measure_plane<FEWEST> (block, src.plane[blockIdx.y], &totals->counts, first);
  else
    measure_plane<FEWEST + 1> (block, src.plane[blockIdx.y], &totals->counts, first);
  deliver (&totals->ticket, &totals->counts, results, words);
}

bool
cuv_stats_cuda (CuvRunner *runner, CuvStatsState *state, const CuvCounting *counting,
    const CuvImage *src, CuvStats *stats)
{
  const CuvPlane *first = &src->plane[0];
  if (first->bytes == 2)
    return cuv_deep_stats_cuda (runner, state, counting, src, stats);
  cuv_note_method (runner, "statistics", "from the count of each value");

  int channels = 0;
  for (int i = 0; i < src->n_planes; i++)
    channels += cuv_stats_channels (&src->plane[i]);

  const int words =
      (offsetof (Counts, histogram) + channels * sizeof Counts::histogram[0]) / sizeof (Total);
  Totals *totals = (Totals *) cuv_counters (runner, sizeof (Totals));
  Total *results = totals ? cuv_expect_cuda (runner, words) : nullptr;
  if (!results)
    return false;

  const auto kernel = first->channels < 3 ? stats_kernel<1> : stats_kernel<3>;
  const dim3 blocks (
      run_blocks (cuv_div_up (cuv_row_bytes (first), 16) * first->height, 1), src->n_planes);
  return launch_chained (runner, kernel, blocks, RUN_THREADS, 0, *src, totals, results, words) &&
      when_arrived (runner, words, [=] {
        Counts *counts = (Counts *) results;

        for (int c = 0; c < channels; c++) {
          cuv_stats_from_counts (&counting[c], counts->histogram[c], 256, &stats[c]);
          stats[c].min = decode_extreme (MIN, 255, counts->extremes[c * SIDES + MIN]);
          stats[c].max = decode_extreme (MAX, 255, counts->extremes[c * SIDES + MAX]);
        }
      });
}
