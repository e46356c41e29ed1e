/* How a filter takes a frame through its steps. */
#include "common/base/filter_parts.h"

#include "core/history.h"

static GstBaseTransformClass *parent_class;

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

  if (gst_cuda_vision_shared_begin_frame (&self->shared, &trans->segment, buffer, &error))
    gst_base_transform_reconfigure_src (trans);
  /* Before the parent negotiates, because a property may change the output's size. */
  if (!error)
    gst_cuda_vision_settings_update (self->shared.settings, FALSE, &error);
  if (!gst_cuda_vision_report (self, &error)) {
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }

  g_autoptr (GstBuffer) input = buffer;
  const GstFlowReturn flow =
      parent_class->submit_input_buffer (trans, discont, gst_buffer_ref (input));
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
  const gboolean converts = !self->passthrough && self->converts;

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
  gboolean ok = self->bayer.depth ||
      gst_cuda_vision_check_depth (
          &self->shared.depth_check, GST_ELEMENT (self), &device->runner, &self->in_info, &src);
  /* A mere copy goes first, so that the wait for the results covers it. */
  const gboolean copies = out && self->passthrough;
  ok = ok && (!copies || write_frame (self, &device->runner, &frames[0].frame, &frames[1].frame));
  ok = ok &&
      (!result ||
          GST_CUDA_VISION_FILTER_GET_CLASS (self)->measure (self, &device->runner, &src, result));
  ok = ok &&
      (!out || copies || write_frame (self, &device->runner, &frames[0].frame, &frames[1].frame));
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
      parent_class->prepare_output_buffer (GST_BASE_TRANSFORM (self), *in, out);
  if (flow == GST_FLOW_ERROR)
    gst_cuda_vision_device_fail_allocation (self->shared.backend.device, &self->out_stream, error);
  if (flow != GST_FLOW_OK)
    return flow;
  gst_cuda_vision_drop_crop (*out, *in, &self->in_stream);
  if (!run (self, *in, *out, result, error))
    return GST_FLOW_ERROR;
  if (moves_pixels (self))
    gst_cuda_vision_move_regions (*out, *in, move_box, self);
  return GST_FLOW_OK;
}

static void
notice_new_roi (GstCudaVisionFilter *self)
{
  if (memcmp (&self->last_region, &self->region, sizeof self->region) != 0 &&
      !GST_CUDA_VISION_FILTER_GET_CLASS (self)->history_outlasts_roi)
    cuv_restart (&self->shared.backend.device->runner);
  self->last_region = self->region;
}

static void
pass_gate (GstCudaVisionFilter *self, GstBuffer **out)
{
  if (GST_CUDA_VISION_FILTER_GET_CLASS (self)->withholds (self)) {
    gst_cuda_vision_gaps_replace (&self->gaps, GST_BASE_TRANSFORM_SRC_PAD (self), *out);
    gst_clear_buffer (out);
  } else {
    gst_cuda_vision_gaps_end (&self->gaps, out);
  }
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
    notice_new_roi (self);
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
    if (flow == GST_FLOW_OK && !error && klass->withholds)
      pass_gate (self, out);
  }
  return gst_cuda_vision_report (self, &error) ? flow : GST_FLOW_ERROR;
}

/* GstBaseTransform makes a class without this one passthrough. generate_output does the work. */
static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *in, GstBuffer *out)
{
  g_return_val_if_reached (GST_FLOW_NOT_SUPPORTED);
}

void
gst_cuda_vision_filter_class_init_frames (GstBaseTransformClass *trans_class)
{
  parent_class = g_type_class_peek_parent (trans_class);
  trans_class->transform_meta = transform_meta;
  trans_class->submit_input_buffer = submit_input_buffer;
  trans_class->generate_output = generate_output;
  trans_class->transform = transform;
}
