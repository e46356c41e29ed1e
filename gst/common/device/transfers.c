#include "common/device/transfers.h"

#include "common/support/element.h"

#define MAX_LISTED 8

/* The next element on that side, or NULL at an end or at a branch. Also NULL if the element is
 * locked: shmsink, for one, maps frames while it holds its own lock. */
static GstElement *
neighbour (GstElement *element, GstPadDirection side)
{
  if (!GST_OBJECT_TRYLOCK (element))
    return NULL;

  const GList *pads = side == GST_PAD_SRC ? element->srcpads : element->sinkpads;
  g_autoptr (GstPad) pad = pads && !pads->next ? gst_object_ref (pads->data) : NULL;
  GST_OBJECT_UNLOCK (element);

  g_autoptr (GstPad) peer = pad ? gst_cuda_vision_real_peer (pad) : NULL;
  return peer ? gst_pad_get_parent_element (peer) : NULL;
}

/* As in a launch line, from or up to the element itself. */
static gchar *
list_elements (GstElement *element, GstPadDirection side)
{
  g_autoptr (GstElement) next = gst_object_ref (element);
  GString *list = g_string_new (NULL);

  for (gint i = 0; next && i < MAX_LISTED; i++) {
    g_autoptr (GstElement) listed = next;

    const gssize at = side == GST_PAD_SRC ? -1 : 0;

    g_string_insert (g_string_insert (list, at, i ? " ! " : ""), at, GST_OBJECT_NAME (listed));
    next = neighbour (listed, side);
  }
  return g_string_free (list, FALSE);
}

void
gst_cuda_vision_log_transfer (
    GstElement *element, gboolean upload, gsize size, const gchar *cause, GstPadDirection side)
{
  if (!GST_CUDA_VISION_LOGS (DEBUG, element))
    return;

  g_autofree gchar *list = element && side ? list_elements (element, side) : NULL;
  GST_CUDA_VISION_LOG (DEBUG, element, "%s %" G_GSIZE_FORMAT " bytes %s%s%s",
      upload ? "Uploading" : "Downloading", size, cause, list ? ": " : "", list ? list : "");
}
