#include "motion/motion.h"
#include "expect.h"
#include "operation.h"
#include "series.h"

static CuvMotionList want, got;

/* Frames of a series in which the square blinks in its first place, and then leaves it. */
#define GONE 3000
static const int blinking[] = { GONE, 0, 0, GONE, 0, 0, GONE, 0, 0, 1, 2, GONE, 0 };

/* A band of the cells, in the host's memory and in the device's. */
static void
make_ignored (const Check *check, uint8_t **on_host, uint8_t **on_device)
{
  const int side = cuv_motion_side (check->width, check->height),
            cells = cuv_div_up (check->width, side) * cuv_div_up (check->height, side);

  *on_host = g_malloc0 (cells);
  *on_device = device_new (cells);
  memset (*on_host + cells / 2, 1, cells / 9);
  device_copy (*on_device, *on_host, cells);
}

static bool
blinks (const Check *check)
{
  return !check->light && check->index % 4 == 1;
}

static CuvMotion
pick_params (Check *check, const Format *format)
{
  static const double times[] = { 10, 10, 1, 0.1 };
  CuvMotion params = { .rgb = format->model == CUV_MODEL_RGB,
    .elapsed = blinks (check) ? 0.3 : 0.04 };

  params.black = check_pick (check, 0, 1) * 16 << (format->depth - 8);
  params.threshold = check_pick (check, 0, 3) ? 0 : 20 << (format->depth - 8);
  params.learning_time = CHECK_ONE_OF (check, times);
  params.min_area = check_pick (check, 0, 30);
  return params;
}

static void
compare_lists (const Comparison *at, int frame)
{
  bool same = expect_equal (at, "count in frame", frame, want.count, got.count);

#define SAME(field) expect_equal (at, #field, i, want.boxes[i].field, got.boxes[i].field)
  for (int i = 0; same && i < want.count; i++)
    same = SAME (area) && SAME (box.x) && SAME (box.y) && SAME (box.width) && SAME (box.height);
}

static void
check_motion (Check *check)
{
  static const double noises[] = { 0, 0.004, 0.02, 0.06 };
  const Format *format = check->index % 100 == 24 ? &nv12 : check_format (check);
  CuvMotion on_host = pick_params (check, format), on_device = on_host;
  const double noise = CHECK_ONE_OF (check, noises);
  const Fill fill = check_pick (check, 0, 2) ? FILL_NATURAL : check_pick (check, 0, N_FILLS - 1);
  g_autofree char *settings = g_strdup_printf ("noise %g, threshold %g, learning for %g s, area %d",
      noise, on_host.threshold, on_host.learning_time, on_host.min_area);
  const Comparison at = { check, format, fill, settings, "CUDA" };
  CuvMotionState *host = STATE (check->host, CuvMotionState),
                 *device = STATE (check->device, CuvMotionState);
  const int frames = blinks (check) ? (int) G_N_ELEMENTS (blinking) : check->light ? 3 : 6;
  uint8_t *ignored[2] = { NULL };
  g_auto (Picture) scene;
  g_auto (Picture) src;
  g_auto (Picture) dst;

  /* Larger frames have larger cells. */
  if (!check->light && check->index % 100 == 24) {
    check->width = check->index % 200 == 24 ? 1002 : 2050;
    check->height = check->index % 200 == 24 ? 701 : 1283;
  }
  if (check->light)
    check_limit_area (check, 3000);
  if (check_pick (check, 0, 2) == 0)
    make_ignored (check, &ignored[0], &ignored[1]);
  on_host.ignored = ignored[0];
  on_device.ignored = ignored[1];
  picture_init (&scene, format, check->width, check->height, check->rand, false);
  picture_init (&src, format, check->width, check->height, check->rand, false);
  picture_init (&dst, format, check->width, check->height, check->rand, true);
  picture_fill (&scene, fill, check->rand);
  cuv_history_drop (&host->history);
  cuv_history_drop (&device->history);
  for (int frame = 0; frame < frames; frame++) {
    const CuvMotionView view = frame % 2 ? CUV_MOTION_MASK : CUV_MOTION_BACKGROUND;

    check_next_frame (check);
    series_next (check, &scene, blinks (check) ? blinking[frame] : frame, noise, &src);
    if (frame == 1)
      picture_add_stray_bits (&src, check->rand);
    picture_poison (&dst);
    expect_success (check,
        cuv_motion (check->host, host, &on_host, &src.host, &want) &&
            cuv_motion_view (check->host, host, &on_host, view, &src.host, &dst.host) &&
            cuv_motion (check->device, device, &on_device, &src.device, &got) &&
            cuv_motion_view (check->device, device, &on_device, view, &src.device, &dst.device));
    compare_lists (&at, frame);

    g_autofree char *problem = picture_compare (&dst, 0);
    if (problem)
      check_fail (check, format, fill, settings, problem);
  }
  g_free (ignored[0]);
  g_clear_pointer (&ignored[1], device_free);
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return cuv_motion (runner, STATE (runner, CuvMotionState), params, src, &got);
}

static void
bench_motion (Check *check)
{
  const Format *const formats[] = { &nv12, &p010, &rgb };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    const CuvMotion params = { formats[i] == &rgb, 0, 0, 10, 0.04,
      check->width * check->height / 2000, NULL };
    g_autofree char *name = g_strconcat ("Motion, ", formats[i]->name, NULL);

    bench_row (check, &(BenchRow){ name, run, &params, formats[i], NULL, FILL_MOVING, NULL, 0 });
    if (bench_wants (check, name) && got.count == 0)
      check_fail (check, formats[i], FILL_MOVING, name, "nothing moved");
  }
}

CHECK_OPERATION (motion)
