/* Moves a corner to the point that the edges around it run through, which is where the gradients
 * in an 11x11 window are most nearly perpendicular to the lines from that point. This is OpenCV's
 * cornerSubPix with a half window of 5, at most 30 steps and an epsilon of 0.01.
 *
 * The iteration can amplify rounding, so both versions add the same terms in the same order. */
#pragma once

#include "corners/corners.h"

#define CUV_REFINE_RADIUS 5
#define CUV_REFINE_SIDE (2 * CUV_REFINE_RADIUS + 1)
#define CUV_REFINE_STEPS 30
#define CUV_REFINE_EPSILON 0.01f

/* The terms of the normal equations. */
enum {
  CUV_TERM_XX,
  CUV_TERM_XY,
  CUV_TERM_YY,
  CUV_TERM_X,
  CUV_TERM_Y,
  CUV_TERMS
};

typedef struct {
  int x, y; /* The pixel that it started from. */
  float dx, dy;
  int steps;
} CuvRefinement;

/* exp (-(offset / radius)^2) */
CUV_INLINE float
cuv_refine_weight (int offset)
{
  const float weights[] = { 1, 0.96078944f, 0.85214379f, 0.69767633f, 0.52729242f, 0.36787944f };
  return weights[offset < 0 ? -offset : offset];
}

/* The terms of the window's column i, counted from its centre. */
CUV_INLINE void
cuv_refine_column (const CuvPlane *src, const CuvRefinement *at, int i, float terms[CUV_TERMS])
{
  const float whole_x = floorf (at->dx), right = at->dx - whole_x;
  const float whole_y = floorf (at->dy), down = at->dy - whole_y;
  const int x = at->x + (int) whole_x + i - 1, y = at->y + (int) whole_y - CUV_REFINE_RADIUS - 1;
  /* The column and its two neighbours, interpolated across and then down. */
  float samples[CUV_REFINE_SIDE + 3][3];

  for (int j = 0; j < CUV_REFINE_SIDE + 3; j++) {
    const uint8_t *row = cuv_row (src, cuv_clamp (y + j, 0, src->height - 1));
    float pixels[4];

    for (int n = 0; n < 4; n++)
      pixels[n] = (float) cuv_load (src, row, cuv_clamp (x + n, 0, src->width - 1));
    for (int n = 0; n < 3; n++) {
      samples[j][n] = pixels[n] + right * (pixels[n + 1] - pixels[n]);
      if (j > 0)
        samples[j - 1][n] += down * (samples[j][n] - samples[j - 1][n]);
    }
  }

  for (int term = 0; term < CUV_TERMS; term++)
    terms[term] = 0;
  for (int j = 0; j < CUV_REFINE_SIDE; j++) {
    const float gx = samples[j + 1][2] - samples[j + 1][0], gy = samples[j + 2][1] - samples[j][1];
    const float weight = cuv_refine_weight (i) * cuv_refine_weight (j - CUV_REFINE_RADIUS);
    const float along = weight * (gx * (float) i + gy * (float) (j - CUV_REFINE_RADIUS));

    terms[CUV_TERM_XX] += weight * gx * gx;
    terms[CUV_TERM_XY] += weight * gx * gy;
    terms[CUV_TERM_YY] += weight * gy * gy;
    terms[CUV_TERM_X] += along * gx;
    terms[CUV_TERM_Y] += along * gy;
  }
}

/* Takes a step, given the terms of the whole window. Returns whether to take another. */
CUV_INLINE bool
cuv_refine_step (const CuvPlane *src, CuvRefinement *at, const float terms[CUV_TERMS])
{
  const float xx = terms[CUV_TERM_XX], xy = terms[CUV_TERM_XY], yy = terms[CUV_TERM_YY];
  const float determinant = xx * yy - xy * xy;

  if (determinant <= 0)
    return false;

  const float dx = (yy * terms[CUV_TERM_X] - xy * terms[CUV_TERM_Y]) / determinant;
  const float dy = (xx * terms[CUV_TERM_Y] - xy * terms[CUV_TERM_X]) / determinant;
  const float x = (float) at->x + at->dx + dx, y = (float) at->y + at->dy + dy;
  if (!(x >= 0 && x < (float) src->width && y >= 0 && y < (float) src->height))
    return false;
  at->dx += dx;
  at->dy += dy;
  return ++at->steps < CUV_REFINE_STEPS &&
      dx * dx + dy * dy > CUV_REFINE_EPSILON * CUV_REFINE_EPSILON;
}

/* A corner that has left its window stays where it was. */
CUV_INLINE void
cuv_refine_finish (const CuvRefinement *at, CuvCorner *corner)
{
  if (fabsf (at->dx) <= CUV_REFINE_RADIUS && fabsf (at->dy) <= CUV_REFINE_RADIUS) {
    corner->x = (float) at->x + at->dx;
    corner->y = (float) at->y + at->dy;
  }
}
