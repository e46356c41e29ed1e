/* Sums of many floats, with about 48 bits. Most GPUs add doubles at 1/32 or 1/64 of their speed. */
#pragma once

#include "core/image.h"

/* Start from zeros. `high` alone is the sum as a float. */
typedef struct {
  float high, low;
} CuvSum;

/* The rounding error of the first addition is found exactly (Knuth), and joins the low parts. */
CUV_INLINE void
cuv_sum_merge (CuvSum *into, CuvSum other)
{
  const float sum = into->high + other.high, taken = sum - into->high;
  const float low = (into->high - (sum - taken)) + (other.high - taken) + (into->low + other.low);

  into->high = sum + low;
  into->low = low - (into->high - sum);
}

CUV_INLINE void
cuv_sum_add (CuvSum *sum, float value)
{
  const CuvSum other = { value, 0 };

  cuv_sum_merge (sum, other);
}

CUV_INLINE double
cuv_sum_value (CuvSum sum)
{
  return (double) sum.high + sum.low;
}
