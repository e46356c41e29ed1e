/* Which way up a stream is, and how to turn it. */
#pragma once

#include <gst/video/video.h>

#include "resize/frame.h"

/* Not for AUTO or CUSTOM. */
CuvTurn gst_cuda_vision_turn (GstVideoOrientationMethod method);

/* Whether a tag event has an orientation. */
gboolean gst_cuda_vision_read_orientation (GstEvent *event, GstVideoOrientationMethod *method);
/* Takes such an event. Returns one that says that the picture is upright, so that players do not
 * turn it a second time. */
GstEvent *gst_cuda_vision_mark_upright (GstEvent *event);
