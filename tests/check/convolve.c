#include "convolve/convolve.h"
#include "check.h"

static double weights[CUV_CONVOLVE_MAX_SIZE * CUV_CONVOLVE_MAX_SIZE];

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_convolve, runner, params, src, dst);
}

/* Weights of both signs, of any magnitude, over a divisor that keeps most results in range. */
static void
set_real_weights (Check *check, CuvConvolve *params, int width, int height)
{
  static const double magnitudes[] = { 1, 1, -3, 1e-60, 1e60 };
  const double magnitude = CHECK_ONE_OF (check, magnitudes);

  for (int i = 0; i < width * height; i++)
    weights[i] = magnitude * g_rand_double_range (check->rand, -0.5, 1.5);
  cuv_convolve_set_weights (params, width, height, weights, magnitude * width * height / 2);
}

/* Few enough are not zero for the sums to stay near the range. */
static void
set_whole_weights (Check *check, CuvConvolve *params, int width, int height)
{
  memset (weights, 0, sizeof weights);
  for (int i = 0; i < 9; i++)
    weights[check_pick (check, 0, width * height - 1)] = check_pick (check, -2, 2);
  cuv_convolve_set_weights (params, width, height, weights, 1);
}

static void
set_separable_weights (Check *check, CuvConvolve *params, int width, int height)
{
  for (int i = 0; i < width * height; i++)
    weights[i] = i < width || i % width == 0
        ? g_rand_double_range (check->rand, 0.5, 1.5)
        : weights[i % width] * weights[i - i % width] / weights[0];
  cuv_convolve_set_weights (params, width, height, weights, width * height);
}

static int
pick_size (Check *check)
{
  static const int largest[] = { 3, 5, 7, 7, 20, 40 };

  return check_pick (check, 1, CHECK_ONE_OF (check, largest));
}

void
check_convolve (Check *check)
{
  enum {
    WHOLE,
    REAL,
    SEPARABLE,
    GAUSSIAN,
    BOX,
    KINDS
  };
  const int kind = check->index % KINDS;
  const Format *format = check_filter_format (check);
  int width = pick_size (check), height = pick_size (check);
  CuvConvolve params = {
    .bias = check_pick (check, 0, 1) ? 0 : check_pick (check, -128, 128),
    .absolute = check_pick (check, 0, 1),
    .border = check_pick (check, CUV_BORDER_REFLECT101, CUV_BORDER_ZERO),
    .chroma = check_pick (check, 0, 1) ? CUV_CHROMA_FILTER
                                       : check_pick (check, CUV_CHROMA_KEEP, CUV_CHROMA_GRAY),
  };

  /* The largest kernels go on frames that the C version finishes quickly. */
  if (check->index % 37 < KINDS && check->index % 2) {
    width = check_pick (check, 0, 1) ? CUV_CONVOLVE_MAX_SIZE : check_pick (check, 41, 254);
    height = check_pick (check, 0, 1) ? CUV_CONVOLVE_MAX_SIZE : check_pick (check, 41, 254);
    check->width = MIN (check->width, 300);
    check->height = MIN (check->height, 20);
  }

  if (kind == GAUSSIAN)
    cuv_convolve_set_gaussian (&params, width | 1, g_rand_double_range (check->rand, 0.3, width));
  else if (kind == BOX)
    cuv_convolve_set_box (&params, width | 1);
  else
    (kind == WHOLE         ? set_whole_weights
            : kind == REAL ? set_real_weights
                           : set_separable_weights) (check, &params, width, height);
  if (check_pick (check, 0, 2) == 0) {
    params.anchor_x = check_pick (check, 0, params.width - 1);
    params.anchor_y = check_pick (check, 0, params.height - 1);
  }

  const bool exact = kind == WHOLE || (kind == BOX && width < 128);
  check_operation (check, run, &params, format, format, !exact,
      "kind %d, %dx%d, anchor %d,%d, border %d, chroma %d", kind, params.width, params.height,
      params.anchor_x, params.anchor_y, params.border, params.chroma);
}

void
bench_convolve (Check *check)
{
  static const int general[] = { 3, 5, 7, 15, 31 }, gaussian[] = { 5, 15, 31 };
  CuvConvolve params = { 0 };

  for (size_t i = 0; i < G_N_ELEMENTS (general); i++) {
    g_autofree char *name = g_strdup_printf ("Convolution %dx%d", general[i], general[i]);

    set_real_weights (check, &params, general[i], general[i]);
    bench_row (check,
        &(BenchRow){ name, run, &params, &gray8, &gray8, FILL_NATURAL, "convolve", general[i] });
  }
  for (size_t i = 0; i < G_N_ELEMENTS (gaussian); i++) {
    g_autofree char *name = g_strdup_printf ("Gaussian %dx%d", gaussian[i], gaussian[i]);

    cuv_convolve_set_gaussian (&params, gaussian[i], 0);
    bench_row (check,
        &(BenchRow){ name, run, &params, &gray8, &gray8, FILL_NATURAL, "gaussian", gaussian[i] });
  }
}
