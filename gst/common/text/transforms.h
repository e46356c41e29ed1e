/* Properties that describe a warp or a lens. They are read like a kernel. */
#pragma once

#include <glib.h>

#include "warp/warp.h"

#define GST_CUDA_VISION_MAX_NUMBERS 14 /* The most distortion coefficients that OpenCV has. */

typedef struct {
  gint count;
  gdouble value[GST_CUDA_VISION_MAX_NUMBERS]; /* Zeros follow them. */
} GstCudaVisionNumbers;

/* These are GstCudaVisionParseFuncs that return a GstCudaVisionNumbers. */

/* A 2x3 or 3x3 matrix that has an inverse. It becomes 3x3. */
gpointer gst_cuda_vision_parse_transform (const gchar *text, GError **error);
/* x and y of four points, in their order around a convex shape. */
gpointer gst_cuda_vision_parse_corners (const gchar *text, GError **error);
gpointer gst_cuda_vision_parse_camera (const gchar *text, GError **error);
gpointer gst_cuda_vision_parse_distortion (const gchar *text, GError **error);

gboolean gst_cuda_vision_check_camera (const GstCudaVisionNumbers *camera, GError **error);
/* More coefficients than the model has are accepted if they are zeros. */
gboolean gst_cuda_vision_check_distortion (
    const GstCudaVisionNumbers *distortion, CuvLensModel model, GError **error);
