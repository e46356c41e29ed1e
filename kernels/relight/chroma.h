/* Makes the chroma of YUV follow a change of its luma, so that colours keep saturation and hue.
 *
 * U and V are multiplied, about their middle, by the luma's gain: the sum of the new luma above
 * black, over that of the old, in the pixels that the chroma sample covers. If the old sum is not
 * above black, the gain is 1. It is lowered where U or V would leave its range, because clipping
 * one would turn the hue. */
#pragma once

#include "convert/convert.h"
#include "core/rounding.h"

CUV_BEGIN_DECLS

/* Pairs are horizontal, then vertical. */
typedef struct {
  int halved[2];
  int odd[2]; /* The first pixel is the second of those that its chroma sample covers. */
  int black, middle;
  int reach; /* How far chroma may be from the middle. */
} CuvSites;

/* For planes that are cut to a rectangle of the frame. */
CuvSites cuv_sites (const CuvColor *color, CuvRect rect);

/* after / before, but at most room / need. All are whole numbers, and both divisors may be 0. */
CUV_INLINE float
cuv_limited_gain (float before, float after, float room, float need)
{
  const float from = before > 0 ? before : 1, to = before > 0 ? fmaxf (after, 0) : 1;
  const bool fits = to * need <= room * from;

  return (fits ? to : room) * cuv_reciprocal (fits ? from : need);
}

/* `before` and `after` are sums of four lumas, some of which may be the same pixel. */
CUV_INLINE void
cuv_follow_luma (const CuvSites *sites, int before, int after, int *u, int *v)
{
  const float du = cuv_difference (*u, sites->middle), dv = cuv_difference (*v, sites->middle);
  const float need = fmaxf (fabsf (du), fabsf (dv));
  const float gain = cuv_limited_gain (cuv_difference (before, 4 * sites->black),
      cuv_difference (after, 4 * sites->black), fmaxf ((float) sites->reach, need), need);

  *u = cuv_add_product (sites->middle, du, gain);
  *v = cuv_add_product (sites->middle, dv, gain);
}

/* The first plane of dst holds the new luma. These write the others. */
bool cuv_chroma_c (
    CuvRunner *runner, const CuvSites *sites, const CuvImage *src, const CuvImage *dst);
bool cuv_chroma_cuda (
    CuvRunner *runner, const CuvSites *sites, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
