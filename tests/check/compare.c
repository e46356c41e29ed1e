#include "npp/compare.h"
#include "compare/combine.h"
#include "compare/errors.h"
#include "pair.h"

static void
compare_with_npp (Check *check, Operation peer)
{
  const Format *format = check->index % 2 ? &gray16 : &gray8;
  g_auto (Pair) pair;
  CuvErrors c;
  NppErrors npp;

  /* NPP does not define Q for a constant picture, nor the relative error of two zeros. */
  check->width = MAX (check->width, 4);
  check->height = MAX (check->height, 4);
  pair_init (&pair, check, format);
  picture_fill (&pair.a, pair.fill = FILL_NATURAL, check->rand);
  picture_fill (&pair.b, check->index % 4 < 2 ? FILL_NATURAL : FILL_NOISE, check->rand);
  cuv_errors_c (check->host, 0, &pair.a.host, &pair.b.host, &c);
  if (!peer (check->device, &npp, &pair.a.device, &pair.b.device))
    check_fail (check, format, pair.fill, "NPP", check->device->error);

  /* Whole numbers are equal, and the rest as close as NPP's floats allow. */
  const CuvErrorFigures figures = cuv_error_figures (&c, cuv_full_scale (pair.a.host.plane));
#define EXPECT(field, want, share) \
  pair_expect (&pair, check, #field, "NPP", (double) (want), npp.field, (share) * (double) (want))
  EXPECT (norm_inf, c.max_error, 0);
  EXPECT (norm_l1, c.error_sum, 0);
  EXPECT (norm_l2, figures.norm_l2, 1e-6);
  EXPECT (relative_inf, figures.relative_inf, 1e-6);
  EXPECT (relative_l1, figures.relative_l1, 1e-6);
  EXPECT (relative_l2, figures.relative_l2, 1e-6);
  EXPECT (dot, c.dot, 0);
  EXPECT (max_error, c.max_error, 0);
  EXPECT (mean_error, figures.mean_error, 1e-6);
  EXPECT (max_relative_error, c.relative_max, 1e-6);
  EXPECT (mean_relative_error, figures.mean_relative_error, 1e-6);
  pair_expect (
      &pair, check, "quality_index", "NPP", figures.quality_index, npp.quality_index, 1e-4);
  if (format == &gray8) {
    EXPECT (mse, figures.mse, 1e-5);
    EXPECT (psnr, figures.psnr, 1e-5);
  }
#undef EXPECT
}

static void
compare_totals (Check *check, const Pair *pair, const CuvErrors *c, const CuvErrors *cuda)
{
#define EXPECT(field, share)                                                         \
  pair_expect (pair, check, #field, "CUDA", (double) c->field, (double) cuda->field, \
      (share) * (double) c->field)
  /* No case is large enough for a total to pass 2^53. */
  EXPECT (count, 0);
  EXPECT (sum_a, 0);
  EXPECT (sum_b, 0);
  EXPECT (squares_a, 0);
  EXPECT (squares_b, 0);
  EXPECT (dot, 0);
  EXPECT (error_sum, 0);
  EXPECT (over_tolerance, 0);
  EXPECT (max_b, 0);
  EXPECT (max_error, 0);
  EXPECT (max_x, 0);
  EXPECT (max_y, 0);
  EXPECT (relative_max, 0);
  EXPECT (relative_sum, 2e-6);
#undef EXPECT
}

static void
check_errors (Check *check)
{
  static const int tolerances[] = { 0, 1, 100, 65535 };
  const Operation peer = check_peer (check, "errors");

  if (peer) {
    compare_with_npp (check, peer);
    return;
  }

  g_auto (Pair) pair;
  pair_init (&pair, check, check_format (check));
  for (int frame = 0; frame < 2; frame++) {
    const int tolerance = CHECK_ONE_OF (check, tolerances);
    CuvErrors c[CUV_COMPARED_CHANNELS], cuda[CUV_COMPARED_CHANNELS];

    pair_fill (&pair, check);
    if (!cuv_errors_c (check->host, tolerance, &pair.a.host, &pair.b.host, c) ||
        !CUV_RUN (cuv_errors, check->device, tolerance, &pair.a.device, &pair.b.device, cuda))
      g_error ("%s%s", check->host->error, check->device->error);
    for (int i = 0; i < cuv_compared_channels (&pair.a.host); i++)
      compare_totals (check, &pair, &c[i], &cuda[i]);
  }
}

/* In the benchmarks dst is the second picture. */
static bool
run_errors (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  CuvErrors errors[CUV_COMPARED_CHANNELS];

  return CUV_RUN (cuv_errors, runner, 0, src, dst, errors);
}

static void
bench_errors (Check *check)
{
  static const Format *const formats[] = { &gray8, &nv12, &rgb, &gray16 };

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++) {
    g_autofree char *name = g_strconcat (
        "All error measures", i ? ", " : " (NPP: PSNR alone)", i ? formats[i]->name : NULL, NULL);

    bench_row (check,
        &(BenchRow){
            name, run_errors, NULL, formats[i], formats[i], FILL_NATURAL, i ? NULL : "psnr", 0 });
  }
}

static void
check_combine (Check *check)
{
  const CuvCombine mode = check->index % (check->peers ? 2 : 3);
  const Operation peer = check_peer (check, mode == CUV_COMBINE_MIN ? "min_every" : "max_every");
  const Format *format = !peer ? check_format (check) : check->index % 4 < 2 ? &gray8 : &gray16;
  const bool spaced = format == &gray8 && !peer && check_pick (check, 0, 1);
  g_auto (Pair) pair;
  g_auto (Picture) dst;

  pair_init (&pair, check, format);
  pair_fill (&pair, check);
  picture_init (
      &dst, spaced ? &rgb : format, check->width, check->height, peer ? NULL : check->rand, true);
  picture_poison (&dst);
  /* NPP works in place, on a copy of b. */
  if (!cuv_combine_c (check->host, mode, &pair.a.host, &pair.b.host, &dst.host) ||
      !CUV_RUN (cuv_combine, check->device, mode, peer ? &pair.b.device : &pair.a.device,
          &pair.b.device, &dst.device))
    g_error ("%s%s", check->host->error, check->device->error);
  if (peer && !peer (check->device, NULL, &pair.a.device, &dst.device))
    check_fail (check, format, pair.fill, "NPP", check->device->error);

  g_autofree char *problem = picture_compare (&dst, 0);
  if (problem)
    check_fail (
        check, format, pair.fill, (const char *[]){ "min", "max", "difference" }[mode], problem);
}

/* In place as NPP's is, which a thread that reads just what it writes allows. */
static bool
run_max (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_combine, runner, CUV_COMBINE_MAX, src, dst, dst);
}

static void
bench_combine (Check *check)
{
  bench_row (check,
      &(BenchRow){ "Maximum of two", run_max, NULL, &gray8, &gray8, FILL_NATURAL, "max_every", 0 });
}

CHECK_OPERATION (errors)
CHECK_OPERATION (combine)
