/* Dropping the frames that would reach the sink late. Only a live stream loses any. */
#pragma once

#include <gst/gst.h>

/* Whether a QoS event asks for frames to be dropped. */
gboolean gst_cuda_vision_qos_is_late (GstEvent *event);
gboolean gst_cuda_vision_upstream_is_live (GstPad *sink_pad);

/* What GstBaseTransform does with those events, for an element that is not one. */
typedef struct {
  gboolean enabled;

  /* Under the object lock. */
  struct GstCudaVisionQosState {
    GstClockTime late_until; /* Running times below this are late. */
    gdouble proportion;
    guint64 processed, dropped;
    gboolean discont;
  } state;
} GstCudaVisionQos;

void gst_cuda_vision_qos_reset (GstCudaVisionQos *self, GstElement *element);
void gst_cuda_vision_qos_update (GstCudaVisionQos *self, GstElement *element, GstEvent *event);
/* Whether to go on with a frame. One that is late is reported on the bus, and the next that is not
 * is marked as a discontinuity. */
gboolean gst_cuda_vision_qos_admit (
    GstCudaVisionQos *self, GstElement *element, const GstSegment *segment, GstBuffer **buffer);
