/* Which way up a stream is, and how to turn it. */
#pragma once

#include <gst/video/video.h>

#include "resize/frame.h"

/* Not for AUTO or CUSTOM. */
CuvTurn gst_cuda_vision_turn (GstVideoOrientationMethod method);

/* Start from zeros. */
typedef struct {
  GstVideoOrientationMethod tagged;
  GstEvent *tag; /* The event that said so, or NULL. */
  gboolean said_upright; /* What downstream has been told in its place. */
} GstCudaVisionOrientation;

void gst_cuda_vision_orientation_clear (GstCudaVisionOrientation *self);
/* For each event on the sink pad. Returns whether the orientation has been set or has changed. */
gboolean gst_cuda_vision_orientation_watch (GstCudaVisionOrientation *self, GstEvent *event);
/* The tag for downstream. If the picture is made `upright` it says so, or players would turn it a
 * second time. */
GstEvent *gst_cuda_vision_orientation_tag (GstCudaVisionOrientation *self, gboolean upright);
