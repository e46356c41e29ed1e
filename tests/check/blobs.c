#include "blobs/blobs.h"
#include "expect.h"

/* Shapes whose parts meet late, far apart, or only at corners. */
typedef enum {
  SHAPE_NONE,
  SHAPE_SPIRAL,
  SHAPE_COMB,
  SHAPE_CHECKERS,
  SHAPE_SLANTS,
  N_SHAPES
} Shape;

static bool
is_lit (Shape shape, const CuvPlane *plane, int x, int y)
{
  const int ring = MIN (MIN (x, plane->width - 1 - x), MIN (y, plane->height - 1 - y));

  switch (shape) {
    case SHAPE_SPIRAL:
      return (ring % 2 == 0) != (x == ring && y == ring + 1);
    case SHAPE_COMB:
      return x % 2 == 0 || y == plane->height - 1;
    case SHAPE_CHECKERS:
      return (x + y) % 2;
    default:
      return (x + y) % 5 == 0 || (x + 4 * y) % 97 == 0;
  }
}

static void
draw_shape (const Picture *picture, Shape shape)
{
  const CuvPlane *plane = picture->host.plane;

  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      cuv_store (
          plane, cuv_row (plane, y), x, is_lit (shape, plane, x, y) * cuv_full_scale (plane));
  device_copy (picture->block[0].device, picture->block[0].host, picture->block[0].size);
}

static CuvBlobs
pick_params (Check *check, int full)
{
  static const int counts[] = { 1, 7, 256, 256, 3000, CUV_BLOBS_MAX_COUNT };
  static const int least[] = { 0, 1, 1, 2, 9 }, most[] = { 0, 0, 0, 9, 500 };
  /* Noise is one blob from about 0.41 of its pixels on, or 0.59 without the diagonals. */
  const int thresholds[] = { CUV_BLOBS_OTSU, CUV_BLOBS_OTSU, 1, full * 2 / 5, full * 3 / 5,
    check_pick (check, 0, full) };
  CuvBlobs params = { .threshold = CHECK_ONE_OF (check, thresholds) };

  params.polarity = check_pick (check, 0, 1);
  params.connectivity = 4 * check_pick (check, 1, 2);
  params.min_area = CHECK_ONE_OF (check, least);
  params.max_area = CHECK_ONE_OF (check, most);
  params.max_blobs = counts[check_pick (check, 0, check->light ? 3 : G_N_ELEMENTS (counts) - 1)];
  return params;
}

static void
compare_lists (const Comparison *at, const CuvBlobList *want, const CuvBlobList *got)
{
  bool same = expect_equal (at, "threshold", 0, want->threshold, got->threshold) &&
      expect_equal (at, "total", 0, want->total, got->total) &&
      expect_equal (at, "count", 0, want->count, got->count);

#define SAME(field) expect_equal (at, #field, i, want->blobs[i].field, got->blobs[i].field)
  for (int i = 0; same && i < want->count; i++)
    same = SAME (area) && SAME (left) && SAME (top) && SAME (right) && SAME (bottom) &&
        SAME (sum_x) && SAME (sum_y) && SAME (sum) && SAME (max);
}

static void
check_blobs (Check *check)
{
  const Format *format = pick_luma_format (check);
  const CuvBlobs params = pick_params (check, (1 << format->depth) - 1);
  const Shape shape = check_pick (check, 0, N_SHAPES - 1);
  g_autofree char *settings = g_strdup_printf (
      "shape %d, threshold %d, polarity %d, %d neighbours, areas %d to %d, %d blobs", shape,
      params.threshold, params.polarity, params.connectivity, params.min_area, params.max_area,
      params.max_blobs);
  CuvBlobsState *on_host = STATE (check->host, CuvBlobsState),
                *on_device = STATE (check->device, CuvBlobsState);
  Comparison at = { check, format, 0, settings, "CUDA" };
  g_auto (Picture) src;
  g_auto (Picture) mask;

  picture_init (&src, format, check->width, check->height, check->rand, false);
  picture_init (&mask, format, check->width, check->height, check->rand, true);
  for (int frame = 0; frame < 2; frame++) {
    CuvBlobList want, got;

    at.fill = frame ? FILL_NOISE : check_pick (check, 0, N_FILLS - 1);
    check_next_frame (check);
    picture_fill (&src, at.fill, check->rand);
    if (frame)
      picture_add_stray_bits (&src, check->rand);
    else if (shape != SHAPE_NONE)
      draw_shape (&src, shape);
    picture_poison (&mask);
    expect_success (check,
        cuv_blobs_c (check->host, on_host, &params, src.host.plane, &want) &&
            cuv_blobs_mask_c (check->host, on_host, mask.host.plane) &&
            CUV_RUN (cuv_blobs, check->device, on_device, &params, src.device.plane, &got) &&
            CUV_RUN (cuv_blobs_mask, check->device, on_device, mask.device.plane));
    compare_lists (&at, &want, &got);

    g_autofree char *problem = picture_compare (&mask, 0);
    if (problem)
      check_fail (check, format, at.fill, settings, problem);
  }
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  CuvBlobList found;

  return CUV_RUN (cuv_blobs, runner, STATE (runner, CuvBlobsState), params, src->plane, &found);
}

static void
bench_blobs (Check *check)
{
  const CuvBlobs four = { 127, CUV_POLARITY_BRIGHT, 4, 1, 0, 1024 };
  CuvBlobs eight = four, otsu = four;

  eight.connectivity = otsu.connectivity = 8;
  otsu.threshold = CUV_BLOBS_OTSU;

  bench_row (
      check, &(BenchRow){ "Blobs, discs", run, &four, &gray8, NULL, FILL_DISCS, "labels", 4 });
  bench_row (check,
      &(BenchRow){
          "Blobs, discs, 8 neighbours", run, &eight, &gray8, NULL, FILL_DISCS, "labels", 8 });
  bench_row (
      check, &(BenchRow){ "Blobs, discs, Otsu", run, &otsu, &gray8, NULL, FILL_DISCS, NULL, 0 });
  bench_row (check,
      &(BenchRow){
          "Blobs, scene, Otsu, 16 bits", run, &otsu, &gray16, NULL, FILL_NATURAL, NULL, 0 });
  bench_row (check,
      &(BenchRow){ "Blobs, random pixels", run, &four, &gray8, NULL, FILL_EXTREMES, "labels", 4 });
  bench_row (check,
      &(BenchRow){ "Blobs, random pixels, 8 neighbours", run, &eight, &gray8, NULL, FILL_EXTREMES,
          "labels", 8 });
}

CHECK_OPERATION (blobs)
