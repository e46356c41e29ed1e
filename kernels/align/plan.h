/* The sizes of the searches, and the passes after each. */
#pragma once

#include "align/align.h"
#include "align/cells.h"
#include "align/search.h"

#define CUV_MAX_PASSES 48

typedef struct {
  int level;
  double angle_step, scale_step; /* The second is a logarithm. */
  CuvSearch search; /* Without its pointers. */
  bool last;
} CuvStage;

/* Returns how many stages there are, or 0 if they would be too large. */
int cuv_plan_stages (const CuvAlign *params, CuvStage stages[CUV_ALIGN_STAGES]);
CuvView cuv_plan_view (const CuvAlign *params, const CuvStage *stage, int index);
void cuv_plan_sources (const CuvAlign *params, CuvStage *stage, float *reference, float *frame);
/* Returns their number. */
int cuv_plan_passes (
    const CuvAlign *params, const CuvStage *stage, float *reference, float *frame, CuvPass *passes);
