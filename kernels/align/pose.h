/* How a picture has moved, and the steady path of a camera that shakes. All on the host. */
#pragma once

#include "core/image.h"

CUV_BEGIN_DECLS

/* A picture is turned and scaled about its centre, and then shifted. */
typedef struct {
  double x, y; /* In pixels. */
  double angle; /* In radians, clockwise on the screen. */
  double scale;
} CuvPose;

#define CUV_UNMOVED ((CuvPose){ 0, 0, 0, 1 })

typedef struct {
  int width, height;
  double shape; /* A pixel's width over its height. */
} CuvCanvas;

/* The 3x3 matrix from a pixel to where it has moved. */
void cuv_pose_matrix (CuvPose pose, const CuvCanvas *canvas, double matrix[9]);
CuvPose cuv_pose_inverse (CuvPose pose, const CuvCanvas *canvas);
/* The share of the picture that is still on the canvas after the move. */
double cuv_pose_coverage (CuvPose pose, const CuvCanvas *canvas);

/* The last frame against the camera's path, after one smoothing and after two. */
typedef struct {
  CuvPose once, twice;
} CuvPath;

#define CUV_NEW_PATH ((CuvPath){ CUV_UNMOVED, CUV_UNMOVED })

/* Takes a frame's pose against the frame before, and returns its pose against the steady path. That
 * is the camera's path after two moving means, which each keep `smoothing` of their last value. */
CuvPose cuv_steady (CuvPath *path, CuvPose step, double smoothing, const CuvCanvas *canvas);

CUV_END_DECLS
