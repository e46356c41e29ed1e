/* cudaintegral: integral images of the luma, and the local statistics that follow from them.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudaintegral output=threshold size=31 ! fakesink
 */
#include "common/base/arrays.h"
#include "common/base/filter.h"
#include "gray/gray.h"
#include "integral/local.h"

#define DEFAULT_SIZE 15
#define DEFAULT_K 0.2
#define MAX_WINDOW (2 * CUV_MAX_SIDE - 1) /* Which covers the largest frame from any pixel. */
#define OUTPUT_INPUT (-1) /* The others are CuvLocalOutputs. */

G_DECLARE_FINAL_TYPE (GstCudaIntegral, gst_cuda_integral, GST, CUDA_INTEGRAL, GstCudaVisionFilter)

struct _GstCudaIntegral {
  GstCudaVisionFilter parent;
  gboolean report_tables, squared;
  gint output, size, window_height;
  gdouble k;

  /* Of the frame at hand. */
  CuvPlane luma;
  CuvIntegral tables;
  CuvBuffer sums, squares; /* For the tables that do not go into the result. */
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudaintegral, GstCudaIntegral, gst_cuda_integral, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  filter->passthrough = GST_CUDA_INTEGRAL (filter)->output == OUTPUT_INPUT;
  return TRUE;
}

/* The tables go into the result if there is one. */
static bool
integrate (GstCudaIntegral *self, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaVisionFilter *filter = &self->parent;
  CuvIntegral *tables = &self->tables;

  if (!gst_cuda_vision_filter_luma (filter, runner, src, &self->luma))
    return false;
  *tables = cuv_integral_of (&self->luma);

  gsize size = cuv_integral_size (tables, tables->wide);
  tables->sums = result ? gst_cuda_vision_filter_add_array (filter, result, "integral", size)
                        : cuv_reserve (runner, &self->sums, size);
  if (!tables->sums)
    return false;

  const bool report = result && self->squared;
  if (report || (self->output != OUTPUT_INPUT && self->output != CUV_LOCAL_MEAN)) {
    size = cuv_integral_size (tables, true);
    tables->squares = report
        ? gst_cuda_vision_filter_add_array (filter, result, "squared-integral", size)
        : cuv_reserve (runner, &self->squares, size);
    if (!tables->squares)
      return false;
  }
  return CUV_RUN (cuv_integral, runner, &self->luma, tables);
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaIntegral *self = GST_CUDA_INTEGRAL (filter);
  const CuvRect region = filter->region;

  if (!self->report_tables)
    return true;
  if (!integrate (self, runner, src, result))
    return false;
  gst_structure_set (result, "integral-bits", G_TYPE_INT, self->tables.wide ? 64 : 32, NULL);
  gst_cuda_vision_set_array_rect (
      result, (CuvRect){ region.x, region.y, region.width + 1, region.height + 1 });
  return true;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaIntegral *self = GST_CUDA_INTEGRAL (filter);
  const CuvLocal params = { self->output, self->size,
    self->window_height ? self->window_height : self->size, (gfloat) self->k };

  return ((filter->measured && self->report_tables) || integrate (self, runner, src, NULL)) &&
      CUV_RUN (cuv_local, runner, &params, &self->tables, &self->luma, &dst->plane[0]) &&
      CUV_RUN (cuv_gray, runner, GST_VIDEO_INFO_IS_RGB (&filter->in_info), src, dst);
}

static void
gst_cuda_integral_init (GstCudaIntegral *self)
{
}

static void
gst_cuda_integral_class_init (GstCudaIntegralClass *klass)
{
  static const GEnumValue outputs[] = {
    { OUTPUT_INPUT, "The input, unchanged", "input" },
    { CUV_LOCAL_MEAN, "The mean of the window", "mean" },
    { CUV_LOCAL_STDDEV, "The standard deviation of the window", "stddev" },
    { CUV_LOCAL_THRESHOLD, "White above Sauvola's threshold, else black", "threshold" },
    { CUV_LOCAL_THRESHOLD_LEVEL, "Sauvola's threshold itself", "threshold-level" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaIntegral, report_tables),
      g_param_spec_boolean ("tables", "Tables", "Put the integral images in the meta", TRUE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaIntegral, squared),
      g_param_spec_boolean ("squared", "Squared", "Put the integral of the squares in the meta too",
          TRUE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaIntegral, output),
      g_param_spec_enum ("output", "Output", "The image to output",
          g_enum_register_static ("GstCudaIntegralOutput", outputs), OUTPUT_INPUT,
          GST_CUDA_VISION_FIXED));
  gst_cuda_vision_install (klass, offsetof (GstCudaIntegral, size),
      g_param_spec_int ("size", "Size", "Width of the window, in pixels", 1, MAX_WINDOW,
          DEFAULT_SIZE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaIntegral, window_height),
      g_param_spec_int ("window-height", "Window height",
          "Height of the window, in pixels (0: its width)", 0, MAX_WINDOW, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaIntegral, k),
      g_param_spec_double ("k", "k",
          "Sauvola's k: how far below the mean the threshold lies where the picture is flat", -1, 1,
          DEFAULT_K, GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.configure = configure;
  klass->parent_class.measure = measure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA integral image",
      "Filter/Analyzer/Video/Hardware",
      "Computes integral images, and local means, deviations and thresholds",
      GST_CUDA_VISION_AUTHOR);
}
