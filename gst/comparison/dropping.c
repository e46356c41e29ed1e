#include "comparison/dropping.h"

#define FULL_QUALITY 1000000

void
gst_cuda_vision_qos_reset (GstCudaVisionQos *self, GstElement *element)
{
  GST_OBJECT_LOCK (element);
  self->state = (struct GstCudaVisionQosState){ 0 };
  GST_OBJECT_UNLOCK (element);
}

void
gst_cuda_vision_qos_update (GstCudaVisionQos *self, GstElement *element, GstEvent *event)
{
  GstClockTimeDiff lateness;
  GstClockTime time;

  GST_OBJECT_LOCK (element);
  gst_event_parse_qos (event, NULL, &self->state.proportion, &lateness, &time);
  self->state.late_until = GST_CLOCK_TIME_IS_VALID (time) ? time + lateness : 0;
  GST_OBJECT_UNLOCK (element);
}

gboolean
gst_cuda_vision_qos_admit (
    GstCudaVisionQos *self, GstElement *element, const GstSegment *segment, GstBuffer **buffer)
{
  const GstClockTime pts = GST_BUFFER_PTS (*buffer);
  const GstClockTime time = self->enabled && segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts)
      : GST_CLOCK_TIME_NONE;

  GST_OBJECT_LOCK (element);
  const gboolean late = time < self->state.late_until;
  ++*(late ? &self->state.dropped : &self->state.processed);
  const struct GstCudaVisionQosState state = self->state;
  self->state.discont = late;
  GST_OBJECT_UNLOCK (element);

  if (late) {
    GstMessage *message = gst_message_new_qos (GST_OBJECT (element), TRUE, time,
        gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts), pts,
        GST_BUFFER_DURATION (*buffer));

    gst_message_set_qos_values (
        message, GST_CLOCK_DIFF (time, state.late_until), state.proportion, FULL_QUALITY);
    gst_message_set_qos_stats (message, GST_FORMAT_BUFFERS, state.processed, state.dropped);
    gst_element_post_message (element, message);
  } else if (state.discont) {
    *buffer = gst_buffer_make_writable (*buffer);
    GST_BUFFER_FLAG_SET (*buffer, GST_BUFFER_FLAG_DISCONT);
  }
  return !late;
}
