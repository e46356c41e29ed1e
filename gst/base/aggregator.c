#include "base/aggregator.h"

G_DEFINE_ABSTRACT_TYPE (GstCudaVisionAggregator, gst_cuda_vision_aggregator, GST_TYPE_AGGREGATOR)
#define PARENT_CLASS GST_AGGREGATOR_CLASS (gst_cuda_vision_aggregator_parent_class)
#define SELF(object) GST_CUDA_VISION_AGGREGATOR (object)
#define CLASS(self) GST_CUDA_VISION_AGGREGATOR_GET_CLASS (self)
#define SINK_PAD(self) GST_PAD ((self)->reference.sink_pad)

/* A demuxer links its pads only once it runs, which may be after the other input's first frame. */
#define LINKING_TIME (5 * G_TIME_SPAN_SECOND)
#define LINKING_POLL (5 * G_TIME_SPAN_MILLISECOND)
/* Of each input: one in our hands, one queued in the pad, and one waiting to enter it. */
#define HELD_BUFFERS 3

/* Life cycle. */

static gboolean
has_reference_pad (GstCudaVisionAggregator *self)
{
  return gst_pad_is_linked (GST_PAD (self->reference.pad));
}

static gboolean
configure (GstElement *element, GError **error)
{
  GstCudaVisionAggregator *self = SELF (element);
  const GstCudaVisionStill *still = self->still;

  CLASS (self)->configure (self);
  if (!self->stream.negotiated)
    return TRUE;
  if (!gst_cuda_vision_core_configure (&self->core, &self->info, &self->region, error))
    return FALSE;
  if (still && (still->info.width != self->info.width || still->info.height != self->info.height))
    return GST_CUDA_VISION_REFUSE (error, "reference-file: it is %dx%d, but the stream is %dx%d",
        still->info.width, still->info.height, self->info.width, self->info.height);
  if (!still && self->kept.still && !has_reference_pad (self))
    return GST_CUDA_VISION_REFUSE (
        error, "reference-file: it is needed while the pad \"reference\" is not linked");

  /* A controller brings us here for every frame, which must not convert the still each time. */
  if (still != self->kept.still || self->bit_depth != self->kept.bit_depth ||
      memcmp (&self->region, &self->kept.region, sizeof (CuvRect)) != 0)
    self->kept = (struct GstCudaVisionKeptStill){ .still = still, self->region, self->bit_depth };
  return TRUE;
}

static void
reset (GstCudaVisionAggregator *self)
{
  gst_clear_caps (&self->stream.caps);
  self->stream = (struct GstCudaVisionAggregatorStream){ 0 };
  self->kept = (struct GstCudaVisionKeptStill){ 0 };
  gst_cuda_vision_ref_pad_reset (&self->reference);
  CLASS (self)->summarize (self, NULL);
}

static gboolean
start (GstAggregator *aggregator)
{
  reset (SELF (aggregator));
  return gst_cuda_vision_core_start (&SELF (aggregator)->core);
}

static gboolean
stop (GstAggregator *aggregator)
{
  reset (SELF (aggregator));
  gst_cuda_vision_core_stop (&SELF (aggregator)->core);
  return TRUE;
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_cuda_vision_backend_set_context (&SELF (element)->core.backend, element, context);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

/* Negotiation. */

/* What `pad` can carry, given what the peer of `other` can, if that is not NULL. */
static gboolean
answer_caps (GstCudaVisionAggregator *self, GstPad *pad, GstPad *other, GstQuery *query)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) peer = other ? gst_pad_peer_query_caps (other, NULL) : gst_caps_new_any ();
  g_autoptr (GstCaps) usable = gst_caps_intersect_full (peer, template, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) pictures = gst_cuda_vision_core_caps (&self->core, usable);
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
  return (!GST_QUERY_IS_SERIALIZED (query) || gst_pad_is_active (GST_PAD (pad))) &&
      PARENT_CLASS->sink_query_pre_queue (aggregator, pad, query);
}

/* The reference takes any picture, so that one that differs is an error that can show both. */
static gboolean
sink_query (GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *query)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  GstPad *other = pad == self->reference.pad ? NULL : aggregator->srcpad;

  if (gst_cuda_vision_backend_query (&self->core.backend, self->core.element, query))
    return TRUE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS ? !answer_caps (self, GST_PAD (pad), other, query)
                                               : !PARENT_CLASS->sink_query (aggregator, pad, query))
    return FALSE;
  gst_cuda_vision_core_explain (&self->core, query, GST_PAD (pad), aggregator->srcpad);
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
      return gst_cuda_vision_backend_query (&self->core.backend, self->core.element, query) ||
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

  g_autoptr (GstCaps) pictures = gst_cuda_vision_core_caps (&self->core, self->stream.caps);
  g_autoptr (GstCaps) caps =
      gst_caps_intersect_full (pictures, downstream, GST_CAPS_INTERSECT_FIRST);
  *result = gst_cuda_vision_choose_memory (&self->core.downstream, aggregator->srcpad, caps);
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

static gboolean
set_caps (GstCudaVisionAggregator *self, GstEvent *event)
{
  GError *error = NULL;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_caps_replace (&self->stream.caps, caps);
  gst_event_unref (event);
  self->kept.planes.n_planes = 0;
  self->stream.negotiated = gst_cuda_vision_info_from_caps (&self->info, self->stream.caps);
  if (self->stream.negotiated)
    self->stream.negotiated = gst_cuda_vision_settings_update (self->core.settings, TRUE, &error);
  /* Now, so that upstream's allocation query learns of downstream's needs and CUDA stream. */
  if (self->stream.negotiated)
    gst_aggregator_negotiate (&self->parent);
  return gst_cuda_vision_report (self, &error) && self->stream.negotiated;
}

static gboolean
decide_allocation (GstAggregator *aggregator, GstQuery *query)
{
  return gst_cuda_vision_core_decide_allocation (
      &SELF (aggregator)->core, aggregator->srcpad, query);
}

static gboolean
propose_allocation (
    GstAggregator *aggregator, GstAggregatorPad *pad, GstQuery *decide_query, GstQuery *query)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  const gboolean forwards = self->neutral && pad != self->reference.pad;

  return gst_cuda_vision_core_propose_allocation (
      &self->core, query, HELD_BUFFERS + (forwards ? self->core.downstream.held_buffers : 0));
}

/* Events. */

static void
add_counts (GstCudaVisionAggregator *self, GstStructure *structure)
{
  gst_structure_set (structure, "unpaired-frames", G_TYPE_UINT64, self->stream.unpaired,
      "unpaired-references", G_TYPE_UINT64, self->reference.frames.unpaired, NULL);
}

static void
end_stream (GstCudaVisionAggregator *self)
{
  GstElement *element = self->core.element;
  g_autofree gchar *name = gst_element_get_name (element);
  g_autofree gchar *title =
      g_strconcat (GST_OBJECT_NAME (gst_element_get_factory (element)), "-summary", NULL);
  GstStructure *summary = gst_structure_new (
      title, "element", G_TYPE_STRING, name, "frames", G_TYPE_UINT64, self->stream.measured, NULL);

  gst_cuda_vision_core_finish (&self->core);
  gst_cuda_vision_ref_pad_dismiss (&self->reference);
  add_counts (self, summary);
  CLASS (self)->summarize (self, summary);
  self->stream.measured = self->stream.unpaired = self->reference.frames.unpaired = 0;
  gst_element_post_message (element, gst_message_new_element (GST_OBJECT (element), summary));
}

static GstFlowReturn
sink_event_pre_queue (GstAggregator *aggregator, GstAggregatorPad *pad, GstEvent *event)
{
  return gst_cuda_vision_ref_pad_queue_event (&SELF (aggregator)->reference, pad, event);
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
      return set_caps (self, event);
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      gst_aggregator_update_segment (aggregator, segment);
      self->stream.segment_seqnum = gst_event_get_seqnum (event);
      self->stream.segment_sent = FALSE;
      break;
    case GST_EVENT_EOS:
      end_stream (self);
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
  /* A decoder that dropped frames to catch up would leave them unmeasured. */
  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return gst_pad_push_event (SINK_PAD (self), event);
  gst_event_unref (event);
  return TRUE;
}

/* Frames. */

static bool
find_still (GstCudaVisionAggregator *self, CuvRunner *runner, CuvImage *planes)
{
  const bool ok = self->kept.planes.n_planes > 0 ||
      gst_cuda_vision_keep_still (
          runner, self->still, &self->info, self->bit_depth, &self->region, &self->kept.planes);

  *planes = self->kept.planes;
  return ok;
}

enum {
  INPUT,
  REFERENCE,
  OUTPUT,
  N_FRAMES
};

/* Fills `result` and writes the output, each if it is given. */
static bool
work (GstCudaVisionAggregator *self, const GstCudaVisionAccess *frames, gboolean draws,
    GstStructure *result)
{
  CuvRunner *runner = &self->core.backend.device->runner;
  const CuvImage a = gst_cuda_vision_planes (&frames[INPUT].frame, &self->region, self->bit_depth);
  CuvImage b = { 0 };

  if (frames[REFERENCE].buffer)
    b = gst_cuda_vision_planes (&frames[REFERENCE].frame, &self->region, self->bit_depth);
  else if ((result || draws) && !find_still (self, runner, &b))
    return false;
  if (result && !CLASS (self)->measure (self, runner, &a, &b, result))
    return false;
  if (!frames[OUTPUT].buffer)
    return true;

  const CuvImage dst =
      gst_cuda_vision_planes (&frames[OUTPUT].frame, &self->region, self->bit_depth);
  return gst_cuda_vision_fill_around (
             runner, &frames[INPUT].frame, &frames[OUTPUT].frame, draws ? &self->region : NULL) &&
      (!draws || CLASS (self)->process (self, runner, &a, &b, &dst));
}

static GstFlowReturn
new_output (GstCudaVisionAggregator *self, GstBuffer *in, GstBuffer **out, GError **error)
{
  g_autoptr (GstBufferPool) pool = gst_aggregator_get_buffer_pool (&self->parent);
  const GstFlowReturn flow = gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, out, NULL)
      : GST_FLOW_ERROR;

  if (flow == GST_FLOW_OK)
    gst_buffer_copy_into (*out, in, GST_BUFFER_COPY_METADATA, 0, -1);
  else if (flow == GST_FLOW_ERROR)
    gst_cuda_vision_device_fail_allocation (self->core.backend.device, &self->info, error);
  return flow;
}

static gboolean
can_forward (GstCudaVisionAggregator *self, GstBuffer *buffer)
{
  return gst_cuda_vision_can_forward (
      &self->core.downstream, self->core.backend.device, buffer, &self->info);
}

/* Replaces *buffer by the output. Returns GST_FLOW_ERROR only with an error set. */
static GstFlowReturn
make_output (GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean draws,
    GstStructure *result, GError **error)
{
  GstCudaVisionDevice *device = self->core.backend.device;
  GstBuffer **partner = (result || draws) && !self->still ? &self->reference.frames.buffer : NULL;
  const GstVideoInfo *partner_info = &self->reference.frames.info;
  g_autoptr (GstBuffer) out = NULL;

  if (!result && !draws && can_forward (self, *buffer))
    return GST_FLOW_OK;
  if (!gst_cuda_vision_device_stage (device, &self->info, buffer, error) ||
      (partner && !gst_cuda_vision_device_stage (device, partner_info, partner, error)))
    return GST_FLOW_ERROR;

  const GstFlowReturn flow =
      draws || !can_forward (self, *buffer) ? new_output (self, *buffer, &out, error) : GST_FLOW_OK;
  if (flow != GST_FLOW_OK)
    return flow;

  GstCudaVisionAccess frames[N_FRAMES] = {
    [INPUT] = { .buffer = *buffer, &self->info, GST_MAP_READ },
    [REFERENCE] = { .buffer = partner ? *partner : NULL, partner_info, GST_MAP_READ },
    [OUTPUT] = { .buffer = out, &self->info, GST_MAP_WRITE },
  };
  if (!gst_cuda_vision_device_map_all (device, frames, N_FRAMES, error) ||
      !gst_cuda_vision_device_unmap_all (
          device, frames, N_FRAMES, work (self, frames, draws, result), error))
    return GST_FLOW_ERROR;
  if (out)
    gst_buffer_replace (buffer, out);
  return GST_FLOW_OK;
}

static gboolean
check_partner (GstCudaVisionAggregator *self, GError **error)
{
  const GstVideoInfo *a = &self->info, *b = &self->reference.frames.info;

  return (a->finfo == b->finfo && a->width == b->width && a->height == b->height) ||
      GST_CUDA_VISION_FAIL (error, STREAM, FORMAT,
          "The inputs must have one format and size, but sink is %s %dx%d and reference is %s %dx%d",
          GST_VIDEO_INFO_NAME (a), a->width, a->height, GST_VIDEO_INFO_NAME (b), b->width,
          b->height);
}

static GstFlowReturn
handle_frame (GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean paired, GError **error)
{
  GstCudaVisionCore *core = &self->core;
  g_autoptr (GstStructure) result = NULL;

  if (paired && !self->still && !check_partner (self, error))
    return GST_FLOW_ERROR;
  if (paired) {
    result = gst_cuda_vision_results_begin (&core->results, core->element,
        &self->reference.sink_pad->segment, *buffer, core->backend.device->runner.cuda);
  } else {
    core->results.frames++;
    self->stream.unpaired++;
  }

  const GstFlowReturn flow = make_output (self, buffer, paired && !self->neutral, result, error);
  gst_cuda_vision_ref_pad_release (&self->reference);
  if (flow != GST_FLOW_OK || !result)
    return flow;

  self->stream.measured++;
  add_counts (self, result);
  return gst_cuda_vision_results_deliver (
             &core->results, core->element, g_steal_pointer (&result), buffer, error)
      ? GST_FLOW_OK
      : GST_FLOW_ERROR;
}

static void
await_link (GstCudaVisionAggregator *self, GError **error)
{
  const gint64 now = g_get_monotonic_time ();

  if (!self->stream.link_deadline)
    self->stream.link_deadline = now + LINKING_TIME;
  if (has_reference_pad (self) || now < self->stream.link_deadline)
    g_usleep (LINKING_POLL);
  else
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "There is nothing to compare with: link the pad \"reference\", or set reference-file");
}

static GstCudaVisionVerdict
prepare_frame (GstCudaVisionAggregator *self, GstBuffer *buffer, gboolean timeout, GError **error)
{
  GstCudaVisionRefPad *reference = &self->reference;

  if (gst_cuda_vision_core_meet (&self->core, &reference->sink_pad->segment, buffer, error)) {
    self->kept.planes.n_planes = 0;
    gst_pad_mark_reconfigure (self->parent.srcpad);
  }
  /* GstAggregator negotiates before it asks again. */
  if (*error || gst_pad_needs_reconfigure (self->parent.srcpad) ||
      !gst_cuda_vision_settings_update (self->core.settings, FALSE, error))
    return GST_CUDA_VISION_UNDECIDED;

  /* Beside a file, frames on the pad are still taken in step, so that their source is not blocked.
   */
  const GstCudaVisionVerdict verdict =
      gst_cuda_vision_ref_pad_pair (reference, buffer, &self->info, timeout);
  const gboolean absent = gst_aggregator_pad_is_eos (reference->pad);

  if (verdict != GST_CUDA_VISION_UNDECIDED || (absent && self->still)) {
    self->stream.link_deadline = 0;
    return self->still ? GST_CUDA_VISION_PAIRED : verdict;
  }
  if (absent)
    await_link (self, error);
  return verdict;
}

static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstCudaVisionRefPad *reference = &SELF (aggregator)->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (reference->sink_pad);

  return buffer ? gst_cuda_vision_ref_pad_deadline (reference, buffer) : GST_CLOCK_TIME_NONE;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  GstAggregatorPad *pad = self->reference.sink_pad;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (pad);
  GstFlowReturn flow = GST_AGGREGATOR_FLOW_NEED_DATA;
  GError *error = NULL;

  if (!buffer)
    return gst_aggregator_pad_is_eos (pad) ? GST_FLOW_EOS : flow;
  /* After a timeout we come here even if negotiation has just failed. */
  if (!self->stream.negotiated ||
      (timeout && gst_pad_needs_reconfigure (aggregator->srcpad) &&
          !gst_aggregator_negotiate (aggregator)))
    return GST_FLOW_NOT_NEGOTIATED;

  const GstCudaVisionVerdict verdict = prepare_frame (self, buffer, timeout, &error);
  if (verdict != GST_CUDA_VISION_UNDECIDED) {
    gst_aggregator_pad_drop_buffer (pad);
    flow = handle_frame (self, &buffer, verdict == GST_CUDA_VISION_PAIRED, &error);
  }
  if (!gst_cuda_vision_report (self, &error))
    return GST_FLOW_ERROR;
  if (flow != GST_FLOW_OK)
    return flow;

  self->stream.segment_sent = TRUE;
  flow = gst_aggregator_finish_buffer (aggregator, g_steal_pointer (&buffer));
  if (flow == GST_FLOW_EOS)
    end_stream (self);
  else if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return flow;
}

/* The class. */

static void
constructed (GObject *object)
{
  GstCudaVisionAggregator *self = SELF (object);

  G_OBJECT_CLASS (PARENT_CLASS)->constructed (object);
  gst_cuda_vision_core_init (&self->core, self, configure);
  gst_cuda_vision_ref_pad_init (&self->reference, &self->parent);
}

static void
gst_cuda_vision_aggregator_init (GstCudaVisionAggregator *self)
{
}

static void
gst_cuda_vision_aggregator_class_init (GstCudaVisionAggregatorClass *klass)
{
  static const GEnumValue pairings[] = {
    { GST_CUDA_VISION_PAIRING_TIME, "Frames of the same time, to within half a frame", "time" },
    { GST_CUDA_VISION_PAIRING_INDEX, "Frames in the order in which they come", "index" },
    { 0 },
  };
  static const gchar *const pads[] = { "src", "sink", "reference" };
  GstAggregatorClass *aggregator_class = &klass->parent_class;
  g_autoptr (GstCaps) caps = gst_cuda_vision_template_caps (GST_CUDA_VISION_FORMATS);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  GST_ELEMENT_CLASS (klass)->set_context = set_context;
  aggregator_class->start = start;
  aggregator_class->stop = stop;
  aggregator_class->sink_query_pre_queue = sink_query_pre_queue;
  aggregator_class->sink_query = sink_query;
  aggregator_class->src_query = src_query;
  aggregator_class->negotiate = negotiate;
  aggregator_class->update_src_caps = update_src_caps;
  aggregator_class->decide_allocation = decide_allocation;
  aggregator_class->propose_allocation = propose_allocation;
  aggregator_class->sink_event_pre_queue = sink_event_pre_queue;
  aggregator_class->sink_event = sink_event;
  aggregator_class->src_event = src_event;
  aggregator_class->get_next_time = get_next_time;
  aggregator_class->aggregate = aggregate;

  for (gsize i = 0; i < G_N_ELEMENTS (pads); i++)
    gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
        gst_pad_template_new_with_gtype (pads[i], i ? GST_PAD_SINK : GST_PAD_SRC, GST_PAD_ALWAYS,
            caps, GST_TYPE_AGGREGATOR_PAD));

  gst_cuda_vision_backend_install (klass, offsetof (GstCudaVisionAggregator, core.backend));
  gst_cuda_vision_install_bit_depth (klass, offsetof (GstCudaVisionAggregator, bit_depth));
  gst_cuda_vision_install_roi (klass, offsetof (GstCudaVisionAggregator, core));
  gst_cuda_vision_results_install (klass, offsetof (GstCudaVisionAggregator, core.results));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, reference.pairing),
      g_param_spec_enum ("pairing", "Pairing", "Which frames of the two inputs belong together",
          g_enum_register_static ("GstCudaVisionPairing", pairings), GST_CUDA_VISION_PAIRING_TIME,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionAggregator, still),
      gst_cuda_vision_read_still,
      g_param_spec_string ("reference-file", "Reference file",
          "A picture to compare every frame with, in place of the reference pad", NULL,
          GST_CUDA_VISION_LIVE));
  gst_type_mark_as_plugin_api (GST_TYPE_CUDA_VISION_AGGREGATOR, 0);
}
