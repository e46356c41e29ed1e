/* How results reach an application. */
#include <glib/gstdio.h>

#include "rig.h"

#define CAPS RAW ("I420", 64, 48)

static guint64
total (const GstStructure *result, const gchar *field)
{
  guint64 value;

  g_assert_true (gst_structure_get_uint64 (result, field, &value));
  return value;
}

static void
message_and_meta_agree_and_add_up (void)
{
  g_autoptr (Rig) rig = rig_new (
      "cudastats @ name=before measure=basic+histogram ! cudaconvolve @ kernel=0 bias=7 ! cudastats @ name=after post-messages=false ! cudanv12convert @",
      CAPS, NULL);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  GST_BUFFER_PTS (input) = 3 * GST_SECOND;
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
  const GstStructure *before = result_of (output, "before"), *after = result_of (output, "after");

  g_assert_true (gst_structure_has_name (before, "cudastats"));
  g_assert_true (gst_structure_is_equal (before, gst_message_get_structure (message)));
  g_assert_null (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT));
  g_assert_cmpstr (gst_structure_get_string (before, "backend"), ==, backend);
  g_assert_cmpuint (
      gst_value_array_get_size (gst_structure_get_value (before, "v-histogram")), ==, 256);
  g_assert_cmpuint (total (after, "y-sum"), ==, 7 * 64 * 48);
  g_assert_cmpuint (total (after, "u-sum"), ==, total (before, "u-sum"));
}

static void
times_follow_the_segment (void)
{
  g_autoptr (Rig) rig = rig_new ("cudastats @ name=it", CAPS, NULL);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = 1000;
  segment.time = 50000;
  segment.base = 700000;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  GST_BUFFER_PTS (input) = 1020;
  GST_BUFFER_DURATION (input) = 3;

  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstStructure *result = result_of (output, "it");
  g_assert_cmpuint (total (result, "timestamp"), ==, 1020);
  g_assert_cmpuint (total (result, "stream-time"), ==, 50020);
  g_assert_cmpuint (total (result, "running-time"), ==, 700020);
  g_assert_cmpuint (total (result, "duration"), ==, 3);
}

static void
the_interval_thins_results_without_drift (void)
{
  static const struct {
    guint ms;
    gboolean measured;
  } frames[] = { { 0, TRUE }, { 40, FALSE }, { 80, FALSE }, { 120, TRUE }, { 160, FALSE },
    { 200, TRUE }, { 950, TRUE }, { 990, FALSE },
    /* A seek. */ { 10, TRUE }, { 50, FALSE },
    /* Seeks back to where the period began. */ { 10, TRUE }, { 10, TRUE }, { 50, FALSE } };
  g_autoptr (Rig) rig = rig_new ("cudastats @ name=it interval=100000000", CAPS, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    g_autoptr (GstBuffer) input = noise (CAPS, i);

    GST_BUFFER_PTS (input) = frames[i].ms * GST_MSECOND;
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    g_assert_true (same_picture (CAPS, input, output));
    g_assert_cmpint (result_of (output, "it") != NULL, ==, frames[i].measured);
    if (frames[i].measured)
      g_assert_cmpuint (total (result_of (output, "it"), "frame"), ==, i);
  }
}

static void
a_stopped_element_leaves_its_files_to_the_next (void)
{
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *lines = g_build_filename (folder, "out", NULL);
  g_autofree gchar *map = g_build_filename (folder, "h.npy", NULL);
  g_autofree gchar *description =
      g_strdup_printf ("cudaftp @ name=it location=%s height-location=%s", lines, map);
  g_autoptr (GstBuffer) input = frame_at (CAPS, 0);
  g_autoptr (Rig) first = rig_new (description, CAPS, NULL);
  g_autofree gchar *text = NULL;

  gst_buffer_unref (rig_process (first, input));
  gst_element_set_state (first->element, GST_STATE_READY);
  gst_buffer_unref (process_once (description, CAPS, input));

  g_assert_true (g_file_get_contents (lines, &text, NULL, NULL));
  g_assert_cmpstr (strchr (text, '\n'), ==, "\n");
  g_assert_true (g_unlink (lines) == 0 && g_unlink (map) == 0 && g_rmdir (folder) == 0);
}

void
add_result_tests (void)
{
  ADD_TEST (message_and_meta_agree_and_add_up);
  ADD_TEST (times_follow_the_segment);
  ADD_TEST (the_interval_thins_results_without_drift);
  ADD_CPU_TEST (a_stopped_element_leaves_its_files_to_the_next);
}
