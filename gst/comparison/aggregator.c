/* The life cycle and the properties. */
#include "comparison/aggregator_parts.h"
#include "comparison/bin_input.h"

G_DEFINE_ABSTRACT_TYPE (GstCudaVisionAggregator, gst_cuda_vision_aggregator, GST_TYPE_AGGREGATOR)

static gboolean
configure (GstElement *element, GError **error)
{
  GstCudaVisionAggregator *self = SELF (element);
  const GstCudaVisionStill *still = self->still;

  CLASS (self)->configure (self);
  if (!self->stream.negotiated)
    return TRUE;
  if (!gst_cuda_vision_cut_roi (
          self->shared.roi, self->info.width, self->info.height, &self->region, error))
    return FALSE;
  /* A stream's first caps come before the tag that makes an element upstream turn it. */
  const gboolean may_turn = still && !self->stream.has_frame &&
      still->info.width == self->info.height && still->info.height == self->info.width;
  if (!may_turn && !gst_cuda_vision_check_reference_size (still, &self->info, error))
    return FALSE;
  if (!still && self->has_still && !gst_pad_is_linked (REFERENCE_PAD (self)))
    return GST_CUDA_VISION_REFUSE (
        error, "reference-file: required while the pad \"reference\" is not linked");

  self->has_still = still != NULL;
  return TRUE;
}

static void
reset (GstCudaVisionAggregator *self)
{
  gst_cuda_vision_aggregator_end_matching (self, NULL);
  gst_clear_caps (&self->stream.caps);
  self->stream = (struct GstCudaVisionAggregatorStream){ 0 };
  self->has_still = FALSE;
  self->reference_check = (GstCudaVisionDepthCheck){ 0 };
  gst_cuda_vision_qos_reset (&self->qos, GST_ELEMENT (self));
  gst_cuda_vision_ref_pad_reset (&self->reference);
  CLASS (self)->summarize (self, NULL);
}

static gboolean
start (GstAggregator *aggregator)
{
  reset (SELF (aggregator));
  return gst_cuda_vision_shared_start (&SELF (aggregator)->shared);
}

static gboolean
stop (GstAggregator *aggregator)
{
  reset (SELF (aggregator));
  gst_cuda_vision_shared_stop (&SELF (aggregator)->shared);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  if (transition == GST_STATE_CHANGE_NULL_TO_READY) {
    g_autofree gchar *file = NULL;

    g_object_get (element, "reference-file", &file, NULL);
    gst_cuda_vision_correct_bin_input (REFERENCE_PAD (SELF (element)), file && *file);
  }
  return GST_ELEMENT_CLASS (PARENT_CLASS)->change_state (element, transition);
}

static void
set_context (GstElement *element, GstContext *context)
{
  gst_cuda_vision_backend_set_context (&SELF (element)->shared.backend, element, context);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
}

static void
finalize (GObject *object)
{
  gst_cuda_vision_ref_pad_clear (&SELF (object)->reference);
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
constructed (GObject *object)
{
  GstCudaVisionAggregator *self = SELF (object);

  G_OBJECT_CLASS (PARENT_CLASS)->constructed (object);
  gst_cuda_vision_shared_init (&self->shared, self, configure);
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
    { GST_CUDA_VISION_PAIRING_CONTENT, "Frames that show the same picture", "content" },
    { 0 },
  };
  static const GFlagsValue adaptations[] = {
    { 0, "Compare the code values of one format", "none" },
    { GST_CUDA_VISION_ADAPT_FORMAT, "Compare at the greater depth and the finer chroma", "format" },
    { GST_CUDA_VISION_ADAPT_RANGE, "Compare in the reference's range", "range" },
    { 0 },
  };
  static const gchar *const pads[] = { "src", "sink", "reference" };
  GstAggregatorClass *aggregator_class = &klass->parent_class;
  g_autoptr (GstCaps) caps = gst_cuda_vision_template_caps (GST_CUDA_VISION_FORMATS);

  G_OBJECT_CLASS (klass)->constructed = constructed;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_ELEMENT_CLASS (klass)->change_state = change_state;
  GST_ELEMENT_CLASS (klass)->set_context = set_context;
  aggregator_class->start = start;
  aggregator_class->stop = stop;
  gst_cuda_vision_aggregator_install_caps (aggregator_class);
  gst_cuda_vision_aggregator_install_events (aggregator_class);
  gst_cuda_vision_aggregator_install_frames (aggregator_class);

  for (gsize i = 0; i < G_N_ELEMENTS (pads); i++)
    gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
        gst_pad_template_new_with_gtype (pads[i], i ? GST_PAD_SINK : GST_PAD_SRC, GST_PAD_ALWAYS,
            caps, GST_TYPE_AGGREGATOR_PAD));

  gst_cuda_vision_backend_install (klass, offsetof (GstCudaVisionAggregator, shared.backend));
  gst_cuda_vision_install_bit_depth (klass, offsetof (GstCudaVisionAggregator, bit_depth));
  gst_cuda_vision_install_roi (klass, offsetof (GstCudaVisionAggregator, shared));
  gst_cuda_vision_results_install (klass, offsetof (GstCudaVisionAggregator, shared.results));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, reference.pairing),
      g_param_spec_enum ("pairing", "Pairing", "Which frames of the two inputs belong together",
          g_enum_register_static ("GstCudaVisionPairing", pairings), GST_CUDA_VISION_PAIRING_TIME,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, reference_offset),
      g_param_spec_int64 ("reference-offset", "Reference offset",
          "With pairing=content, how many nanoseconds into the reference the stream starts",
          G_MININT64 / 4, G_MAXINT64 / 4, 0, GST_CUDA_VISION_FIXED));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, retimed),
      g_param_spec_boolean ("retimed", "Retimed",
          "With pairing=content, expect the reference's frames in order, at another speed", FALSE,
          GST_CUDA_VISION_FIXED));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, reference_tail),
      g_param_spec_uint64 ("reference-tail", "Reference tail",
          "With pairing=content, the most frames to count at the end of a reference of unknown length",
          0, G_MAXUINT64, 1000, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, adapter.flags),
      g_param_spec_flags ("adapt", "Adapt", "Which differences between two YUV inputs to even out",
          g_flags_register_static ("GstCudaVisionAdapt", adaptations), 0, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionAggregator, qos.enabled),
      g_param_spec_boolean ("qos", "QoS", "Drop the frames of a live stream that would be late",
          TRUE, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionAggregator, still),
      gst_cuda_vision_read_still,
      g_param_spec_string ("reference-file", "Reference file",
          "An image to compare every frame with, in place of the reference pad", NULL,
          GST_CUDA_VISION_LIVE));
  gst_type_mark_as_plugin_api (GST_TYPE_CUDA_VISION_AGGREGATOR, 0);
}
