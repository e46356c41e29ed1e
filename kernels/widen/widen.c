#include "widen/widen.h"

#include <math.h>

/* A little more, so that the gain's own rounding does not decide a tie. */
#define HALF 0.500001

static double
zero_of (const CuvColor *color, int component)
{
  return ldexp (component ? 128 : color->limited ? 16 : 0, color->depth - 8);
}

static double
span_of (const CuvColor *color, int component)
{
  return color->limited ? ldexp (component ? 224 : 219, color->depth - 8) : (1 << color->depth) - 1;
}

CuvWiden
cuv_widen_plan (const CuvColor *from, const CuvColor *to, int component)
{
  double gain = ldexp (1, to->depth - from->depth), bias = 0;

  if (from->limited != to->limited) {
    gain = span_of (to, component) / span_of (from, component);
    bias = zero_of (to, component) - gain * zero_of (from, component) + HALF;
  } else if (!from->limited && !component && to->depth > from->depth) {
    gain += ldexp (gain, -from->depth);
  }
  return (CuvWiden){
    .gain = llround (ldexp (gain, CUV_WIDEN_BITS)),
    .bias = llround (ldexp (bias, CUV_WIDEN_BITS)),
    .doubled = { component && from->halved[0] && !to->halved[0],
        component && from->halved[1] && !to->halved[1] },
  };
}

bool
cuv_widen_c (CuvRunner *runner, const CuvWiden *widen, const CuvPlane *src, const CuvPlane *dst)
{
  /* The compiler can tell that no store changes these copies. */
  const CuvWiden plan = *widen;
  const CuvPlane from = *src, to = *dst;

  for (int y = 0; y < to.height; y++)
    for (int x = 0; x < to.width; x++)
      cuv_widen_at (&plan, &from, &to, x, y);
  return true;
}
