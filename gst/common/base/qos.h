/* Dropping the frames that would reach the sink late. Only a live stream loses any. */
#pragma once

#include <gst/gst.h>

/* Whether a QoS event asks for frames to be dropped. */
gboolean gst_cuda_vision_qos_is_late (GstEvent *event);
gboolean gst_cuda_vision_upstream_is_live (GstPad *sink_pad);
