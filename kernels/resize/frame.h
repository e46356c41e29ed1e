/* Resizing a whole frame: cut out, turn, scale, and fit into the output. */
#pragma once

#include "resize/resize.h"

CUV_BEGIN_DECLS

#define CUV_MIN_CROP_FRACTION 0.2 /* The enlarged picture's sides must fit an int. */

typedef enum {
  CUV_FIT_STRETCH,
  CUV_FIT_LETTERBOX, /* Rounded as YOLO does. */
  CUV_FIT_CROP, /* Rounded as torchvision's Resize and CenterCrop do. */
} CuvFit;

/* Where a picture of width x height goes in an output. `width` is counted in pixels of the output's
 * shape. With CUV_FIT_CROP, the output shows `crop_fraction` of the side that fits. */
CuvRect cuv_fit (
    CuvFit fit, double crop_fraction, double width, double height, const int output[2]);

/* The axes are swapped first. Then the result is mirrored. */
typedef struct {
  bool transposed, mirrored[2];
} CuvTurn;

typedef struct {
  CuvResizeMethod method;
  CuvRect crop; /* In the input, before the turn. */
  CuvTurn turn;
  CuvRect to;
  bool halved[2], cosited[2]; /* As in CuvColor, for the planes after the first. */
  int fill[CUV_MAX_PLANES][CUV_MAX_CHANNELS];
} CuvResizeFrame;

typedef struct {
  CuvResizeState plane[CUV_MAX_PLANES];
} CuvResizeFrameState;

/* Every channel is resized by itself, alpha too. */
bool cuv_resize_frame (CuvRunner *runner, CuvResizeFrameState *state, const CuvResizeFrame *params,
    const CuvImage *src, const CuvImage *dst);

/* The pixels around what becomes of a box inside the crop. They may lie outside the output. */
CuvRect cuv_resize_box (const CuvResizeFrame *params, CuvRect box);
/* From a position in the output to the one in the input. Pixel i covers i to i + 1. */
void cuv_resize_source_point (const CuvResizeFrame *params, double *x, double *y);

CUV_END_DECLS
