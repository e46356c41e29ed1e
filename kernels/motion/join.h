/* From scores to the mask, in three passes over windows of 3x3 cells. The first keeps the cells
 * that their neighbours support, next to a solid one. The other two dilate and erode, which closes
 * small gaps. The edges of the picture repeat. */
#pragma once

#include "motion/compare.h"

#define CUV_JOIN_PASSES 3
#define CUV_LEAST_SCORE 20

/* What a cell adds to the sum of a window: its score, and above the sum of those whether it is
 * solid. */
CUV_INLINE int
cuv_join_term (int value)
{
  return value % CUV_SOLID + value / CUV_SOLID * 1024;
}

CUV_INLINE uint8_t
cuv_join_pass (int pass, int own, int sum)
{
  if (pass == 0)
    return own % CUV_SOLID >= CUV_LEAST_SCORE && sum % 1024 >= 9 * CUV_LEAST_SCORE && sum >= 1024;
  return pass == 1 ? sum > 0 : sum == 9;
}

/* After the last read of the scene's frames. */
CUV_INLINE void
cuv_count_frame (const CuvMotionJob *job)
{
  CuvMotionScene *scene = job->scene;
  /* It stops growing, but stays odd and even in turn. */
  const int next = scene->frames < 1 << 20 ? scene->frames + 1 : scene->frames - 1;

  scene->frames = cuv_is_new_scene (job, scene) ? 0 : next;
}
