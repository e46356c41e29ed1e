/* cudahisteq: spreads the luma over the whole scale, for the frame at once or tile by tile.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudahisteq mode=clahe clip-limit=4 ! fakesink
 */
#include "histeq/histeq.h"
#include "base/filter.h"
#include "elements.h"

#define DEFAULT_CLIP_LIMIT 2.0
#define DEFAULT_TILES 8
#define FORMATS GST_CUDA_VISION_YUV8 ", GRAY8"

G_DECLARE_FINAL_TYPE (
    GstCudaVisionHisteq, gst_cuda_vision_histeq, GST, CUDA_VISION_HISTEQ, GstCudaVisionFilter)

struct _GstCudaVisionHisteq {
  GstCudaVisionFilter parent;
  CuvHisteq params;
};

G_DEFINE_TYPE (GstCudaVisionHisteq, gst_cuda_vision_histeq, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudahisteq, "cudahisteq", GST_RANK_NONE, gst_cuda_vision_histeq_get_type ())

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GST_CUDA_VISION_HISTEQ (filter)->params.limited =
      filter->in_info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_histeq, runner, &GST_CUDA_VISION_HISTEQ (filter)->params, src, dst);
}

static void
gst_cuda_vision_histeq_init (GstCudaVisionHisteq *self)
{
}

static void
gst_cuda_vision_histeq_class_init (GstCudaVisionHisteqClass *klass)
{
  static const GEnumValue modes[] = {
    { CUV_HISTEQ_GLOBAL, "One mapping for the whole frame", "global" },
    { CUV_HISTEQ_CLAHE, "A mapping for each tile, with limited contrast", "clahe" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaVisionHisteq, params.mode),
      g_param_spec_enum ("mode", "Mode", "How to equalise",
          g_enum_register_static ("GstCudaVisionHisteqMode", modes), CUV_HISTEQ_GLOBAL,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionHisteq, params.clip_limit),
      g_param_spec_double ("clip-limit", "Clip limit",
          "How far CLAHE may raise the contrast, and with it the noise (0: no limit)", 0,
          G_MAXDOUBLE, DEFAULT_CLIP_LIMIT, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionHisteq, params.tiles_x),
      g_param_spec_int ("tiles-x", "Tiles across", "Columns of CLAHE's grid", 1,
          CUV_HISTEQ_MAX_TILES, DEFAULT_TILES, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionHisteq, params.tiles_y),
      g_param_spec_int ("tiles-y", "Tiles down", "Rows of CLAHE's grid", 1, CUV_HISTEQ_MAX_TILES,
          DEFAULT_TILES, GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (&klass->parent_class, FORMATS, FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA histogram equaliser",
      "Filter/Effect/Video/Hardware",
      "Raises contrast by global or adaptive (CLAHE) histogram equalisation",
      GST_CUDA_VISION_AUTHOR);
}
