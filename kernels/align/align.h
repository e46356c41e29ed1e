/* Finds a frame's pose against a reference, from their pyramids.
 *
 * A search over all shifts, angles and scales on a small level gives a few guesses (search.h).
 * Robust Gauss-Newton steps improve them from level to level (cells.h), and the worse ones drop out
 * (step.h). Both versions give the same bits. */
#pragma once

#include "align/pose.h"
#include "align/pyramid.h"
#include "core/cache.h"

CUV_BEGIN_DECLS

/* A smaller region has no pose. */
#define CUV_ALIGN_MIN_SIDE 24
#define CUV_ALIGN_STAGES 2

typedef enum {
  CUV_ALIGN_TRANSLATION,
  CUV_ALIGN_RIGID,
  CUV_ALIGN_SIMILARITY,
} CuvAlignModel;

typedef struct {
  CuvCanvas canvas;
  int depth;
  CuvRect region; /* The part of the reference to look for. */
  CuvAlignModel model;
  double max_shift; /* A share of each side. */
  double max_angle; /* In radians. */
  double max_scale; /* From 1 / this to this. */
  float *marks; /* From cuv_align_mark for the reference, or NULL. */
} CuvAlign;

typedef struct {
  CuvPose pose;
  /* The correlation of the two pictures' detail. Each small cell that has any detail counts alike.
   * Strong detail that differs counts twice, which sets another part with the same outline apart.
   */
  double score;
  /* The plain correlation on the level where it is highest, which parallax and a codec lower less.
   */
  double best_score;
  bool is_flat; /* The reference shows at most noise. */
  bool ambiguous; /* Another pose fits almost as well. */
  double gain, offset; /* The reference is about gain * frame + offset. */
  double tolerance; /* A squared difference from that which is still usual. */
} CuvAlignment;

typedef struct {
  CuvCache views[CUV_ALIGN_STAGES];
  CuvBuffer table; /* Views on their way from the host. */
  CuvBuffer guesses;
} CuvAlignState;

/* False for a search that is too large to run: a small or narrow region with a wide range. */
bool cuv_align_is_possible (const CuvAlign *params);

/* `found` is in host memory, and complete on return. */
bool cuv_align (CuvRunner *runner, CuvAlignState *state, const CuvAlign *params, float *reference,
    float *frame, CuvAlignment *found);

/* Finds the parts of the frame that do not follow its pose, for when it is the next reference. */
size_t cuv_align_marks_size (const CuvCanvas *canvas);
bool cuv_align_mark (CuvRunner *runner, const CuvCanvas *canvas, float *reference, float *frame,
    const CuvAlignment *found, float *marks);

CUV_END_DECLS
