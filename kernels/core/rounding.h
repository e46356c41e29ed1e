/* Float arithmetic that gives the same bits in C and CUDA, without conversion instructions, which
 * run at a fraction of the rate of additions. */
#pragma once

#include <math.h>
#include <string.h>

#include "core/image.h"

CUV_INLINE uint32_t
cuv_float_bits (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

CUV_INLINE float
cuv_bits_float (uint32_t bits)
{
  float value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* The low bits of the floats around this one count whole numbers. */
#define CUV_WHOLE_BITS 0x4b400000u

/* a - b, for two numbers from 0 to 2^22. */
CUV_INLINE float
cuv_difference (int a, int b)
{
  return cuv_bits_float (CUV_WHOLE_BITS + a) - cuv_bits_float (CUV_WHOLE_BITS + b);
}

/* base + a * b, rounded once, with ties to even. The result must be from 0 to 65535. */
CUV_INLINE int
cuv_add_product (int base, float a, float b)
{
  return (int) (cuv_float_bits (fmaf (a, b, cuv_bits_float (CUV_WHOLE_BITS + base))) & 0xffff);
}

/* 1 / value, correctly rounded, for a value from 1 to 2^64. */
CUV_INLINE float
cuv_reciprocal (float value)
{
#ifdef __CUDA_ARCH__
  /* The compiler's own steps, without its branch for extreme values, which would keep a thread
   * from overlapping its samples. */
  float near;

  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(near) : "f"(value));
  return fmaf (near, -fmaf (value, near, -1), near);
#else
  return 1 / value;
#endif
}
