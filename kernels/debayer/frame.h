/* Demosaicing of a rectangle of a frame, to RGB or YUV. */
#pragma once

#include "convert/convert.h"
#include "debayer/debayer.h"

CUV_BEGIN_DECLS

typedef struct {
  CuvDebayer debayer;
  CuvRect region;
  bool converts; /* The output is not full-range RGB, but is made from that. */
  CuvConvert from_rgb, to_black;
} CuvDebayerFrame;

typedef struct {
  CuvBuffer rgb;
} CuvDebayerFrameState;

/* The pattern is the whole frame's. The depth of `out` replaces the settings' out_depth. */
void cuv_debayer_frame_plan (
    CuvDebayerFrame *params, CuvDebayerSettings settings, CuvRect region, const CuvColor *out);

/* Runs on either kind of runner. The region is treated as the whole mosaic, and the rest of dst,
 * which has a plane for each component, becomes opaque black. */
bool cuv_debayer_frame (CuvRunner *runner, CuvDebayerFrameState *state,
    const CuvDebayerFrame *params, const CuvPlane *src, const CuvImage *dst);

CUV_END_DECLS
