// 16-bit samples have too many values to count each. The kernel adds up the totals itself, and
// finds a sample's bin in a table. Its launch is laid out as for 8 bits.
#include <string.h>
#include <vector>

#include "core/results.cuh"
#include "stats/extremes.cuh"

constexpr int TOP = 0xffff;
constexpr int SHARED_BINS = 8192; // Of a plane. Any more are counted in global memory.

enum {
  SUM,
  SQUARES,
  IN_RANGE,
  SUMS
};

// The bins of all channels follow this, on the device and on the host. In the runner's counters.
struct alignas (SECTOR) DeepTotals {
  Total sums[CUV_STATS_MAX_CHANNELS * SUMS], extremes[CUV_STATS_MAX_CHANNELS * SIDES];

  __host__ __device__ uint32_t *bins ()
  {
    return (uint32_t *) (this + 1);
  }
};

struct Channel {
  int low, high; // Of the range.
  int start, end; // The values that have a bin.
  int first_bin, bins;
  const uint16_t *bin_of;
};

struct Channels {
  Channel channel[CUV_STATS_MAX_CHANNELS];
  int bins;
};

template <int C>
static __device__ __forceinline__ void
measure_plane (
    uint32_t *bins, const CuvPlane &plane, const Channel *channels, DeepTotals *totals, int first)
{
  const int row_bytes = cuv_row_bytes (&plane);
  Total sums[C * SUMS] = {}, extremes[C * SIDES] = {};
  Channel own[C];

#pragma unroll
  for (int c = 0; c < C; c++) {
    own[c] = channels[first + c];
    for (int bin = threadIdx.x; bin < min (own[c].bins, SHARED_BINS / C); bin += RUN_THREADS)
      bins[bin * C + c] = 0;
  }
  __syncthreads ();

  for_each_run<2> (
      cuv_div_up (row_bytes, 16), plane.height,
      [&] (int x, int y) { return load_bytes<16> (cuv_row (&plane, y) + x, row_bytes - x); },
      [&] (Bytes<16> run, int x, int y) {
#pragma unroll
        for (int c = 0; c < C; c++) {
          // Within a run, the value and the pixel fit one short key.
          uint32_t low = ~0u, high = 0, sum = 0, in_range = 0;
#pragma unroll
          for (int i = 0; i < 8 / C; i++) {
            if (2 * C * i >= row_bytes - x)
              continue;
            const int value = load_sample<2> (plane, run, i * C + c);
            low = min (low, (uint32_t) value * 8 + i);
            high = max (high, (uint32_t) value * 8 + 7 - i);
            sum += value;
            sums[c * SUMS + SQUARES] += (Total) (uint32_t) value * (uint32_t) value;
            in_range += value >= own[c].low && value <= own[c].high;
            if (value >= own[c].start && value < own[c].end) {
              const int bin = __ldg (&own[c].bin_of[value]);
              if (bin < SHARED_BINS / C)
                atomicAdd (&bins[bin * C + c], 1);
              else
                atomicAdd (&totals->bins ()[own[c].first_bin + bin], 1);
            }
          }
          const uint32_t position = y << 16 | x / (2 * C);
          Total &least = extremes[c * SIDES + MIN], &most = extremes[c * SIDES + MAX];
          least = max (least, extreme_key (MIN, TOP, low / 8, position + low % 8));
          most = max (most, extreme_key (MAX, TOP, high / 8, position + 7 - high % 8));
          sums[c * SUMS + SUM] += sum;
          sums[c * SUMS + IN_RANGE] += in_range;
        }
      });

  // These also wait for the block's counting.
  merge_totals<Sum> (sums, totals->sums + first * SUMS);
  merge_totals<Greatest> (extremes, totals->extremes + first * SIDES);
#pragma unroll
  for (int c = 0; c < C; c++)
    for (int bin = threadIdx.x; bin < min (own[c].bins, SHARED_BINS / C); bin += RUN_THREADS)
      if (bins[bin * C + c])
        atomicAdd (&totals->bins ()[own[c].first_bin + bin], bins[bin * C + c]);
}

static __global__ void
__launch_bounds__ (RUN_THREADS) deep_stats_kernel (const __grid_constant__ CuvImage src,
    const __grid_constant__ Channels channels, unsigned *ticket, DeepTotals *totals, Total *results,
    int words)
{
  __shared__ uint32_t bins[SHARED_BINS];
  const CuvPlane &plane = src.plane[blockIdx.y];

  if (plane.channels == 1)
    measure_plane<1> (bins, plane, channels.channel, totals, first_channel (src));
  else
    measure_plane<2> (bins, plane, channels.channel, totals, first_channel (src));
  deliver (ticket, totals, results, words);
}

static void
fill_table (const CuvCounting &counting, int levels, uint16_t *bin_of)
{
  for (int bin = 0; bin < counting.bins; bin++)
    for (int value = cuv_clamp (counting.edges[bin], 0, levels);
         value < counting.edges[bin + 1] && value < levels; value++)
      bin_of[value] = bin;
}

// One table of `levels` entries for each of n channels.
static const uint16_t *
upload_tables (CuvRunner *runner, CuvCache *cache, const CuvCounting *counting, int n, int levels)
{
  CuvKey key[CUV_STATS_MAX_CHANNELS];
  for (int c = 0; c < n; c++)
    key[c] = { counting[c].edges, counting[c].bins ? (counting[c].bins + 1) * sizeof (int) : 0 };

  const size_t size = n * levels * sizeof (uint16_t);
  auto *device = (uint16_t *) cuv_cache_open (runner, cache, size, key, n);
  if (!device || cache->valid)
    return device;

  std::vector<uint16_t> host (n * levels);
  for (int c = 0; c < n; c++)
    fill_table (counting[c], levels, &host[c * levels]);
  cache->valid = cuv_upload (runner, device, host.data (), size, "for new bins");
  return cache->valid ? device : nullptr;
}

bool
cuv_deep_stats_cuda (CuvRunner *runner, CuvStatsState *state, const CuvCounting *counting,
    const CuvImage *src, CuvStats *stats)
{
  const CuvPlane *first = &src->plane[0];
  const int levels = cuv_full_scale (first) + 1;
  Channels channels = {};
  int n = 0;

  for (int i = 0; i < src->n_planes; i++) {
    for (const int end = n + src->plane[i].channels; n < end; n++) {
      const CuvCounting &asked = counting[n];
      channels.channel[n] = { asked.low, asked.high, asked.bins ? asked.edges[0] : 0,
        asked.bins ? asked.edges[asked.bins] : 0, channels.bins, asked.bins, nullptr };
      channels.bins += asked.bins;
      stats[n].count = (uint64_t) src->plane[i].width * src->plane[i].height;
    }
  }

  cuv_note_method (runner, "statistics", "from sums, with a table of bins");
  if (channels.bins) {
    const uint16_t *tables = upload_tables (runner, &state->bin_tables, counting, n, levels);
    if (!tables)
      return false;
    for (int c = 0; c < n; c++)
      channels.channel[c].bin_of = tables + c * levels;
  }

  // A word for the ticket follows the totals and their bins.
  const int words = sizeof (DeepTotals) / sizeof (Total) + cuv_div_up (channels.bins, 2);
  auto *totals = (Total *) cuv_counters (runner, (words + 1) * sizeof (Total));
  auto *results = (DeepTotals *) (totals ? cuv_expect_cuda (runner, words) : nullptr);
  if (!results)
    return false;

  const dim3 blocks (
      run_blocks (cuv_div_up (cuv_row_bytes (first), 16) * first->height, 1), src->n_planes);
  deep_stats_kernel<<<blocks, RUN_THREADS, 0, runner->stream>>> (*src, channels,
      (unsigned *) (totals + words), (DeepTotals *) totals, (Total *) results, words);
  return CUV_LAUNCHED (runner) && when_arrived (runner, words, [=] {
    for (int c = 0; c < n; c++) {
      const Total *sums = results->sums + c * SUMS, *extremes = results->extremes + c * SIDES;
      stats[c] = { stats[c].count, sums[SUM], sums[SQUARES], sums[IN_RANGE],
        decode_extreme (MIN, TOP, extremes[MIN]), decode_extreme (MAX, TOP, extremes[MAX]) };
      if (counting[c].bins)
        memcpy (counting[c].histogram, results->bins () + channels.channel[c].first_bin,
            counting[c].bins * sizeof (uint32_t));
    }
  });
}
