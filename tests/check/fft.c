/* Both libraries against the definition, at some of the outputs. */
#include <complex.h>
#include <math.h>

#include "check.h"
#include "fft/fft.h"

#define PROBES 8

typedef struct {
  CuvFft params;
  int in_columns, out_columns;
  size_t in_size, out_size;
} Layout;

static Layout
layout_of (CuvFft params)
{
  const size_t rows = (size_t) params.batch * params.height;
  const bool from_real = params.kind == CUV_FFT_FROM_REAL, to_real = params.kind == CUV_FFT_TO_REAL;
  const int in = to_real ? params.width / 2 + 1 : params.width,
            out = from_real ? params.width / 2 + 1 : params.width;

  return (
      Layout){ params, in, out, rows * in * (from_real ? 4 : 8), rows * out * (to_real ? 4 : 8) };
}

static double complex
value_at (const float *array, bool real, size_t i)
{
  return real ? array[i] : array[2 * i] + I * array[2 * i + 1];
}

/* Half a spectrum stands for its mirror image too. */
static double complex
direct_transform (const Layout *layout, const float *in, int array, int u, int v)
{
  const CuvFft *params = &layout->params;
  const bool half = params->kind == CUV_FFT_TO_REAL;
  const double turn = (half || params->kind == CUV_FFT_INVERSE ? 2 : -2) * G_PI;
  const double complex step = cexp (I * turn * u / params->width);
  double complex sum = 0;

  for (int y = 0; y < params->height; y++) {
    double complex factor = cexp (I * turn * v * y / params->height);

    for (int x = 0; x < layout->in_columns; x++, factor *= step)
      sum += (half && x > 0 && x < params->width / 2 ? 2 : 1) * factor *
          value_at (in, params->kind == CUV_FFT_FROM_REAL,
              ((size_t) array * params->height + y) * layout->in_columns + x);
  }
  return half ? creal (sum) : sum;
}

static float *
make_input (Check *check, const Layout *layout)
{
  const size_t count = layout->in_size / sizeof (float), row = 2 * (size_t) layout->in_columns;
  float *in = g_new (float, count);

  /* A real array's first and last columns of bins have symmetries, which zeros meet. */
  for (size_t i = 0; i < count; i++)
    in[i] = layout->params.kind == CUV_FFT_TO_REAL && (i % row < 2 || i % row >= row - 2)
        ? 0
        : (float) g_rand_double_range (check->rand, -1, 1);
  return in;
}

typedef struct {
  CuvBuffer in, out;
} FftArrays;

static void
check_library (
    Check *check, CuvRunner *runner, const Layout *layout, const float *in, bool in_place)
{
  const CuvFft *params = &layout->params;
  FftArrays *arrays = STATE (runner, FftArrays);
  void *from = cuv_reserve (runner, &arrays->in, layout->in_size);
  void *to = in_place ? from : cuv_reserve (runner, &arrays->out, layout->out_size);
  g_autofree float *out = g_malloc (layout->out_size);

  if (!from || !to || !cuv_upload (runner, from, in, layout->in_size, NULL) ||
      !CUV_RUN (cuv_fft, runner, params, from, to) ||
      !cuv_download (runner, out, to, layout->out_size, NULL))
    g_error ("%s", runner->error);

  record_output (out, layout->out_size);
  for (int probe = 0; probe < PROBES; probe++) {
    const int array = check_pick (check, 0, params->batch - 1),
              u = check_pick (check, 0, layout->out_columns - 1),
              v = check_pick (check, 0, params->height - 1);
    const double complex got = value_at (out, params->kind == CUV_FFT_TO_REAL,
        ((size_t) array * params->height + v) * layout->out_columns + u);

    if (!(cabs (got - direct_transform (layout, in, array, u, v)) <
            3e-6 * sqrt (params->width * params->height))) {
      g_autofree char *text = g_strdup_printf ("%s, kind %d, batch %d",
          runner->cuda ? "cuFFT" : "KISS FFT", params->kind, params->batch);

      check_fail (check, &gray8, FILL_NOISE, text, "differs from the direct sum");
    }
  }
}

/* Plans are slow to make, so there are few sizes, though more than the runner keeps. */
static void
check_fft (Check *check)
{
  static const int sizes[][3] = { { 89, 47, 2 }, { 1, 1, 1 }, { 16, 250, 1 }, { 600, 2, 3 },
    { 128, 64, 1 } };
  const int *size = sizes[(check->index < 60 ? check->index / 20 : check->index / 100 + 1) % 5];
  const Layout layout = layout_of (
      (CuvFft){ check->index % 4, cuv_fft_size (size[0]), cuv_fft_size (size[1]), size[2] });
  const bool in_place = layout.params.kind <= CUV_FFT_INVERSE && check_pick (check, 0, 1);
  g_autofree float *in = make_input (check, &layout);

  check->width = layout.params.width;
  check->height = layout.params.height;
  check_library (check, check->host, &layout, in, in_place);
  check_library (check, check->device, &layout, in, in_place);
}

static bool
run (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  const Layout layout = layout_of ((CuvFft){ CUV_FFT_FROM_REAL, cuv_fft_size (src->plane[0].width),
      cuv_fft_size (src->plane[0].height), 1 });
  uint8_t *spectrum = cuv_scratch (runner, layout.out_size + layout.in_size);

  return spectrum &&
      CUV_RUN (cuv_fft, runner, &layout.params, spectrum + layout.out_size, spectrum);
}

static void
bench_fft (Check *check)
{
  bench_row (
      check, &(BenchRow){ "cuFFT, real to complex", run, NULL, &gray8, NULL, FILL_FLAT, NULL, 0 });
}

CHECK_OPERATION (fft)
