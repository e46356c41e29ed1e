/* cudamedian: removes speckle and keeps edges.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudamedian size=5 ! fakesink
 */
#include "median/median.h"
#include "common/base/filter.h"

#define DEFAULT_SIZE 3
#define DEFAULT_PERCENTILE 50.0

G_DECLARE_FINAL_TYPE (GstCudaMedian, gst_cuda_median, GST, CUDA_MEDIAN, GstCudaVisionFilter)

struct _GstCudaMedian {
  GstCudaVisionFilter parent;
  CuvMedian params;
  CuvMedianState state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudamedian, GstCudaMedian, gst_cuda_median, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  return gst_cuda_vision_check_odd_size (GST_CUDA_MEDIAN (filter)->params.size, error);
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaMedian *self = GST_CUDA_MEDIAN (filter);
  CuvMedian params = self->params;

  if (!GST_VIDEO_INFO_IS_YUV (&filter->in_info))
    params.chroma = CUV_CHROMA_FILTER;
  return CUV_RUN (cuv_median, runner, &self->state, &params, src, dst);
}

static void
gst_cuda_median_init (GstCudaMedian *self)
{
}

static void
gst_cuda_median_class_init (GstCudaMedianClass *klass)
{
  static const GEnumValue shapes[] = {
    { CUV_SHAPE_SQUARE, "The whole square", "square" },
    { CUV_SHAPE_CROSS, "Its middle row and column, which keeps corners", "cross" },
    { CUV_SHAPE_DISC, "The disc inside it, which favours no direction", "disc" },
    { 0 },
  };
  static const GEnumValue chroma[] = {
    { CUV_CHROMA_FILTER, "Filter it like luma", "filter" },
    { CUV_CHROMA_KEEP, "Leave it unchanged", "keep" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaMedian, params.size),
      g_param_spec_int ("size", "Size", "Window size, an odd number", 3, CUV_MEDIAN_MAX_SIZE,
          DEFAULT_SIZE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMedian, params.shape),
      g_param_spec_enum ("shape", "Shape", "Shape of the window",
          g_enum_register_static ("GstCudaMedianShape", shapes), CUV_SHAPE_SQUARE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMedian, params.percentile),
      g_param_spec_double ("percentile", "Percentile",
          "Which sample to take (0: erode, 50: the median, 100: dilate)", 0, 100,
          DEFAULT_PERCENTILE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMedian, params.chroma),
      g_param_spec_enum ("chroma", "Chroma", "What to do with the colour of YUV",
          g_enum_register_static ("GstCudaMedianChroma", chroma), CUV_CHROMA_FILTER,
          GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA median filter",
      "Filter/Effect/Video/Hardware",
      "Replaces each sample by the median, or another rank, of its neighbourhood",
      GST_CUDA_VISION_AUTHOR);
}
