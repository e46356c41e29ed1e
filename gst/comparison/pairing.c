/* Which frame of the reference goes with a frame of the first input. */
#include "comparison/reference_pad.h"

#define LIVE_PATIENCE GST_SECOND
#define UNKNOWN_DURATION (2 * GST_MSECOND) /* Half of it covers rounding to milliseconds. */

/* A frame or a gap, with what is needed to read its time. */
typedef struct {
  GstBuffer *buffer;
  const GstVideoInfo *info;
  const GstSegment *segment;
} Entry;

gboolean
gst_cuda_vision_is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0;
}

/* A gap has the time of the last frame that it stands for. */
static GstClockTime
pts_of (const Entry *entry, GstClockTime frame_duration)
{
  const GstClockTime duration = GST_BUFFER_DURATION (entry->buffer);
  const gboolean long_gap = gst_cuda_vision_is_gap (entry->buffer) && entry->segment->rate > 0 &&
      GST_CLOCK_TIME_IS_VALID (duration) && duration > frame_duration;

  return GST_BUFFER_PTS (entry->buffer) + (long_gap ? duration - frame_duration : 0);
}

/* Two files that seek to key frames start their running time at different pictures, so after a seek
 * it is stream time that counts. */
static gboolean
time_of (const GstSegment *segment, GstClockTime pts, gboolean sought, gint64 *time)
{
  guint64 magnitude = 0;

  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (pts))
    return FALSE;

  const gint sign = (sought ? gst_segment_to_stream_time_full : gst_segment_to_running_time_full) (
      segment, GST_FORMAT_TIME, pts, &magnitude);
  *time = (sought && segment->rate < 0 ? -sign : sign) * (gint64) magnitude;
  return sign != 0;
}

gboolean
gst_cuda_vision_ref_pad_time (
    GstCudaVisionRefPad *self, GstAggregatorPad *pad, GstBuffer *buffer, gint64 *time)
{
  return time_of (
      &pad->segment, GST_BUFFER_PTS (buffer), gst_cuda_vision_flow_get (&self->flow).sought, time);
}

GstClockTime
gst_cuda_vision_frame_duration (GstBuffer *buffer, const GstVideoInfo *info)
{
  if (info->fps_n > 0)
    return gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n);
  return GST_BUFFER_DURATION (buffer);
}

gboolean
gst_cuda_vision_ref_pad_was_flushed (GstCudaVisionRefPad *self)
{
  GstCudaVisionFlowState *flow = gst_cuda_vision_flow_lock (&self->flow);
  const gboolean flushed = flow->flushed;

  flow->flushed = FALSE;
  gst_cuda_vision_flow_unlock (&self->flow);
  return flushed;
}

/* Negative if the reference's entry comes before the frame, positive if after, else 0. */
static gint
compare_times (GstCudaVisionRefPad *self, const Entry *frame, const Entry *reference)
{
  const gboolean sought = gst_cuda_vision_flow_get (&self->flow).sought;
  const GstClockTime shorter = MIN (gst_cuda_vision_frame_duration (frame->buffer, frame->info),
      gst_cuda_vision_frame_duration (reference->buffer, reference->info));
  const GstClockTime duration = GST_CLOCK_TIME_IS_VALID (shorter) ? shorter : UNKNOWN_DURATION;
  const gint64 reach = (gint64) duration / 2;
  gint64 ours, theirs;

  if (self->pairing == GST_CUDA_VISION_PAIRING_INDEX ||
      !time_of (frame->segment, pts_of (frame, duration), sought, &ours) ||
      !time_of (reference->segment, pts_of (reference, duration), sought, &theirs))
    return 0;
  return (theirs - ours > reach) - (theirs != ours && ours - theirs >= reach);
}

GstClockTime
gst_cuda_vision_ref_pad_deadline (GstCudaVisionRefPad *self, GstBuffer *frame)
{
  gint64 time;

  /* To go on without a frame would put all later indices out of step. */
  if (self->pairing == GST_CUDA_VISION_PAIRING_INDEX ||
      !time_of (&self->sink_pad->segment, GST_BUFFER_PTS (frame), FALSE, &time))
    return GST_CLOCK_TIME_NONE;
  return self->frames.stalled ? 0 : MAX (time, 0) + LIVE_PATIENCE;
}

static GstCudaVisionVerdict
pass_gap (GstCudaVisionRefPad *self, const Entry *frame, const Entry *gap)
{
  const gint order =
      self->pairing == GST_CUDA_VISION_PAIRING_INDEX ? -1 : compare_times (self, frame, gap);

  if (order <= 0)
    gst_aggregator_pad_drop_buffer (self->pad);
  return order < 0 ? GST_CUDA_VISION_UNDECIDED : GST_CUDA_VISION_UNPAIRED;
}

GstCudaVisionVerdict
gst_cuda_vision_ref_pad_pair (
    GstCudaVisionRefPad *self, GstBuffer *buffer, const GstVideoInfo *info, gboolean timeout)
{
  struct GstCudaVisionRefPadFrames *frames = &self->frames;
  const Entry frame = { buffer, info, &self->sink_pad->segment };

  frames->waiting &= !gst_cuda_vision_ref_pad_was_flushed (self);

  g_autoptr (GstBuffer) next = frames->waiting ? NULL : gst_aggregator_pad_peek_buffer (self->pad);
  /* An event may be queued behind it, which GstAggregator must get to. */
  if (next)
    gst_cuda_vision_flow_wake (&self->flow);
  if (next && gst_cuda_vision_ref_pad_is_stale (self)) {
    gst_aggregator_pad_drop_buffer (self->pad);
    gst_clear_buffer (&next);
  }
  frames->stalled = timeout && !next;
  if (next) {
    const Entry head = { next, &frames->next_info, &self->pad->segment };

    if (gst_cuda_vision_is_gap (next))
      return pass_gap (self, &frame, &head);
    /* It stays in the pad, or GstAggregator would hold its partner back until another has come. */
    if (gst_cuda_vision_flow_get (&self->flow).moving && compare_times (self, &frame, &head) > 0)
      return GST_CUDA_VISION_UNPAIRED;
    gst_aggregator_pad_drop_buffer (self->pad);
    gst_buffer_replace (&frames->buffer, next);
    frames->info = frames->next_info;
    frames->segment = self->pad->segment;
    frames->waiting = TRUE;
  }

  const GstCudaVisionFlowState now = gst_cuda_vision_flow_get (&self->flow);
  const gboolean ended = now.ended, moving = now.moving;
  if (ended && !moving && frames->buffer) {
    frames->waiting = FALSE;
    frames->unpaired = 0;
    return GST_CUDA_VISION_PAIRED;
  }
  if (!frames->buffer || !frames->waiting)
    return ended || timeout ? GST_CUDA_VISION_UNPAIRED : GST_CUDA_VISION_UNDECIDED;

  const gint order =
      compare_times (self, &frame, &(Entry){ frames->buffer, &frames->info, &frames->segment });
  frames->waiting = order > 0;
  frames->unpaired += order < 0 || (order == 0 && gst_cuda_vision_is_gap (buffer));
  if (order == 0)
    return GST_CUDA_VISION_PAIRED;
  /* A first frame from the future may yet turn out to be the only one. */
  return order > 0 && (moving || timeout) ? GST_CUDA_VISION_UNPAIRED : GST_CUDA_VISION_UNDECIDED;
}

void
gst_cuda_vision_ref_pad_release (GstCudaVisionRefPad *self)
{
  if (!self->frames.waiting && gst_cuda_vision_flow_get (&self->flow).moving)
    gst_clear_buffer (&self->frames.buffer);
}
