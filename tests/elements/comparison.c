#include "comparison.h"

void
run_clear (Run *run)
{
  gst_element_set_state (run->pipeline, GST_STATE_NULL);
  gst_object_unref (run->pipeline);
}

static void
count_result (Run *run, const GstStructure *result)
{
  gdouble ssim;

  g_assert_true (gst_structure_get_double (result, "y-ssim", &ssim));
  if (run->equal + run->unequal == 0)
    run->first_time = NUMBER (result, "timestamp");
  ++*(ssim == 1 ? &run->equal : &run->unequal);
}

GstStructure *
play (Run *run)
{
  GstStructure *summary = NULL;

  run->equal = run->unequal = 0;
  gst_element_set_state (run->pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (run->pipeline),
        PATIENCE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

    g_assert_nonnull (message);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      g_error ("%s", gst_structure_to_string (gst_message_get_structure (message)));
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return summary;
    run->warnings += GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING;
    if (gst_message_has_name (message, "flushed"))
      run->equal = run->unequal = 0;
    if (gst_message_has_name (message, "cudacompare"))
      count_result (run, gst_message_get_structure (message));
    if (gst_message_has_name (message, "cudacompare-summary")) {
      g_assert_null (summary);
      summary = gst_structure_copy (gst_message_get_structure (message));
    }
  }
}

void
empty_bus (Run *run)
{
  gst_bus_set_flushing (GST_ELEMENT_BUS (run->pipeline), TRUE);
  gst_bus_set_flushing (GST_ELEMENT_BUS (run->pipeline), FALSE);
}

GstPad *
pad_of (Run *run, const gchar *source)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (run->pipeline), source);

  return element->srcpads->data;
}
