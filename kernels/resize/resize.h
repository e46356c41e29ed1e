/* Resampling by separable filters: across first, then down.
 *
 * At 8 bits the arithmetic is OpenCV's for `linear`, and Pillow's for the filters that widen with
 * the ratio, so the bytes are theirs. `area` and deeper samples are rounded only at the end. All of
 * it is integer, so both versions agree exactly. weights.h has the definitions.
 *
 * Pairs are horizontal, then vertical. */
#pragma once

#include "core/cache.h"
#include "resize/pixels.h"

CUV_BEGIN_DECLS

#define CUV_RESIZE_MAX_ENTRIES 65535

typedef enum {
  CUV_RESIZE_NEAREST,
  CUV_RESIZE_LINEAR,
  CUV_RESIZE_AREA,
  CUV_RESIZE_LINEAR_ANTIALIAS,
  CUV_RESIZE_BICUBIC,
  CUV_RESIZE_LANCZOS,
} CuvResizeMethod;

/* In pixels. `from` lies inside the source, and is treated as if it had been cut out. `to` overlaps
 * the target, and may be larger. The rest of the target is filled. */
typedef struct {
  CuvRect from, to;
} CuvPlacement;

/* Where the samples of a chroma plane lie along one axis. All zeros for any other plane. */
typedef struct {
  int in_halved, out_halved; /* 0 or 1. */
  double in_offset, out_offset; /* From the middle of the sample's pixels, in pixels. */
} CuvSiting;

typedef struct {
  CuvResizeMethod method;
  CuvSiting siting[2];
  CuvSource source;
  CuvTarget target;
} CuvResize;

typedef struct {
  CuvCache weights;
  CuvBuffer placements;
} CuvResizeState;

/* Writes one entry of the target for each of the placements, which are in host memory. */
bool cuv_resize_c (CuvRunner *runner, CuvResizeState *state, const CuvResize *params,
    const CuvPlacement *placements, int count);
bool cuv_resize_cuda (CuvRunner *runner, CuvResizeState *state, const CuvResize *params,
    const CuvPlacement *placements, int count);

CUV_END_DECLS
