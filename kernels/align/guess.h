/* What the search hands to the refinement: a few poses, of which one may be right. */
#pragma once

#include "align/pyramid.h"
#include "core/rounding.h"

#define CUV_MAX_GUESSES 32

/* A complex number. A position is counted from the picture's centre, in pixel heights. */
typedef struct {
  float x, y;
} CuvPoint;

/* The reference's position z is at shift + turn * z in the frame. */
typedef struct {
  CuvPoint shift, turn;
  float contrast; /* Gives the frame's detail the strength of the reference's. */
  float noise; /* The usual squared difference of a sample then. */
  /* Brightness: reference - reference_mean = gain * (frame - frame_mean), with a squared error of
   * about `spread`. */
  float reference_mean, frame_mean, gain, spread;
  float variance; /* Of the reference's cells. */
  float score;
  float votes; /* The share of the cells behind that score. */
  float dissent; /* The share of those votes that is strong detail, and differs. */
  float best_score; /* On any level below the search's. */
  float misfit; /* For ranking: lower is better. */
  float overlap; /* The share of the reference's detail that the frame shows. */
} CuvGuess;

typedef struct {
  CuvGuess guess[CUV_MAX_GUESSES];
  int count;
  int ambiguous;
  float noise; /* The lowest of all guesses, so that their scores are on one scale. */
  float score; /* The chosen guess's, over all levels since it was chosen. */
} CuvGuesses;

/* From positions to the samples of one level, and back. */
typedef struct {
  CuvPoint per_unit, centre;
} CuvGrid;

CUV_INLINE CuvPoint
cuv_point (float x, float y)
{
  const CuvPoint point = { x, y };
  return point;
}

/* shift + turn * z */
CUV_INLINE CuvPoint
cuv_move_point (CuvPoint shift, CuvPoint turn, CuvPoint z)
{
  return cuv_point (
      shift.x + (turn.x * z.x - turn.y * z.y), shift.y + (turn.y * z.x + turn.x * z.y));
}

CUV_INLINE CuvPoint
cuv_sample_of (const CuvGrid *grid, CuvPoint z)
{
  return cuv_point (
      grid->centre.x + z.x * grid->per_unit.x, grid->centre.y + z.y * grid->per_unit.y);
}

CUV_INLINE CuvPoint
cuv_position_of (const CuvGrid *grid, float x, float y)
{
  return cuv_point (
      (x - grid->centre.x) / grid->per_unit.x, (y - grid->centre.y) / grid->per_unit.y);
}

/* NaN becomes `low`. */
CUV_INLINE float
cuv_limit (float value, float low, float high)
{
  return value > high ? high : value > low ? value : low;
}

/* A blurred level of the marks of moved.h, or one without data. */
typedef struct {
  CuvLevel level;
  CuvGrid grid;
} CuvMarks;

/* From 1 down to 0 near a mark. */
CUV_INLINE float
cuv_unmarked (const CuvMarks *marks, CuvPoint z)
{
  if (!marks->level.data)
    return 1;

  const CuvPoint at = cuv_sample_of (&marks->grid, z);
  const int x = cuv_clamp ((int) (at.x + 0.5f), 0, marks->level.width - 1),
            y = cuv_clamp ((int) (at.y + 0.5f), 0, marks->level.height - 1);

  return cuv_limit (1 - 25 * marks->level.data[y * marks->level.width + x], 0, 1);
}
