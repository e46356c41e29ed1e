#include "common/base/filter_parts.h"

#include "common/base/qos.h"
#include "core/history.h"

G_DEFINE_ABSTRACT_TYPE (GstCudaVisionFilter, gst_cuda_vision_filter, GST_TYPE_BASE_TRANSFORM)
#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cuda_vision_filter_parent_class)

/* Life cycle. */

static gboolean
configure (GstElement *element, GError **error)
{
  GstCudaVisionFilter *self = GST_CUDA_VISION_FILTER (element);
  const GstCudaVisionFilterClass *klass = GST_CUDA_VISION_FILTER_GET_CLASS (self);

  self->passthrough = !klass->process;
  self->converts = klass->widen_caps != NULL;
  self->depth = self->negotiated ? gst_cuda_vision_depth (&self->in_info, self->bit_depth) : 8;
  if (self->negotiated && self->bayer.depth)
    self->depth = self->bayer.depth;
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

void
gst_cuda_vision_filter_reset (GstCudaVisionFilter *self)
{
  self->gaps = (GstCudaVisionGaps){ 0 };
  if (self->shared.backend.device)
    cuv_restart (&self->shared.backend.device->runner);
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
  gst_cuda_vision_filter_reset (self);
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
    gst_cuda_vision_filter_reset (self);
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
  gst_cuda_vision_filter_class_init_caps (trans_class);
  gst_cuda_vision_filter_class_init_frames (trans_class);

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

  if (klass->takes_bayer)
    sink = gst_caps_merge (gst_cuda_vision_bayer_template_caps (), sink);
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
