/* Exact totals that tell whether a camera is blurred, frozen, covered or blinded, from one pass
 * over a plane of one channel. The Laplacian is (0 1 0; 1 -4 1; 0 1 0), with a reflect-101 border.
 */
#pragma once

#include "core/history.h"

CUV_BEGIN_DECLS

typedef struct {
  CuvHistory previous; /* The last call's plane. */
} CuvHealthState;

typedef struct {
  int dark, bright; /* The lightest value that is dark, and the darkest that is bright. */
} CuvHealthLimits;

typedef struct {
  int64_t laplacian_sum;
  uint64_t laplacian_squares;
  bool follows; /* The state had a plane of this size and depth. */
  uint64_t change; /* If so, the sum of the absolute differences from it. */
  uint64_t dark, bright;
} CuvHealth;

/* health is in host memory, and complete on return. */
bool cuv_health_c (CuvRunner *runner, CuvHealthState *state, const CuvHealthLimits *limits,
    const CuvPlane *src, CuvHealth *health);
bool cuv_health_cuda (CuvRunner *runner, CuvHealthState *state, const CuvHealthLimits *limits,
    const CuvPlane *src, CuvHealth *health);

/* For both versions: `size` bytes for the previous plane, or NULL. */
static inline void *
cuv_health_open (CuvRunner *runner, CuvHealthState *state, const CuvPlane *src, size_t size)
{
  const int layout[] = { src->width, src->height, src->bytes, src->depth, src->shift };
  const CuvKey key[] = { { layout, sizeof layout } };

  return CUV_HISTORY_OPEN (runner, &state->previous, size, key);
}

CUV_END_DECLS
