#include "geometry/warping.h"

#include "common/video/format.h"

GType
gst_cuda_vision_warp_method_get_type (void)
{
  static const GEnumValue methods[] = {
    { CUV_WARP_NEAREST, "The nearest pixel", "nearest" },
    { CUV_WARP_LINEAR, "Between 2x2 pixels", "linear" },
    { CUV_WARP_BICUBIC, "OpenCV's INTER_CUBIC, between 4x4 pixels", "bicubic" },
    { 0 },
  };
  static GType type;

  /* GObject initialises one class at a time. */
  if (!type)
    type = g_enum_register_static ("GstCudaVisionWarpMethod", methods);
  return type;
}

void
gst_cuda_vision_fill_samples (const GstVideoInfo *info, gint bit_depth,
    const GstCudaVisionTriple *color, gint fill[CUV_MAX_PLANES][4])
{
  static const GstCudaVisionTriple black;
  const gint bytes = cuv_div_up ((gint) GST_VIDEO_INFO_COMP_DEPTH (info, 0), 8);
  gint values[4];

  gst_cuda_vision_code_values (info, bit_depth, (color ? color : &black)->value, values);
  /* The fourth channel is alpha or unused. */
  fill[0][3] = values[3];
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (info); c++)
    fill[GST_VIDEO_INFO_COMP_PLANE (info, c)]
        [cuv_div_up ((gint) GST_VIDEO_INFO_COMP_POFFSET (info, c), bytes)] = values[c];
}

void
gst_cuda_vision_warp_set_format (
    CuvWarp *warp, const GstVideoInfo *info, gint bit_depth, const GstCudaVisionTriple *fill)
{
  const CuvColor color = gst_cuda_vision_color (info, bit_depth);

  for (gint axis = 0; axis < 2; axis++) {
    warp->halved[axis] = color.halved[axis];
    warp->cosited[axis] = color.cosited[axis];
  }
  gst_cuda_vision_fill_samples (info, bit_depth, fill, warp->fill);
}
