/* Brings one component to another depth and range, and to a finer grid by repeating samples. */
#pragma once

#include "convert/convert.h"

CUV_BEGIN_DECLS

#define CUV_WIDEN_BITS 40

/* Pairs are horizontal, then vertical. */
typedef struct {
  int64_t gain, bias; /* In fixed point. The result is rounded down. */
  int doubled[2]; /* 0 or 1. */
  int phase[2]; /* 1 if the first source sample is used only once. */
} CuvWiden;

/* For a component of YUV. Within one range this is what FFmpeg does: it appends zeros, but repeats
 * the high bits of full-range luma. Between ranges the result is rounded to the nearest. */
CuvWiden cuv_widen_plan (const CuvColor *from, const CuvColor *to, int component);

CUV_INLINE int
cuv_widen_value (const CuvWiden *widen, int value)
{
  return (int) ((value * widen->gain + widen->bias) >> CUV_WIDEN_BITS);
}

CUV_INLINE void
cuv_widen_at (const CuvWiden *widen, const CuvPlane *src, const CuvPlane *dst, int x, int y)
{
  const uint8_t *row = cuv_row (src, (y + widen->phase[1]) >> widen->doubled[1]);
  const int value = cuv_load (src, row, (x + widen->phase[0]) >> widen->doubled[0]);

  cuv_store (dst, cuv_row (dst, y), x, cuv_widen_value (widen, value));
}

bool cuv_widen_c (
    CuvRunner *runner, const CuvWiden *widen, const CuvPlane *src, const CuvPlane *dst);
bool cuv_widen_cuda (
    CuvRunner *runner, const CuvWiden *widen, const CuvPlane *src, const CuvPlane *dst);

CUV_END_DECLS
