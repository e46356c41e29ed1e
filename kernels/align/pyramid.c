#include "align/pyramid.h"

#define MOST_TOP_SAMPLES 256
#define RUN 256

static int
side_at (int side, int level)
{
  return cuv_div_up (side, 1 << level);
}

static size_t
samples_below (int width, int height, int level)
{
  size_t samples = 0;

  for (int i = 1; i < level; i++)
    samples += (size_t) side_at (width, i) * side_at (height, i);
  return samples;
}

int
cuv_pyramid_top (int width, int height)
{
  int level = 2;

  while (side_at (width, level) * side_at (height, level) > MOST_TOP_SAMPLES)
    level++;
  return level;
}

size_t
cuv_pyramid_size (int width, int height)
{
  return sizeof (float) * samples_below (width, height, cuv_pyramid_top (width, height) + 1);
}

CuvLevel
cuv_pyramid_level (float *pyramid, int width, int height, int level)
{
  return (CuvLevel){ level ? pyramid + samples_below (width, height, level) : NULL,
    side_at (width, level), side_at (height, level) };
}

/* `count` columns from `left` on. The ring has each filtered row twice, so that any eight follow
 * each other. */
static void
halve_columns (CuvPlane plane, CuvLevel from, CuvLevel to, int left, int count)
{
  float row[2 * RUN + CUV_PYRAMID_TAPS] = { 0 }, ring[2 * CUV_PYRAMID_TAPS][RUN];

  for (int i = 0; i < 2 * to.height + CUV_PYRAMID_TAPS - 2; i++) {
    const int slot = i % CUV_PYRAMID_TAPS, y = (i + 1 - CUV_PYRAMID_TAPS) / 2;

    for (int x = 0; x < 2 * count + CUV_PYRAMID_TAPS - 2; x++)
      row[x] = cuv_pyramid_source (&plane, &from, cuv_first_tap (left) + x, cuv_first_tap (0) + i);
    for (int x = 0; x < count; x++)
      ring[slot][x] = ring[slot + CUV_PYRAMID_TAPS][x] = cuv_binomial (row + 2 * x, 1);
    if (i % 2 && i + 1 >= CUV_PYRAMID_TAPS)
      for (int x = 0; x < count; x++)
        to.data[y * to.width + left + x] =
            cuv_binomial ((float *) ring + (slot + 1) * RUN + x, RUN);
  }
}

bool
cuv_pyramid_c (CuvRunner *runner, const CuvPlane *src, float *pyramid)
{
  for (int level = 1; level <= cuv_pyramid_top (src->width, src->height); level++) {
    const CuvLevel from = cuv_pyramid_level (pyramid, src->width, src->height, level - 1),
                   to = cuv_pyramid_level (pyramid, src->width, src->height, level);

    for (int left = 0; left < to.width; left += RUN)
      halve_columns (*src, from, to, left, cuv_clamp (to.width - left, 1, RUN));
  }
  return true;
}
