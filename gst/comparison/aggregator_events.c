/* Events in both directions, and the end of the stream. */
#include "comparison/aggregator_parts.h"

void
gst_cuda_vision_aggregator_add_counts (GstCudaVisionAggregator *self, GstStructure *structure)
{
  gst_structure_set (structure, "unpaired-frames", G_TYPE_UINT64, self->stream.unpaired,
      "unpaired-references", G_TYPE_UINT64, self->reference.frames.unpaired, NULL);
}

void
gst_cuda_vision_aggregator_end_stream (GstCudaVisionAggregator *self)
{
  GstElement *element = self->shared.element;
  g_autofree gchar *name = gst_element_get_name (element);
  g_autofree gchar *title =
      g_strconcat (GST_OBJECT_NAME (gst_element_get_factory (element)), "-summary", NULL);
  GstStructure *summary =
      gst_structure_new (title, "element", G_TYPE_STRING, name, "frames", G_TYPE_UINT64,
          self->stream.measured, "dropped-frames", G_TYPE_UINT64, self->stream.dropped, NULL);

  gst_cuda_vision_shared_finish (&self->shared);
  gst_cuda_vision_aggregator_end_matching (self, summary);
  gst_cuda_vision_ref_pad_dismiss (&self->reference);
  gst_cuda_vision_aggregator_add_counts (self, summary);
  CLASS (self)->summarize (self, summary);
  self->stream.measured = self->stream.unpaired = self->stream.dropped = 0;
  self->reference.frames.unpaired = 0;
  gst_element_post_message (element, gst_message_new_element (GST_OBJECT (element), summary));
}

static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCudaVisionRefPad *reference = &SELF (aggregator)->reference;

  gst_cuda_vision_flow_begin_interruption (&reference->flow);
  const GstFlowReturn flow = gst_cuda_vision_ref_pad_queue_event (reference, pad, event);
  gst_cuda_vision_flow_end_interruption (&reference->flow);
  return flow;
}

/* GstAggregator sends the segment only with the first frame, and these must come after it. */
static gboolean
push_event (GstCudaVisionAggregator *self, GstEvent *event)
{
  const GstSegment *segment = &self->reference.sink_pad->segment;

  if (!self->stream.segment_sent && self->stream.negotiated &&
      segment->format != GST_FORMAT_UNDEFINED) {
    GstEvent *first = gst_event_new_segment (segment);

    gst_event_set_seqnum (first, self->stream.segment_seqnum);
    self->stream.segment_sent = gst_pad_push_event (self->parent.srcpad, first);
  }
  return gst_pad_push_event (self->parent.srcpad, event);
}

static gboolean
sink_event (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  const GstSegment *segment;

  if (pad == self->reference.pad)
    return gst_cuda_vision_ref_pad_event (&self->reference, event);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return gst_cuda_vision_aggregator_set_caps (self, event);
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      gst_aggregator_update_segment (aggregator, segment);
      self->stream.segment_seqnum = gst_event_get_seqnum (event);
      self->stream.segment_sent = FALSE;
      break;
    case GST_EVENT_EOS:
      if (!gst_cuda_vision_aggregator_begin_tail (self))
        gst_cuda_vision_aggregator_end_stream (self);
      break;
    case GST_EVENT_GAP:
      /* GstAggregator queues it as an empty frame, which uses up the reference's of that time. */
      if (!self->stream.negotiated || self->reference.pairing == GST_CUDA_VISION_PAIRING_INDEX)
        return push_event (self, event);
      push_event (self, gst_event_ref (event));
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_STOP:
      break;
    default:
      if (GST_EVENT_IS_SERIALIZED (event))
        return push_event (self, event);
  }
  return PARENT_CLASS->sink_event (aggregator, pad, event);
}

static gboolean
src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstCudaVisionAggregator *self = SELF (aggregator);

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return gst_cuda_vision_ref_pad_seek (&self->reference, event);
  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return gst_pad_push_event (SINK_PAD (self), event);

  /* It ends here: a decoder that dropped frames of one input would put the two out of step. */
  if (gst_cuda_vision_qos_is_late (event) && gst_cuda_vision_upstream_is_live (SINK_PAD (self)))
    gst_cuda_vision_qos_update (&self->qos, self->shared.element, event);
  gst_event_unref (event);
  return TRUE;
}

static GstFlowReturn
flush (GstAggregator *aggregator)
{
  struct GstCudaVisionContent *content = &SELF (aggregator)->stream.content;

  content->in_tail = content->pending = content->has_frame = FALSE;
  gst_cuda_vision_qos_reset (&SELF (aggregator)->qos, GST_ELEMENT (aggregator));
  return GST_FLOW_OK;
}

void
gst_cuda_vision_aggregator_install_events (GstAggregatorClass *klass)
{
  klass->sink_event_pre_queue = sink_event_pre_queue;
  klass->sink_event = sink_event;
  klass->src_event = src_event;
  klass->flush = flush;
}
