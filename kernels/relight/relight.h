/* Gives RGB a new luma. Each pixel keeps its differences from its luma, as
 * YUV keeps its chroma. Where they no longer fit the scale, all three shrink by one factor, because
 * clipping one would turn the hue. Alpha is copied. RGB of more than 8 bits is planar.
 *
 * With `scale`, the differences first follow the luma's gain, as chroma does in chroma.h. */
#pragma once

#include "relight/chroma.h"

CUV_BEGIN_DECLS

typedef struct {
  bool scale;
  int black;
} CuvRelight;

/* The factor is room / need, which is at most 1. */
typedef struct {
  int room, need;
} CuvShrink;

/* The channels may come in any order. */
CUV_INLINE CuvShrink
cuv_relight_shrink (int before, int after, const int channels[3], int full)
{
  int highest = before, lowest = before;
  CuvShrink shrink = { 1, 1 };

  /* Not the maximum of negated differences: ptxas 13.0 drops a sign from that on sm_90. */
  for (int i = 0; i < 3; i++) {
    highest = channels[i] > highest ? channels[i] : highest;
    lowest = channels[i] < lowest ? channels[i] : lowest;
  }

  const int above = highest - before, below = before - lowest;
  if (above > full - after) {
    shrink.room = full - after;
    shrink.need = above;
  }
  /* Unsigned, because products of 16-bit samples need all 32 bits. */
  if ((unsigned) below * shrink.room > (unsigned) after * shrink.need) {
    shrink.room = after;
    shrink.need = below;
  }
  return shrink;
}

/* For 8 bits. The factor has 16 bits below the point, rounded down. */
CUV_INLINE int
cuv_relight_channel (int before, int after, int factor, int channel)
{
  return (channel * factor + ((after << 16) + (1 << 15) - before * factor)) >> 16;
}

/* A whole pixel with `scale`, at any depth. */
CUV_INLINE void
cuv_relight_scaled (int black, int full, int before, int after, int channels[3])
{
  float differences[3], highest = 0;

  for (int i = 0; i < 3; i++) {
    differences[i] = cuv_difference (channels[i], before);
    highest = fmaxf (highest, differences[i]);
  }

  const float gain = cuv_limited_gain (cuv_difference (before, black),
      cuv_difference (after, black), cuv_difference (full, after), highest);
  /* Only a channel that was below black can get below 0. */
  for (int i = 0; i < 3; i++)
    channels[i] =
        cuv_add_product (after, fmaxf (differences[i] * gain, cuv_difference (0, after)), 1);
}

/* A whole pixel of more than 8 bits, where that factor would be too coarse. */
CUV_INLINE void
cuv_relight_deep_at (const CuvRelight *params, const CuvPlane *before, const CuvPlane *after,
    const CuvImage *src, const CuvImage *dst, int x, int y)
{
  const int from = cuv_load (before, cuv_row (before, y), x),
            to = cuv_load (after, cuv_row (after, y), x);
  int channels[3];

  for (int i = 0; i < 3; i++)
    channels[i] = cuv_load (&src->plane[i], cuv_row (&src->plane[i], y), x);

  if (params->scale) {
    cuv_relight_scaled (params->black, cuv_full_scale (before), from, to, channels);
    for (int i = 0; i < 3; i++)
      cuv_store (&dst->plane[i], cuv_row (&dst->plane[i], y), x, channels[i]);
    return;
  }

  const CuvShrink shrink = cuv_relight_shrink (from, to, channels, cuv_full_scale (before));
  const unsigned room = shrink.room, need = shrink.need > 1 ? shrink.need : 1;
  for (int i = 0; i < 3; i++) {
    /* The sum is at most full scale times need, so the wrap of a negative term cancels. */
    const unsigned sum = to * need + (channels[i] - from) * room;

    cuv_store (&dst->plane[i], cuv_row (&dst->plane[i], y), x, (int) ((sum + need / 2) / need));
  }
}

bool cuv_relight_c (CuvRunner *runner, const CuvRelight *params, const CuvPlane *before,
    const CuvPlane *after, const CuvImage *src, const CuvImage *dst);
bool cuv_relight_cuda (CuvRunner *runner, const CuvRelight *params, const CuvPlane *before,
    const CuvPlane *after, const CuvImage *src, const CuvImage *dst);

/* For one plane of three or four 8-bit channels, whose new luma is table[luma]. */
bool cuv_relight_by_table_cuda (CuvRunner *runner, const CuvRelight *params, bool blue_first,
    const uint16_t *table, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
