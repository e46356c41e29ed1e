/* A cell's recent changes of brightness. A light changes its cells in step, however much it changes
 * each, so their trails are proportional. An object reaches one cell after the other. */
#pragma once

#include <math.h>
#include <stdalign.h>

#include "core/image.h"

CUV_BEGIN_DECLS

typedef struct {
  alignas (16) float rise[3]; /* The brightness less its means over 0.08, 0.4 and 2 seconds. */
  float peak; /* The first one's largest size lately. */
} CuvTrail;

/* Ends at 0, because subnormal numbers are slow on a CPU. */
CUV_INLINE float
cuv_faded (float value, float kept)
{
  return fabsf (value) < 1e-6f ? 0 : value * kept;
}

CUV_INLINE CuvTrail
cuv_trail_after (CuvTrail trail, float step, float seconds)
{
  const float spans[3] = { 0.08f, 0.4f, 2 };

  for (int i = 0; i < 3; i++)
    trail.rise[i] = step + cuv_faded (trail.rise[i], spans[i] / (spans[i] + seconds));
  trail.peak = fmaxf (fabsf (trail.rise[0]), cuv_faded (trail.peak, 1 / (1 + seconds)));
  return trail;
}

/* The differences between two means have little noise, so they weigh more. */
CUV_INLINE float
cuv_trail_part (CuvTrail trail, int i)
{
  return i == 0 ? trail.rise[0] : 2 * (trail.rise[i] - trail.rise[i - 1]);
}

/* Whether the shorter trail lies far from the line of the longer. A light that saturates some of
 * its cells needs more room than `noise`, also at the moments when both trails are short. */
CUV_INLINE bool
cuv_are_out_of_step (CuvTrail a, CuvTrail b, float noise)
{
  float aa = 0, bb = 0, ab = 0;

  for (int i = 0; i < 3; i++) {
    const float of_a = cuv_trail_part (a, i), of_b = cuv_trail_part (b, i);

    aa += of_a * of_a;
    bb += of_b * of_b;
    ab += of_a * of_b;
  }

  const float longer = fmaxf (aa, bb), room = fmaxf (noise, 0.4f * fmaxf (a.peak, b.peak));
  return aa * bb - ab * ab > longer * fmaxf (room * room, longer / 10);
}

CUV_END_DECLS
