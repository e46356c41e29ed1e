#include "convolve/weights.h"

#include <math.h>

/* A separable kernel is the product of the row and the column through its largest weight. */
static void
factor (CuvConvolve *params, const double *weights)
{
  const int width = params->width, height = params->height;
  int pivot = 0;

  for (int i = 1; i < width * height; i++)
    if (fabs (weights[i]) > fabs (weights[pivot]))
      pivot = i;

  for (int i = 0; i < width; i++)
    params->across[i] = weights[pivot / width * width + i];
  for (int j = 0; j < height; j++) {
    params->down[j] = weights[pivot] ? weights[j * width + pivot % width] / weights[pivot] : 0;
    for (int i = 0; i < width; i++)
      params->residue += fabs (weights[j * width + i] - params->across[i] * params->down[j]);
  }
}

void
cuv_convolve_set_weights (
    CuvConvolve *params, int width, int height, const double *weights, double divisor)
{
  params->width = width;
  params->height = height;
  params->anchor_x = width / 2;
  params->anchor_y = height / 2;
  params->weights = weights;
  params->middle = params->residue = 0;
  params->gradient = false;
  params->divisor = divisor;
  if (weights)
    factor (params, weights);
}

double
cuv_convolve_gain (const CuvConvolve *params)
{
  double sum = 0;

  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      sum += fabs (cuv_convolve_weight (params, i, j));
  return sum / fabs (params->divisor);
}

bool
cuv_convolve_is_separable (const CuvConvolve *params, int depth)
{
  return ldexp (params->residue, depth) <= 0.1 * fabs (params->divisor);
}

void *
cuv_convolve_open_cache (
    CuvRunner *runner, CuvCache *cache, size_t size, const CuvConvolve *params, CuvKey layout)
{
  const size_t width = params->width, height = params->height, each = sizeof (double);
  const double numbers[] = { params->width, params->divisor, params->middle };
  const CuvKey key[] = {
    layout,
    { numbers, sizeof numbers },
    { params->weights, params->weights ? width * height * each : 0 },
    { params->across, width * each },
    { params->down, height * each },
  };

  return CUV_CACHE_OPEN (runner, cache, size, key);
}
