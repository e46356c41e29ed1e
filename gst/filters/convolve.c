/* cudaconvolve: smooths, sharpens, finds edges, or filters with your own weights.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudaconvolve kernel="1 2 1; 2 4 2; 1 2 1" \
 *     divisor=0 ! fakesink
 */
#include "convolve/convolve.h"
#include "common/base/filter.h"
#include "common/text/kernel.h"
#include "convolve/named.h"

#define DEFAULT_AMOUNT 1.0

typedef enum {
  ABSOLUTE_FALSE,
  ABSOLUTE_TRUE,
  ABSOLUTE_AUTO
} Absolute;
enum {
  CHROMA_AUTO = CUV_CHROMA_GRAY + 1
};

G_DECLARE_FINAL_TYPE (GstCudaConvolve, gst_cuda_convolve, GST, CUDA_CONVOLVE, GstCudaVisionFilter)

struct _GstCudaConvolve {
  GstCudaVisionFilter parent;

  CuvNamedFilter named;
  gint chroma;
  gdouble divisor;
  Absolute absolute;
  const GstCudaVisionKernel *kernel, *kernel_file;
  const GstCudaVisionLists *anchor;

  gdouble *named_weights;
  CuvConvolve params;
  CuvConvolveState state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudaconvolve, GstCudaConvolve, gst_cuda_convolve, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
refuse_zero_sum (GError **error)
{
  return GST_CUDA_VISION_REFUSE (error, "divisor: 0 means the sum of the weights, which is 0");
}

static gboolean
use_kernel (GstCudaConvolve *self, const GstCudaVisionKernel *kernel, GError **error)
{
  gdouble divisor = self->divisor, magnitude = 0;

  if (self->kernel && self->kernel_file)
    return GST_CUDA_VISION_REFUSE (error, "kernel: kernel-file is set too; use one of them");
  for (gint i = 0; self->divisor == 0 && i < kernel->width * kernel->height; i++) {
    divisor += kernel->weights[i];
    magnitude += ABS (kernel->weights[i]);
  }
  if (ABS (divisor) <= 1e-12 * magnitude)
    return refuse_zero_sum (error);
  cuv_convolve_set_weights (&self->params, kernel->width, kernel->height, kernel->weights, divisor);
  return TRUE;
}

static gboolean
use_named_filter (GstCudaConvolve *self, gint depth, GError **error)
{
  const gint side = cuv_named_filter_side (&self->named, depth);

  if (side > CUV_CONVOLVE_MAX_SIZE)
    return GST_CUDA_VISION_REFUSE (error, "%s: the kernel size would be %d, but the maximum is %d",
        self->named.size ? "size" : "sigma", side, CUV_CONVOLVE_MAX_SIZE);
  self->named_weights = g_renew (gdouble, self->named_weights, side * side);
  cuv_convolve_set_named (&self->params, &self->named, depth, self->named_weights);
  /* These have their own divisor. */
  self->params.divisor *= self->divisor ? self->divisor : 1;
  return self->divisor || self->named.filter < CUV_FILTER_LAPLACIAN || refuse_zero_sum (error);
}

static gboolean
use_anchor (CuvConvolve *params, const gint *anchor, GError **error)
{
  if (params->gradient && (anchor[0] != 1 || anchor[1] != 1))
    return GST_CUDA_VISION_REFUSE (error, "anchor: the sobel filter is always centred");
  params->anchor_x = anchor[0];
  params->anchor_y = anchor[1];
  return (anchor[0] >= 0 && anchor[0] < params->width && anchor[1] >= 0 &&
             anchor[1] < params->height) ||
      GST_CUDA_VISION_REFUSE (error, "anchor: %d,%d is outside the %dx%d kernel", anchor[0],
          anchor[1], params->width, params->height);
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaConvolve *self = GST_CUDA_CONVOLVE (filter);
  const GstCudaVisionKernel *kernel = self->kernel ? self->kernel : self->kernel_file;
  const gboolean smooths = !kernel && self->named.filter <= CUV_FILTER_BOX;
  const gboolean finds_edges = !kernel && self->named.filter >= CUV_FILTER_LAPLACIAN;
  const gint depth = filter->depth;

  if (self->named.size && !gst_cuda_vision_check_odd_size (self->named.size, error))
    return FALSE;
  if (!(kernel ? use_kernel (self, kernel, error) : use_named_filter (self, depth, error)))
    return FALSE;
  if (self->anchor && !use_anchor (&self->params, self->anchor->storage, error))
    return FALSE;
  if (!(cuv_convolve_gain (&self->params) <= CUV_CONVOLVE_MAX_GAIN))
    return GST_CUDA_VISION_REFUSE (error,
        "divisor: the sum of the absolute weights is more than %d times the divisor",
        CUV_CONVOLVE_MAX_GAIN);
  if (self->params.method == CUV_METHOD_SEPARABLE &&
      !cuv_convolve_is_separable (&self->params, depth))
    return GST_CUDA_VISION_REFUSE (
        error, "method: separable needs a kernel that is a column times a row, and this is not");

  self->params.absolute =
      self->absolute == ABSOLUTE_AUTO ? finds_edges : self->absolute == ABSOLUTE_TRUE;
  if (!filter->negotiated || !GST_VIDEO_INFO_IS_YUV (&filter->in_info))
    self->params.chroma = CUV_CHROMA_FILTER;
  else if (self->chroma != CHROMA_AUTO)
    self->params.chroma = (CuvChroma) self->chroma;
  else
    self->params.chroma = smooths ? CUV_CHROMA_FILTER
        : finds_edges             ? CUV_CHROMA_GRAY
                                  : CUV_CHROMA_KEEP;
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaConvolve *self = GST_CUDA_CONVOLVE (filter);

  return CUV_RUN (cuv_convolve, runner, &self->state, &self->params, src, dst);
}

static void
finalize (GObject *object)
{
  g_free (GST_CUDA_CONVOLVE (object)->named_weights);
  G_OBJECT_CLASS (gst_cuda_convolve_parent_class)->finalize (object);
}

static void
gst_cuda_convolve_init (GstCudaConvolve *self)
{
}

static void
install_named_filters (GstCudaConvolveClass *klass)
{
  static const GEnumValue filters[] = {
    { CUV_FILTER_GAUSSIAN, "Gaussian blur, from size and sigma", "gaussian" },
    { CUV_FILTER_BOX, "The mean of a square", "box" },
    { CUV_FILTER_SHARPEN, "The pixel minus amount times its Laplacian", "sharpen" },
    { CUV_FILTER_UNSHARP, "The pixel plus amount times what a Gaussian blur removes", "unsharp" },
    { CUV_FILTER_HIGHPASS, "9 times the pixel, minus its eight neighbours", "highpass" },
    { CUV_FILTER_EMBOSS, "A relief", "emboss" },
    { CUV_FILTER_LAPLACIAN, "Edges in all directions, by the second derivative", "laplacian" },
    { CUV_FILTER_SOBEL_X, "The gradient from left to right", "sobel-x" },
    { CUV_FILTER_SOBEL_Y, "The gradient from top to bottom", "sobel-y" },
    { CUV_FILTER_SOBEL, "The gradient's magnitude", "sobel" },
    { CUV_FILTER_SHIFT_DIFFERENCE, "The pixel minus its neighbour towards direction",
        "shift-difference" },
    { CUV_FILTER_MATCHED_EDGE, "The gradient towards direction, averaged along the edge",
        "matched-edge" },
    { CUV_FILTER_COMPASS, "Prewitt's compass gradient towards direction", "compass" },
    { 0 },
  };
  static const GEnumValue directions[] = {
    { 0, "Up", "n" },
    { 1, "Up and right", "ne" },
    { 2, "Right", "e" },
    { 3, "Down and right", "se" },
    { 4, "Down", "s" },
    { 5, "Down and left", "sw" },
    { 6, "Left", "w" },
    { 7, "Up and left", "nw" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, named.filter),
      g_param_spec_enum ("filter", "Filter", "The weights, unless a kernel is given",
          g_enum_register_static ("GstCudaConvolveFilter", filters), CUV_FILTER_GAUSSIAN,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, named.size),
      g_param_spec_int ("size", "Size",
          "Size of a blur, or length of a matched edge, an odd number (0: from sigma, or 3)", 0,
          CUV_CONVOLVE_MAX_SIZE, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, named.sigma),
      g_param_spec_double ("sigma", "Sigma",
          "Standard deviation of the Gaussian in pixels (0: from size)", 0, 1000, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, named.amount),
      g_param_spec_double ("amount", "Amount", "Strength of the sharpen and unsharp filters", 0,
          100, DEFAULT_AMOUNT, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, named.direction),
      g_param_spec_enum ("direction", "Direction",
          "The direction of the shift-difference, matched-edge and compass filters",
          g_enum_register_static ("GstCudaConvolveDirection", directions), 0,
          GST_CUDA_VISION_CONTROLLABLE));
}

static void
gst_cuda_convolve_class_init (GstCudaConvolveClass *klass)
{
  static const GEnumValue methods[] = {
    { CUV_METHOD_AUTO, "The fastest for the kernel", "auto" },
    { CUV_METHOD_DIRECT, "Every weight for every pixel", "direct" },
    { CUV_METHOD_SEPARABLE, "A column, then a row", "separable" },
    { CUV_METHOD_FFT, "A product of spectra", "fft" },
    { 0 },
  };
  static const GEnumValue absolutes[] = {
    { ABSOLUTE_FALSE, "Keep the sign", "false" },
    { ABSOLUTE_TRUE, "Take the absolute value", "true" },
    { ABSOLUTE_AUTO, "Absolute value for edge filters only", "auto" },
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
    { CHROMA_AUTO, "Filter it when smoothing, remove it for edge filters, else keep it", "auto" },
    { 0 },
  };

  install_named_filters (klass);
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaConvolve, kernel),
      gst_cuda_vision_parse_kernel,
      g_param_spec_string ("kernel", "Kernel",
          "Your own weights, up to 255x255, such as \"1 0 -1; 2 0 -2; 1 0 -1\"", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaConvolve, kernel_file),
      gst_cuda_vision_read_kernel,
      g_param_spec_string ("kernel-file", "Kernel file",
          "A text file with your own weights, written as for kernel", NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaConvolve, anchor),
      gst_cuda_vision_parse_point,
      g_param_spec_string ("anchor", "Anchor",
          "\"x,y\" of the weight that lies on the output pixel (default: the centre)", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, divisor),
      g_param_spec_double ("divisor", "Divisor",
          "Divides the weighted sum (0: the sum of the weights)", -1e100, 1e100, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, params.bias),
      g_param_spec_double ("bias", "Bias", "Added to the result after the division, in code values",
          -65535, 65535, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, absolute),
      g_param_spec_enum ("absolute", "Absolute",
          "Whether to take the absolute value before adding the bias",
          g_enum_register_static ("GstCudaConvolveAbsolute", absolutes), ABSOLUTE_AUTO,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, params.border),
      g_param_spec_enum ("border", "Border", "Border mode, shown for the row abcd",
          g_enum_register_static ("GstCudaVisionBorder", borders), CUV_BORDER_REFLECT101,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, params.method),
      g_param_spec_enum ("method", "Method", "How to compute the sums",
          g_enum_register_static ("GstCudaConvolveMethod", methods), CUV_METHOD_AUTO,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaConvolve, chroma),
      g_param_spec_enum ("chroma", "Chroma", "What to do with the colour of YUV",
          g_enum_register_static ("GstCudaConvolveChroma", chroma), CHROMA_AUTO,
          GST_CUDA_VISION_CONTROLLABLE));

  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA convolution filter",
      "Filter/Effect/Video/Hardware",
      "Smooths, sharpens, finds edges, or filters with your own weights", GST_CUDA_VISION_AUTHOR);
}
