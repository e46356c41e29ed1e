/* Boxes for the operations on regions. */
#pragma once

#include "check.h"

/* Inside the case's frame: anything, a sliver, a small box or the whole frame. */
static inline CuvRect
pick_box (Check *check)
{
  static const int limits[] = { 2, 20, 20, 100, CUV_MAX_SIDE, CUV_MAX_SIDE };
  const int widest = CHECK_ONE_OF (check, limits), tallest = CHECK_ONE_OF (check, limits);
  const int width = check_pick (check, 1, MIN (widest, check->width)),
            height = check_pick (check, 1, MIN (tallest, check->height));

  if (check_pick (check, 0, 30) == 0)
    return (CuvRect){ 0, 0, check->width, check->height };
  return (CuvRect){ check_pick (check, 0, check->width - width),
    check_pick (check, 0, check->height - height), width, height };
}

#define PEOPLE 16

/* For the benchmark: standing people, from a sixth to a third of the frame's height. */
static inline CuvRect
person (const Check *check, int i)
{
  const int height = MAX (check->height * (15 + i * 7 % PEOPLE) / 90, 1),
            width = CLAMP (height * 2 / 5, 1, check->width);

  return (CuvRect){ (check->width - width) * i / (PEOPLE - 1),
    (check->height - height) * (i * 5 % PEOPLE) / (PEOPLE - 1), width, height };
}
