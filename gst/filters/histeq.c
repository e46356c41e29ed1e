/* cudahisteq: spreads the luma over the whole scale, for the frame at once or tile by tile.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudahisteq mode=clahe clip-limit=4 ! fakesink
 */
#include "histeq/histeq.h"
#include "common/base/filter.h"

#define DEFAULT_CLIP_LIMIT 2.0
#define DEFAULT_TILES 8
#define DEFAULT_LOW_PERCENTILE 1.0
#define DEFAULT_HIGH_PERCENTILE 99.0

typedef enum {
  CHROMA_KEEP,
  CHROMA_SCALE
} Chroma;

G_DECLARE_FINAL_TYPE (GstCudaHisteq, gst_cuda_histeq, GST, CUDA_HISTEQ, GstCudaVisionFilter)

struct _GstCudaHisteq {
  GstCudaVisionFilter parent;
  CuvHisteq params;
  Chroma chroma;
  CuvHisteqState state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudahisteq, GstCudaHisteq, gst_cuda_histeq, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  CuvHisteq *params = &GST_CUDA_HISTEQ (filter)->params;
  const gint depth = filter->depth;

  if (params->low_percentile >= params->high_percentile)
    return GST_CUDA_VISION_REFUSE (error, "low-percentile: it must be less than high-percentile");
  if (params->mode == CUV_HISTEQ_CLAHE &&
      params->tiles_x * params->tiles_y > CUV_HISTEQ_MAX_LEVELS >> depth)
    return GST_CUDA_VISION_REFUSE (error,
        "tiles-x, tiles-y: %dx%d tiles are too many at %d bits, where the limit is %d tiles",
        params->tiles_x, params->tiles_y, depth, CUV_HISTEQ_MAX_LEVELS >> depth);
  params->limited = filter->in_info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  filter->passthrough = params->strength == 0;
  if (filter->passthrough)
    cuv_history_drop (&GST_CUDA_HISTEQ (filter)->state.history);
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaHisteq *self = GST_CUDA_HISTEQ (filter);
  const CuvColor color = gst_cuda_vision_color (&filter->in_info, filter->bit_depth);
  const CuvSites sites = cuv_sites (&color, filter->region);
  const CuvRelight relight = { self->chroma == CHROMA_SCALE, sites.black };

  if (color.model == CUV_MODEL_YUV && self->chroma == CHROMA_SCALE)
    return cuv_histeq_yuv (runner, &self->state, &self->params, &sites, src, dst);
  if (color.model != CUV_MODEL_RGB)
    return CUV_RUN (cuv_histeq, runner, &self->state, &self->params, src, dst);

  const CuvImage components = gst_cuda_vision_components (&filter->in_info, src);
  return cuv_histeq_rgb (runner, &self->state, &self->params, &relight, &components, src, dst);
}

static void
gst_cuda_histeq_init (GstCudaHisteq *self)
{
}

static void
gst_cuda_histeq_class_init (GstCudaHisteqClass *klass)
{
  static const GEnumValue modes[] = {
    { CUV_HISTEQ_GLOBAL, "One mapping for the whole frame", "global" },
    { CUV_HISTEQ_CLAHE, "A mapping for each tile, with limited contrast", "clahe" },
    { CUV_HISTEQ_STRETCH, "A straight line between two percentiles", "stretch" },
    { 0 },
  };
  static const GEnumValue chromas[] = {
    { CHROMA_KEEP, "Leave it as it is, so that brightened colours become pale", "keep" },
    { CHROMA_SCALE, "Follow the luma's gain, so that colours keep their saturation", "scale" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.mode),
      g_param_spec_enum ("mode", "Mode", "How to equalise",
          g_enum_register_static ("GstCudaHisteqMode", modes), CUV_HISTEQ_GLOBAL,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.clip_limit),
      g_param_spec_double ("clip-limit", "Clip limit",
          "How far CLAHE may raise the contrast, and with it the noise (0: no limit)", 0,
          G_MAXDOUBLE, DEFAULT_CLIP_LIMIT, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.tiles_x),
      g_param_spec_int ("tiles-x", "Tiles across", "Columns of CLAHE's grid", 1,
          CUV_HISTEQ_MAX_TILES, DEFAULT_TILES, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.tiles_y),
      g_param_spec_int ("tiles-y", "Tiles down", "Rows of CLAHE's grid", 1, CUV_HISTEQ_MAX_TILES,
          DEFAULT_TILES, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.low_percentile),
      g_param_spec_double ("low-percentile", "Low percentile",
          "The percentile of the levels that stretch makes black", 0, 100, DEFAULT_LOW_PERCENTILE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.high_percentile),
      g_param_spec_double ("high-percentile", "High percentile",
          "The percentile of the levels that stretch makes white", 0, 100, DEFAULT_HIGH_PERCENTILE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.strength),
      g_param_spec_double ("strength", "Strength",
          "Blend factor between the input (0) and the result (1)", 0, 1, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, params.smoothing),
      g_param_spec_double ("smoothing", "Smoothing",
          "Weight of the previous frame's mapping, to reduce flicker. A seek or a scene cut resets it",
          0, 1, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaHisteq, chroma),
      g_param_spec_enum ("chroma", "Chroma", "What happens to the colour",
          g_enum_register_static ("GstCudaHisteqChroma", chromas), CHROMA_KEEP,
          GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.history_outlasts_roi = TRUE;
  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA histogram equaliser",
      "Filter/Effect/Video/Hardware",
      "Raises contrast by global or adaptive (CLAHE) histogram equalisation, or by stretching",
      GST_CUDA_VISION_AUTHOR);
}
