/* Second moments about the mean, from exact totals about zero. */
#pragma once

#include <math.h>

#include "core/image.h"

/* The sum of (a - mean a) * (b - mean b) over n pairs. The whole parts of the means come off in
 * integers, because in floating point the totals of a nearly flat picture would cancel. */
CUV_INLINE double
cuv_comoment (int64_t n, int64_t sum_a, int64_t sum_b, uint64_t sum_of_products)
{
  const double share = 1.0 / (double) n;
  const int64_t whole_a = (int64_t) rint ((double) sum_a * share), rest_a = sum_a - n * whole_a;
  const int64_t whole_b = (int64_t) rint ((double) sum_b * share), rest_b = sum_b - n * whole_b;
  const int64_t excess = whole_b * sum_a + whole_a * rest_b;
  /* Only a sum of squares, which is never below its excess, can pass 2^63. */
  const double about_wholes = sum_of_products >> 63 ? (double) (sum_of_products - (uint64_t) excess)
                                                    : (double) ((int64_t) sum_of_products - excess);

  return about_wholes - (double) (rest_a * rest_b) * share;
}

/* Of the population. */
CUV_INLINE double
cuv_variance (int64_t n, int64_t sum, uint64_t sum_of_squares)
{
  return cuv_comoment (n, sum, sum, sum_of_squares) / (double) n;
}
