#include "filters/levels_caps.h"

#include "common/video/caps.h"

/* The best first. An encoder that takes RGB only in 32 bits would convert that to NV12 itself. */
static const gchar *const formats[] = { "RGB", "BGR", "NV12", "RGBA", "BGRA", "RGBx", "BGRx",
  "RGBP", "I420", NULL };

static GstStructure *
colored_video (void)
{
  g_autofree gchar *list = g_strjoinv (", ", (gchar **) formats);
  g_autofree gchar *text = g_strdup_printf ("video/x-raw, format = { %s }", list);

  return gst_structure_from_string (text, NULL);
}

void
gst_cuda_levels_widen_caps (GstPadDirection direction, GstCaps *caps)
{
  g_autoptr (GstStructure) colored = colored_video ();

  for (guint i = gst_caps_get_size (caps); i-- > 0;) {
    GstStructure *structure = gst_caps_get_structure (caps, i);
    const gboolean takes_colors = gst_structure_can_intersect (structure, colored);

    gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site", NULL);
    if (direction == GST_PAD_SINK)
      gst_structure_set_value (structure, "format", gst_structure_get_value (colored, "format"));
    else if (!takes_colors)
      gst_caps_remove_structure (caps, i);
  }
}

GstCaps *
gst_cuda_levels_choose_output (const GstVideoInfo *in, GstCaps *candidates)
{
  return gst_cuda_vision_caps_for_new_colors (candidates, formats, in);
}

gboolean
gst_cuda_levels_can_color (const GstVideoInfo *out)
{
  return g_strv_contains (formats, GST_VIDEO_INFO_NAME (out));
}
