/* Median: each sample becomes the middle one of the size x size samples of its channel around it.
 * Borders are replicated. Exact; the same as OpenCV's medianBlur.
 *
 * Planes have 8-bit samples and one or two channels. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

#define CUV_MEDIAN_MAX_SIZE 7

typedef struct {
  int size; /* Odd, 3 to CUV_MEDIAN_MAX_SIZE. */
  CuvChroma chroma;
} CuvMedian;

bool cuv_median_c (
    CuvRunner *runner, const CuvMedian *params, const CuvImage *src, const CuvImage *dst);
bool cuv_median_cuda (
    CuvRunner *runner, const CuvMedian *params, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
