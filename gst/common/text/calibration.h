/* The YAML files in which OpenCV and ROS save a camera's calibration. */
#pragma once

#include "common/text/transforms.h"

typedef struct {
  gint width, height; /* Of the pictures that it was made from. */
  CuvLensModel model; /* CUV_LENS_NONE if the file names none. */
  GstCudaVisionNumbers camera, distortion;
} GstCudaVisionCalibration;

/* Changes the text, which has a NUL after `length` bytes. */
gboolean gst_cuda_vision_parse_calibration (
    gchar *text, gsize length, GstCudaVisionCalibration *calibration, GError **error);
/* A GstCudaVisionParseFunc that returns a GstCudaVisionCalibration. */
gpointer gst_cuda_vision_read_calibration (const gchar *path, GError **error);
