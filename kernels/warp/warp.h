/* Warps: each output sample is interpolated at the position in the input that a matrix, and then a
 * lens model, give for it. Whole coordinates are pixel centres, and chroma stays on its sites.
 * Positions are floats, as in OpenCV's maps. Both versions give the same bytes. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

typedef enum {
  CUV_WARP_NEAREST,
  CUV_WARP_LINEAR,
  CUV_WARP_BICUBIC, /* OpenCV's, with a = -0.75. */
} CuvWarpMethod;

typedef enum {
  CUV_LENS_NONE,
  CUV_LENS_STANDARD,
  CUV_LENS_FISHEYE,
} CuvLensModel;

typedef struct {
  CuvLensModel model;
  double camera[9]; /* OpenCV's camera matrix. */
  double distortion[8]; /* In OpenCV's order, padded with zeros. */
  double zoom; /* Scales the focal lengths of the undistorted picture. */
} CuvLens;

typedef struct {
  double to_source[9]; /* By rows: from an output pixel to the undistorted input. */
  CuvLens lens;
  CuvWarpMethod method;
  CuvBorder border; /* Reflect101, replicate, or CUV_BORDER_ZERO for `fill`. */
  int fill[CUV_MAX_PLANES][4];
  bool halved[2], cosited[2]; /* As in CuvColor, for the planes after the first. */

  /* With planes, it has the output's size and format. A sample whose position is over half a sample
   * outside the input is copied from it. */
  CuvImage backdrop;
  /* If set, an interpolated value v, but not alpha, becomes gain * v + offset[plane]. */
  bool relights;
  float gain, offset[CUV_MAX_PLANES];
} CuvWarp;

bool cuv_warp_c (
    CuvRunner *runner, const CuvWarp *params, const CuvImage *src, const CuvImage *dst);
bool cuv_warp_cuda (
    CuvRunner *runner, const CuvWarp *params, const CuvImage *src, const CuvImage *dst);

/* Changes a box in the input to the pixels around what becomes of it in an output of this size, cut
 * to that. Returns whether anything is left. */
bool cuv_warp_box (const CuvWarp *params, int width, int height, CuvRect *box);
/* From a position in the output to the one in the input. */
void cuv_warp_source_point (const CuvWarp *params, double *x, double *y);

CUV_END_DECLS
