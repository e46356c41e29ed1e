/* The picture that is nearest to a, of those that a reference b allows. A sample may have any value
 * between the lowest and the highest of its channel in b, within `radius` samples each way. */
#pragma once

#include "median/median.h"

CUV_BEGIN_DECLS

#define CUV_MAX_SLACK (CUV_MEDIAN_MAX_SIZE / 2)

typedef struct {
  CuvMedianState low, high;
  CuvBuffer bounds;
} CuvSlackState;

/* The radius is at least 1. *nearest lasts until the next call with this state. */
bool cuv_nearest_allowed (CuvRunner *runner, CuvSlackState *state, int radius, const CuvImage *a,
    const CuvImage *b, CuvImage *nearest);

CUV_END_DECLS
