/* Draws marks of one colour, in place. A mark is a pattern of 5x5 cells stretched over a rectangle,
 * which is enough for bars, lines, crosses and letters. What falls outside the image is left out.
 *
 * The image has one plane per component, as for conversion, and alpha is left alone. A chroma
 * sample takes the colour if any of its pixels does. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_MARK_CELLS 5
#define CUV_MARK_SOLID 0x1ffffffu

typedef struct {
  int16_t x, y, width, height;
  uint32_t cells; /* In raster order, from the lowest bit. */
} CuvMark;

typedef struct {
  int color[3];
  int left, top; /* Where the image lies in the frame, whose coordinates the marks have. */
  bool halved[2]; /* Whether chroma is, across and down. */
} CuvPen;

/* The marks are in host memory, which is free again on return. */
bool cuv_draw_c (
    CuvRunner *runner, const CuvPen *pen, const CuvMark *marks, int n_marks, const CuvImage *image);
bool cuv_draw_cuda (
    CuvRunner *runner, const CuvPen *pen, const CuvMark *marks, int n_marks, const CuvImage *image);

/* For both versions: draws pixel i, in raster order, of a mark's rectangle. */
CUV_INLINE void
cuv_draw_pixel (const CuvPen *pen, const CuvMark *mark, int i, const CuvImage *image)
{
  const int column = i % mark->width, row = i / mark->width;
  const int x = mark->x + column, y = mark->y + row;
  /* The cell under the pixel's centre. */
  const int cell = (2 * row + 1) * CUV_MARK_CELLS / (2 * mark->height) * CUV_MARK_CELLS +
      (2 * column + 1) * CUV_MARK_CELLS / (2 * mark->width);

  if (!(mark->cells >> cell & 1) || x < pen->left || x - pen->left >= image->plane[0].width ||
      y < pen->top || y - pen->top >= image->plane[0].height)
    return;
  for (int c = 0; c < 3 && c < image->n_planes; c++) {
    const CuvPlane *plane = &image->plane[c];
    const int across = c > 0 && pen->halved[0], down = c > 0 && pen->halved[1];

    cuv_store (plane, cuv_row (plane, (y >> down) - (pen->top >> down)),
        (x >> across) - (pen->left >> across), pen->color[c]);
  }
}

CUV_END_DECLS
