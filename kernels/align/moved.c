#include "align/moved.h"

bool
cuv_mark_moved_c (CuvRunner *runner, const CuvMoved *job, const CuvPlane *marks)
{
  for (int y = 0; y < marks->height; y++)
    for (int x = 0; x < marks->width; x++)
      cuv_row (marks, y)[x] = cuv_has_moved (job, x, y);
  return true;
}
