/* The reference's flow: its latency, end, flushes and seeks. */
#include "comparison/reference_pad.h"

#include "common/base/qos.h"
#include "common/support/errors.h"
#include "common/video/format.h"

#define STILL_PATIENCE G_TIME_SPAN_SECOND

#define AGGREGATOR_CLASS GST_AGGREGATOR_CLASS (g_type_class_peek (GST_TYPE_AGGREGATOR))
#define FLOW(self) gst_cuda_vision_flow_get (&(self)->flow)
#define SET_FLOW(self, field, value)                           \
  (gst_cuda_vision_flow_lock (&(self)->flow)->field = (value), \
      gst_cuda_vision_flow_unlock (&(self)->flow))

/* Has GstAggregator act as if the event had reached the head of the reference's queue. */
static gboolean
inject_event (GstCudaVisionRefPad *self, GstEvent *event)
{
  return AGGREGATOR_CLASS->sink_event (self->aggregator, self->pad, event);
}

/* It waits again when a stream starts on the pad. */
static void
stop_waiting (GstCudaVisionRefPad *self)
{
  inject_event (self, gst_event_new_eos ());
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstCudaVisionRefPad *self = pad->chaindata;
  GstCudaVisionFlowState *flow = gst_cuda_vision_flow_lock (&self->flow);

  flow->moving = flow->moving || flow->arrivals++ > 0;
  const gboolean has_new_latency = !flow->moving && flow->latency_left_out;
  gst_cuda_vision_flow_unlock (&self->flow);

  if (has_new_latency)
    gst_element_post_message (
        GST_ELEMENT (self->aggregator), gst_message_new_latency (GST_OBJECT (self->aggregator)));
  /* In 1.28 an aggregator that has ended leaves its sources blocked. */
  if (FLOW (self).unwanted) {
    gst_buffer_unref (buffer);
    return GST_FLOW_EOS;
  }

  /* A pad that was linked again may take frames although GstAggregator no longer waits for it. */
  const GstFlowReturn result = self->queue_buffer (pad, parent, buffer);
  gst_cuda_vision_flow_wake (&self->flow);
  return result;
}

/* Deactivating the source pad, as a stop does, waits for the output's thread. */
static gboolean
activate_output (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  GstCudaVisionRefPad *self = pad->activatemodedata;

  gst_cuda_vision_flow_begin_interruption (&self->flow);
  const gboolean ok = self->activate_output (pad, parent, mode, active);
  gst_cuda_vision_flow_end_interruption (&self->flow);
  return ok;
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
  SET_FLOW (self, latency_left_out, TRUE);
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
  gst_cuda_vision_flow_init (&self->flow);
  self->aggregator = aggregator;
  self->sink_pad = add_pad (GST_ELEMENT (aggregator), "sink");
  self->pad = add_pad (GST_ELEMENT (aggregator), "reference");
  self->queue_buffer = GST_PAD_CHAINFUNC (self->pad);
  gst_pad_set_chain_function_full (GST_PAD (self->pad), chain, self, NULL);
  self->activate_output = GST_PAD_ACTIVATEMODEFUNC (aggregator->srcpad);
  gst_pad_set_activatemode_function_full (aggregator->srcpad, activate_output, self, NULL);
  gst_pad_add_probe (GST_PAD (self->pad),
      GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH, answer_latency, self, NULL);
  g_signal_connect_swapped (self->pad, "unlinked", G_CALLBACK (stop_waiting), self);
  /* A new link, or a new reference-file, may be what a frame waits for. */
  const GCallback wake = G_CALLBACK (gst_cuda_vision_flow_wake);
  g_signal_connect_swapped (self->pad, "linked", wake, &self->flow);
  g_signal_connect_swapped (self->pad, "unlinked", wake, &self->flow);
  g_signal_connect_swapped (aggregator, "notify", wake, &self->flow);
}

void
gst_cuda_vision_ref_pad_clear (GstCudaVisionRefPad *self)
{
  gst_cuda_vision_flow_clear (&self->flow);
}

void
gst_cuda_vision_ref_pad_reset (GstCudaVisionRefPad *self)
{
  gst_clear_buffer (&self->frames.buffer);
  self->frames = (struct GstCudaVisionRefPadFrames){ 0 };
  *gst_cuda_vision_flow_lock (&self->flow) = (GstCudaVisionFlowState){ 0 };
  gst_cuda_vision_flow_unlock (&self->flow);
  if (!gst_pad_is_linked (GST_PAD (self->pad)))
    stop_waiting (self);
}

void
gst_cuda_vision_ref_pad_dismiss (GstCudaVisionRefPad *self)
{
  SET_FLOW (self, unwanted, TRUE);
  gst_aggregator_pad_drop_buffer (self->pad);
  stop_waiting (self);
}

gboolean
gst_cuda_vision_ref_pad_await_stream (GstCudaVisionRefPad *self, gint64 link_deadline)
{
  const gboolean linked = gst_pad_is_linked (GST_PAD (self->pad));

  if (!linked && g_get_monotonic_time () >= link_deadline)
    return FALSE;
  /* Otherwise the next try at pairing gets further. */
  if (!FLOW (self).ended && (self->frames.waiting || !gst_aggregator_pad_has_buffer (self->pad)))
    gst_cuda_vision_flow_idle (&self->flow, linked ? G_MAXINT64 : link_deadline);
  return TRUE;
}

gboolean
gst_cuda_vision_ref_pad_is_stale (GstCudaVisionRefPad *self)
{
  const GstCudaVisionFlowState flow = FLOW (self);

  return flow.sought && (flow.ended || self->pad->segment.format == GST_FORMAT_UNDEFINED);
}

gboolean
gst_cuda_vision_ref_pad_event (GstCudaVisionRefPad *self, GstEvent *event)
{
  GstCaps *caps;
  gboolean ok = TRUE;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
    case GST_EVENT_EOS:
      SET_FLOW (self, ended, GST_EVENT_TYPE (event) == GST_EVENT_EOS);
      /* A stream that starts too late must not make the end wait. Unless it sees that start, 1.28
       * repeats the end for ever. */
      ok = inject_event (self, event);
      if (FLOW (self).unwanted)
        stop_waiting (self);
      return ok;
    case GST_EVENT_GAP:
      if (FLOW (self).unwanted || gst_cuda_vision_ref_pad_is_stale (self))
        break;
      return inject_event (self, event);
    case GST_EVENT_SEGMENT:
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      return inject_event (self, event);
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
is_streaming (GstCudaVisionRefPad *self, GstCudaVisionFlowState flow)
{
  return gst_pad_is_linked (GST_PAD (self->pad)) && (flow.moving || !flow.got_eos);
}

static GstEvent *
numbered (GstEvent *event, guint32 seqnum)
{
  gst_event_set_seqnum (event, seqnum);
  return event;
}

/* Ends the flush that we began for the reference, if it has not taken that over. */
static void
stop_own_flush (GstCudaVisionRefPad *self, guint32 seqnum, gboolean more_to_come)
{
  GstCudaVisionFlowState *flow = gst_cuda_vision_flow_lock (&self->flow);
  const gboolean own_flush = flow->own_flush;
  if (own_flush) {
    flow->own_flush = FALSE;
    flow->flushed = TRUE;
    flow->ended = !more_to_come && gst_pad_is_linked (GST_PAD (self->pad));
  }
  gst_cuda_vision_flow_unlock (&self->flow);

  if (!own_flush)
    return;
  inject_event (self, numbered (gst_event_new_flush_stop (TRUE), seqnum));
  if (!more_to_come)
    stop_waiting (self);
}

static void
note_event (GstCudaVisionRefPad *self, GstEventType type, guint32 seqnum)
{
  GstCudaVisionFlowState *flow = gst_cuda_vision_flow_lock (&self->flow);

  if (type == GST_EVENT_STREAM_START)
    flow->moving = FALSE;
  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_FLUSH_STOP) {
    flow->arrivals = 0;
    flow->got_eos = FALSE;
  }
  if (type == GST_EVENT_FLUSH_STOP) {
    flow->own_flush = flow->ended = FALSE;
    flow->flushed = TRUE;
    flow->flush_seqnum = seqnum;
  }
  if (type == GST_EVENT_EOS)
    flow->got_eos = TRUE;
  gst_cuda_vision_flow_unlock (&self->flow);
}

/* At the output's end GstAggregator drops all that is queued, and nobody sends those caps again. */
static void
queue_caps_again (GstCudaVisionRefPad *self)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (GST_PAD (self->pad));

  if (caps)
    AGGREGATOR_CLASS->sink_event_pre_queue (self->aggregator, self->pad, gst_event_new_caps (caps));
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
  if (pad == self->pad && type == GST_EVENT_STREAM_START && FLOW (self).unwanted) {
    gst_event_unref (event);
    return GST_FLOW_OK;
  }
  if (pad == self->pad && type == GST_EVENT_SEGMENT)
    queue_caps_again (self);
  if (type == GST_EVENT_FLUSH_STOP)
    SET_FLOW (self, sought, TRUE);
  if (pad != self->pad && (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START))
    SET_FLOW (self, unwanted, FALSE);

  const GstFlowReturn flow = AGGREGATOR_CLASS->sink_event_pre_queue (self->aggregator, pad, event);
  if (pad == self->pad)
    return flow;

  if (type == GST_EVENT_FLUSH_START &&
      (FLOW (self).seeking || FLOW (self).unwanted || !is_streaming (self, FLOW (self)))) {
    SET_FLOW (self, own_flush, TRUE);
    inject_event (self, numbered (gst_event_new_flush_start (), seqnum));
  } else if (type == GST_EVENT_FLUSH_STOP && !FLOW (self).seeking) {
    stop_own_flush (self, seqnum, FALSE);
  }
  return flow;
}

/* After one frame, only what comes next tells a still from a stream. A reference that stays silent
 * counts as a stream, since its first frame would be the wrong partner for all. */
static void
warn_unless_still (GstCudaVisionRefPad *self)
{
  const gint64 deadline = g_get_monotonic_time () + STILL_PATIENCE;
  GstCudaVisionFlowState *flow = gst_cuda_vision_flow_lock (&self->flow);

  while (is_streaming (self, *flow) && !flow->moving &&
      gst_cuda_vision_flow_wait (&self->flow, deadline))
    continue;
  const gboolean streaming = is_streaming (self, *flow);
  flow->moving |= streaming;
  gst_cuda_vision_flow_unlock (&self->flow);

  if (streaming)
    GST_ELEMENT_WARNING (self->aggregator, STREAM, FAILED,
        ("The reference cannot seek, so all later frames are unpaired"), (NULL));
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
  if (FLOW (self).seek_seqnum == seqnum)
    return TRUE;

  /* Without a flush, the longer stream could never finish its segment. */
  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  if (is_streaming (self, FLOW (self)) &&
      (!(flags & GST_SEEK_FLAG_FLUSH) || (flags & GST_SEEK_FLAG_SEGMENT)))
    return FALSE;

  SET_FLOW (self, seeking, TRUE);
  const gboolean ok = gst_pad_push_event (GST_PAD (self->sink_pad), gst_event_ref (seek));
  /* A source that feeds both inputs has flushed both by now. */
  const gboolean follows = FLOW (self).flush_seqnum == seqnum ||
      ((ok || FLOW (self).own_flush) && is_streaming (self, FLOW (self)) &&
          gst_pad_push_event (GST_PAD (self->pad), gst_event_ref (seek)));

  if (FLOW (self).own_flush && !follows)
    warn_unless_still (self);
  stop_own_flush (self, seqnum, follows);
  SET_FLOW (self, seeking, FALSE);
  if (ok)
    SET_FLOW (self, seek_seqnum, seqnum);
  return ok;
}
