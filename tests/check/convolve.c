#include "convolve/convolve.h"
#include "convolve/named.h"
#include "operation.h"

static double weights[CUV_CONVOLVE_MAX_SIZE * CUV_CONVOLVE_MAX_SIZE];

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_convolve, runner, STATE (runner, CuvConvolveState), params, src, dst);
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

static void
set_equal_weights (Check *check, CuvConvolve *params, int width, int height)
{
  static const double magnitudes[] = { 1, 1, 1, -1e-300, 1e300 };
  const double magnitude = CHECK_ONE_OF (check, magnitudes);
  const double weight = magnitude * g_rand_double_range (check->rand, -1, 3);

  for (int i = 0; i < width * height; i++)
    weights[i] = weight;
  cuv_convolve_set_weights (params, width, height, weights, magnitude * width * height);
}

/* Fixed point would lose the small ones beside the large one. */
static void
set_uneven_weights (Check *check, CuvConvolve *params, int width, int height)
{
  for (int i = 0; i < width * height; i++)
    weights[i] = g_rand_double_range (check->rand, 0, 1e-7);
  weights[check_pick (check, 0, width * height - 1)] = 1;
  cuv_convolve_set_weights (params, width, height, weights, 1);
}

static int
pick_size (Check *check)
{
  static const int largest[] = { 3, 5, 7, 7, 15, 24, 40, 70 };

  return check_pick (check, 0, 5) ? check_pick (check, 1, CHECK_ONE_OF (check, largest)) : 1;
}

static void
set_named (CuvConvolve *params, CuvFilter filter, int size)
{
  cuv_convolve_set_named (params, &(CuvNamedFilter){ filter, size, .amount = 1 }, 8, weights);
}

static void
set_any_named (Check *check, CuvConvolve *params, int width, int height)
{
  static const CuvFilter often[] = { CUV_FILTER_GAUSSIAN, CUV_FILTER_UNSHARP, CUV_FILTER_SOBEL };
  CuvNamedFilter named = { .size = MIN (width | 1, CUV_CONVOLVE_MAX_SIZE - 2) };

  named.filter = check_pick (check, 0, 1) ? CHECK_ONE_OF (check, often)
                                          : (CuvFilter) check_pick (check, 0, CUV_FILTER_COMPASS);
  named.sigma = g_rand_double_range (check->rand, 0.5, height);
  named.amount = g_rand_double_range (check->rand, 0, 3);
  named.direction = check_pick (check, 0, 7);
  cuv_convolve_set_named (params, &named, 8, weights);
  params->divisor *= check_pick (check, 0, 3) ? 1 : -2;
}

/* CUDA's result must lie between the float64 results for two biases, the stated error apart. */
static void
check_method (Check *check, bool fourier)
{
  static void (*const kinds[]) (Check *, CuvConvolve *, int, int) = { set_whole_weights,
    set_real_weights, set_separable_weights, set_any_named, set_any_named, set_equal_weights,
    set_real_weights, set_uneven_weights, set_equal_weights };
  static const int squares[] = { 3, 5, 7, 9, 15, 17, 19, 33, 35, 65 };
  const int kind = check->index % (int) G_N_ELEMENTS (kinds);
  const Format *format = check_format (check);
  int width = pick_size (check), height = pick_size (check);
  CuvConvolve params = { 0 };

  params.bias = check_pick (check, 0, 1) ? 0 : check_pick (check, -128, 128);
  params.absolute = check_pick (check, 0, 1);
  params.border = check_pick (check, CUV_BORDER_REFLECT101, CUV_BORDER_ZERO);
  params.chroma = check_pick (check, 0, 1) ? CUV_CHROMA_FILTER
                                           : check_pick (check, CUV_CHROMA_KEEP, CUV_CHROMA_GRAY);
  /* Random sides would seldom fill the squares that have kernels of their own. */
  if (check->index % 7 == 3 || check->index % 7 == 5)
    width = height = CHECK_ONE_OF (check, squares);
  if ((check->index % 14 == 13 || check->index % 18 == 8) && !check->light) {
    width = check_pick (check, 0, 1) ? CUV_CONVOLVE_MAX_SIZE : check_pick (check, 41, 254);
    height = check_pick (check, 0, 1) ? CUV_CONVOLVE_MAX_SIZE : check_pick (check, 41, 254);
  }
  /* The widest kernel on the widest pixels, anchored at its end, needs the most shared memory. */
  const bool widest = check->index < 3;
  if (widest) {
    format = &rgba;
    width = CUV_CONVOLVE_MAX_SIZE;
    height = 2;
  }
  /* Only a plane with hundreds of tiles gets tall ones. */
  const bool tall =
      kinds[kind] == set_real_weights && check->index < 16 && !widest && !check->light;
  if (tall) {
    format = &gray8;
    width = check->index == 6 ? 7 : 3;
    height = check->index == 6 ? 7 : 11;
  }
  kinds[kind](check, &params, width, height);
  if (widest || (!params.gradient && check_pick (check, 0, 2) == 0)) {
    params.anchor_x = widest ? 0 : check_pick (check, 0, params.width - 1);
    params.anchor_y = check_pick (check, 0, params.height - 1);
  }

  const bool separable = cuv_convolve_is_separable (&params, 32);
  const int taps = params.width * params.height;
  const double error = (fourier || taps > 49 ? 1 : 0.1) * CUV_CONVOLVE_ERROR *
      (cuv_convolve_gain (&params) * (1 << format->depth) + ABS (params.bias));
  CuvConvolve upper = params;

  upper.method = separable ? CUV_METHOD_SEPARABLE : CUV_METHOD_DIRECT;
  params.method = fourier                  ? CUV_METHOD_FFT
      : widest || check_pick (check, 0, 1) ? upper.method
                                           : CUV_METHOD_DIRECT;
  CuvConvolve lower = upper;
  upper.bias += error;
  lower.bias -= error;

  const bool exact = kinds[kind] == set_whole_weights;
  if (exact)
    upper.bias = params.bias;
  check_limit_area (check,
      (check->light ? 500000 : 5000000) / (60 + (separable ? params.width + params.height : taps)));
  if (tall) {
    check->width = 259;
    check->height = check->index == 10 ? 6500 : 12900;
  }
  /* Now and then once more, with only the weights changed, which a cache must notice. */
  const int rounds = params.weights && !separable && check->index % 3 == 0 ? 2 : 1;
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; round > 0 && i < taps; i++)
      weights[i] = -weights[i];
    check_operation (check,
        &(OperationCase){ run, &params, .in = format, .out = format, .upper = &upper,
            .lower = exact ? NULL : &lower },
        "kind %d, %dx%d, method %d, anchor %d,%d, border %d, chroma %d", kind, params.width,
        params.height, params.method, params.anchor_x, params.anchor_y, params.border,
        params.chroma);
  }
}

static void
check_convolve (Check *check)
{
  check_method (check, false);
}

static void
check_fourier (Check *check)
{
  check_method (check, true);
}

static void
bench_convolve (Check *check)
{
  static const int sizes[] = { 3, 5, 7, 9, 15, 31, 63, 127, 255 };
  CuvConvolve params = { 0 };

  for (const int *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++) {
    set_real_weights (check, &params, *size, *size);
    bench_layouts (
        check, run, &params, *size < 127 ? "convolve" : NULL, *size, "Convolution %d", *size);
  }
  for (const int *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++) {
    set_named (&params, CUV_FILTER_GAUSSIAN, *size);
    bench_layouts (check, run, &params, *size <= 31 ? "gaussian row_and_column" : "row_and_column",
        *size, "Gaussian %d", *size);
  }
  for (const int *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++) {
    set_named (&params, CUV_FILTER_BOX, *size);
    bench_layouts (check, run, &params,
        *size <= 9 ? "box box_in_two row_and_column" : "large_box box_in_two row_and_column", *size,
        "Box %d", *size);
  }
  for (const int *size = sizes; *size < 127; size++) {
    set_real_weights (check, &params, *size, 1);
    bench_layouts (check, run, &params, "row", *size, "Row of %d", *size);
    set_real_weights (check, &params, 1, *size);
    bench_layouts (check, run, &params, "column", *size, "Column of %d", *size);
  }
  set_named (&params, CUV_FILTER_SOBEL_X, 0);
  bench_layouts (check, run, &params, "sobel", 0, "Sobel, across");
  set_named (&params, CUV_FILTER_SOBEL, 0);
  bench_layouts (check, run, &params, NULL, 0, "Sobel, magnitude");
}

/* The methods around the sizes where they break even. */
static void
bench_fourier (Check *check)
{
  static const char *const names[] = { "", "direct", "separable", "fft" };
  static const int sizes[] = { 5, 7, 15, 31, 49, 65, 81, 127, 191, 255 };
  CuvConvolve params = { 0 };

  for (const int *size = sizes; size < sizes + G_N_ELEMENTS (sizes); size++) {
    set_named (&params, CUV_FILTER_GAUSSIAN, *size);
    for (params.method = *size <= 81 ? CUV_METHOD_DIRECT : CUV_METHOD_SEPARABLE;
         params.method <= CUV_METHOD_FFT; params.method++) {
      bench_layouts (check, run, &params, NULL, 0, "Size %d, %s", *size, names[params.method]);
    }
  }
}

CHECK_OPERATION (convolve)
CHECK_OPERATION (fourier)
