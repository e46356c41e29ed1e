#include "comparison/bin_input.h"

#include "common/support/element.h"

/* The ghost pad that leads to the pad, if it has the name that the parser gives. */
static GstPad *
get_bin_input (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstPad) ghost =
      GST_IS_PROXY_PAD (peer) ? GST_PAD (gst_proxy_pad_get_internal (GST_PROXY_PAD (peer))) : NULL;

  return GST_IS_GHOST_PAD (ghost) && g_str_equal (GST_PAD_NAME (ghost), "sink")
      ? g_steal_pointer (&ghost)
      : NULL;
}

typedef struct {
  GstPadTemplate *passed_over; /* That of all reference pads. */
  GstPad *found;
} Search;

static gboolean
look_at_pad (GstElement *element, GstPad *pad, gpointer data)
{
  Search *search = data;

  if (!gst_pad_is_linked (pad) && GST_PAD_PAD_TEMPLATE (pad) != search->passed_over)
    search->found = gst_object_ref (pad);
  return !search->found;
}

static void
look_at_element (const GValue *element, gpointer data)
{
  if (!((Search *) data)->found)
    gst_element_foreach_sink_pad (g_value_get_object (element), look_at_pad, data);
}

/* What the parser would have taken if there were no reference pads. */
static GstPad *
find_open_input (GstBin *bin, GstPad *reference)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (bin);
  Search search = { GST_PAD_PAD_TEMPLATE (reference), NULL };

  while (gst_iterator_foreach (elements, look_at_element, &search) == GST_ITERATOR_RESYNC)
    gst_iterator_resync (elements);
  return search.found;
}

void
gst_cuda_vision_correct_bin_input (GstPad *reference, gboolean has_reference_file)
{
  g_autoptr (GstPad) ghost = get_bin_input (reference);
  g_autoptr (GstElement) bin = ghost ? gst_pad_get_parent_element (ghost) : NULL;

  /* A source in the bin may feed the open pad later, and then the bin's input is the reference. */
  if (!GST_IS_BIN (bin) ||
      (!has_reference_file && GST_OBJECT_FLAG_IS_SET (bin, GST_ELEMENT_FLAG_SOURCE)))
    return;

  g_autoptr (GstPad) input = find_open_input (GST_BIN (bin), reference);
  if (input && gst_ghost_pad_set_target (GST_GHOST_PAD (ghost), input))
    GST_CUDA_VISION_LOG (INFO, GST_PAD_PARENT (reference),
        "Moved the bin's input from the pad \"reference\" to %s:%s", GST_DEBUG_PAD_NAME (input));
}
