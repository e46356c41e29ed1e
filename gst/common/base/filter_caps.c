/* How a filter negotiates its caps and pools. */
#include "common/base/filter_parts.h"

#include "common/video/planar.h"

static GstBaseTransformClass *parent_class;

static gboolean
query (GstBaseTransform *trans, GstPadDirection direction, GstQuery *query)
{
  GstCudaVisionShared *shared = &GST_CUDA_VISION_FILTER (trans)->shared;

  if (gst_cuda_vision_backend_query (&shared->backend, shared->element, query))
    return TRUE;
  if (!parent_class->query (trans, direction, query))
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
    gst_cuda_vision_filter_reset (self);
  if (self->negotiated) {
    self->bayer = gst_cuda_vision_bayer_from_caps (in_caps);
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

void
gst_cuda_vision_filter_class_init_caps (GstBaseTransformClass *trans_class)
{
  parent_class = g_type_class_peek_parent (trans_class);
  trans_class->query = query;
  trans_class->transform_caps = transform_caps;
  trans_class->fixate_caps = fixate_caps;
  trans_class->set_caps = set_caps;
  trans_class->decide_allocation = decide_allocation;
  trans_class->propose_allocation = propose_allocation;
}
