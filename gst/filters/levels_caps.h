/* The caps of cudalevels when it puts out false colour. */
#pragma once

#include "common/video/format.h"

/* As the filter's steps with these names. */
void gst_cuda_levels_widen_caps (GstPadDirection direction, GstCaps *caps);
GstCaps *gst_cuda_levels_choose_output (const GstVideoInfo *in, GstCaps *candidates);

gboolean gst_cuda_levels_can_color (const GstVideoInfo *out);
