#include "boxes.h"
#include "expect.h"
#include "stats/boxes.h"

static bool
measure (CuvRunner *runner, const CuvBoxes *boxes, const Format *format, const CuvImage *src)
{
  const CuvImage components = split_components (format, src, src->plane[0].width);

  return CUV_RUN (cuv_box_stats, runner, STATE (runner, CuvBoxStatsState), boxes, &components) &&
      cuv_box_stats_wait (runner);
}

static uint64_t
as_digits (CuvExtreme extreme)
{
  return (extreme.value * 100000ULL + extreme.y) * 100000 + extreme.x;
}

static void
check_box_stats (Check *check)
{
  /* Around what fits in a kernel's arguments. */
  static const int counts[] = { 1, 1, 2, 5, 16, 64, 65, 300 };
  const Format *format = check_format (check);
  const int count = counts[check_pick (check, 0, check->light ? 4 : G_N_ELEMENTS (counts) - 1)];
  g_autofree CuvRect *rects = g_new (CuvRect, count);
  const CuvBoxes boxes = { rects, count, 2 * check_pick (check, 0, 9), 2 * check_pick (check, 0, 9),
    { format->halved[0], format->halved[1] } };
  Comparison at = { check, format, check_pick (check, 0, N_FILLS - 1), "box * 10 + component",
    "CUDA" };
  g_auto (Picture) src;

  for (int i = 0; i < count; i++) {
    rects[i] = pick_box (check);
    rects[i].x += boxes.left;
    rects[i].y += boxes.top;
  }
  picture_init (&src, format, check->width, check->height, check->rand, false);
  check_next_frame (check);
  picture_fill (&src, at.fill, check->rand);
  expect_success (check,
      measure (check->host, &boxes, format, &src.host) &&
          measure (check->device, &boxes, format, &src.device));

  for (int i = 0; i < count; i++) {
    for (int c = 0; c < (format->model == CUV_MODEL_GRAY ? 1 : 3); c++) {
      const CuvStats want = cuv_box_stats_get (STATE (check->host, CuvBoxStatsState), &boxes, i, c),
                     got =
                         cuv_box_stats_get (STATE (check->device, CuvBoxStatsState), &boxes, i, c);

      expect_equal (&at, "sum", 10 * i + c, want.sum, got.sum);
      expect_equal (&at, "squares", 10 * i + c, want.sum_of_squares, got.sum_of_squares);
      expect_equal (&at, "min, y and x", 10 * i + c, as_digits (want.min), as_digits (got.min));
      expect_equal (&at, "max, y and x", 10 * i + c, as_digits (want.max), as_digits (got.max));
    }
  }
}

static bool
run (CuvRunner *runner, const void *boxes, const CuvImage *src, const CuvImage *dst)
{
  return measure (runner, boxes, &nv12, src);
}

static void
bench_box_stats (Check *check)
{
  CuvRect rects[PEOPLE];

  for (int i = 0; i < PEOPLE; i++)
    rects[i] = person (check, i);
  bench_row (check,
      &(BenchRow){ "Statistics of 16 regions, NV12", run,
          &(CuvBoxes){ rects, PEOPLE, .halved = { true, true } }, &nv12, NULL, FILL_NATURAL, NULL,
          0 });
}

CHECK_OPERATION (box_stats)
