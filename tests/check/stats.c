#include "expect.h"
#include "npp/measures.h"
#include "stats/moments.h"

enum {
  OURS,
  THEIRS
};

typedef struct {
  int edges[CUV_STATS_MAX_BINS + 1];
  uint32_t counts[2][CUV_STATS_MAX_BINS];
} Bins;

static Bins bins[CUV_STATS_MAX_CHANNELS];

static CuvCounting
even_bins (Bins *room, int count, int low, int step)
{
  for (int i = 0; i <= count; i++)
    room->edges[i] = low + i * step;
  return (CuvCounting){ .bins = count, .edges = room->edges, .histogram = room->counts[OURS] };
}

/* Uneven bins may be empty and pass both ends of the scale. NPP gets neither. */
static CuvCounting
pick_counting (Check *check, Bins *room, int full, bool even, bool for_npp)
{
  static const int counts[] = { 1, 7, 256, 256, 0, 5000, 9000, CUV_STATS_MAX_BINS };
  const int wanted = counts[check_pick (check, 0, for_npp ? 3 : G_N_ELEMENTS (counts) - 1)];
  const int step = MAX ((full + 1) / MAX (wanted, 1), 1);
  CuvCounting counting =
      even_bins (room, wanted, even || for_npp ? 0 : check_pick (check, -9, 9), step);

  for (int i = 1; !even && i <= wanted; i++)
    room->edges[i] = room->edges[i - 1] +
        (for_npp ? check_pick (check, 1, step) : check_pick (check, 0, 2 * step));
  counting.low = check_pick (check, for_npp ? 0 : -2, full);
  counting.high = check_pick (check, counting.low, for_npp ? full : full + 2);
  return counting;
}

static void
expect_same_extreme (const Comparison *at, const char *what, int c, CuvExtreme want, CuvExtreme got)
{
  g_autofree char *position = g_strconcat (what, "'s y * 100000 + x in channel", NULL);

  expect_equal (at, what, c, want.value, got.value);
  expect_equal (at, position, c, want.y * 100000L + want.x, got.y * 100000L + got.x);
}

static void
expect_same_bins (const Comparison *at, const Bins *room, int count)
{
  for (int i = 0;
       i < count && expect_equal (at, "bin", i, room->counts[OURS][i], room->counts[THEIRS][i]);)
    i++;
}

/* NPP's position of a tied extreme need not be one of them, and of a single pixel it may be unset.
 */
static void
expect_npps_extreme (
    const Comparison *at, const char *what, const CuvPlane *plane, CuvExtreme ours, CuvExtreme npp)
{
  int occurrences = 0;

  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      occurrences += cuv_load (plane, cuv_row (plane, y), x) == ours.value;
  if (occurrences == 1 && plane->width * plane->height > 1)
    expect_same_extreme (at, what, 0, ours, npp);
  else
    expect_equal (at, what, 0, ours.value, npp.value);
}

/* Gives a gray picture of FILL_NATURAL a lowest and a highest sample that occur once. */
static void
plant_extremes (Check *check, const Picture *picture)
{
  const CuvPlane *plane = picture->host.plane;
  const int values[] = { 1, cuv_full_scale (plane) - 1 };

  for (size_t i = 0; i < G_N_ELEMENTS (values); i++) {
    uint8_t *row = cuv_row (plane, check_pick (check, 0, plane->height - 1));

    cuv_store (plane, row, check_pick (check, 0, plane->width - 1), values[i]);
  }
  device_copy (picture->block[0].device, picture->block[0].host, picture->block[0].size);
}

static void
compare_with_npp (
    Comparison *at, Operation peer, const Picture *src, PeerStatsQuery query, const CuvStats *ours)
{
  const double n = (double) ours->count, sum = (double) ours->sum;
  const double norm = sqrt ((double) ours->sum_of_squares);
  const double variance =
      cuv_variance ((int64_t) ours->count, (int64_t) ours->sum, ours->sum_of_squares);
  PeerStats npp;

  query.stats = &npp;
  if (!expect_peer (at, peer, &query, src))
    return;
  expect_near (at, "Sum", 0, sum, npp.sum, 0);
  expect_near (at, "Mean", 0, sum / n, npp.mean, 1e-12 * sum / n);
  /* A variance from totals in doubles is only as fine as the mean square. */
  expect_near (at, "StdDev squared", 0, variance, npp.stddev * npp.stddev, 1e-12 * norm * norm / n);
  expect_near (at, "Norm_Inf", 0, ours->max.value, npp.norm_inf, 0);
  expect_near (at, "Norm_L1", 0, sum, npp.norm_l1, 0);
  expect_near (at, "Norm_L2", 0, norm, npp.norm_l2, 1e-12 * norm);
  expect_npps_extreme (at, "min", src->host.plane, ours->min, npp.min);
  expect_npps_extreme (at, "max", src->host.plane, ours->max, npp.max);
  if (at->format == &gray8)
    expect_equal (at, "CountInRange", 0, ours->in_range, npp.in_range);
  expect_same_bins (at, bins, query.counting.bins);
}

static void
check_stats (Check *check)
{
  const Operation peer = check_peer (check, "all_stats");
  const Format *format = !peer ? check_format (check) : check->index % 2 ? &gray16 : &gray8;
  const bool even = check_pick (check, 0, 1);
  Comparison at = { check, format, 0, even ? "even bins" : "uneven bins", "CUDA" };
  CuvCounting counting[2][CUV_STATS_MAX_CHANNELS];
  CuvStats want[CUV_STATS_MAX_CHANNELS], got[CUV_STATS_MAX_CHANNELS];
  g_auto (Picture) src;

  for (int c = 0; c < CUV_STATS_MAX_CHANNELS; c++) {
    counting[OURS][c] = counting[THEIRS][c] =
        pick_counting (check, &bins[c], (1 << format->depth) - 1, even, peer);
    counting[THEIRS][c].histogram = bins[c].counts[THEIRS];
  }
  picture_init (&src, format, check->width, check->height, peer ? NULL : check->rand, false);
  for (int frame = 0; frame < 2; frame++) {
    const bool planted = peer && check->index % 3 == 0;

    at.fill = planted ? FILL_NATURAL : check_pick (check, 0, N_FILLS - 1);
    check_next_frame (check);
    picture_fill (&src, at.fill, check->rand);
    if (planted)
      plant_extremes (check, &src);
    expect_success (check,
        cuv_stats_c (
            check->host, STATE (check->host, CuvStatsState), counting[OURS], &src.host, want) &&
            CUV_RUN (cuv_stats, check->device, STATE (check->device, CuvStatsState),
                counting[THEIRS], &src.device, got));

    for (int c = 0; c < (format->model == CUV_MODEL_GRAY ? 1 : 3); c++) {
      expect_equal (&at, "count", c, want[c].count, got[c].count);
      expect_equal (&at, "sum", c, want[c].sum, got[c].sum);
      expect_equal (&at, "squares", c, want[c].sum_of_squares, got[c].sum_of_squares);
      expect_equal (&at, "in range", c, want[c].in_range, got[c].in_range);
      expect_same_extreme (&at, "min", c, want[c].min, got[c].min);
      expect_same_extreme (&at, "max", c, want[c].max, got[c].max);
      expect_same_bins (&at, &bins[c], counting[OURS][c].bins);
    }
  }
  if (peer)
    compare_with_npp (&at, peer, &src, (PeerStatsQuery){ counting[THEIRS][0], even, NULL }, want);
}

static bool
run (CuvRunner *runner, const void *counting, const CuvImage *src, const CuvImage *dst)
{
  CuvStats stats[CUV_STATS_MAX_CHANNELS];

  return CUV_RUN (cuv_stats, runner, STATE (runner, CuvStatsState), counting, src, stats);
}

static void
bench_stats (Check *check)
{
  CuvCounting counting[CUV_STATS_MAX_CHANNELS];
  const CuvCounting deep = even_bins (&bins[1], 256, 0, 256);

  counting[0] = counting[1] = counting[2] = even_bins (&bins[0], 256, 0, 1);
  bench_row (check,
      &(BenchRow){
          "Statistics with histogram", run, counting, &gray8, NULL, FILL_NATURAL, "stats", 0 });
  bench_row (check,
      &(BenchRow){
          "Statistics with histogram, RGB", run, counting, &rgb, NULL, FILL_NATURAL, NULL, 0 });
  bench_row (check,
      &(BenchRow){ "Statistics with histogram, 16 bits", run, &deep, &gray16, NULL, FILL_NATURAL,
          "deep_stats", 0 });
  bench_row (check,
      &(BenchRow){ "Statistics with histogram, 16 bits, flat", run, &deep, &gray16, NULL, FILL_FLAT,
          "deep_stats", 0 });
  bench_row (check,
      &(BenchRow){ "Statistics with histogram, 16 bits, noise", run, &deep, &gray16, NULL,
          FILL_NOISE, "deep_stats", 0 });
}

CHECK_OPERATION (stats)
