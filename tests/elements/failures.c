/* Bad input to every element: an error that names the cause, and no picture. */
#include <glib/gstdio.h>

#include "player.h"

#define CAPS RAW ("NV12", 64, 48)

static GstBuffer *
cut_short (GstBuffer *buffer)
{
  gst_buffer_set_size (buffer, 4607);
  return buffer;
}

static void
a_short_buffer_in_mid_stream_is_an_error (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);
  g_autoptr (GstBuffer) good = frame_at (CAPS, 0);

  expect_as_new (subject, rig, CAPS, good);
  gst_harness_push (rig->harness, cut_short (frame_at (CAPS, 1)));
  rig_expect_failure (rig, "4607 bytes is too short for a NV12 frame of 64x48");
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 1);
}

static void
a_short_buffer_on_either_input_is_an_error (void)
{
  for (gint side = 0; side < 2; side++) {
    g_autoptr (Rig) rig = rig_new ("cudacompare @ name=it", CAPS, NULL);

    rig_add_reference (rig, CAPS);
    gst_harness_push (side ? rig->harness : rig->reference, frame_at (CAPS, 0));
    gst_harness_push (side ? rig->reference : rig->harness, cut_short (frame_at (CAPS, 0)));
    rig_expect_failure (rig, "4607 bytes is too short");
    g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
  }
}

static void
expect_size_limit (GstPad *pad, const gchar *size, gboolean within)
{
  g_autofree gchar *text = g_strconcat ("video/x-raw,framerate=25/1,", size, NULL);
  g_autoptr (GstCaps) filter = gst_caps_from_string (text);
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, filter);

  g_assert_cmpint (!gst_caps_is_empty (caps), ==, within);
}

static void
a_frame_over_the_limit_is_refused_in_negotiation (const Subject *subject)
{
  g_autoptr (Player) player = player_new (subject, MOVING);
  g_autoptr (GstElement) alone = gst_object_ref_sink (
      gst_element_factory_create (gst_element_get_factory (player->element), NULL));

  for (GList *pad = alone->pads; pad; pad = pad->next) {
    expect_size_limit (pad->data, "width=16384,height=16384", TRUE);
    expect_size_limit (pad->data, "width=16385,height=1", FALSE);
    expect_size_limit (pad->data, "width=1,height=16385", FALSE);
  }
  if (!subject->description)
    return;

  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);
  g_autoptr (GstCaps) wide = gst_caps_from_string (RAW ("GRAY8", 16385, 1));
  gst_pad_push_event (rig->harness->srcpad, gst_event_new_caps (wide));
  g_assert_cmpint (gst_harness_push (rig->harness, noise (RAW ("GRAY8", 16385, 1), 1)), ==,
      GST_FLOW_NOT_NEGOTIATED);
  g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
}

typedef enum {
  EMPTY,
  NO_HEADER,
  HEADER_ONLY,
  SECOND_HALF_MISSING,
  SECOND_HALF_ZEROS,
  DAMAGES
} Damage;

static gchar *
damaged_file (const gchar *encoder, Damage damage)
{
  const gchar *caps = RAW ("GRAY8", 64, 48);
  g_autoptr (GstBuffer) picture = frame_at (caps, 0);
  gchar *path = save_picture (encoder, caps, picture);
  g_autofree gchar *bytes = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  const gsize kept[DAMAGES] = { 0, size, 40, size / 2, size };
  if (damage == NO_HEADER || damage == SECOND_HALF_ZEROS)
    memset (bytes + (damage == NO_HEADER ? 0 : size - size / 2), 0, size / 2);
  g_assert_true (g_file_set_contents (path, bytes, (gssize) kept[damage], NULL));
  return path;
}

static void
a_corrupt_picture_file_is_refused (const Subject *subject)
{
  if (!subject->file_property)
    return;

  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);
  for (guint i = 0; i < 2 * DAMAGES; i++) {
    g_autofree gchar *path = damaged_file (i % 2 ? "jpegenc" : "pngenc", i / 2);
    g_autofree gchar *cause =
        g_strdup_printf ("%s: cannot read an image from \"%s\": ", subject->file_property, path);
    g_autoptr (Player) player = player_new (subject, MOVING);
    g_autoptr (GstBuffer) input = frame_at (CAPS, i);

    g_test_message ("damage %u", i);
    g_object_set (player->element, subject->file_property, path, NULL);
    g_assert_cmpint (
        gst_element_set_state (player->pipeline, GST_STATE_PLAYING), ==, GST_STATE_CHANGE_FAILURE);
    g_assert_null (player_try_pull (player));
    g_assert_true (player->error && g_str_has_prefix (player->error, cause));
    player_forgive (player);

    /* While playing it is a warning, and nothing changes. */
    g_object_set (rig->element, subject->file_property, path, NULL);
    expect_as_new (subject, rig, CAPS, input);
    rig_expect (rig, GST_MESSAGE_WARNING, cause);
    g_assert_cmpint (g_unlink (path), ==, 0);
  }
}

void
add_failure_tests (void)
{
  ADD_SUBJECT_TEST (a_short_buffer_in_mid_stream_is_an_error, ON_BOTH);
  ADD_TEST (a_short_buffer_on_either_input_is_an_error);
  ADD_SUBJECT_TEST (a_frame_over_the_limit_is_refused_in_negotiation, ON_BOTH | WITH_SOURCE);
  ADD_SUBJECT_TEST (a_corrupt_picture_file_is_refused, ON_BOTH);
}
