/* Otsu's threshold: the lowest level that maximises the variance between the samples up to it and
 * those above it. A flat plane has 0, as in OpenCV. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* `below` samples with the sum `below_sum` are up to the level. No product meets a sum here, so no
 * compiler fuses them, and both versions round alike. */
CUV_INLINE double
cuv_otsu_score (uint64_t below, uint64_t below_sum, uint64_t count, uint64_t sum)
{
  if (below == 0 || below == count)
    return 0;

  const double gap =
      (double) (sum - below_sum) / (double) (count - below) - (double) below_sum / (double) below;
  return gap * gap * (double) (below * (count - below));
}

/* *threshold is in the runner's memory. These take no scratch memory. */
bool cuv_otsu_c (CuvRunner *runner, const CuvPlane *src, int *threshold);
bool cuv_otsu_cuda (CuvRunner *runner, const CuvPlane *src, int *threshold);

CUV_END_DECLS
