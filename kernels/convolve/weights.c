/* The weights of the named filters, and the factoring of users' kernels. */
#include "convolve/convolve.h"

#include <math.h>

static void
set_shape (CuvConvolve *params, int width, int height, double divisor)
{
  params->width = width;
  params->height = height;
  params->anchor_x = width / 2;
  params->anchor_y = height / 2;
  params->weights = NULL;
  params->divisor = divisor;
}

int
cuv_gaussian_size (double sigma)
{
  return (int) lrint (6 * sigma + 1) | 1;
}

void
cuv_convolve_set_gaussian (CuvConvolve *params, int size, double sigma)
{
  /* Without a sigma, OpenCV takes the small sizes from a table. From the centre outwards: */
  static const double table[5][5] = { { 1 }, { 2, 1 }, { 6, 4, 1 }, { 18, 14, 7, 2 },
    { 60, 51, 30, 13, 4 } };
  const int radius = size / 2;
  const bool tabled = sigma == 0 && radius < 5;
  double sum = 0;

  if (sigma == 0)
    sigma = 0.15 * size + 0.35;
  for (int i = 0; i < size; i++) {
    const int distance = i < radius ? radius - i : i - radius;
    const double z = distance / sigma;

    params->across[i] = params->down[i] = tabled ? table[radius][distance] : exp (-z * z / 2);
    sum += params->across[i];
  }
  set_shape (params, size, size, sum * sum);
}

void
cuv_convolve_set_box (CuvConvolve *params, int size)
{
  for (int i = 0; i < size; i++)
    params->across[i] = params->down[i] = 1;
  set_shape (params, size, size, size * size);
}

/* A separable kernel is the product of the row and the column through its largest weight. Returns
 * the sum of the weights' distances from that product. */
static double
factor (CuvConvolve *params, const double *weights)
{
  const int width = params->width, height = params->height;
  int pivot = 0;
  double residue = 0;

  for (int i = 1; i < width * height; i++)
    if (fabs (weights[i]) > fabs (weights[pivot]))
      pivot = i;
  if (weights[pivot] == 0)
    return INFINITY;

  for (int i = 0; i < width; i++)
    params->across[i] = weights[pivot / width * width + i];
  for (int j = 0; j < height; j++) {
    params->down[j] = weights[j * width + pivot % width] / weights[pivot];
    for (int i = 0; i < width; i++)
      residue += fabs (weights[j * width + i] - params->across[i] * params->down[j]);
  }
  return residue;
}

void
cuv_convolve_set_weights (
    CuvConvolve *params, int width, int height, const double *weights, double divisor)
{
  /* Factoring rounds the weights, which small kernels are too cheap to be worth. */
  const bool small = width <= 7 && height <= 7;
  /* It may move a result by this much, which allows for weights printed with six digits. */
  const double tolerance = 0.01;

  set_shape (params, width, height, divisor);
  if (small || 255 * factor (params, weights) > tolerance * fabs (divisor))
    params->weights = weights;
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
