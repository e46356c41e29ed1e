#include "denoise/denoise.h"
#include "expect.h"
#include "operation.h"
#include "series.h"

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return cuv_denoise (runner, STATE (runner, CuvDenoiseState), params, src, dst);
}

static CuvDenoise
pick_params (Check *check, int full)
{
  static const double strengths[] = { 1, 1, 1, 0, 0, 0.3, 4 }, sigmas[] = { 0, 0, 0, 0.2, 3 };
  static const int sizes[] = { 0, 0, 0, 3, 5, 5, 7, 9, 9, 17, CUV_DENOISE_MAX_SIZE };
  CuvDenoise params = { .noise = check_pick (check, 0, 3) ? -1 : full * 0.03 };

  params.temporal = CHECK_ONE_OF (check, strengths);
  params.spatial = params.temporal ? CHECK_ONE_OF (check, strengths) : 1;
  params.size = CHECK_ONE_OF (check, sizes);
  params.sigma_color = check_pick (check, 0, 1) ? 0 : full * 0.02 * check_pick (check, 1, 15);
  params.sigma_space = CHECK_ONE_OF (check, sigmas);
  return params;
}

static void
check_denoise (Check *check)
{
  static const double noises[] = { 0, 0.004, 0.03, 0.03, 0.1 };
  const Format *format = check_format (check);
  const CuvDenoise params = pick_params (check, (1 << format->depth) - 1);
  const Fill fill = check_pick (check, 0, 1) ? FILL_NATURAL : check_pick (check, 0, N_FILLS - 1);
  const double noise = CHECK_ONE_OF (check, noises);
  g_autofree char *settings = g_strdup_printf (
      "noise %g taken as %g, strengths %g and %g, size %d, sigmas %g and %g", noise, params.noise,
      params.temporal, params.spatial, params.size, params.sigma_color, params.sigma_space);
  g_auto (Picture) scene;
  g_auto (Picture) src;
  g_auto (Picture) dst;

  if (params.size > 5 || check->light)
    check_limit_area (
        check, (check->light ? 100000 : 3000000) / MAX (params.size * params.size, 25));
  picture_init (&scene, format, check->width, check->height, check->rand, false);
  picture_init (&src, format, check->width, check->height, check->rand, false);
  picture_init (&dst, format, check->width, check->height, check->rand, true);
  picture_fill (&scene, fill, check->rand);
  cuv_history_drop (&STATE (check->host, CuvDenoiseState)->history);
  cuv_history_drop (&STATE (check->device, CuvDenoiseState)->history);
  for (int frame = 0; frame < (params.temporal ? 4 : 2); frame++) {
    check_next_frame (check);
    series_next (check, &scene, frame, noise, &src);
    if (frame == 1)
      picture_add_stray_bits (&src, check->rand);
    picture_poison (&dst);
    expect_success (check,
        run (check->host, &params, &src.host, &dst.host) &&
            run (check->device, &params, &src.device, &dst.device));

    g_autofree char *problem = picture_compare (&dst, 0);
    if (problem)
      check_fail (check, format, fill, settings, problem);
  }
}

static void
bench_denoise (Check *check)
{
  const CuvDenoise usual = { -1, 1, 1, 0, 0, 0 }, temporal = { -1, 1, 0, 0, 0, 0 };
  const Format *const formats[] = { &nv12, &gray8, &p010, &rgb };

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *both = g_strconcat ("Denoising, ", formats[i]->name, NULL),
                    *one = g_strconcat ("Denoising, temporal, ", formats[i]->name, NULL);

    bench_row (
        check, &(BenchRow){ both, run, &usual, formats[i], formats[i], FILL_MOVING, NULL, 0 });
    bench_row (
        check, &(BenchRow){ one, run, &temporal, formats[i], formats[i], FILL_MOVING, NULL, 0 });
  }
  for (int size = 5; size <= 9; size += 2) {
    const CuvDenoise bilateral = { -1, 0, 1, size, 25, 3 };
    g_autofree char *name = g_strdup_printf ("Bilateral %d, GRAY8", size);

    bench_row (check,
        &(BenchRow){ name, run, &bilateral, &gray8, &gray8, FILL_NATURAL, "bilateral", size });
  }
}

CHECK_OPERATION (denoise)
