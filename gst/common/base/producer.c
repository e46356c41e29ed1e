#include "common/base/producer.h"

#include <gst/video/video.h>

#include "common/support/element.h"
#include "common/video/caps.h"

static GstPad *
first_input (GstElement *element)
{
  GST_OBJECT_LOCK (element);
  GstPad *pad = element->sinkpads ? gst_object_ref (element->sinkpads->data) : NULL;
  GST_OBJECT_UNLOCK (element);
  return pad;
}

static GstCaps *
input_caps (GstPad *src_pad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (src_pad);
  g_autoptr (GstPad) input = element ? first_input (element) : NULL;
  /* A sink pad stores its caps only after the element has negotiated. */
  g_autoptr (GstPad) peer = input ? gst_pad_get_peer (input) : NULL;
  return peer ? gst_pad_get_current_caps (peer) : NULL;
}

static const gchar *
text_of (const GstCaps *caps, const gchar *field, const gchar *otherwise)
{
  const gchar *text =
      caps ? gst_structure_get_string (gst_caps_get_structure (caps, 0), field) : NULL;

  return text ? text : otherwise;
}

gboolean
gst_cuda_vision_sends_fields (GstPad *src_pad)
{
  g_autoptr (GstCaps) in = input_caps (src_pad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (src_pad);
  const gchar *mode =
      text_of (in, "interlace-mode", text_of (out, "interlace-mode", "progressive"));

  return !g_str_equal (mode, "progressive") ||
      g_str_equal (text_of (in, "coded-picture-structure", ""), "field");
}

gboolean
gst_cuda_vision_sends_packed_yuv (GstPad *src_pad)
{
  g_autoptr (GstCaps) in = input_caps (src_pad);

  return g_strv_contains (
      (const gchar *const[]){ "YUY2", "UYVY", NULL }, text_of (in, "format", ""));
}

static const gchar *
decoded_format (const gchar *chroma, guint depth)
{
  if (g_str_equal (chroma, "4:4:4"))
    return depth > 8 ? "Y444_16LE" : "Y444";
  if (depth > 10)
    return GST_CHECK_VERSION (1, 24, 0) ? "P012_LE" : "P016_LE";
  return depth > 8 ? "P010_10LE" : "NV12";
}

gboolean
gst_cuda_vision_decoder_suits (GstPad *src_pad, const GstCaps *accepted)
{
  static const gchar *const geometry[] = { "width", "height", "pixel-aspect-ratio" };
  g_autoptr (GstCaps) in = input_caps (src_pad);
  g_autoptr (GstCaps) picture = gst_caps_from_string ("video/x-raw(ANY)");
  g_autoptr (GstCaps) on_device = gst_cuda_vision_caps_select (accepted, TRUE);
  const GstStructure *coded = in ? gst_caps_get_structure (in, 0) : NULL;
  guint depth;

  for (gsize i = 0; coded && i < G_N_ELEMENTS (geometry); i++)
    if (gst_structure_has_field (coded, geometry[i]))
      gst_caps_set_value (picture, geometry[i], gst_structure_get_value (coded, geometry[i]));
  if (coded && gst_structure_get_uint (coded, "bit-depth-luma", &depth))
    gst_caps_set_simple (picture, "format", G_TYPE_STRING,
        decoded_format (text_of (in, "chroma-format", ""), depth), NULL);
  return gst_caps_can_intersect (picture, on_device);
}

static gboolean
has_8_bits (GstElement *mixer, GstPad *pad, gpointer data)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const GstVideoFormat format = gst_video_format_from_string (text_of (caps, "format", "NV12"));

  return GST_VIDEO_FORMAT_INFO_DEPTH (gst_video_format_get_info (format), 0) <= 8;
}

gboolean
gst_cuda_vision_follows_8_bit_mixer (GstPad *sink_pad)
{
  for (GstPad *next = gst_object_ref (sink_pad); next;) {
    g_autoptr (GstPad) pad = next;
    g_autoptr (GstPad) peer = gst_cuda_vision_real_peer (pad);
    g_autoptr (GstElement) element = peer ? gst_pad_get_parent_element (peer) : NULL;

    if (GST_IS_VIDEO_AGGREGATOR (element))
      return gst_element_foreach_sink_pad (element, has_8_bits, NULL);
    next = element ? first_input (element) : NULL;
  }
  return FALSE;
}
