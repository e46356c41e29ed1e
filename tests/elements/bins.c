/* cudacompare in a bin that is made from a description, as those of playbin are. */
#include "rig.h"

static void
the_input_of_a_bin_is_the_pad_that_was_meant (void)
{
  static const struct {
    const gchar *description, *element, *pad;
  } bins[] = {
    { "cudacompare @ name=c", "c", "sink" },
    { "queue name=q ! cudacompare @", "q", "sink" },
    { "queue name=q ! cudacompare @ ! queue ! cudacompare @ ! fakesink", "q", "sink" },
    { "cudacompare @ name=c ! cudacompare @", "c", "sink" },
    { "( queue name=q ! cudacompare @ )", "q", "sink" },
    { "queue name=q ! cudacompare @ reference-file=$TEMPLATE fakesrc ! fakesink", "q", "sink" },
    /* These have a first input of their own, so the bin's is the reference. */
    { "videotestsrc ! cudacompare @ name=c", "c", "reference" },
    { "fakesrc ! qtdemux ! queue ! cudacompare @ name=c", "c", "reference" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (bins); i++) {
    g_autoptr (GstElement) bin = parse (bins[i].description, FALSE);
    g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), bins[i].element);
    g_autoptr (GstPad) input = gst_element_get_static_pad (bin, "sink");

    g_assert_cmpint (gst_element_set_state (bin, GST_STATE_READY), ==, GST_STATE_CHANGE_SUCCESS);
    g_autoptr (GstPad) target = gst_ghost_pad_get_target (GST_GHOST_PAD (input));
    g_assert_true (GST_PAD_PARENT (target) == element);
    g_assert_cmpstr (GST_PAD_NAME (target), ==, bins[i].pad);
    gst_element_set_state (bin, GST_STATE_NULL);
  }
}

static void
a_ghost_pad_that_an_application_has_named_stays (void)
{
  g_autoptr (GstElement) bin = gst_object_ref_sink (
      gst_parse_bin_from_description ("queue ! cudacompare name=c", FALSE, NULL));
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), "c");
  g_autoptr (GstPad) reference = gst_element_get_static_pad (element, "reference");

  gst_element_add_pad (bin, gst_ghost_pad_new ("golden", reference));
  g_assert_cmpint (gst_element_set_state (bin, GST_STATE_READY), ==, GST_STATE_CHANGE_SUCCESS);
  g_assert_true (gst_pad_is_linked (reference));
  gst_element_set_state (bin, GST_STATE_NULL);
}

void
add_bin_tests (void)
{
  ADD_CPU_TEST (the_input_of_a_bin_is_the_pad_that_was_meant);
  ADD_CPU_TEST (a_ghost_pad_that_an_application_has_named_stays);
}
