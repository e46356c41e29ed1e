/* Finds a template in a plane of one channel, by the scores of OpenCV's matchTemplate.
 *
 * From the best position down, and on a tie from the first in raster order, each is accepted unless
 * it overlaps an accepted one by more than half of both sides. Positions are ranked by a float32
 * FFT, so scores that differ only by its rounding may swap. The scores of the accepted ones are
 * computed again from exact sums, and those are reported, ordered and held to the threshold. */
#pragma once

#include "core/cache.h"

CUV_BEGIN_DECLS

#define CUV_MATCH_MAX_COUNT 4096

typedef enum {
  CUV_MATCH_SQDIFF,
  CUV_MATCH_SQDIFF_NORMED,
  CUV_MATCH_CCORR,
  CUV_MATCH_CCORR_NORMED,
  CUV_MATCH_CCOEFF_NORMED,
} CuvMetric;

typedef struct {
  CuvMetric metric;
  int max_matches;
  double threshold; /* The worst score to accept. -1 accepts all, whatever the metric. */
} CuvMatching;

/* Of the samples under a window. */
typedef struct {
  int64_t sum;
  uint64_t squares;
  double spread; /* The sum of the squares about the mean. */
} CuvWindowSums;

typedef struct {
  CuvPlane plane;
  CuvWindowSums window;
} CuvTemplate;

typedef struct {
  CuvTemplate tpl;
  CuvCache template_spectrum;
  CuvBuffer sums, squares, array, spectrum; /* Working memory that outlasts the single steps. */
} CuvMatchState;

typedef struct {
  int x, y; /* Of the top left. */
  double score;
} CuvMatch;

/* The plane is in the runner's memory, and has the frames' depth. It must stay there, unchanged,
 * until the next call of this. */
void cuv_match_set_template (CuvMatchState *state, const CuvPlane *plane);

/* Runs on either kind of runner. The template must fit into src. matches is in host memory, has
 * room for max_matches, and is complete on return.
 *
 * scores is NULL, or receives the score of every position at which the template fits, in the
 * runner's memory with tight rows. These have the FFT's rounding. */
bool cuv_match (CuvRunner *runner, CuvMatchState *state, const CuvMatching *params,
    const CuvPlane *src, CuvMatch *matches, int *count, float *scores);

CUV_END_DECLS
