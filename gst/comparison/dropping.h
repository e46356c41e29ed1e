/* What GstBaseTransform does with QoS events, for an element that is not one. */
#pragma once

#include <gst/gst.h>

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
