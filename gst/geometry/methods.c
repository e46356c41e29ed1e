#include "geometry/methods.h"

#include "common/support/settings.h"

static GType
enum_type (const gchar *name, const GEnumValue *values)
{
  const GType type = g_type_from_name (name);

  /* GObject initialises one class at a time. */
  return type ? type : g_enum_register_static (name, values);
}

void
gst_cuda_vision_scaling_install (
    gpointer klass, gsize offset, CuvResizeMethod method, CuvFit fit, const gchar *fill)
{
  static const GEnumValue methods[] = {
    { CUV_RESIZE_NEAREST, "The nearest pixel, as Pillow's NEAREST", "nearest" },
    { CUV_RESIZE_LINEAR, "OpenCV's INTER_LINEAR, which does not antialias", "linear" },
    { CUV_RESIZE_AREA, "OpenCV's INTER_AREA", "area" },
    { CUV_RESIZE_LINEAR_ANTIALIAS, "Pillow's BILINEAR", "linear-antialias" },
    { CUV_RESIZE_BICUBIC, "Pillow's BICUBIC", "bicubic" },
    { CUV_RESIZE_LANCZOS, "Pillow's LANCZOS", "lanczos" },
    { 0 },
  };
  static const GEnumValue fits[] = {
    { CUV_FIT_STRETCH, "Fill the output, whatever its shape", "stretch" },
    { CUV_FIT_LETTERBOX, "Keep the shape, and pad both ends", "letterbox" },
    { CUV_FIT_CROP, "Keep the shape, and cut off both ends", "crop" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionScaling, method),
      g_param_spec_enum ("method", "Method", "The resampling filter",
          enum_type ("GstCudaVisionResizeMethod", methods), method, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionScaling, fit),
      g_param_spec_enum ("fit", "Fit", "What to do if the output has another shape",
          enum_type ("GstCudaVisionFit", fits), fit, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaVisionScaling, fill),
      gst_cuda_vision_parse_color,
      g_param_spec_string ("fill", "Fill",
          "The colour of the padding: \"r,g,b\" or one gray level, from 0 to 255", fill,
          GST_CUDA_VISION_LIVE));
}
