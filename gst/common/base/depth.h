/* Notices GRAY16_LE frames that do not fit the bit-depth property, which clamps them. */
#pragma once

#include "common/video/format.h"
#include "stats/stats.h"

/* For one input. Start from zeros. */
typedef struct {
  gint depth; /* That the rest is about. */
  guint frames;
  gboolean warned;
  CuvStatsState stats;
} GstCudaVisionDepthCheck;

/* Call for each frame. Posts one warning for each bit-depth, and fails with a message in the
 * runner. */
bool gst_cuda_vision_check_depth (GstCudaVisionDepthCheck *self, GstElement *element,
    CuvRunner *runner, const GstVideoInfo *info, const CuvImage *frame);
