/* cudaconvolve: smooths, sharpens, or filters with your own weights.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudaconvolve kernel="1 2 1; 2 4 2; 1 2 1" \
 *     divisor=0 ! fakesink
 */
#include "convolve/convolve.h"
#include "base/filter.h"
#include "elements.h"
#include "text/kernel.h"

#define DEFAULT_SIZE 3
#define DEFAULT_AMOUNT 1.0
#define FORMATS GST_CUDA_VISION_YUV8 ", GRAY8"

typedef enum {
  FILTER_GAUSSIAN,
  FILTER_BOX,
  FILTER_SHARPEN
} Filter;
typedef enum {
  ABSOLUTE_FALSE,
  ABSOLUTE_TRUE,
  ABSOLUTE_AUTO
} Absolute;
enum {
  CHROMA_AUTO = CUV_CHROMA_GRAY + 1
};

G_DECLARE_FINAL_TYPE (
    GstCudaVisionConvolve, gst_cuda_vision_convolve, GST, CUDA_VISION_CONVOLVE, GstCudaVisionFilter)

struct _GstCudaVisionConvolve {
  GstCudaVisionFilter parent;

  Filter filter;
  gint size, chroma;
  gdouble sigma, amount, divisor;
  Absolute absolute;
  const GstCudaVisionKernel *kernel, *kernel_file;
  const GstCudaVisionLists *anchor;

  gdouble small_weights[9];
  CuvConvolve params;
};

G_DEFINE_TYPE (GstCudaVisionConvolve, gst_cuda_vision_convolve, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudaconvolve, "cudaconvolve", GST_RANK_NONE, gst_cuda_vision_convolve_get_type ())

static gboolean
use_kernel (GstCudaVisionConvolve *self, const GstCudaVisionKernel *kernel, GError **error)
{
  gdouble divisor = self->divisor, magnitude = 0;

  if (self->kernel && self->kernel_file)
    return GST_CUDA_VISION_REFUSE (error, "kernel: kernel-file is set too; use one of them");
  for (gint i = 0; self->divisor == 0 && i < kernel->width * kernel->height; i++) {
    divisor += kernel->weights[i];
    magnitude += ABS (kernel->weights[i]);
  }
  if (ABS (divisor) <= 1e-12 * magnitude)
    return GST_CUDA_VISION_REFUSE (error, "divisor: 0 means the sum of the weights, which is 0");
  cuv_convolve_set_weights (&self->params, kernel->width, kernel->height, kernel->weights, divisor);
  return TRUE;
}

static gboolean
use_named_filter (GstCudaVisionConvolve *self, GError **error)
{
  const gint size = self->size ? self->size
      : self->sigma > 0        ? cuv_gaussian_size (self->sigma)
                               : DEFAULT_SIZE;
  const gdouble a = self->amount;

  if (self->filter == FILTER_SHARPEN) {
    memcpy (self->small_weights, (gdouble[]){ 0, -a, 0, -a, 1 + 4 * a, -a, 0, -a, 0 },
        sizeof self->small_weights);
    cuv_convolve_set_weights (&self->params, 3, 3, self->small_weights, 1);
  } else if (size > CUV_CONVOLVE_MAX_SIZE) {
    return GST_CUDA_VISION_REFUSE (error,
        "sigma: it needs a size of %d, and the limit is %d; lower it or set size", size,
        CUV_CONVOLVE_MAX_SIZE);
  } else if (self->filter == FILTER_BOX) {
    cuv_convolve_set_box (&self->params, size);
  } else {
    cuv_convolve_set_gaussian (&self->params, size, self->sigma);
  }
  /* These weights already sum to 1. */
  self->params.divisor *= self->divisor ? self->divisor : 1;
  return TRUE;
}

static gboolean
use_anchor (CuvConvolve *params, const gint *anchor, GError **error)
{
  params->anchor_x = anchor[0];
  params->anchor_y = anchor[1];
  return (anchor[0] >= 0 && anchor[0] < params->width && anchor[1] >= 0 &&
             anchor[1] < params->height) ||
      GST_CUDA_VISION_REFUSE (error, "anchor: %d,%d lies outside the %dx%d kernel", anchor[0],
          anchor[1], params->width, params->height);
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaVisionConvolve *self = GST_CUDA_VISION_CONVOLVE (filter);
  const GstCudaVisionKernel *kernel = self->kernel ? self->kernel : self->kernel_file;
  const gboolean smoothing = !kernel && self->filter != FILTER_SHARPEN;

  if (self->size && self->size % 2 == 0)
    return GST_CUDA_VISION_REFUSE (error, "size: %d is even; it must be odd", self->size);
  if (!(kernel ? use_kernel (self, kernel, error) : use_named_filter (self, error)))
    return FALSE;
  if (self->anchor && !use_anchor (&self->params, self->anchor->storage, error))
    return FALSE;
  if (!(cuv_convolve_gain (&self->params) <= CUV_CONVOLVE_MAX_GAIN))
    return GST_CUDA_VISION_REFUSE (error,
        "divisor: the weights' magnitudes add up to more than %d times it", CUV_CONVOLVE_MAX_GAIN);

  self->params.absolute = self->absolute == ABSOLUTE_TRUE;
  self->params.chroma = self->chroma != CHROMA_AUTO ? (CuvChroma) self->chroma
      : smoothing                                   ? CUV_CHROMA_FILTER
                                                    : CUV_CHROMA_KEEP;
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_convolve, runner, &GST_CUDA_VISION_CONVOLVE (filter)->params, src, dst);
}

static void
gst_cuda_vision_convolve_init (GstCudaVisionConvolve *self)
{
}

static void
gst_cuda_vision_convolve_class_init (GstCudaVisionConvolveClass *klass)
{
  static const GEnumValue filters[] = {
    { FILTER_GAUSSIAN, "Gaussian blur, from size and sigma", "gaussian" },
    { FILTER_BOX, "The mean of a square", "box" },
    { FILTER_SHARPEN, "The pixel minus amount times its Laplacian", "sharpen" },
    { 0 },
  };
  static const GEnumValue absolutes[] = {
    { ABSOLUTE_FALSE, "Keep the sign", "false" },
    { ABSOLUTE_TRUE, "Take the magnitude", "true" },
    { ABSOLUTE_AUTO, "As suits the filter", "auto" },
    { 0 },
  };
  static const GEnumValue borders[] = {
    { CUV_BORDER_REFLECT101, "cb|abcd|cb", "reflect101" },
    { CUV_BORDER_REFLECT, "ba|abcd|dc", "reflect" },
    { CUV_BORDER_REPLICATE, "aa|abcd|dd", "replicate" },
    { CUV_BORDER_WRAP, "cd|abcd|ab", "wrap" },
    { CUV_BORDER_ZERO, "00|abcd|00", "zero" },
    { 0 },
  };
  static const GEnumValue chroma[] = {
    { CUV_CHROMA_FILTER, "Filter it like luma", "filter" },
    { CUV_CHROMA_KEEP, "Leave it unchanged", "keep" },
    { CUV_CHROMA_GRAY, "Remove it", "gray" },
    { CHROMA_AUTO, "Filter it when smoothing, else keep it", "auto" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, filter),
      g_param_spec_enum ("filter", "Filter", "The weights, unless a kernel is given",
          g_enum_register_static ("GstCudaVisionConvolveFilter", filters), FILTER_GAUSSIAN,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, size),
      g_param_spec_int ("size", "Size",
          "Side of a smoothing filter, an odd number (0: from sigma, or 3)", 0,
          CUV_CONVOLVE_MAX_SIZE, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, sigma),
      g_param_spec_double ("sigma", "Sigma",
          "Standard deviation of the Gaussian in pixels (0: from size)", 0, 1000, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, amount),
      g_param_spec_double ("amount", "Amount", "Strength of sharpening", 0, 100, DEFAULT_AMOUNT,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionConvolve, kernel),
      gst_cuda_vision_parse_kernel,
      g_param_spec_string ("kernel", "Kernel",
          "Your own weights, up to 255x255, such as \"1 0 -1; 2 0 -2; 1 0 -1\"", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionConvolve, kernel_file),
      gst_cuda_vision_read_kernel,
      g_param_spec_string ("kernel-file", "Kernel file", "A text file with your own weights", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionConvolve, anchor),
      gst_cuda_vision_parse_point,
      g_param_spec_string ("anchor", "Anchor",
          "\"x,y\" of the weight that lies on the output pixel (default: the centre)", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, divisor),
      g_param_spec_double ("divisor", "Divisor",
          "Divides the weighted sum (0: the sum of the weights)", -1e100, 1e100, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, params.bias),
      g_param_spec_double (
          "bias", "Bias", "Added to the result", -65535, 65535, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, absolute),
      g_param_spec_enum ("absolute", "Absolute",
          "Whether to take the magnitude before adding the bias",
          g_enum_register_static ("GstCudaVisionConvolveAbsolute", absolutes), ABSOLUTE_AUTO,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, params.border),
      g_param_spec_enum ("border", "Border", "What lies beyond the edges of the row abcd",
          g_enum_register_static ("GstCudaVisionBorder", borders), CUV_BORDER_REFLECT101,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionConvolve, chroma),
      g_param_spec_enum ("chroma", "Chroma", "What to do with the colour of YUV",
          g_enum_register_static ("GstCudaVisionConvolveChroma", chroma), CHROMA_AUTO,
          GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (&klass->parent_class, FORMATS, FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA convolution filter",
      "Filter/Effect/Video/Hardware", "Smooths, sharpens, or filters with your own weights",
      GST_CUDA_VISION_AUTHOR);
}
