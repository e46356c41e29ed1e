#include "base/filter.h"

#include "copy/copy.h"

G_DEFINE_ABSTRACT_TYPE (GstCudaVisionFilter, gst_cuda_vision_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cuda_vision_filter_parent_class)

/* Posts and frees the error, if there is one. Returns whether all was well. */
static gboolean
report (gpointer self, GError **error)
{
  if (!*error)
    return TRUE;
  GST_CUDA_VISION_POST (self, ERROR, *error);
  g_clear_error (error);
  return FALSE;
}

/* Life cycle. */

static gboolean
configure (GstElement *element, GError **error)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (element);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);

  self->neutral = !klass->process;
  if (self->negotiated) {
    self->backend.device->runner.primed = FALSE;
    if (!gst_cuda_vision_cut_roi (
            self->roi, self->in_info.width, self->in_info.height, &self->region, error))
      return FALSE;
  }
  return !klass->configure || klass->configure (self, error);
}

static void
forget (GstCudaVisionFilter *self, gboolean slots_lost)
{
  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->forget)
    GST_CUDA_VISION_FILTER_GET_CLASS (self)->forget (self, slots_lost);
}

static gboolean
stop (GstBaseTransform *trans)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  GError *error = NULL;

  gst_cuda_vision_results_stop (&self->results, &error);
  gst_cuda_vision_backend_stop (&self->backend, GST_ELEMENT (self));
  gst_cuda_vision_settings_stop (self->settings);
  self->downstream = (GstCudaVisionDownstream){ 0 };
  self->negotiated = FALSE;
  report (self, &error);
  return TRUE;
}

static gboolean
start (GstBaseTransform *trans)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  GError *error = NULL;

  forget (self, TRUE);
  /* The results come last, so that a start that fails does not truncate their file. */
  if (gst_cuda_vision_settings_start (self->settings, &error) &&
      gst_cuda_vision_backend_start (&self->backend, GST_ELEMENT (self), &error) &&
      gst_cuda_vision_results_start (&self->results, &error))
    return TRUE;
  stop (trans);
  return report (self, &error);
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_cuda_vision_backend_set_context (
      &GST_CUDA_VISION_FILTER (element)->backend, element, context);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

static gboolean
sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  GError *error = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    forget (self, FALSE);
  /* Nothing else would report a fault in the last frames if no one reads them. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cuda_vision_device_finish (self->backend.device, &error);
  report (self, &error);
  return PARENT_CLASS->sink_event (trans, event);
}

/* Negotiation. */

static gboolean
query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstCudaVisionBackend *backend = &GST_CUDA_VISION_FILTER (trans)->backend;
  GstElement *element = GST_ELEMENT (trans);
  GstCaps *caps = NULL;
  gboolean accepted = TRUE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT &&
      gst_cuda_vision_backend_query (backend, element, query))
    return TRUE;
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps_result (query, &caps);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    gst_query_parse_accept_caps_result (query, &accepted);
  if (direction == GST_PAD_SINK && (!accepted || (caps && gst_caps_is_empty (caps)))) {
    gst_cuda_vision_backend_explain (backend, element, trans->srcpad);
    gst_cuda_vision_backend_explain (backend, element, trans->sinkpad);
  }
  return TRUE;
}

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);
  g_autoptr (GstCaps) other = gst_cuda_vision_caps_any_memory (
      caps, gst_cuda_vision_backend_allows_cuda (&self->backend, GST_ELEMENT (self)));

  if (klass->widen_caps)
    klass->widen_caps (self, direction, other);
  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static GstCaps *
fixate_caps (
    GstBaseTransform *trans, GstPadDirection direction, GstCaps *in_caps, GstCaps *candidates)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);
  g_autoptr (GstCaps) caps = candidates;
  GstVideoInfo in;

  if (klass->choose_output && gst_cuda_vision_info_from_caps (&in, in_caps))
    gst_caps_take (&caps, klass->choose_output (&in, caps));
  return gst_caps_fixate (gst_cuda_vision_choose_memory (&self->downstream, trans->srcpad, caps));
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstVideoInfo before = self->in_info;
  const gboolean had_caps = self->negotiated;
  GError *error = NULL;

  self->negotiated = gst_cuda_vision_info_from_caps (&self->in_info, in_caps) &&
      gst_cuda_vision_info_from_caps (&self->out_info, out_caps);
  if (had_caps && self->negotiated && !gst_video_info_is_equal (&before, &self->in_info))
    forget (self, FALSE);
  if (self->negotiated)
    gst_cuda_vision_settings_update (self->settings, TRUE, &error);
  return report (self, &error) && self->negotiated;
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  GError *error = NULL;

  gst_cuda_vision_decide_allocation (
      &self->downstream, trans->srcpad, self->backend.device, query, &error);
  return report (self, &error);
}

static gboolean
propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  GError *error = NULL;

  /* Unlike buffers, queries reach a pad that is stopping or has stopped. */
  if (!gst_pad_is_active (trans->sinkpad) || !self->backend.device)
    return FALSE;
  gst_cuda_vision_propose_allocation (
      self->backend.device, query, self->neutral ? self->downstream.held_buffers : 0, &error);
  return report (self, &error);
}

/* Frames. */

/* GstBaseTransform has already dropped the metas that are tied to the memory. */
static gboolean
transform_meta (GstBaseTransform *trans, GstBuffer *out, GstMeta *meta, GstBuffer *in)
{
  const GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const gboolean same_colors = self->in_info.finfo == self->out_info.finfo &&
      gst_video_colorimetry_is_equal (&self->in_info.colorimetry, &self->out_info.colorimetry);

  return same_colors ||
      !gst_meta_api_type_has_tag (
          meta->info->api, g_quark_from_static_string (GST_META_TAG_VIDEO_COLORSPACE_STR));
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *trans, gboolean discont, GstBuffer *buffer)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstClockTime time = trans->segment.format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (&trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  GError *error = NULL;

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (self), time);
  if (gst_cuda_vision_device_follow (self->backend.device, buffer, &error)) {
    forget (self, TRUE);
    gst_base_transform_reconfigure_src (trans);
  }
  if (report (self, &error))
    return PARENT_CLASS->submit_input_buffer (trans, discont, buffer);
  gst_buffer_unref (buffer);
  return GST_FLOW_ERROR;
}

static gboolean
can_forward (GstCudaVisionFilter *self, GstBuffer *buffer)
{
  return self->neutral &&
      gst_cuda_vision_can_forward (&self->downstream, self->backend.device, buffer, &self->in_info);
}

static bool
write_frame (
    GstCudaVisionFilter *self, CuvRunner *runner, const GstVideoFrame *in, const GstVideoFrame *out)
{
  if (self->neutral || self->region.width < in->info.width ||
      self->region.height < in->info.height) {
    const CuvImage src = gst_cuda_vision_planes (in, NULL, self->bit_depth);
    const CuvImage dst = gst_cuda_vision_planes (out, NULL, self->bit_depth);

    if (!(self->neutral || !GST_CUDA_VISION_FILTER_GET_CLASS (self)->widen_caps
                ? CUV_RUN (cuv_copy, runner, &src, &dst)
                : CUV_RUN (cuv_clear, runner, &dst)))
      return false;
  }

  const CuvImage src = gst_cuda_vision_planes (in, &self->region, self->bit_depth);
  const CuvImage dst = gst_cuda_vision_planes (out, &self->region, self->bit_depth);
  return self->neutral ||
      GST_CUDA_VISION_FILTER_GET_CLASS (self)->process (self, runner, &src, &dst);
}

gpointer
gst_cuda_vision_filter_add_map (
    GstCudaVisionFilter *self, GstStructure *result, const gchar *field, gsize size)
{
  GstMapInfo map;
  g_autoptr (GstBuffer) array =
      gst_cuda_vision_device_begin_array (self->backend.device, size, &map);

  if (!array)
    return NULL;
  gst_structure_set (result, field, GST_TYPE_BUFFER, array, NULL);
  self->open_maps = g_slist_prepend (self->open_maps, g_memdup2 (&map, sizeof map));
  return map.data;
}

static gboolean
close_maps (GstCudaVisionFilter *self, GError **error)
{
  gboolean ok = TRUE;

  for (GSList *link = self->open_maps; link; link = link->next)
    ok &= gst_cuda_vision_device_end_array (self->backend.device, link->data);
  g_clear_slist (&self->open_maps, g_free);
  return ok || gst_cuda_vision_device_fail (self->backend.device, error);
}

/* Fills `result` and writes `out`, each if it is given. */
static gboolean
run (GstCudaVisionFilter *self, GstBuffer *in, GstBuffer *out, GstStructure *result, GError **error)
{
  GstCudaVisionDevice *device = self->backend.device;
  GstVideoFrame in_frame, out_frame;
  gboolean ok = TRUE;

  if (!gst_cuda_vision_device_map (device, &in_frame, &self->in_info, in, GST_MAP_READ, error))
    return FALSE;
  self->measured = result != NULL;
  if (result) {
    const CuvImage src = gst_cuda_vision_planes (&in_frame, &self->region, self->bit_depth);

    ok = GST_CUDA_VISION_FILTER_GET_CLASS (self)->measure (self, &device->runner, &src, result) ||
        gst_cuda_vision_device_fail (device, error);
  }
  if (ok && out &&
      (ok = gst_cuda_vision_device_map (
           device, &out_frame, &self->out_info, out, GST_MAP_WRITE, error))) {
    ok = write_frame (self, &device->runner, &in_frame, &out_frame) ||
        gst_cuda_vision_device_fail (device, error);
    ok &= gst_cuda_vision_device_unmap (device, &out_frame, ok ? error : NULL);
  }
  ok &= close_maps (self, ok ? error : NULL);
  return gst_cuda_vision_device_unmap (device, &in_frame, ok ? error : NULL) && ok;
}

/* Replaces a buffer that the device cannot read with a copy that it can. */
static gboolean
stage (GstCudaVisionFilter *self, GstBuffer **buffer, GError **error)
{
  if (gst_cuda_vision_device_can_read (self->backend.device, *buffer))
    return TRUE;

  GstBuffer *staged =
      gst_cuda_vision_device_stage (self->backend.device, &self->in_info, *buffer, error);
  if (!staged)
    return FALSE;
  PARENT_CLASS->copy_metadata (GST_BASE_TRANSFORM (self), *buffer, staged);
  gst_buffer_unref (*buffer);
  *buffer = staged;
  return TRUE;
}

/* Returns GST_FLOW_ERROR only with an error set. */
static GstFlowReturn
make_output (GstCudaVisionFilter *self, GstBuffer **in, GstStructure *result, GstBuffer **out,
    GError **error)
{
  if ((result || !can_forward (self, *in)) && !stage (self, in, error))
    return GST_FLOW_ERROR;

  if (can_forward (self, *in)) {
    *out = g_steal_pointer (in);
    return !result || run (self, *out, NULL, result, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }

  const GstFlowReturn flow =
      PARENT_CLASS->prepare_output_buffer (GST_BASE_TRANSFORM (self), *in, out);
  if (flow == GST_FLOW_ERROR)
    gst_cuda_vision_device_fail_allocation (self->backend.device, &self->out_info, error);
  return flow != GST_FLOW_OK || run (self, *in, *out, result, error) ? flow : GST_FLOW_ERROR;
}

static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **out)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);
  g_autoptr (GstBuffer) in = g_steal_pointer (&trans->queued_buf);
  g_autoptr (GstStructure) result = NULL;
  GstFlowReturn flow = GST_FLOW_OK;
  GError *error = NULL;

  if (in && gst_cuda_vision_settings_update (self->settings, FALSE, &error)) {
    if (klass->measure)
      result = gst_cuda_vision_results_begin (&self->results, GST_ELEMENT (self), &trans->segment,
          in, self->backend.device->runner.cuda);
    flow = make_output (self, &in, result, out, &error);
    if (flow == GST_FLOW_OK && result) {
      gst_cuda_vision_results_deliver (
          &self->results, GST_ELEMENT (self), g_steal_pointer (&result), out, &error);
      if (klass->annotate)
        klass->annotate (self, *out);
    }
  }
  return report (self, &error) ? flow : GST_FLOW_ERROR;
}

/* GstBaseTransform makes a class without this one passthrough. generate_output does the work. */
static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *in, GstBuffer *out)
{
  g_return_val_if_reached (GST_FLOW_NOT_SUPPORTED);
}

/* The class. */

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (PARENT_CLASS)->constructed (object);
  GST_CUDA_VISION_FILTER (object)->settings =
      gst_cuda_vision_settings_attach (GST_ELEMENT (object), configure);
}

static void
gst_cuda_vision_filter_init (GstCudaVisionFilter *self)
{
  self->bit_depth = 16;
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
}

static void
gst_cuda_vision_filter_class_init (GstCudaVisionFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  GST_ELEMENT_CLASS (klass)->set_context = set_context;
  trans_class->start = start;
  trans_class->stop = stop;
  trans_class->sink_event = sink_event;
  trans_class->query = query;
  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->decide_allocation = decide_allocation;
  trans_class->propose_allocation = propose_allocation;
  trans_class->transform_meta = transform_meta;
  trans_class->submit_input_buffer = submit_input_buffer;
  trans_class->generate_output = generate_output;
  trans_class->transform = transform;

  gst_cuda_vision_backend_install (klass, offsetof (GstCudaVisionFilter, backend));
  gst_type_mark_as_plugin_api (GST_TYPE_CUDA_VISION_FILTER, 0);
}

void
gst_cuda_vision_filter_class_add_pads (
    GstCudaVisionFilterClass *klass, const gchar *sink_formats, const gchar *src_formats)
{
  g_autoptr (GstCaps) sink = gst_cuda_vision_template_caps (sink_formats);
  g_autoptr (GstCaps) src = gst_cuda_vision_template_caps (src_formats);

  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src));

  if (strstr (sink_formats, "GRAY16_LE"))
    gst_cuda_vision_install (klass, offsetof (GstCudaVisionFilter, bit_depth),
        g_param_spec_int ("bit-depth", "Bit depth",
            "The significant, low-aligned bits of GRAY16_LE", 8, 16, 16,
            GST_CUDA_VISION_CONTROLLABLE));
  if (!klass->whole_frames)
    gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionFilter, roi),
        gst_cuda_vision_parse_roi,
        g_param_spec_string ("roi", "Region of interest",
            "\"x,y,width,height\" of the part to treat as the whole picture", NULL,
            GST_CUDA_VISION_LIVE));
  if (klass->measure)
    gst_cuda_vision_results_install (klass, offsetof (GstCudaVisionFilter, results));
}
