/* Gives 8-bit RGB, packed or planar, a new luma. Each pixel keeps its differences from its luma, as
 * YUV keeps its chroma. Where they no longer fit the scale, all three shrink by one factor, because
 * clipping one would turn the hue. Alpha is copied. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* The factor is room / need, which is at most 1. */
typedef struct {
  int room, need;
} CuvShrink;

/* The channels may come in any order. */
CUV_INLINE CuvShrink
cuv_relight_shrink (int before, int after, const int channels[3])
{
  int highest = before, lowest = before;
  CuvShrink shrink = { 1, 1 };

  /* Not the maximum of negated differences: ptxas 13.0 drops a sign from that on sm_90. */
  for (int i = 0; i < 3; i++) {
    highest = channels[i] > highest ? channels[i] : highest;
    lowest = channels[i] < lowest ? channels[i] : lowest;
  }

  const int above = highest - before, below = before - lowest;
  if (above > 255 - after) {
    shrink.room = 255 - after;
    shrink.need = above;
  }
  if (below * shrink.room > after * shrink.need) {
    shrink.room = after;
    shrink.need = below;
  }
  return shrink;
}

/* The factor has 16 bits below the point, rounded down. */
CUV_INLINE int
cuv_relight_channel (int before, int after, int factor, int channel)
{
  return (channel * factor + ((after << 16) + (1 << 15) - before * factor)) >> 16;
}

bool cuv_relight_c (CuvRunner *runner, const CuvPlane *before, const CuvPlane *after,
    const CuvImage *src, const CuvImage *dst);
bool cuv_relight_cuda (CuvRunner *runner, const CuvPlane *before, const CuvPlane *after,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
