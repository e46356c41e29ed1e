#include "health/health.h"
#include "expect.h"

static void
check_health (Check *check)
{
  const Format *format = pick_luma_format (check);
  const int full = (1 << format->depth) - 1;
  const CuvHealthLimits limits = { check_pick (check, 0, full / 2),
    check_pick (check, full / 2, full) };
  Comparison at = { check, format, 0, "health", "CUDA" };
  g_auto (Picture) src;

  picture_init (&src, format, check->width, check->height, check->rand, false);
  for (int frame = 0; frame < 2; frame++) {
    CuvHealth want, got;

    at.fill = check_pick (check, 0, N_FILLS - 1);
    check_next_frame (check);
    picture_fill (&src, at.fill, check->rand);
    expect_success (check,
        cuv_health_c (
            check->host, STATE (check->host, CuvHealthState), &limits, src.host.plane, &want) &&
            CUV_RUN (cuv_health, check->device, STATE (check->device, CuvHealthState), &limits,
                src.device.plane, &got));
    expect_equal (&at, "Laplacian of frame", frame, want.laplacian_sum, got.laplacian_sum);
    expect_equal (&at, "squares of frame", frame, want.laplacian_squares, got.laplacian_squares);
    expect_equal (&at, "dark of frame", frame, want.dark, got.dark);
    expect_equal (&at, "bright of frame", frame, want.bright, got.bright);
    if (frame > 0) {
      expect_equal (&at, "history of frame", frame, true, want.follows && got.follows);
      expect_equal (&at, "change of frame", frame, want.change, got.change);
    }
  }
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  CuvHealth health;

  return CUV_RUN (cuv_health, runner, STATE (runner, CuvHealthState), &(CuvHealthLimits){ 12, 243 },
      src->plane, &health);
}

static void
bench_health (Check *check)
{
  bench_row (check, &(BenchRow){ "Camera health", run, NULL, &gray8, NULL, FILL_NATURAL, NULL, 0 });
}

CHECK_OPERATION (health)
