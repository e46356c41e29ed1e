/* The debug log's line for each copy between the host and the GPU. */
#pragma once

#include <gst/gst.h>

#define GST_CUDA_VISION_WRITTEN_BY_CPU "because the CPU wrote the input frame"

/* `cause` completes "Uploading 100 bytes ...". With a direction, the line ends in the elements on
 * that side, among which is the one that read or wrote the frame. `element` may be NULL. */
void gst_cuda_vision_log_transfer (
    GstElement *element, gboolean upload, gsize size, const gchar *cause, GstPadDirection side);
