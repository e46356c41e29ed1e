#include "corners/corners.h"

#include <stdlib.h>

#include "corners/refine.h"

typedef struct {
  int64_t xx, xy, yy;
} Products;

static int
reflect (int i, int size)
{
  return cuv_border_index (i, size, CUV_BORDER_REFLECT101);
}

static void
add (Products *total, Products term, int sign)
{
  total->xx += sign * term.xx;
  total->xy += sign * term.xy;
  total->yy += sign * term.yy;
}

/* Adds the products of row y to the sums of their columns, or takes them off. */
static void
add_row (const CuvPlane *src, int y, int sign, Products *columns)
{
  const CuvPlane plane = *src;
  const int centre = reflect (y, plane.height);
  const uint8_t *above = cuv_row (&plane, reflect (centre - 1, plane.height)),
                *row = cuv_row (&plane, centre),
                *below = cuv_row (&plane, reflect (centre + 1, plane.height));
  /* The vertical halves of both Sobel kernels, in the last three columns. */
  int smooth[3] = { 0 }, slope[3] = { 0 };

  for (int x = -1; x <= plane.width; x++) {
    const int at = reflect (x, plane.width);
    const int top = cuv_load (&plane, above, at), bottom = cuv_load (&plane, below, at);

    for (int i = 0; i < 2; i++) {
      smooth[i] = smooth[i + 1];
      slope[i] = slope[i + 1];
    }
    smooth[2] = top + 2 * cuv_load (&plane, row, at) + bottom;
    slope[2] = bottom - top;

    const int64_t gx = smooth[2] - smooth[0], gy = slope[0] + 2 * slope[1] + slope[2];
    if (x > 0)
      add (&columns[x - 1], (Products){ gx * gx, gx * gy, gy * gy }, sign);
  }
}

/* Returns the greatest score, or 0 if none is positive. */
static float
find_scores (const CuvCorners *params, const CuvPlane *src, Products *columns, float *scores)
{
  const CuvScoring scoring = cuv_corner_scoring (params, src);
  const int width = src->width, before = params->block_size / 2,
            after = params->block_size - 1 - before;
  float greatest = 0;

  memset (columns, 0, width * sizeof *columns);
  for (int y = -before; y < after; y++)
    add_row (src, y, 1, columns);
  for (int y = 0; y < src->height; y++) {
    Products block = { 0 };

    add_row (src, y + after, 1, columns);
    for (int x = -before; x < after; x++)
      add (&block, columns[reflect (x, width)], 1);
    for (int x = 0; x < width; x++, scores++) {
      add (&block, columns[reflect (x + after, width)], 1);
      *scores = cuv_corner_score (scoring, (float) block.xx, (float) block.xy, (float) block.yy);
      greatest = *scores > greatest ? *scores : greatest;
      add (&block, columns[reflect (x - before, width)], -1);
    }
    add_row (src, y - before, -1, columns);
  }
  return greatest;
}

static bool
is_peak (const float *score, int width)
{
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (score[dy * width + dx] > *score)
        return false;
  return true;
}

static int
compare_ranks (const void *a, const void *b)
{
  return (*(const uint64_t *) a > *(const uint64_t *) b) -
      (*(const uint64_t *) a < *(const uint64_t *) b);
}

/* Zeroes the scores that are too near a corner. */
static void
exclude (const CuvPlane *src, int spacing, int x, int y, float *scores)
{
  const int radius = cuv_corner_reach (spacing, 0);

  for (int row = y > radius ? y - radius : 0; row <= y + radius && row < src->height; row++) {
    const int reach = cuv_corner_reach (spacing, row - y);

    for (int at = x > reach ? x - reach : 0; at <= x + reach && at < src->width; at++)
      scores[row * src->width + at] = 0;
  }
}

static void
refine (const CuvPlane *src, CuvCorner *corner)
{
  CuvRefinement at = { .x = (int) corner->x, .y = (int) corner->y };

  for (bool moving = true; moving;) {
    float window[CUV_TERMS] = { 0 }, column[CUV_TERMS];

    for (int i = -CUV_REFINE_RADIUS; i <= CUV_REFINE_RADIUS; i++) {
      cuv_refine_column (src, &at, i, column);
      for (int term = 0; term < CUV_TERMS; term++)
        window[term] += column[term];
    }
    moving = cuv_refine_step (src, &at, window);
  }
  cuv_refine_finish (&at, corner);
}

bool
cuv_corners_c (CuvRunner *runner, const CuvCorners *params, const CuvPlane *src, CuvCorner *corners,
    int *count)
{
  const int width = src->width, pixels = width * src->height;
  Products *columns = cuv_scratch (
      runner, width * sizeof (Products) + pixels * (sizeof (uint64_t) + sizeof (float)));
  if (!columns)
    return false;

  uint64_t *ranks = (uint64_t *) (columns + width);
  float *scores = (float *) (ranks + pixels);
  const float threshold = (float) (find_scores (params, src, columns, scores) * params->quality);
  int candidates = 0;

  for (int y = 1; y < src->height - 1; y++)
    for (int x = 1; x < width - 1; x++)
      if (scores[y * width + x] > threshold && is_peak (&scores[y * width + x], width))
        ranks[candidates++] = cuv_corner_rank (scores[y * width + x], x, y);
  qsort (ranks, candidates, sizeof *ranks, compare_ranks);

  *count = 0;
  for (int i = 0; i < candidates && *count < params->max_corners; i++) {
    const int x = cuv_rank_x (ranks[i]), y = cuv_rank_y (ranks[i]);

    if (scores[y * width + x] > 0) {
      corners[(*count)++] = cuv_corner_of (ranks[i]);
      exclude (src, cuv_corner_spacing (params), x, y, scores);
    }
  }
  for (int i = 0; params->subpixel && i < *count; i++)
    refine (src, &corners[i]);
  return true;
}
