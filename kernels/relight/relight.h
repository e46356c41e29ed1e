/* Gives 8-bit RGB, packed or planar, a new luma. Each pixel keeps its differences from its luma, as
 * YUV keeps its chroma. Where they no longer fit the scale, all three shrink by one factor, because
 * clipping one would turn the hue. Alpha is copied. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* The channels may come in any order. */
CUV_INLINE void
cuv_relight_pixel (int before, int after, int channels[3])
{
  int highest = before, lowest = before;
  /* The factor is room / need. */
  int room = 1, need = 1;

  /* Not the maximum of negated differences: ptxas 13.0 drops a sign from that on sm_90. */
  for (int i = 0; i < 3; i++) {
    highest = channels[i] > highest ? channels[i] : highest;
    lowest = channels[i] < lowest ? channels[i] : lowest;
  }

  const int above = highest - before, below = before - lowest;
  if (above > 255 - after) {
    room = 255 - after;
    need = above;
  }
  if (below * room > after * need) {
    room = after;
    need = below;
  }

  const int factor = need > 1 ? (room << 16) / need : room << 16;
  for (int i = 0; i < 3; i++)
    channels[i] = after + (((channels[i] - before) * factor + (1 << 15)) >> 16);
}

bool cuv_relight_c (CuvRunner *runner, const CuvPlane *before, const CuvPlane *after,
    const CuvImage *src, const CuvImage *dst);
bool cuv_relight_cuda (CuvRunner *runner, const CuvPlane *before, const CuvPlane *after,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
