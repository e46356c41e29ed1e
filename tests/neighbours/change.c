/* Plays a pipeline to its end, and sets one property on the way.
 *
 *   change PIPELINE PROPERTY VALUE
 *
 * The property is that of the element named "it". It is set in the streaming thread, when the tenth
 * frame reaches the element named "at", so every run changes at the same frame. */
#include <gst/gst.h>

#define FRAME 10

typedef struct {
  GstElement *element;
  const gchar *property, *value;
  gint frames;
} Change;

static GstPadProbeReturn
count_frame (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Change *change = data;

  if (++change->frames != FRAME)
    return GST_PAD_PROBE_OK;

  /* A selector takes a pad. */
  g_autoptr (GstPad) named = gst_element_get_static_pad (change->element, change->value);
  if (named)
    g_object_set (change->element, change->property, named, NULL);
  else
    gst_util_set_object_arg (G_OBJECT (change->element), change->property, change->value);
  return GST_PAD_PROBE_OK;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  gst_init (NULL, NULL);
  g_assert_cmpint (argc, ==, 4);
  g_autoptr (GstElement) pipeline = gst_parse_launch (argv[1], &error);
  g_assert_no_error (error);

  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (pipeline), "it");
  g_autoptr (GstElement) at = gst_bin_get_by_name (GST_BIN (pipeline), "at");
  Change change = { it, argv[2], argv[3], 0 };
  gst_pad_add_probe (at->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, count_frame, &change, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, &error, NULL);
    g_printerr ("%s: %s\n", GST_MESSAGE_SRC_NAME (message), error->message);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return error || change.frames < FRAME;
}
