/* Rows and then columns, through KISS FFT's one-dimensional transforms. */
#include <kiss_fftr.h>

#include "fft/plans.h"

/* Columns are gathered a cache line at a time. */
#define STRIP 8

typedef struct {
  void *across; /* A kiss_fftr_cfg for the real kinds, else a kiss_fft_cfg. */
  kiss_fft_cfg down;
  kiss_fft_cpx lines[]; /* Room for a row, or for a strip of columns and one more. */
} Plan;

int
cuv_fft_size (int n)
{
  for (int size = n < 2 ? 2 : n + n % 2;; size += 2) {
    int rest = size;

    for (int factor = 2; factor <= 5; factor++)
      while (rest % factor == 0)
        rest /= factor;
    if (rest == 1)
      return size;
  }
}

static bool
is_real (const CuvFft *params)
{
  return params->kind == CUV_FFT_FROM_REAL || params->kind == CUV_FFT_TO_REAL;
}

static bool
clear_plan (CuvRunner *runner, CuvFftPlan *cached)
{
  Plan *plan = cached->host;

  if (plan) {
    kiss_fft_free (plan->across);
    kiss_fft_free (plan->down);
    free (plan);
  }
  cached->host = NULL;
  cached->params = (CuvFft){ 0 };
  return true;
}

static bool
destroy_plans (CuvRunner *runner, void *plans)
{
  return cuv_destroy_plans (runner, plans, clear_plan);
}

static const CuvAllocator plan_allocator = { cuv_create_plans, destroy_plans };

static Plan *
get_plan (CuvRunner *runner, const CuvFft *params)
{
  CuvFftPlan *cached = cuv_find_plan (runner, &plan_allocator, params);
  const int inverse = params->kind == CUV_FFT_INVERSE || params->kind == CUV_FFT_TO_REAL;

  if (!cached || cuv_plan_is_for (cached, params))
    return cached ? cached->host : NULL;

  clear_plan (runner, cached);
  Plan *plan = cached->host = malloc (
      sizeof (Plan) + sizeof (kiss_fft_cpx) * (params->width + (STRIP + 1) * params->height));
  if (plan) {
    plan->across = is_real (params) ? (void *) kiss_fftr_alloc (params->width, inverse, NULL, NULL)
                                    : kiss_fft_alloc (params->width, inverse, NULL, NULL);
    plan->down = kiss_fft_alloc (params->height, inverse, NULL, NULL);
  }
  if (!plan || !plan->across || !plan->down) {
    cuv_fail (runner, "no memory for an FFT of %dx%d", params->width, params->height);
    return NULL;
  }
  cached->params = *params;
  return plan;
}

static void
transform_columns (Plan *plan, kiss_fft_cpx *array, size_t columns, size_t rows)
{
  for (size_t left = 0; left < columns; left += STRIP) {
    const size_t count = columns - left < STRIP ? columns - left : STRIP;

    for (size_t y = 0; y < rows; y++)
      for (size_t i = 0; i < count; i++)
        plan->lines[(i + 1) * rows + y] = array[y * columns + left + i];
    for (size_t i = 0; i < count; i++)
      kiss_fft (plan->down, plan->lines + (i + 1) * rows, plan->lines + i * rows);
    for (size_t y = 0; y < rows; y++)
      for (size_t i = 0; i < count; i++)
        array[y * columns + left + i] = plan->lines[i * rows + y];
  }
}

bool
cuv_fft_c (CuvRunner *runner, const CuvFft *params, void *in, void *out)
{
  const size_t width = params->width, height = params->height;
  const size_t columns = is_real (params) ? width / 2 + 1 : width;
  Plan *plan = get_plan (runner, params);
  kiss_fft_cpx *from = in, *to = out;

  for (size_t top = 0; plan && top < params->batch * height; top += height) {
    if (params->kind == CUV_FFT_TO_REAL)
      transform_columns (plan, from + top * columns, columns, height);
    for (size_t y = top; y < top + height; y++) {
      if (params->kind == CUV_FFT_TO_REAL)
        kiss_fftri (plan->across, from + y * columns, (float *) out + y * width);
      else if (params->kind == CUV_FFT_FROM_REAL)
        kiss_fftr (plan->across, (float *) in + y * width, to + y * columns);
      else
        kiss_fft (plan->across, memcpy (plan->lines, from + y * width, width * sizeof *from),
            to + y * width);
    }
    if (params->kind != CUV_FFT_TO_REAL)
      transform_columns (plan, to + top * columns, columns, height);
  }
  return plan != NULL;
}
