/* Marks what has moved between two frames in another way than the camera. The next pose is found
 * without those parts, so an object cannot take over, however much detail it has. */
#pragma once

#include "align/cells.h"

CUV_BEGIN_DECLS

/* All on level 1. */
typedef struct {
  CuvLevel frame, before;
  float to_before[6];
  float gain, offset; /* From the frame's values to those before. */
  float tolerance; /* The squared difference that noise and light explain. */
} CuvMoved;

/* `marks` has 8 bits and the level's size. It becomes 1 or 0. */
bool cuv_mark_moved_c (CuvRunner *runner, const CuvMoved *job, const CuvPlane *marks);
bool cuv_mark_moved_cuda (CuvRunner *runner, const CuvMoved *job, const CuvPlane *marks);

CUV_INLINE bool
cuv_has_moved (const CuvMoved *job, int x, int y)
{
  const float *m = job->to_before;
  const CuvPoint at = cuv_point (
      m[0] * (float) x + m[1] * (float) y + m[2], m[3] * (float) x + m[4] * (float) y + m[5]);
  const CuvPoint inside = cuv_inside (&job->before, at);
  const int width = job->frame.width;

  if (inside.x != at.x || inside.y != at.y || x < 1 || y < 1 || x > width - 2 ||
      y > job->frame.height - 2)
    return false;

  const float *own = job->frame.data + y * width + x;
  const float error = job->gain * *own + job->offset - cuv_cubic_sample (&job->before, at);
  const float across = fabsf (own[1] - *own) + fabsf (own[-1] - *own),
              down = fabsf (own[width] - *own) + fabsf (own[-width] - *own);

  return error * error > job->tolerance + 0.02f * (across * across + down * down);
}

CUV_END_DECLS
