/* Finds where a picture differs from the background that it has learnt. Both versions agree
 * exactly.
 *
 * cells.h    The picture is reduced to cells, each with a luma and two colour differences.
 * light.h    Medians over the cells give the change of light, and the noise.
 * compare.h  Each cell gets a score.
 * learn.h    And it learns.
 * join.h     Scores become a mask, whose blobs are the result.
 * view.h     The mask or the background as a picture. */
#pragma once

#include "blobs/blobs.h"
#include "core/history.h"

CUV_BEGIN_DECLS

#define CUV_MOTION_MAX_BOXES 1024

typedef struct {
  bool rgb; /* With green in the middle. Otherwise YUV or gray. */
  int black; /* The code value. */
  double threshold; /* In code values, or 0 to follow each cell's noise. */
  double learning_time; /* In seconds, above 0. */
  double elapsed; /* Since the last frame. */
  int min_area; /* In pixels. */
  const uint8_t *ignored; /* In the runner's memory, 1 for each cell to leave out. Or NULL. */
} CuvMotion;

typedef struct {
  CuvRect box;
  int area; /* Of the changed cells in it, in pixels. */
} CuvMotionBox;

typedef struct {
  int count;
  CuvMotionBox boxes[CUV_MOTION_MAX_BOXES]; /* Largest first. */
} CuvMotionList;

typedef struct {
  CuvHistory history;
  CuvBuffer mask;
  CuvBlobsState blobs;
  void *model; /* The history's content, until the next call or a move. */
  bool swapped;
} CuvMotionState;

typedef enum {
  CUV_MOTION_MASK, /* Full scale on 0, in the first channel only. */
  CUV_MOTION_BACKGROUND, /* All but alpha. */
} CuvMotionView;

/* The side of a cell, in pixels. */
int cuv_motion_side (int width, int height);

/* These run on either kind of runner. *found is in host memory, and complete on return. */
bool cuv_motion (CuvRunner *runner, CuvMotionState *state, const CuvMotion *params,
    const CuvImage *src, CuvMotionList *found);
/* After cuv_motion, with the same parameters and picture. */
bool cuv_motion_view (CuvRunner *runner, CuvMotionState *state, const CuvMotion *params,
    CuvMotionView view, const CuvImage *src, const CuvImage *dst);

CUV_END_DECLS
