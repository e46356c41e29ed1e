/* Levels: the curve of curve.h on each channel of gray or RGB. Alpha is copied. For YUV the curve
 * is on the luma, and chroma follows as in relight/chroma.h. */
#pragma once

#include "core/cache.h"
#include "levels/curve.h"
#include "relight/chroma.h"

CUV_BEGIN_DECLS

typedef struct {
  CuvCurve curve;
  /* In the runner's memory, with the source's format and size. Either may have no planes. */
  CuvImage dark, flat;
  bool yuv;
  CuvSites sites; /* For YUV. */
} CuvLevels;

typedef struct {
  CuvCache tables;
} CuvLevelsState;

bool cuv_levels_c (CuvRunner *runner, CuvLevelsState *state, const CuvLevels *params,
    const CuvImage *src, const CuvImage *dst);
bool cuv_levels_cuda (CuvRunner *runner, CuvLevelsState *state, const CuvLevels *params,
    const CuvImage *src, const CuvImage *dst);

/* The mean of a channel, counted in the order of memory, of an image on the host. */
double cuv_channel_mean (const CuvImage *image, int channel);

CUV_END_DECLS
