/* Queries, caps and pools. */
#include "common/video/planar.h"
#include "comparison/aggregator_parts.h"

/* Of each input: one in our hands, one queued in the pad, and one waiting to enter it. */
#define HELD_BUFFERS 3

/* What `pad` can carry, given what the peer of `other` can, if that is not NULL. */
static gboolean
answer_caps (GstCudaVisionAggregator *self, GstPad *pad, GstPad *other, GstQuery *query)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) peer = other ? gst_pad_peer_query_caps (other, NULL) : gst_caps_new_any ();
  g_autoptr (GstCaps) usable = gst_caps_intersect_full (peer, template, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) pictures = gst_cuda_vision_shared_caps (&self->shared, usable);
  g_autoptr (GstCaps) caps = gst_caps_intersect_full (pictures, template, GST_CAPS_INTERSECT_FIRST);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  if (filter)
    gst_caps_take (&caps, gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, caps);
  return TRUE;
}

/* Before its first start, GstAggregator would queue the query and wait for a thread it lacks. */
static gboolean
sink_query_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCudaVisionRefPad *reference = &SELF (aggregator)->reference;

  if (GST_QUERY_IS_SERIALIZED (query) && !gst_pad_is_active (GST_PAD (pad)))
    return FALSE;
  /* A query of the first input is behind its frame, and has to wait with it. */
  if (!GST_QUERY_IS_SERIALIZED (query) || pad != reference->pad)
    return PARENT_CLASS->sink_query_pre_queue (aggregator, pad, query);

  gst_cuda_vision_flow_begin_interruption (&reference->flow);
  const gboolean answered = PARENT_CLASS->sink_query_pre_queue (aggregator, pad, query);
  gst_cuda_vision_flow_end_interruption (&reference->flow);
  return answered;
}

/* The reference takes any picture, so that one that differs is an error that can show both. */
static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  GstPad *other = pad == self->reference.pad ? NULL : aggregator->srcpad;

  if (gst_cuda_vision_backend_query (&self->shared.backend, self->shared.element, query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS ? !answer_caps (self, GST_PAD (pad), other, query)
                                               : !PARENT_CLASS->sink_query (aggregator, pad, query))
    return FALSE;
  gst_cuda_vision_shared_finish_query (&self->shared, query, GST_PAD (pad), aggregator->srcpad);
  return TRUE;
}

static gboolean
src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstCudaVisionAggregator *self = SELF (aggregator);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return answer_caps (self, aggregator->srcpad, SINK_PAD (self), query);
    case GST_QUERY_ACCEPT_CAPS:
    case GST_QUERY_CONTEXT:
    case GST_QUERY_LATENCY:
      return gst_cuda_vision_backend_query (&self->shared.backend, self->shared.element, query) ||
          PARENT_CLASS->src_query (aggregator, query);
    default:
      return gst_pad_peer_query (SINK_PAD (self), query);
  }
}

static GstFlowReturn
update_src_caps (GstAggregator *aggregator, GstCaps *downstream, GstCaps **result)
{
  GstCudaVisionAggregator *self = SELF (aggregator);

  if (!self->stream.negotiated)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  g_autoptr (GstCaps) pictures = gst_cuda_vision_shared_caps (&self->shared, self->stream.caps);
  g_autoptr (GstCaps) caps =
      gst_caps_intersect_full (pictures, downstream, GST_CAPS_INTERSECT_FIRST);
  *result = gst_cuda_vision_choose_memory (&self->shared.downstream, aggregator->srcpad, caps);
  return GST_FLOW_OK;
}

/* GstAggregator leaves the error to the sources, which may have finished by now. */
static gboolean
negotiate (GstAggregator *aggregator)
{
  if (PARENT_CLASS->negotiate (aggregator))
    return TRUE;
  if (!GST_PAD_IS_FLUSHING (aggregator->srcpad))
    GST_ELEMENT_FLOW_ERROR (aggregator, GST_FLOW_NOT_NEGOTIATED);
  return FALSE;
}

gboolean
gst_cuda_vision_aggregator_set_caps (GstCudaVisionAggregator *self, GstEvent *event)
{
  GError *error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_caps_replace (&self->stream.caps, caps);
  gst_event_unref (event);

  gst_cuda_vision_shared_log_caps (&self->shared, "Input", self->stream.caps);
  self->stream.negotiated = gst_cuda_vision_info_from_caps (&self->stream.info, self->stream.caps);
  if (self->stream.negotiated) {
    self->info = gst_cuda_vision_planar_info (&self->stream.info);
    self->stream.negotiated = gst_cuda_vision_settings_update (self->shared.settings, TRUE, &error);
  }
  /* Now, so that upstream's allocation query learns of downstream's needs and CUDA stream. */
  if (self->stream.negotiated)
    gst_aggregator_negotiate (&self->parent);
  return gst_cuda_vision_report (self, &error) && self->stream.negotiated;
}

static gboolean
decide_allocation (GstAggregator *aggregator, GstQuery *query)
{
  return gst_cuda_vision_shared_decide_allocation (
      &SELF (aggregator)->shared, aggregator->srcpad, query);
}

static gboolean
propose_allocation (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *decide_query, GstQuery *query)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  const gboolean forwards = self->passthrough && pad != self->reference.pad;
  const gboolean looks_ahead =
      pad == self->reference.pad && self->reference.pairing == GST_CUDA_VISION_PAIRING_CONTENT;

  return gst_cuda_vision_shared_propose_allocation (&self->shared, GST_PAD (pad), query,
      HELD_BUFFERS + (forwards ? self->shared.downstream.held_buffers : 0) +
          (looks_ahead ? GST_CUDA_VISION_HELD_REFERENCES : 0));
}

void
gst_cuda_vision_aggregator_install_caps (GstAggregatorClass *klass)
{
  klass->sink_query_pre_queue = sink_query_pre_queue;
  klass->sink_query = sink_query;
  klass->src_query = src_query;
  klass->negotiate = negotiate;
  klass->update_src_caps = update_src_caps;
  klass->decide_allocation = decide_allocation;
  klass->propose_allocation = propose_allocation;
}
