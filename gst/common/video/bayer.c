#include "common/video/bayer.h"

static const gchar *const patterns[] = { [CUV_BAYER_RGGB] = "rggb",
  [CUV_BAYER_GRBG] = "grbg",
  [CUV_BAYER_GBRG] = "gbrg",
  [CUV_BAYER_BGGR] = "bggr" };

static const struct {
  const gchar *suffix;
  gint depth;
} samples[] = { { "", 8 }, { "10le", 10 }, { "10be", 10 }, { "12le", 12 }, { "12be", 12 },
  { "14le", 14 }, { "14be", 14 }, { "16le", 16 }, { "16be", 16 } };

gchar *
gst_cuda_vision_bayer_formats (void)
{
  GString *list = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (patterns); j++)
      g_string_append_printf (
          list, "%s%s%s", list->len ? ", " : "", patterns[j], samples[i].suffix);
  return g_string_free (list, FALSE);
}

GstCudaVisionBayer
gst_cuda_vision_bayer_from_caps (const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gchar *format = gst_structure_has_name (structure, GST_CUDA_VISION_BAYER_TYPE)
      ? gst_structure_get_string (structure, "format")
      : NULL;

  for (gsize i = 0; format && i < G_N_ELEMENTS (samples); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (patterns); j++)
      if (g_str_has_prefix (format, patterns[j]) &&
          g_str_equal (format + strlen (patterns[j]), samples[i].suffix))
        return (GstCudaVisionBayer){ j, samples[i].depth, g_str_has_suffix (format, "be") };
  return (GstCudaVisionBayer){ 0 };
}

gboolean
gst_cuda_vision_layout_from_caps (GstVideoInfo *info, const GstCaps *caps)
{
  const GstCudaVisionBayer bayer = gst_cuda_vision_bayer_from_caps (caps);

  if (!bayer.depth)
    return gst_video_info_from_caps (info, caps);

  g_autoptr (GstCaps) gray = gst_caps_copy (caps);
  GstStructure *structure = gst_caps_get_structure (gray, 0);
  const gchar *deep = bayer.big_endian ? "GRAY16_BE" : "GRAY16_LE";

  gst_structure_set_name (structure, "video/x-raw");
  gst_structure_set (structure, "format", G_TYPE_STRING, bayer.depth > 8 ? deep : "GRAY8", NULL);
  if (!gst_video_info_from_caps (info, gray))
    return FALSE;
  /* GStreamer pads a Bayer row to 4 samples, but a gray one to 4 bytes. */
  info->stride[0] = GST_ROUND_UP_4 (info->width) * GST_VIDEO_INFO_COMP_PSTRIDE (info, 0);
  info->size = (gsize) info->stride[0] * info->height;
  return TRUE;
}
