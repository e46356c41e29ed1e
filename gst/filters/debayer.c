/* cudadebayer: turns a sensor's Bayer mosaic into colour.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! video/x-bayer ! cudadebayer ! fakesink
 */
#include "common/text/kernel.h"
#include "common/text/numbers.h"
#include "debayer/frame.h"
#include "filters/debayer_caps.h"

#define PATTERN_AUTO (-1)

G_DECLARE_FINAL_TYPE (GstCudaDebayer, gst_cuda_debayer, GST, CUDA_DEBAYER, GstCudaVisionFilter)

struct _GstCudaDebayer {
  GstCudaVisionFilter parent;
  CuvDebayerMethod method;
  gint pattern; /* A CuvBayerPattern, or PATTERN_AUTO. */
  gboolean linear_light;
  gint black;
  const GstCudaVisionTriple *gains;
  const GstCudaVisionKernel *matrix;
  gdouble gamma;

  CuvDebayerFrame params;
  CuvDebayerFrameState state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudadebayer, GstCudaDebayer, gst_cuda_debayer, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
set_gains (const GstCudaVisionTriple *gains, CuvDebayerSettings *settings, GError **error)
{
  for (gint c = 0; gains && c < 3; c++) {
    if (gains->value[c] < 0 || gains->value[c] > CUV_MAX_GAIN)
      return GST_CUDA_VISION_REFUSE (
          error, "gains: %g is not from 0 to %g", gains->value[c], CUV_MAX_GAIN);
    settings->gains[c] = gains->value[c];
  }
  return TRUE;
}

static gboolean
set_matrix (const GstCudaVisionKernel *matrix, CuvDebayerSettings *settings, GError **error)
{
  if (matrix && matrix->width * matrix->height != 9)
    return GST_CUDA_VISION_REFUSE (error, "color-matrix: there are %d numbers; give 3 rows of 3",
        matrix->width * matrix->height);
  for (gint i = 0; matrix && i < 9; i++) {
    if (fabs (matrix->weights[i]) > CUV_MAX_MATRIX_ENTRY)
      return GST_CUDA_VISION_REFUSE (error, "color-matrix: %g is not from %g to %g",
          matrix->weights[i], -CUV_MAX_MATRIX_ENTRY, CUV_MAX_MATRIX_ENTRY);
    settings->matrix[i / 3][i % 3] = matrix->weights[i];
  }
  return TRUE;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaDebayer *self = GST_CUDA_DEBAYER (filter);
  CuvDebayerSettings settings = { CUV_DEBAYER_NEUTRAL, .method = self->method,
    .pattern = self->pattern == PATTERN_AUTO ? filter->bayer.pattern : (guint) self->pattern,
    .big_endian = filter->bayer.big_endian, .in_depth = filter->depth, .black = self->black };
  const gint full = (1 << filter->depth) - 1;

  settings.gamma = self->gamma;
  settings.linear_light = self->linear_light;
  if (!set_gains (self->gains, &settings, error) || !set_matrix (self->matrix, &settings, error))
    return FALSE;
  if (!filter->negotiated)
    return TRUE;

  if (self->pattern == PATTERN_AUTO && !filter->bayer.depth)
    return GST_CUDA_VISION_REFUSE (error,
        "pattern: %s caps do not tell it; set rggb, bggr, grbg or gbrg, or use video/x-bayer",
        GST_VIDEO_INFO_NAME (&filter->in_info));
  if (self->black >= full)
    return GST_CUDA_VISION_REFUSE (error,
        "black-level: %d is not below %d, the highest value at %d bits", self->black, full,
        filter->depth);

  const CuvColor out = gst_cuda_vision_color (&filter->out_info, filter->bit_depth);
  cuv_debayer_frame_plan (&self->params, settings, filter->region, &out);
  return TRUE;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaDebayer *self = GST_CUDA_DEBAYER (filter);
  const CuvImage to = gst_cuda_vision_components (&filter->out_info, dst);
  CuvPlane mosaic = src->plane[0];

  mosaic.depth = filter->depth;
  return cuv_debayer_frame (runner, &self->state, &self->params, &mosaic, &to);
}

static void
gst_cuda_debayer_init (GstCudaDebayer *self)
{
}

static void
gst_cuda_debayer_class_init (GstCudaDebayerClass *klass)
{
  static const GEnumValue methods[] = {
    { CUV_DEBAYER_BILINEAR, "The mean of the nearest samples, as in OpenCV", "bilinear" },
    { CUV_DEBAYER_DIRECTIONAL, "Along edges, for more detail and less false colour",
        "directional" },
    { 0 },
  };
  static const GEnumValue patterns[] = {
    { PATTERN_AUTO, "As video/x-bayer caps say", "auto" },
    { CUV_BAYER_RGGB, "Red and green, above green and blue", "rggb" },
    { CUV_BAYER_GRBG, "Green and red, above blue and green", "grbg" },
    { CUV_BAYER_GBRG, "Green and blue, above red and green", "gbrg" },
    { CUV_BAYER_BGGR, "Blue and green, above green and red", "bggr" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaDebayer, method),
      g_param_spec_enum ("method", "Method", "How to find the two colours that a pixel lacks",
          g_enum_register_static ("GstCudaDebayerMethod", methods), CUV_DEBAYER_DIRECTIONAL,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDebayer, pattern),
      g_param_spec_enum ("pattern", "Pattern", "The colours of the frame's top left 2x2 samples",
          g_enum_register_static ("GstCudaDebayerPattern", patterns), PATTERN_AUTO,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDebayer, linear_light),
      g_param_spec_boolean ("linear-light", "Linear light",
          "The samples are proportional to light, so that directional does better on their roots",
          FALSE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDebayer, black),
      g_param_spec_int ("black-level", "Black level", "The sensor's code value without light", 0,
          G_MAXUINT16 - 1, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaDebayer, gains),
      gst_cuda_vision_parse_triple,
      g_param_spec_string ("gains", "Gains",
          "Multiplies the levels above black: one number, or \"r,g,b\" for white balance", "1",
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaDebayer, matrix),
      gst_cuda_vision_parse_kernel,
      g_param_spec_string ("color-matrix", "Colour matrix",
          "3x3 weights of the sensor's colours, with a row each for red, green and blue", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDebayer, gamma),
      g_param_spec_double ("gamma", "Gamma",
          "Raises the colours to the power 1 / gamma, so that more than 1 brightens", CUV_MIN_GAMMA,
          CUV_MAX_GAMMA, 1, GST_CUDA_VISION_CONTROLLABLE));

  /* The base class's zeros around a roi would be transparent, or green in NV12. */
  klass->parent_class.uncut = TRUE;
  klass->parent_class.any_layout = TRUE;
  klass->parent_class.takes_bayer = TRUE;
  klass->parent_class.widen_caps = gst_cuda_debayer_widen_caps;
  klass->parent_class.choose_output = gst_cuda_debayer_choose_output;
  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_GRAY, GST_CUDA_DEBAYER_SRC_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA demosaicing",
      "Filter/Converter/Video/Hardware",
      "Turns Bayer frames into RGB or NV12, with black level, white balance, matrix and gamma",
      GST_CUDA_VISION_AUTHOR);
}
