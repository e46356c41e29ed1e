#include "common/base/gaps.h"

/* An encoder keeps all events until its next frame, which may be days away. */
#define LONG_GAP (60 * GST_SECOND)
#define LONG_GAP_STEP (GST_SECOND / 2)

void
gst_cuda_vision_gaps_replace (GstCudaVisionGaps *self, GstPad *src_pad, GstBuffer *frame)
{
  const GstClockTime time = GST_BUFFER_PTS (frame), duration = GST_BUFFER_DURATION (frame),
                     end = GST_CLOCK_TIME_IS_VALID (duration) ? time + duration : time;

  if (!self->open || time < self->start || end < self->announced)
    self->start = time;
  self->open = TRUE;
  if (!GST_CLOCK_TIME_IS_VALID (time))
    return;
  if (time - self->start < LONG_GAP)
    gst_pad_push_event (src_pad, gst_event_new_gap (time, duration));
  else if (end - self->announced >= LONG_GAP_STEP)
    gst_pad_push_event (src_pad, gst_event_new_gap (self->announced, end - self->announced));
  else
    return;
  self->announced = end;
}

void
gst_cuda_vision_gaps_end (GstCudaVisionGaps *self, GstBuffer **frame)
{
  if (self->open) {
    *frame = gst_buffer_make_writable (*frame);
    GST_BUFFER_FLAG_SET (*frame, GST_BUFFER_FLAG_DISCONT);
  }
  self->open = FALSE;
}
