/* Plays a pipeline to its end for each line of input, and answers each with "ok" or the error.
 *
 *   FOLDER <tab> PIPELINE [<tab> PROPERTY <tab> VALUE]
 *
 * One process and one CUDA context serve them all, because making those takes most of the time.
 *
 * The property is that of the element named "it". It is set in the streaming thread, when the tenth
 * frame reaches the element named "at", so every run changes at the same frame. */
#include <glib/gstdio.h>
#include <gst/gst.h>

#define FRAME 10
#define PATIENCE (60 * GST_SECOND)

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

static void
play (const gchar *description, Change *change, GstContext **context, GError **error)
{
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);

  if (!pipeline)
    return;

  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (pipeline), "it");
  g_autoptr (GstElement) at = gst_bin_get_by_name (GST_BIN (pipeline), "at");
  change->element = it;
  if (change->property)
    gst_pad_add_probe (at->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, count_frame, change, NULL);
  if (*context)
    gst_element_set_context (pipeline, *context);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), PATIENCE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (!message)
    g_error ("The pipeline hangs: %s", description);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error (message, error, NULL);
    g_prefix_error (error, "%s: ", GST_MESSAGE_SRC_NAME (message));
  }
  if (!*context)
    *context = gst_element_get_context (pipeline, "gst.cuda.context");
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (void)
{
  g_autoptr (GstContext) context = NULL;
  gchar line[4096];

  gst_init (NULL, NULL);
  while (fgets (line, sizeof line, stdin)) {
    g_auto (GStrv) words = g_strsplit (g_strchomp (line), "\t", -1);
    Change change = { .property = words[2], .value = words[2] ? words[3] : NULL };
    g_autoptr (GError) error = NULL;

    g_assert_cmpint (g_chdir (words[0]), ==, 0);
    play (words[1], &change, &context, &error);
    g_print ("%s\n", error ? g_strdelimit (error->message, "\n", ' ') : "ok");
  }
  return 0;
}
