#include "common/support/element.h"

GST_DEBUG_CATEGORY (gst_cuda_vision_debug);

static GQuark category_quark;

void
gst_cuda_vision_add_category (GType type, const gchar *name)
{
  GstDebugCategory *category = NULL;

  GST_DEBUG_CATEGORY_INIT (category, name, 0, "Caps, memory, methods and transfers of the element");
  category_quark = g_quark_from_static_string ("gst-cuda-vision-category");
  g_type_set_qdata (type, category_quark, category);
}

GstDebugCategory *
gst_cuda_vision_category (gconstpointer element)
{
  GstDebugCategory *own =
      element ? g_type_get_qdata (G_OBJECT_TYPE (element), category_quark) : NULL;

  return own ? own : GST_CAT_DEFAULT;
}

GstPad *
gst_cuda_vision_real_peer (GstPad *pad)
{
  GstPad *peer = gst_pad_get_peer (pad);

  while (peer && GST_IS_PROXY_PAD (peer)) {
    g_autoptr (GstPad) proxy = peer;
    g_autoptr (GstPad) other = GST_PAD (gst_proxy_pad_get_internal (GST_PROXY_PAD (proxy)));

    peer = other ? gst_pad_get_peer (other) : NULL;
  }
  return peer;
}
