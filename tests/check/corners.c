#include "corners/corners.h"
#include "expect.h"
#include "npp/measures.h"

static CuvCorner want[CUV_CORNERS_MAX_COUNT], got[CUV_CORNERS_MAX_COUNT];

static CuvCorners
pick_params (Check *check, bool for_npp)
{
  static const int blocks[] = { 3, 3, 3, 5, 2, 4, 7, CUV_CORNERS_MAX_BLOCK };
  static const int counts[] = { 1, 50, 1000, 3000, CUV_CORNERS_MAX_COUNT };
  static const double qualities[] = { 0, 0.01, 0.01, 0.3, 0.99 };
  static const double distances[] = { 0, 1.5, 2, 3.7, 10, 10, 70, CUV_CORNERS_MAX_DISTANCE };
  CuvCorners params = { .k = 0.01 * check_pick (check, 0, 8) };

  params.method = for_npp ? CUV_CORNERS_HARRIS : check_pick (check, 0, 1);
  params.block_size = blocks[check_pick (check, 0, for_npp ? 3 : G_N_ELEMENTS (blocks) - 1)];
  params.quality = CHECK_ONE_OF (check, qualities);
  params.min_distance = CHECK_ONE_OF (check, distances);
  params.max_corners = CHECK_ONE_OF (check, counts);
  params.subpixel = !for_npp && params.max_corners <= 1000 && check_pick (check, 0, 2) == 0;
  return params;
}

/* NPP has the response alone, with another border and a scale that it does not state. So away from
 * the border, its response at our corners must be in proportion to our scores. */
static void
compare_with_npp (
    Comparison *at, Operation peer, const Picture *src, const CuvCorners *params, int count)
{
  const int width = at->check->width, height = at->check->height,
            margin = params->block_size / 2 + 1;
  g_autofree float *map = g_new (float, (size_t) width *height);
  double scale = 0, strongest = 0;

  if (MIN (width, height) <= 2 * margin ||
      !expect_peer (
          at, peer, &(PeerHarrisQuery){ params->block_size, (float) params->k, map }, src))
    return;
  for (int i = 0; i < count; i++) {
    const int x = (int) want[i].x, y = (int) want[i].y;

    if (MIN (x, y) < margin || x >= width - margin || y >= height - margin)
      continue;
    if (strongest == 0) {
      strongest = want[i].score;
      scale = strongest / fmax (map[y * width + x], 0);
    }
    if (!expect_near (
            at, "scaled score", i, want[i].score, scale * map[y * width + x], 1e-4 * strongest))
      break;
  }
}

static void
check_corners (Check *check)
{
  static const Fill fills[] = { FILL_CHECKERS, FILL_CHECKERS, FILL_DOTS, FILL_DOTS, FILL_FLAT,
    FILL_NEAR_ZERO, FILL_NEAR_MAX, FILL_EXTREMES };
  const Operation peer = check_peer (check, "harris_map");
  const Format *format = peer ? &gray8 : pick_luma_format (check);
  const CuvCorners params = pick_params (check, peer);
  g_autofree char *settings = g_strdup_printf (
      "method %d, block %d, k %g, quality %g, distance %g, at most %d, subpixel %d", params.method,
      params.block_size, params.k, params.quality, params.min_distance, params.max_corners,
      params.subpixel);
  Comparison at = { check, format, 0, settings, "CUDA" };
  g_auto (Picture) src;
  int wanted, found;

  picture_init (&src, format, check->width, check->height, peer ? NULL : check->rand, false);
  for (int frame = 0; frame < 2; frame++) {
    at.fill =
        frame ? (Fill) check_pick (check, FILL_NOISE, FILL_NATURAL) : CHECK_ONE_OF (check, fills);
    check_next_frame (check);
    picture_fill (&src, at.fill, check->rand);
    expect_success (check,
        cuv_corners_c (check->host, &params, src.host.plane, want, &wanted) &&
            CUV_RUN (cuv_corners, check->device, &params, src.device.plane, got, &found));

    bool same = expect_equal (&at, "count in frame", frame, wanted, found);
    for (int i = 0; same && i < wanted; i++)
      same = expect_near (&at, "score", i, want[i].score, got[i].score, 0) &&
          expect_near (&at, "x", i, want[i].x, got[i].x, 0) &&
          expect_near (&at, "y", i, want[i].y, got[i].y, 0);
  }
  if (peer)
    compare_with_npp (&at, peer, &src, &params, wanted);
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  int count;

  return CUV_RUN (cuv_corners, runner, params, src->plane, got, &count);
}

static void
bench_corners (Check *check)
{
  const CuvCorners usual = { CUV_CORNERS_HARRIS, 3, 0.04, 0.01, 10, 1000, false };
  CuvCorners wide = usual, subpixel = usual, most = usual;

  wide.block_size = 5;
  subpixel.subpixel = true;
  most.max_corners = CUV_CORNERS_MAX_COUNT;
  bench_row (
      check, &(BenchRow){ "1000 corners", run, &usual, &gray8, NULL, FILL_NATURAL, "harris", 3 });
  bench_row (check,
      &(BenchRow){ "1000 corners, block 5", run, &wide, &gray8, NULL, FILL_NATURAL, "harris", 5 });
  bench_row (check,
      &(BenchRow){ "1000 corners, subpixel", run, &subpixel, &gray8, NULL, FILL_NATURAL, NULL, 0 });
  bench_row (check,
      &(BenchRow){ "1000 corners, 16 bits", run, &usual, &gray16, NULL, FILL_NATURAL, NULL, 0 });
  bench_row (
      check, &(BenchRow){ "1000 corners, flat", run, &usual, &gray8, NULL, FILL_FLAT, NULL, 0 });
  bench_row (
      check, &(BenchRow){ "1000 corners, noise", run, &usual, &gray8, NULL, FILL_NOISE, NULL, 0 });
  bench_row (check,
      &(BenchRow){
          "1000 corners, checkerboard", run, &usual, &gray8, NULL, FILL_CHECKERS, NULL, 0 });
  bench_row (check,
      &(BenchRow){
          "1000 corners, every pixel tied", run, &usual, &gray8, NULL, FILL_DOTS, NULL, 0 });
  bench_row (
      check, &(BenchRow){ "65536 corners, noise", run, &most, &gray8, NULL, FILL_NOISE, NULL, 0 });
  bench_row (check,
      &(BenchRow){
          "65536 corners, checkerboard", run, &most, &gray8, NULL, FILL_CHECKERS, NULL, 0 });
  bench_row (check,
      &(BenchRow){
          "65536 corners, every pixel tied", run, &most, &gray8, NULL, FILL_DOTS, NULL, 0 });
}

CHECK_OPERATION (corners)
