/* The reference's flow: its latency, end, flushes and seeks. */
#include "comparison/reference_pad.h"

#include "common/base/qos.h"
#include "common/support/errors.h"
#include "common/video/format.h"

#define STILL_PATIENCE G_TIME_SPAN_SECOND
#define STILL_POLL G_TIME_SPAN_MILLISECOND

#define AGGREGATOR_CLASS GST_AGGREGATOR_CLASS (g_type_class_peek (GST_TYPE_AGGREGATOR))
#define GET(field) g_atomic_int_get (&self->flow.field)
#define SET(field, value) g_atomic_int_set (&self->flow.field, value)

/* Has GstAggregator act as if the event had reached the head of the reference's queue. */
static gboolean
pretend (GstCudaVisionRefPad *self, GstEvent *event)
{
  return AGGREGATOR_CLASS->sink_event (self->aggregator, self->pad, event);
}

/* It waits again when a stream starts on the pad. */
static void
stop_waiting (GstCudaVisionRefPad *self)
{
  pretend (self, gst_event_new_eos ());
}

static GstPadProbeReturn
count_arrival (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstCudaVisionRefPad *self = data;

  if (!GET (moving) && g_atomic_int_add (&self->flow.arrivals, 1) > 0)
    SET (moving, TRUE);
  if (!GET (moving) && GET (latency_left_out))
    gst_element_post_message (
        GST_ELEMENT (self->aggregator), gst_message_new_latency (GST_OBJECT (self->aggregator)));
  /* In 1.28 an aggregator that has ended leaves its sources blocked. */
  if (GET (unwanted)) {
    gst_buffer_unref (probe->data);
    GST_PAD_PROBE_INFO_FLOW_RETURN (probe) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  }
  return GST_PAD_PROBE_OK;
}

/* A source may be unable to answer until it has negotiated. That would fail the whole query, and
 * GstAggregator would set no deadline for the live frames of the first input. */
static GstPadProbeReturn
answer_latency (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstCudaVisionRefPad *self = data;
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  if (!peer || GST_QUERY_TYPE (probe->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  if (gst_pad_query (peer, probe->data))
    return GST_PAD_PROBE_HANDLED;
  if (!gst_cuda_vision_upstream_is_live (GST_PAD (self->sink_pad)))
    return GST_PAD_PROBE_DROP;
  SET (latency_left_out, TRUE);
  gst_query_set_latency (probe->data, FALSE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

static GstAggregatorPad *
add_pad (GstElement *element, const gchar *name)
{
  GstPad *pad = g_object_new (GST_TYPE_AGGREGATOR_PAD, "name", name, "direction", GST_PAD_SINK,
      "template", gst_element_get_pad_template (element, name), NULL);

  GST_PAD_SET_ACCEPT_INTERSECT (pad);
  gst_element_add_pad (element, pad);
  return GST_AGGREGATOR_PAD (pad);
}

void
gst_cuda_vision_ref_pad_init (GstCudaVisionRefPad *self, GstAggregator *aggregator)
{
  self->aggregator = aggregator;
  self->sink_pad = add_pad (GST_ELEMENT (aggregator), "sink");
  self->pad = add_pad (GST_ELEMENT (aggregator), "reference");
  gst_pad_add_probe (GST_PAD (self->pad), GST_PAD_PROBE_TYPE_BUFFER, count_arrival, self, NULL);
  gst_pad_add_probe (GST_PAD (self->pad),
      GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH, answer_latency, self, NULL);
  g_signal_connect_swapped (self->pad, "unlinked", G_CALLBACK (stop_waiting), self);
}

void
gst_cuda_vision_ref_pad_reset (GstCudaVisionRefPad *self)
{
  gst_clear_buffer (&self->frames.buffer);
  self->frames = (struct GstCudaVisionRefPadFrames){ 0 };
  self->flow = (struct GstCudaVisionRefPadFlow){ 0 };
  if (!gst_pad_is_linked (GST_PAD (self->pad)))
    stop_waiting (self);
}

void
gst_cuda_vision_ref_pad_dismiss (GstCudaVisionRefPad *self)
{
  SET (unwanted, TRUE);
  gst_aggregator_pad_drop_buffer (self->pad);
  stop_waiting (self);
}

gboolean
gst_cuda_vision_ref_pad_is_stale (GstCudaVisionRefPad *self)
{
  return GET (sought) && (GET (ended) || self->pad->segment.format == GST_FORMAT_UNDEFINED);
}

gboolean
gst_cuda_vision_ref_pad_event (GstCudaVisionRefPad *self, GstEvent *event)
{
  GstCaps *caps;
  gboolean ok = TRUE;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_EOS:
      SET (ended, GST_EVENT_TYPE (event) == GST_EVENT_EOS);
      /* A stream that starts too late must not make the end wait. Unless it sees that start, 1.28
       * repeats the end for ever. */
      ok = pretend (self, event);
      if (GET (unwanted))
        stop_waiting (self);
      return ok;
    case GST_EVENT_GAP:
      if (GET (unwanted) || gst_cuda_vision_ref_pad_is_stale (self))
        break;
      return pretend (self, event);
    case GST_EVENT_SEGMENT:
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      return pretend (self, event);
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      ok = gst_cuda_vision_info_from_caps (&self->frames.next_info, caps);
      break;
    default:
      break;
  }
  gst_event_unref (event);
  return ok;
}

/* Flushes. */

static gboolean
is_streaming (GstCudaVisionRefPad *self)
{
  return gst_pad_is_linked (GST_PAD (self->pad)) && (GET (moving) || !GET (got_eos));
}

static GstEvent *
numbered (GstEvent *event, guint32 seqnum)
{
  gst_event_set_seqnum (event, seqnum);
  return event;
}

/* Ends the flush that we began for the reference, if it has not taken that over. */
static void
stop_standing_in (GstCudaVisionRefPad *self, guint32 seqnum, gboolean more_to_come)
{
  if (!g_atomic_int_compare_and_exchange (&self->flow.standing_in, TRUE, FALSE))
    return;
  SET (flushed, TRUE);
  SET (ended, !more_to_come && gst_pad_is_linked (GST_PAD (self->pad)));
  pretend (self, numbered (gst_event_new_flush_stop (TRUE), seqnum));
  if (!more_to_come)
    stop_waiting (self);
}

static void
note_event (GstCudaVisionRefPad *self, GstEventType type, guint32 seqnum)
{
  if (type == GST_EVENT_STREAM_START)
    SET (moving, FALSE);
  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP) {
    SET (arrivals, 0);
    SET (got_eos, FALSE);
  }
  if (type == GST_EVENT_FLUSH_STOP) {
    SET (standing_in, FALSE);
    SET (ended, FALSE);
    SET (flushed, TRUE);
    SET (flush_seqnum, seqnum);
  }
  if (type == GST_EVENT_EOS)
    SET (got_eos, TRUE);
}

GstFlowReturn
gst_cuda_vision_ref_pad_queue_event (
    GstCudaVisionRefPad *self, GstAggregatorPad *pad, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  const guint32 seqnum = gst_event_get_seqnum (event);

  if (pad == self->pad)
    note_event (self, type, seqnum);
  /* In 1.28 it would start the output again. */
  if (pad == self->pad && type == GST_EVENT_STREAM_START && GET (unwanted)) {
    gst_event_unref (event);
    return GST_FLOW_OK;
  }
  if (type == GST_EVENT_FLUSH_STOP)
    SET (sought, TRUE);
  if (pad != self->pad && (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START))
    SET (unwanted, FALSE);

  const GstFlowReturn flow = AGGREGATOR_CLASS->sink_event_pre_queue (self->aggregator, pad, event);
  if (pad == self->pad)
    return flow;

  if (type == GST_EVENT_FLUSH_START && (GET (seeking) || GET (unwanted) || !is_streaming (self))) {
    SET (standing_in, TRUE);
    pretend (self, numbered (gst_event_new_flush_start (), seqnum));
  } else if (type == GST_EVENT_FLUSH_STOP && !GET (seeking)) {
    stop_standing_in (self, seqnum, FALSE);
  }
  return flow;
}

/* After one frame, only what comes next tells a still from a stream. A reference that stays silent
 * counts as a stream, since its first frame would be the wrong partner for all. */
static void
leave_behind (GstCudaVisionRefPad *self)
{
  const gint64 deadline = g_get_monotonic_time () + STILL_PATIENCE;

  while (is_streaming (self) && !GET (moving) && g_get_monotonic_time () < deadline)
    g_usleep (STILL_POLL);
  if (!is_streaming (self))
    return;
  SET (moving, TRUE);
  GST_ELEMENT_WARNING (self->aggregator, STREAM, FAILED,
      ("The reference cannot seek, so the frames from here on have no partner"), (NULL));
}

/* The first input decides. GstAggregator's own seek would stop the output for good if either input
 * refused it. */
gboolean
gst_cuda_vision_ref_pad_seek (GstCudaVisionRefPad *self, GstEvent *event)
{
  g_autoptr (GstEvent) seek = event;
  const guint32 seqnum = gst_event_get_seqnum (seek);
  GstSeekFlags flags;

  /* Each sink after a tee sends it. */
  if ((guint32) GET (seek_seqnum) == seqnum)
    return TRUE;

  /* Without a flush, the longer stream could never finish its segment. */
  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  if (is_streaming (self) && (!(flags & GST_SEEK_FLAG_FLUSH) || (flags & GST_SEEK_FLAG_SEGMENT)))
    return FALSE;

  SET (seeking, TRUE);
  const gboolean ok = gst_pad_push_event (GST_PAD (self->sink_pad), gst_event_ref (seek));
  /* A source that feeds both inputs has flushed both by now. */
  const gboolean follows = (guint32) GET (flush_seqnum) == seqnum ||
      ((ok || GET (standing_in)) && is_streaming (self) &&
          gst_pad_push_event (GST_PAD (self->pad), gst_event_ref (seek)));

  if (GET (standing_in) && !follows)
    leave_behind (self);
  stop_standing_in (self, seqnum, follows);
  SET (seeking, FALSE);
  if (ok)
    SET (seek_seqnum, seqnum);
  return ok;
}
