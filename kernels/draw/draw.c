#include "draw/draw.h"

bool
cuv_draw_c (
    CuvRunner *runner, const CuvPen *pen, const CuvMark *marks, int n_marks, const CuvImage *image)
{
  for (const CuvMark *mark = marks; mark < marks + n_marks; mark++)
    for (int i = 0; i < mark->width * mark->height; i++)
      cuv_draw_pixel (pen, mark, i, image);
  return true;
}
