/* Which frame of the reference goes with a frame of the first input. */
#include "base/reference.h"

#define LIVE_PATIENCE GST_SECOND
#define UNKNOWN_DURATION (2 * GST_MSECOND) /* Half of it covers rounding to milliseconds. */

/* Two files that seek to key frames start their running time at different pictures, so after a seek
 * it is stream time that counts. */
static gboolean
time_of (const GstSegment *segment, GstBuffer *buffer, gboolean sought, gint64 *time)
{
  guint64 magnitude = 0;

  if (segment->format != GST_FORMAT_TIME || !GST_BUFFER_PTS_IS_VALID (buffer))
    return FALSE;

  const gint sign = (sought ? gst_segment_to_stream_time_full : gst_segment_to_running_time_full) (
      segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer), &magnitude);
  *time = (sought && segment->rate < 0 ? -sign : sign) * (gint64) magnitude;
  return sign != 0;
}

static GstClockTime
duration_of (GstBuffer *buffer, const GstVideoInfo *info)
{
  if (info->fps_n > 0)
    return gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n);
  return GST_BUFFER_DURATION (buffer);
}

/* Negative if the reference's frame comes before this one, positive if after, else 0. */
static gint
compare_times (GstCudaVisionRefPad *self, GstBuffer *frame, const GstVideoInfo *info)
{
  const gboolean sought = g_atomic_int_get (&self->flow.sought);
  gint64 ours, theirs;

  if (self->pairing == GST_CUDA_VISION_PAIRING_INDEX ||
      !time_of (&self->sink_pad->segment, frame, sought, &ours) ||
      !time_of (&self->frames.segment, self->frames.buffer, sought, &theirs))
    return 0;

  const GstClockTime shorter =
      MIN (duration_of (frame, info), duration_of (self->frames.buffer, &self->frames.info));
  const gint64 reach =
      (gint64) (GST_CLOCK_TIME_IS_VALID (shorter) ? shorter : UNKNOWN_DURATION) / 2;
  return (theirs - ours > reach) - (theirs != ours && ours - theirs >= reach);
}

GstClockTime
gst_cuda_vision_ref_pad_deadline (GstCudaVisionRefPad *self, GstBuffer *frame)
{
  gint64 time;

  /* To go on without a frame would put all later indices out of step. */
  if (self->pairing == GST_CUDA_VISION_PAIRING_INDEX ||
      !time_of (&self->sink_pad->segment, frame, FALSE, &time))
    return GST_CLOCK_TIME_NONE;
  return self->frames.stalled ? 0 : MAX (time, 0) + LIVE_PATIENCE;
}

GstCudaVisionVerdict
gst_cuda_vision_ref_pad_pair (
    GstCudaVisionRefPad *self, GstBuffer *frame, const GstVideoInfo *info, gboolean timeout)
{
  struct GstCudaVisionRefPadFrames *frames = &self->frames;

  if (g_atomic_int_compare_and_exchange (&self->flow.flushed, TRUE, FALSE))
    frames->waiting = FALSE;

  GstBuffer *next = frames->waiting ? NULL : gst_aggregator_pad_pop_buffer (self->pad);
  if (next) {
    gst_clear_buffer (&frames->buffer);
    frames->buffer = next;
    frames->info = frames->next_info;
    frames->segment = self->pad->segment;
    frames->waiting = TRUE;
  }
  frames->stalled = timeout && !next;

  const gboolean ended = g_atomic_int_get (&self->flow.ended),
                 moving = g_atomic_int_get (&self->flow.moving);
  if (ended && !moving && frames->buffer) {
    frames->waiting = FALSE;
    frames->unpaired = 0;
    return GST_CUDA_VISION_PAIRED;
  }
  if (!frames->waiting)
    return ended || timeout ? GST_CUDA_VISION_UNPAIRED : GST_CUDA_VISION_UNDECIDED;

  const gint order = compare_times (self, frame, info);
  frames->waiting = order > 0;
  frames->unpaired += order < 0;
  if (order == 0)
    return GST_CUDA_VISION_PAIRED;
  /* A first frame from the future may yet turn out to be the only one. */
  return order > 0 && (moving || timeout) ? GST_CUDA_VISION_UNPAIRED : GST_CUDA_VISION_UNDECIDED;
}

void
gst_cuda_vision_ref_pad_release (GstCudaVisionRefPad *self)
{
  if (!self->frames.waiting && g_atomic_int_get (&self->flow.moving))
    gst_clear_buffer (&self->frames.buffer);
}
