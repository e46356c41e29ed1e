/* Exact totals that tell whether a camera is blurred, frozen, covered or blinded, from one pass
 * over a plane of one channel. The Laplacian is (0 1 0; 1 -4 1; 0 1 0), with a reflect-101 border.
 *
 * The plane stays in CUV_SLOT_PREVIOUS for the next call. The scratch memory is left alone, so this
 * can share a runner with cuv_stats. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

enum {
  CUV_SLOT_PREVIOUS = CUV_SLOT_FIRST_FREE
};

typedef struct {
  int dark, bright; /* The lightest value that is dark, and the darkest that is bright. */
} CuvHealthLimits;

typedef struct {
  int64_t laplacian_sum;
  uint64_t laplacian_squares;
  /* The sum of absolute differences from the last call's plane, if that had this size and depth. */
  uint64_t change;
  uint64_t dark, bright;
} CuvHealth;

/* health is in host memory, and complete on return. */
bool cuv_health_c (
    CuvRunner *runner, const CuvHealthLimits *limits, const CuvPlane *src, CuvHealth *health);
bool cuv_health_cuda (
    CuvRunner *runner, const CuvHealthLimits *limits, const CuvPlane *src, CuvHealth *health);

CUV_END_DECLS
