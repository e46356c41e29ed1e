#include "filters/debayer_caps.h"

#include "common/video/caps.h"

/* The best first. An encoder that takes RGB only in 32 bits would convert that to NV12 itself. */
#define SHALLOW "RGB", "BGR", "NV12", "RGBA", "BGRA", "RGBx", "BGRx", "RGBP", "GBR"
#define DEEP "RGBA64_LE", "GBR_16LE", "GBR_12LE", "GBR_10LE"

void
gst_cuda_debayer_widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstStructure *structure = gst_caps_get_structure (caps, i);

    gst_structure_set_name (structure, "video/x-raw");
    gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site", NULL);
  }
  if (direction == GST_PAD_SINK)
    return;

  GstCaps *bayer = gst_cuda_vision_caps_select (caps, FALSE);
  for (guint i = 0; i < gst_caps_get_size (bayer); i++)
    gst_structure_set_name (gst_caps_get_structure (bayer, i), GST_CUDA_VISION_BAYER_TYPE);
  gst_caps_append (caps, bayer);
}

GstCaps *
gst_cuda_debayer_choose_output (
    GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps *candidates)
{
  static const gchar *const shallow[] = { SHALLOW, DEEP, NULL },
                            *const deep[] = { DEEP, SHALLOW, NULL };

  return gst_cuda_vision_caps_for_new_colors (
      candidates, gst_cuda_vision_depth (in, filter->bit_depth) > 8 ? deep : shallow, in);
}
