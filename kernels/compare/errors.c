#include "compare/errors.h"

#include <math.h>
#include <stdlib.h>

static CuvErrors
compare_channel (CuvPlane first, CuvPlane second, int offset, int tolerance)
{
  CuvErrors errors = { .count = (uint64_t) first.width * first.height };

  for (int y = 0; y < first.height; y++) {
    const uint8_t *row_a = cuv_row (&first, y) + offset, *row_b = cuv_row (&second, y) + offset;
    double relative_sum = 0;

    for (int x = 0; x < first.width; x++) {
      const int a = cuv_load (&first, row_a, x), b = cuv_load (&second, row_b, x);
      const int error = abs (a - b);
      const double relative = error / (double) ((a > b ? a : b) + !error);

      errors.sum_a += a;
      errors.sum_b += b;
      errors.squares_a += (uint64_t) a * a;
      errors.squares_b += (uint64_t) b * b;
      errors.dot += (uint64_t) a * b;
      errors.error_sum += error;
      errors.over_tolerance += error > tolerance;
      errors.max_b = b > errors.max_b ? b : errors.max_b;
      errors.relative_max = relative > errors.relative_max ? relative : errors.relative_max;
      relative_sum += relative;
      if (error > errors.max_error) {
        errors.max_error = error;
        errors.max_x = x;
        errors.max_y = y;
      }
    }
    errors.relative_sum += relative_sum;
  }
  return errors;
}

bool
cuv_errors_c (
    CuvRunner *runner, int tolerance, const CuvImage *a, const CuvImage *b, CuvErrors *errors)
{
  for (int channel = 0; channel < cuv_compared_channels (a); channel++) {
    const int i = cuv_plane_of_channel (a, channel);

    errors[channel] =
        compare_channel (a->plane[i], b->plane[i], (channel - i) * a->plane[i].bytes, tolerance);
  }
  return true;
}

static double
ratio_or (double fallback, double numerator, double denominator)
{
  return denominator != 0 ? numerator / denominator : fallback;
}

/* The covariance times the count squared. In doubles it would cancel on nearly flat pictures. */
static double
scatter (uint64_t count, uint64_t products, uint64_t first_sum, uint64_t second_sum)
{
  return (double) ((__int128) count * products - (__int128) first_sum * second_sum);
}

static double
quality_index (const CuvErrors *errors)
{
  const uint64_t n = errors->count, a = errors->sum_a, b = errors->sum_b;
  const double mean_a = (double) a / (double) n, mean_b = (double) b / (double) n;

  return ratio_or (1, 2 * mean_a * mean_b, mean_a * mean_a + mean_b * mean_b) *
      ratio_or (1, 2 * scatter (n, errors->dot, a, b),
          scatter (n, errors->squares_a, a, a) + scatter (n, errors->squares_b, b, b));
}

double
cuv_psnr (double mse, int full_scale)
{
  return 10 * log10 (ratio_or (INFINITY, (double) full_scale * full_scale, mse));
}

CuvErrorFigures
cuv_error_figures (const CuvErrors *errors, int full_scale)
{
  const double count = (double) errors->count, sum = (double) errors->error_sum;
  const double squares = (double) (errors->squares_a + errors->squares_b - 2 * errors->dot);

  return (CuvErrorFigures){
    .mse = squares / count,
    .mean_error = sum / count,
    .mean_relative_error = errors->relative_sum / count,
    .norm_l2 = sqrt (squares),
    .psnr = cuv_psnr (squares / count, full_scale),
    .relative_inf = ratio_or (NAN, errors->max_error, errors->max_b),
    .relative_l1 = ratio_or (NAN, sum, (double) errors->sum_b),
    .relative_l2 = sqrt (ratio_or (NAN, squares, (double) errors->squares_b)),
    .quality_index = quality_index (errors),
  };
}
