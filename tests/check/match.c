#include "expect.h"
#include "match/steps.h"
#include "npp/measures.h"

static CuvMatch want[CUV_MATCH_MAX_COUNT], got[CUV_MATCH_MAX_COUNT];

static int
pick_side_padded_to (Check *check, int padded)
{
  int least = padded;

  while (least > 1 && cuv_fft_size (least - 1) == padded)
    least--;
  return check_pick (check, least, padded);
}

/* Planning an FFT takes far longer than a case, so runs of cases share the size of their transform.
 * Each of the large sizes is kept once. */
static void
choose_size (Check *check)
{
  static const int sizes[][2] = { { 160, 72 }, { 6, 4 }, { 300, 40 }, { 36, 100 }, { 64, 64 },
    { 540, 18 }, { 2, 50 }, { 100, 2 } };
  const int *size = sizes[check->index / 50 % G_N_ELEMENTS (sizes)];

  if (check->index % 50 != 49 || check->index >= 200) {
    check->width = pick_side_padded_to (check, size[0]);
    check->height = pick_side_padded_to (check, size[1]);
  }
}

static int
pick_template_side (Check *check, int frame_side)
{
  const int largest = check_pick (check, 0, 1) ? 8 : 80;

  return check_pick (check, 0, 9) ? check_pick (check, 1, MIN (frame_side, largest)) : frame_side;
}

/* How far apart two scores may be and still tie within the rounding of float32. */
static double
tie_margin (const CuvMatching *params, const CuvPlane *tpl)
{
  const double full = cuv_full_scale (tpl);

  return params->metric == CUV_MATCH_SQDIFF || params->metric == CUV_MATCH_CCORR
      ? 1e-6 * full * full * tpl->width * tpl->height
      : 1e-5;
}

/* The same position has the same score. After a tie that fell the other way the lists may part. */
static void
expect_same_lists (const Comparison *at, double margin, int wanted, int found)
{
  for (int i = 0; i < MIN (wanted, found); i++) {
    const bool same_place = want[i].x == got[i].x && want[i].y == got[i].y;

    if (!expect_near (at, same_place ? "score" : "score at another place", i, want[i].score,
            got[i].score, same_place ? 0 : margin) ||
        !same_place)
      return;
  }
  expect_equal (at, "count", 0, wanted, found);
}

/* The scores of all positions, and after them guard bytes. */
typedef struct {
  CuvBuffer buffer;
} ScoreMap;

enum {
  GUARD_FLOATS = 64
};

/* Full of NaN, so that a missing score shows too. */
static float *
blank_map (Check *check, CuvRunner *runner, int positions)
{
  const size_t size = sizeof (float) * (positions + GUARD_FLOATS);
  float *map = cuv_reserve (runner, &STATE (runner, ScoreMap)->buffer, size);

  expect_success (check, map && cuv_fill (runner, map, 0xff, size));
  return map;
}

/* How far the score of a window moves if its comoment is off by `error`. */
static double
score_margin (CuvMetric metric, CuvWindowSums window, CuvWindowSums tpl, double error)
{
  const double total = 2 * error + 1; /* It is rounded to a whole number. */

  if (metric == CUV_MATCH_SQDIFF || metric == CUV_MATCH_CCORR)
    return total;
  if (metric == CUV_MATCH_CCOEFF_NORMED)
    return window.spread > 0 && tpl.spread > 0 ? error / sqrt (window.spread * tpl.spread) : 0;
  return window.squares && tpl.squares
      ? total / sqrt ((double) window.squares * (double) tpl.squares)
      : 0;
}

/* The error of a correlation by FFT is at most a small multiple of float32's, times the norms of
 * the whole frame and of the template. */
static void
expect_same_maps (const Comparison *at, CuvMetric metric, const CuvPlane *src,
    const CuvTemplate *tpl, const float *wanted, const float *on_device)
{
  const int columns = src->width - tpl->plane.width + 1;
  const int positions = columns * (src->height - tpl->plane.height + 1);
  CuvField field = { .plane = *src, .tables = cuv_integral_of (src) };
  g_autofree void *sums = g_malloc (cuv_integral_size (&field.tables, true));
  g_autofree void *squares = g_malloc (cuv_integral_size (&field.tables, true));
  g_autofree float *found = g_new (float, positions + GUARD_FLOATS);

  field.tables.sums = sums;
  field.tables.squares = squares;
  expect_success (at->check,
      cuv_integral_c (at->check->host, src, &field.tables) &&
          cuv_download (at->check->device, found, on_device,
              sizeof *found * (positions + GUARD_FLOATS), NULL));

  const double error =
      0x1p-18 * sqrt (cuv_window_at (&field, 0, 0, src).spread * tpl->window.spread);
  bool same = true;
  for (int i = 0; same && i < positions; i++) {
    const CuvWindowSums window = cuv_window_at (&field, i % columns, i / columns, &tpl->plane);

    same = expect_near (at, "map", i, wanted[i], found[i],
        score_margin (metric, window, tpl->window, error) + 0x1p-22 * fabsf (wanted[i]));
  }
  for (int i = positions; i < positions + GUARD_FLOATS; i++)
    expect_equal (at, "guard of the map", i, true, isnan (found[i]) != 0);
}

/* NPP has our scores, and no better one than our best. It does not cap them. */
static void
compare_with_npp (Comparison *at, Operation peer, const Picture *src, PeerMatchQuery query,
    int count, const float *scores)
{
  const int columns = at->check->width - query.tpl.width + 1;
  const int positions = columns * (at->check->height - query.tpl.height + 1);
  const bool lowest = query.metric == CUV_MATCH_SQDIFF_NORMED;
  const double tolerance = 1e-4 * (query.metric == CUV_MATCH_CCORR ? want[0].score : 1);
  g_autofree float *map = query.map = g_new (float, positions);

  if (!expect_peer (at, peer, &query, src))
    return;

  double best = lowest ? 1 : -1;
  for (int i = 0; i < positions; i++)
    best = lowest ? fmin (best, map[i]) : fmax (best, map[i]);
  bool same = expect_near (at, "best score", 0, want[0].score, best, tolerance);
  for (int i = 0; same && i < count; i++) {
    const double score = map[want[i].y * columns + want[i].x];

    same = expect_near (at, "score", i, want[i].score, lowest && score > 1 ? 1 : score, tolerance);
  }
  for (int i = 0; same && i < positions; i++)
    same = expect_near (at, "map", i, scores[i], lowest && map[i] > 1 ? 1 : map[i], tolerance);
}

static void
check_match (Check *check)
{
  static const int counts[] = { 1, 1, 2, 10, 40, 150 };
  static const Fill fills[] = { FILL_NOISE, FILL_NATURAL, FILL_NATURAL, FILL_FLAT, FILL_NEAR_ZERO,
    FILL_NEAR_MAX, FILL_EXTREMES, FILL_CHECKERS };
  const Operation peer = check_peer (check, "match_map");
  const Format *format = peer ? &gray8 : pick_luma_format (check);
  CuvMatching params = { check_pick (check, peer != NULL, CUV_MATCH_CCOEFF_NORMED), 0, -1 };
  g_auto (Picture) src;
  g_auto (Picture) tpl;
  int wanted, found;

  choose_size (check);
  const int width = pick_template_side (check, check->width);
  const int height = pick_template_side (check, check->height);
  params.max_matches = CHECK_ONE_OF (check, counts);
  if (!peer && check_pick (check, 0, 3) == 0)
    params.threshold = g_rand_double (check->rand);
  picture_init (&src, format, check->width, check->height, peer ? NULL : check->rand, false);
  picture_init (&tpl, format, width, height, peer ? NULL : check->rand, false);
  picture_fill (&tpl, peer ? FILL_NOISE : CHECK_ONE_OF (check, fills), check->rand);

  g_autofree char *settings =
      g_strdup_printf ("%dx%d template, metric %d, at most %d, threshold %g", width, height,
          params.metric, params.max_matches, params.threshold);
  Comparison at = { check, format, 0, settings, "CUDA" };
  CuvMatchState *host = STATE (check->host, CuvMatchState),
                *device = STATE (check->device, CuvMatchState);
  cuv_match_set_template (host, tpl.host.plane);
  cuv_match_set_template (device, tpl.device.plane);
  const int positions = (check->width - width + 1) * (check->height - height + 1);
  float *host_map = NULL;
  for (int frame = 0; frame < 2; frame++) {
    const bool maps = peer || (check->index + frame) % 3 != 0;
    float *device_map = maps ? blank_map (check, check->device, positions) : NULL;

    host_map = maps ? blank_map (check, check->host, positions) : NULL;
    at.fill = frame ? FILL_NOISE : CHECK_ONE_OF (check, fills);
    check_next_frame (check);
    picture_fill (&src, at.fill, check->rand);
    expect_success (check,
        cuv_match (check->host, host, &params, src.host.plane, want, &wanted, host_map) &&
            cuv_match (check->device, device, &params, src.device.plane, got, &found, device_map));
    expect_same_lists (&at, tie_margin (&params, tpl.host.plane), wanted, found);
    if (maps)
      expect_same_maps (&at, params.metric, src.host.plane, &host->tpl, host_map, device_map);
  }
  /* A window of a few samples can be all but flat, where NPP's floats do not define a score. */
  if (peer && width * height >= 16)
    compare_with_npp (&at, peer, &src, (PeerMatchQuery){ params.metric, tpl.device.plane[0], NULL },
        wanted, host_map);
}

typedef struct {
  CuvMatching params;
  bool *has_template;
} Job;

/* The template is a square from the corner of the first frame. */
static bool
run (CuvRunner *runner, const void *data, const CuvImage *src, const CuvImage *dst)
{
  const Job *job = data;
  const CuvPlane corner = cuv_crop (src->plane[0], (CuvRect){ 0, 0, 64, 64 });
  CuvMatchState *state = STATE (runner, CuvMatchState);
  int count;

  if (!*job->has_template)
    cuv_match_set_template (state, &corner);
  *job->has_template = true;
  return cuv_match (runner, state, &job->params, src->plane, got, &count, NULL);
}

static void
bench_match (Check *check)
{
  static const struct {
    const char *name;
    const Format *format;
    int max_matches;
    Fill fill;
    const char *peer;
  } rows[] = {
    { "Best match of 64x64", &gray8, 1, FILL_NATURAL, "match" },
    { "Best match of 64x64, 16 bits", &gray16, 1, FILL_NATURAL, NULL },
    { "100 matches of 64x64, flat", &gray8, 100, FILL_FLAT, NULL },
    { "100 matches of 64x64, checkerboard", &gray8, 100, FILL_CHECKERS, NULL },
    { "4096 matches of 64x64, noise", &gray8, CUV_MATCH_MAX_COUNT, FILL_NOISE, NULL },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (rows) && MIN (check->width, check->height) >= 64; i++) {
    const Job job = { { CUV_MATCH_CCOEFF_NORMED, rows[i].max_matches, -1 }, &(bool){ false } };

    bench_row (check,
        &(BenchRow){
            rows[i].name, run, &job, rows[i].format, NULL, rows[i].fill, rows[i].peer, 64 });
  }
}

CHECK_OPERATION (match)
