/* The surface in perspective, as from a seat at the picture's lower edge, and lit from the left.
 *
 * Each column of the picture is drawn from its bottom up, while its line on the surface is followed
 * from the front to the back. What lies lower than the part drawn so far is hidden. */
#pragma once

#include "ftp/view.h"

CUV_BEGIN_DECLS

/* The front edge's width over the picture's, and its distance in depths of the surface. */
#define CUV_RELIEF_WIDTH 0.96f
#define CUV_RELIEF_DISTANCE 2.5f
/* Of the picture's height: the horizon's place, how far the front edge is below that, and how high
 * the top of the scale is there. */
#define CUV_RELIEF_HORIZON (-1.23f)
#define CUV_RELIEF_DROP 2.18f
#define CUV_RELIEF_RISE 0.3f

/* From 0 to 1 over the scale, or NaN. */
CUV_INLINE float
cuv_relief_level (const CuvView *view, int x, int y)
{
  const float fraction = (view->job.maps.heights[y * view->width + x] - view->low) * view->gain;

  return isnan (fraction) ? fraction : fminf (fmaxf (fraction, 0), 1);
}

/* In pixels of rise for each pixel. An invalid neighbour is left out. */
CUV_INLINE float
cuv_relief_slope (const CuvView *view, int x, int y, int dx, int dy)
{
  const int width = view->width, height = view->height;
  const float own = cuv_relief_level (view, x, y),
              before = cuv_relief_level (view, cuv_clamp (x - dx, 0, x), cuv_clamp (y - dy, 0, y)),
              after = cuv_relief_level (
                  view, cuv_clamp (x + dx, x, width - 1), cuv_clamp (y + dy, y, height - 1));

  return ((isnan (after) ? own : after) - (isnan (before) ? own : before)) *
      (CUV_RELIEF_RISE * (float) height / 2);
}

CUV_INLINE uint32_t
cuv_relief_color (const CuvView *view, int x, int y)
{
  const float across = cuv_relief_slope (view, x, y, 1, 0),
              down = cuv_relief_slope (view, x, y, 0, 1);
  const float facing =
      (0.6f * across - 0.3f * down + 0.74f) / sqrtf (across * across + down * down + 1);
  const float light = 0.2f + 0.8f * fmaxf (facing, 0);
  const uint32_t plain = cuv_viridis (cuv_relief_level (view, x, y));
  uint32_t color = CUV_OPAQUE_BLACK;

  /* Some white is mixed in, or the dark end of the colour map would show no shading. */
  for (int shift = 0; shift < 24; shift += 8)
    color |= (uint32_t) (light * (80 + 0.68f * (float) (plain >> shift & 255))) << shift;
  return color;
}

/* Where the line of a column crosses row y of the surface. */
typedef struct {
  int x;
  int top; /* The row of the picture that shows it. Its height, if there is no surface. */
} CuvReliefPoint;

CUV_INLINE CuvReliefPoint
cuv_relief_point (const CuvView *view, int column, int y)
{
  const int width = view->width, height = view->height, rows = view->dst.height;
  const float middle = (float) (width - 1) / 2,
              distance = 1 + (float) (height - 1 - y) / (CUV_RELIEF_DISTANCE * (float) height);
  const int x = (int) rintf (
      middle + ((float) (column << view->shift) - middle) * distance / CUV_RELIEF_WIDTH);
  const float level =
      x >= 0 && x < width && y >= 0 && y < height ? cuv_relief_level (view, x, y) : NAN;
  const float place = CUV_RELIEF_HORIZON + (CUV_RELIEF_DROP - CUV_RELIEF_RISE * level) / distance;
  const CuvReliefPoint point = { x,
    isnan (level) ? rows : cuv_clamp ((int) (place * (float) rows), 0, rows - 1) };

  return point;
}

CUV_INLINE void
cuv_relief_put (const CuvView *view, int column, int row, uint32_t color)
{
  for (int byte = 0; byte < 4; byte++)
    cuv_row (&view->dst, row)[4 * column + byte] = (uint8_t) (color >> 8 * byte);
}

/* Draws from a point down to the row `drawn`, where those in front of it have ended. */
CUV_INLINE void
cuv_relief_draw (const CuvView *view, int column, int y, CuvReliefPoint point, int drawn)
{
  if (point.top >= drawn)
    return;

  const uint32_t color = cuv_relief_color (view, point.x, y);
  /* Behind a gap the surface starts afresh, with no wall below it. */
  const bool has_wall =
      drawn > point.top + 1 && cuv_relief_point (view, column, y + 1).top < view->dst.height;

  for (int row = point.top; row < drawn; row++)
    cuv_relief_put (view, column, row, row == point.top || has_wall ? color : CUV_OPAQUE_BLACK);
}

CUV_END_DECLS
