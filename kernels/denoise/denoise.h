/* Removes noise from each colour component by itself, in three steps. Alpha is copied. Both
 * versions give the same bytes.
 *
 * estimate.h   A sample of the picture gives the noise, and the change of exposure.
 * temporal.h   A recursive mean, which gives way in the cells of 4x4 samples that have changed.
 * bilateral.h  A bilateral filter, as strong as the noise that the mean has left. */
#pragma once

#include "core/history.h"

CUV_BEGIN_DECLS

#define CUV_DENOISE_MAX_SIZE 31
#define CUV_DENOISE_MAX_STRENGTH 4

typedef struct {
  double noise; /* Its deviation in code values, or -1 to estimate that. */
  double temporal, spatial; /* 1 is usual, and 0 leaves the step out. One must be above 0. */

  /* As in OpenCV's bilateralFilter. Each may be 0. The time grows with the square of the size. */
  int size; /* Odd. 0 follows sigma_space, or is a fast 5x5 window if that is 0 too. */
  double sigma_color; /* 0 follows the noise. */
  double sigma_space;
} CuvDenoise;

typedef struct {
  CuvHistory history;
  CuvBuffer lone_estimates; /* Without a history. */
  CuvBuffer between; /* The temporal step's output. */
  CuvCache color_weights;
} CuvDenoiseState;

/* On either kind of runner. */
bool cuv_denoise (CuvRunner *runner, CuvDenoiseState *state, const CuvDenoise *params,
    const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
