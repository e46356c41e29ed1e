#include "common/base/filter.h"

#include "common/base/qos.h"
#include "common/video/planar.h"

G_DEFINE_ABSTRACT_TYPE (GstCudaVisionFilter, gst_cuda_vision_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cuda_vision_filter_parent_class)

/* Life cycle. */

static gboolean
configure (GstElement *element, GError **error)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (element);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);

  self->passthrough = !klass->process;
  self->depth = self->negotiated ? gst_cuda_vision_depth (&self->in_info, self->bit_depth) : 8;
  if (self->negotiated &&
      !gst_cuda_vision_cut_roi (
          self->shared.roi, self->in_info.width, self->in_info.height, &self->region, error))
    return FALSE;
  return !klass->configure || klass->configure (self, error);
}

void
gst_cuda_vision_filter_configure (GstCudaVisionFilter *self)
{
  GError *error = NULL;

  gst_cuda_vision_settings_update (self->shared.settings, TRUE, &error);
  gst_cuda_vision_report (self, &error);
}

static void
reset (GstCudaVisionFilter *self)
{
  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->reset)
    GST_CUDA_VISION_FILTER_GET_CLASS (self)->reset (self);
}

static gboolean
start (GstBaseTransform *trans)
{
  return gst_cuda_vision_shared_start (&GST_CUDA_VISION_FILTER (trans)->shared);
}

static gboolean
stop (GstBaseTransform *trans)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);

  gst_cuda_vision_shared_stop (&self->shared);
  self->negotiated = FALSE;
  reset (self);
  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->stop)
    GST_CUDA_VISION_FILTER_GET_CLASS (self)->stop (self);
  return TRUE;
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_cuda_vision_backend_set_context (
      &GST_CUDA_VISION_FILTER (element)->shared.backend, element, context);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

static gboolean
sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);

  /* The first output caps may depend on properties that were set since the start. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS && !self->negotiated)
    gst_cuda_vision_settings_update (self->shared.settings, FALSE, NULL);
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    reset (self);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_cuda_vision_shared_finish (&self->shared);
  return PARENT_CLASS->sink_event (trans, event);
}

static gboolean
src_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_QOS)
    return PARENT_CLASS->src_event (trans, event);
  /* Even from these, GstBaseTransform would learn to drop frames whose time steps back. */
  if (!gst_cuda_vision_qos_is_late (event))
    return gst_pad_push_event (trans->sinkpad, event);
  if (gst_base_transform_is_qos_enabled (trans) &&
      gst_cuda_vision_upstream_is_live (trans->sinkpad))
    return PARENT_CLASS->src_event (trans, event);

  /* Passed on, a sink's complaint would have a decoder drop the frames that we mean to keep. */
  gst_event_unref (event);
  return TRUE;
}

/* Negotiation. */

static gboolean
query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstCudaVisionShared *shared = &GST_CUDA_VISION_FILTER (trans)->shared;

  if (gst_cuda_vision_backend_query (&shared->backend, shared->element, query))
    return TRUE;
  if (!PARENT_CLASS->query (trans, direction, query))
    return FALSE;
  if (direction == GST_PAD_SINK)
    gst_cuda_vision_shared_finish_query (shared, query, trans->sinkpad, trans->srcpad);
  return TRUE;
}

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);
  g_autoptr (GstCaps) other = gst_cuda_vision_shared_caps (&self->shared, caps);

  if (klass->widen_caps)
    klass->widen_caps (self, direction, other);
  if (klass->blends_overlays && direction == GST_PAD_SRC)
    gst_cuda_vision_caps_add_overlays (other);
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
    gst_caps_take (&caps, klass->choose_output (self, &in, caps));
  return gst_caps_fixate (
      gst_cuda_vision_choose_memory (&self->shared.downstream, trans->srcpad, caps));
}

CuvRect
gst_cuda_vision_filter_region_in (const GstCudaVisionFilter *self, const GstVideoInfo *in)
{
  CuvRect region;

  /* The configure step reports a roi that misses the frame. */
  return gst_cuda_vision_cut_roi (self->shared.roi, in->width, in->height, &region, NULL)
      ? region
      : (CuvRect){ 0, 0, in->width, in->height };
}

GstCaps *
gst_cuda_vision_filter_allowed_output (GstCudaVisionFilter *self)
{
  GstBaseTransform *trans = GST_BASE_TRANSFORM (self);
  g_autoptr (GstCaps) in = gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING,
      GST_VIDEO_INFO_NAME (&self->in_stream), "framerate", GST_TYPE_FRACTION, self->in_stream.fps_n,
      self->in_stream.fps_d, NULL);
  g_autoptr (GstCaps) ours = transform_caps (trans, GST_PAD_SINK, in, NULL);

  return gst_pad_peer_query_caps (trans->srcpad, ours);
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *in_caps, GstCaps *out_caps)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const GstVideoInfo before = self->in_stream;
  const gboolean any_layout = GST_CUDA_VISION_FILTER_GET_CLASS (self)->any_layout;
  const gboolean had_caps = self->negotiated;
  GError *error = NULL;

  gst_cuda_vision_shared_log_caps (&self->shared, "Input", in_caps);
  self->negotiated = gst_cuda_vision_info_from_caps (&self->in_stream, in_caps) &&
      gst_cuda_vision_info_from_caps (&self->out_stream, out_caps);
  if (had_caps && self->negotiated && !gst_video_info_is_equal (&before, &self->in_stream))
    reset (self);
  if (self->negotiated) {
    self->in_info = any_layout ? self->in_stream : gst_cuda_vision_planar_info (&self->in_stream);
    self->out_info =
        any_layout ? self->out_stream : gst_cuda_vision_planar_info (&self->out_stream);
    gst_cuda_vision_settings_update (self->shared.settings, TRUE, &error);
  }
  return gst_cuda_vision_report (self, &error) && self->negotiated;
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  return gst_cuda_vision_shared_decide_allocation (
      &GST_CUDA_VISION_FILTER (trans)->shared, trans->srcpad, query);
}

static gboolean
propose_allocation (GstBaseTransform *trans, GstQuery *decide_query, GstQuery *query)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);

  /* Unlike buffers, queries reach a pad that is stopping or has stopped. */
  if (!gst_pad_is_active (trans->sinkpad) || !self->shared.backend.device)
    return FALSE;
  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->blends_overlays)
    gst_query_add_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  return gst_cuda_vision_shared_propose_allocation (&self->shared, trans->sinkpad, query,
      self->passthrough || GST_CUDA_VISION_FILTER_GET_CLASS (self)->prepare
          ? self->shared.downstream.held_buffers
          : 0);
}

/* Frames. */

static gboolean
moves_pixels (const GstCudaVisionFilter *self)
{
  return !self->passthrough && GST_CUDA_VISION_FILTER_GET_CLASS (self)->move_box;
}

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api, g_quark_from_static_string (tag));
}

/* GstBaseTransform has already dropped the metas that are tied to the memory. */
static gboolean
transform_meta (GstBaseTransform *trans, GstBuffer *out, GstMeta *meta, GstBuffer *in)
{
  const GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  const gboolean same_colors = self->in_info.finfo == self->out_info.finfo &&
      gst_video_colorimetry_is_equal (&self->in_info.colorimetry, &self->out_info.colorimetry);

  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->blends_overlays &&
      meta->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    return FALSE;
  if (moves_pixels (self) &&
      (has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
          has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR)))
    return FALSE;
  return same_colors || !has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR);
}

static void
prepare (GstCudaVisionFilter *self, GstBuffer *input)
{
  g_array_set_size (self->regions, 0);
  if (self->region_types)
    gst_cuda_vision_read_regions (input, self->region_types, self->region, self->regions);
  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->prepare)
    GST_CUDA_VISION_FILTER_GET_CLASS (self)->prepare (self, input);
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *trans, gboolean discont, GstBuffer *buffer)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (trans);
  GError *error = NULL;

  if (gst_cuda_vision_shared_begin_frame (&self->shared, &trans->segment, buffer, &error)) {
    reset (self);
    gst_base_transform_reconfigure_src (trans);
  }
  /* Before the parent negotiates, because a property may change the output's size. */
  if (!error)
    gst_cuda_vision_settings_update (self->shared.settings, FALSE, &error);
  if (!gst_cuda_vision_report (self, &error)) {
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }

  g_autoptr (GstBuffer) input = buffer;
  const GstFlowReturn flow =
      PARENT_CLASS->submit_input_buffer (trans, discont, gst_buffer_ref (input));
  if (flow == GST_BASE_TRANSFORM_FLOW_DROPPED) {
    self->shared.results.frames++;
    prepare (self, input);
  }
  return flow;
}

static gboolean
can_forward (GstCudaVisionFilter *self, GstBuffer *buffer)
{
  return self->passthrough &&
      gst_cuda_vision_can_forward (
          &self->shared.downstream, self->shared.backend.device, buffer, &self->in_stream);
}

static CuvImage
planes_for_steps (const GstCudaVisionFilter *self, const GstVideoFrame *frame, gboolean whole)
{
  whole |= GST_CUDA_VISION_FILTER_GET_CLASS (self)->uncut;
  return gst_cuda_vision_planes (frame, whole ? NULL : &self->region, self->bit_depth);
}

static bool
write_frame (
    GstCudaVisionFilter *self, CuvRunner *runner, const GstVideoFrame *in, const GstVideoFrame *out)
{
  const gboolean converts =
      !self->passthrough && GST_CUDA_VISION_FILTER_GET_CLASS (self)->widen_caps;

  if (!moves_pixels (self) &&
      !gst_cuda_vision_fill_around (
          runner, converts ? NULL : in, out, self->passthrough ? NULL : &self->region))
    return false;

  const CuvImage src = planes_for_steps (self, in, FALSE);
  const CuvImage dst = planes_for_steps (self, out, moves_pixels (self));
  return self->passthrough ||
      GST_CUDA_VISION_FILTER_GET_CLASS (self)->process (self, runner, &src, &dst);
}

bool
gst_cuda_vision_filter_luma (
    GstCudaVisionFilter *self, CuvRunner *runner, const CuvImage *src, CuvPlane *luma)
{
  return gst_cuda_vision_luma (runner, &self->luma, &self->in_info, src, luma);
}

gpointer
gst_cuda_vision_filter_add_array (
    GstCudaVisionFilter *self, GstStructure *result, const gchar *field, gsize size)
{
  return gst_cuda_vision_filter_add_array_with_room (self, result, field, size, 0);
}

gpointer
gst_cuda_vision_filter_add_array_with_room (
    GstCudaVisionFilter *self, GstStructure *result, const gchar *field, gsize size, gsize room)
{
  GstMapInfo map;
  g_autoptr (GstBuffer) array =
      gst_cuda_vision_device_begin_array (self->shared.backend.device, size, room, &map);

  if (!array)
    return NULL;
  gst_structure_set (result, field, GST_TYPE_BUFFER, array, NULL);
  self->open_arrays = g_slist_prepend (self->open_arrays, g_memdup2 (&map, sizeof map));
  return map.data;
}

static gboolean
close_arrays (GstCudaVisionFilter *self)
{
  gboolean ok = TRUE;

  for (GSList *link = self->open_arrays; link; link = link->next)
    ok &= gst_cuda_vision_device_end_array (self->shared.backend.device, link->data);
  g_clear_slist (&self->open_arrays, g_free);
  return ok;
}

/* Fills `result` and writes `out`, each if it is given. */
static gboolean
run (GstCudaVisionFilter *self, GstBuffer *in, GstBuffer *out, GstStructure *result, GError **error)
{
  GstCudaVisionDevice *device = self->shared.backend.device;
  const gboolean as_stored = GST_CUDA_VISION_FILTER_GET_CLASS (self)->any_layout;
  GstCudaVisionAccess frames[] = { { .buffer = in, &self->in_stream, GST_MAP_READ, as_stored },
    { .buffer = out, &self->out_stream, GST_MAP_WRITE, as_stored } };

  if (!gst_cuda_vision_device_map_all (device, frames, G_N_ELEMENTS (frames), error))
    return FALSE;

  const CuvImage src = planes_for_steps (self, &frames[0].frame, FALSE);
  self->measured = result != NULL;
  self->interlaced = GST_VIDEO_FRAME_IS_INTERLACED (&frames[0].frame);
  gboolean ok = gst_cuda_vision_check_depth (
      &self->shared.depth_check, GST_ELEMENT (self), &device->runner, &self->in_info, &src);
  ok = ok &&
      (!result ||
          GST_CUDA_VISION_FILTER_GET_CLASS (self)->measure (self, &device->runner, &src, result));
  ok = ok && (!out || write_frame (self, &device->runner, &frames[0].frame, &frames[1].frame));
  ok &= close_arrays (self);
  return gst_cuda_vision_device_unmap_all (device, frames, G_N_ELEMENTS (frames), ok, error);
}

static gboolean
move_box (gpointer self, CuvRect *box)
{
  return GST_CUDA_VISION_FILTER_GET_CLASS (self)->move_box (self, box);
}

/* Returns GST_FLOW_ERROR only with an error set. */
static GstFlowReturn
make_output (GstCudaVisionFilter *self, GstBuffer **in, GstStructure *result, GstBuffer **out,
    GError **error)
{
  if ((result || !can_forward (self, *in)) &&
      !gst_cuda_vision_device_stage (self->shared.backend.device, &self->in_stream, in, error))
    return GST_FLOW_ERROR;

  if (can_forward (self, *in)) {
    *out = g_steal_pointer (in);
    return !result || run (self, *out, NULL, result, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }

  if (self->passthrough)
    GST_CUDA_VISION_LOG (DEBUG, self,
        "Copying an unchanged frame, because downstream cannot read its memory or layout");

  const GstFlowReturn flow =
      PARENT_CLASS->prepare_output_buffer (GST_BASE_TRANSFORM (self), *in, out);
  if (flow == GST_FLOW_ERROR)
    gst_cuda_vision_device_fail_allocation (self->shared.backend.device, &self->out_stream, error);
  if (flow != GST_FLOW_OK)
    return flow;
  gst_cuda_vision_drop_crop (*out, *in, &self->in_stream);
  if (moves_pixels (self))
    gst_cuda_vision_move_regions (*out, *in, move_box, self);
  return run (self, *in, *out, result, error) ? GST_FLOW_OK : GST_FLOW_ERROR;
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

  if (in) {
    prepare (self, in);
    if (klass->measure)
      result = gst_cuda_vision_results_begin (&self->shared.results, GST_ELEMENT (self),
          &trans->segment, in, self->shared.backend.device->runner.cuda);
    flow = make_output (self, &in, result, out, &error);
    if (flow == GST_FLOW_OK && result) {
      gst_cuda_vision_results_deliver (
          &self->shared.results, GST_ELEMENT (self), g_steal_pointer (&result), out, &error);
      if (klass->annotate)
        klass->annotate (self, *out);
    }
  }
  return gst_cuda_vision_report (self, &error) ? flow : GST_FLOW_ERROR;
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
  gst_cuda_vision_shared_init (&GST_CUDA_VISION_FILTER (object)->shared, object, configure);
}

static void
finalize (GObject *object)
{
  g_array_unref (GST_CUDA_VISION_FILTER (object)->regions);
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
gst_cuda_vision_filter_init (GstCudaVisionFilter *self)
{
  self->regions = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionRegion));
  self->bit_depth = 16;
  gst_base_transform_set_gap_aware (GST_BASE_TRANSFORM (self), TRUE);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

static void
gst_cuda_vision_filter_class_init (GstCudaVisionFilterClass *klass)
{
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_ELEMENT_CLASS (klass)->set_context = set_context;
  trans_class->start = start;
  trans_class->stop = stop;
  trans_class->sink_event = sink_event;
  trans_class->src_event = src_event;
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

  gst_cuda_vision_backend_install (klass, offsetof (GstCudaVisionFilter, shared.backend));
  gst_type_mark_as_plugin_api (GST_TYPE_CUDA_VISION_FILTER, 0);
}

void
gst_cuda_vision_filter_class_use_regions (
    GstCudaVisionFilterClass *klass, const gchar *default_types, const gchar *blurb)
{
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionFilter, region_types),
      gst_cuda_vision_parse_region_types,
      g_param_spec_string ("regions", "Regions", blurb, default_types, GST_CUDA_VISION_LIVE));
}

void
gst_cuda_vision_filter_class_add_pads (
    GstCudaVisionFilterClass *klass, const gchar *sink_formats, const gchar *src_formats)
{
  g_autoptr (GstCaps) sink = gst_cuda_vision_template_caps (sink_formats);
  g_autoptr (GstCaps) src = gst_cuda_vision_template_caps (src_formats);

  if (klass->blends_overlays)
    gst_cuda_vision_caps_add_overlays (sink);
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
  gst_element_class_add_pad_template (
      GST_ELEMENT_CLASS (klass), gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, src));

  if (strstr (sink_formats, "GRAY16_LE"))
    gst_cuda_vision_install_bit_depth (klass, offsetof (GstCudaVisionFilter, bit_depth));
  if (!klass->whole_frames)
    gst_cuda_vision_install_roi (klass, offsetof (GstCudaVisionFilter, shared));
  if (klass->measure)
    gst_cuda_vision_results_install (klass, offsetof (GstCudaVisionFilter, shared.results));
}
