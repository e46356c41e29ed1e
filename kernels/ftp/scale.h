/* The automatic range of heights that a picture shows. */
#pragma once

#include "ftp/surface.h"

CUV_BEGIN_DECLS

/* The heights at the ends of a view's range. They differ. */
typedef struct {
  double low, high;
} CuvScale;

/* Widens a scale at once to hold a frame's heights, and narrows it slowly. Start from zeros.
 *
 * With `trim`, spikes do not count. The ends are then percentiles, moved out by an eighth of their
 * distance if there are such heights. They leave out 0.1% of the pixels at each end, or 5% if those
 * have a low confidence. So a small object still gets its colours. */
void cuv_follow_heights (
    CuvScale *scale, const CuvSurface *params, const CuvSurvey *survey, bool trim);

CUV_END_DECLS
