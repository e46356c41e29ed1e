/* cudacompare holds a frame while its reference has no stream. Each way out must wake it: with the
 * pad linked, there is no deadline that would. */
#include <glib/gstdio.h>

#include "rig.h"

#define CAPS RAW ("GRAY8", 32, 32)

typedef struct {
  Rig *rig;
  GstPad *source; /* Linked to the reference, and silent. */
} Waiting;

static void
start_waiting (Waiting *self)
{
  self->rig = rig_new ("cudacompare @ name=it", CAPS, NULL);
  self->source = gst_object_ref_sink (gst_pad_new ("src", GST_PAD_SRC));

  g_autoptr (GstPad) reference = gst_element_get_static_pad (self->rig->element, "reference");
  gst_pad_set_active (self->source, TRUE);
  g_assert_cmpint (
      gst_pad_link_full (self->source, reference, GST_PAD_LINK_CHECK_NOTHING), ==, GST_PAD_LINK_OK);
  g_assert_cmpint (gst_harness_push (self->rig->harness, frame_at (CAPS, 0)), ==, GST_FLOW_OK);
  /* For the output's thread to begin its wait. Too short a time only makes the test easier. */
  g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpuint (gst_harness_buffers_received (self->rig->harness), ==, 0);
}

static void
waiting_clear (Waiting *self)
{
  rig_free (self->rig);
  gst_object_unref (self->source);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Waiting, waiting_clear)

static void
expect_paired (const Waiting *self)
{
  g_autoptr (GstBuffer) output = gst_harness_pull (self->rig->harness);

  g_assert_nonnull (output);
  g_assert_cmpfloat (FIELD (double, result_of (output, "it"), "y-mse"), ==, 0);
}

static void
start_reference (const Waiting *self)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_assert_true (gst_pad_push_event (self->source, gst_event_new_stream_start ("reference")));
  g_assert_true (gst_pad_push_event (self->source, gst_event_new_caps (caps)));
  g_assert_true (gst_pad_push_event (self->source, gst_event_new_segment (&segment)));

  /* GstAggregator answers this in the output's thread. */
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_assert_true (gst_pad_peer_query (self->source, query));
  g_assert_cmpint (gst_pad_push (self->source, frame_at (CAPS, 0)), ==, GST_FLOW_OK);
}

static void
a_waiting_frame_gets_a_reference_that_starts_late (void)
{
  g_auto (Waiting) waiting;

  start_waiting (&waiting);
  start_reference (&waiting);
  expect_paired (&waiting);
}

static void
a_waiting_frame_gets_a_reference_file (void)
{
  g_autoptr (GstBuffer) picture = frame_at (CAPS, 0);
  g_autofree gchar *path = save_picture ("pngenc", CAPS, picture);
  g_auto (Waiting) waiting;

  start_waiting (&waiting);
  g_object_set (waiting.rig->element, "reference-file", path, NULL);
  expect_paired (&waiting);
  g_unlink (path);
}

static void
a_waiting_frame_holds_up_no_flush_and_no_stop (void)
{
  g_auto (Waiting) waiting;

  start_waiting (&waiting);
  g_assert_true (gst_harness_push_event (waiting.rig->harness, gst_event_new_flush_start ()));
  waiting_clear (&waiting);

  start_waiting (&waiting);
  g_assert_true (gst_pad_set_active (waiting.rig->element->srcpads->data, FALSE));
  waiting_clear (&waiting);

  start_waiting (&waiting);
  g_assert_cmpint (
      gst_element_set_state (waiting.rig->element, GST_STATE_NULL), ==, GST_STATE_CHANGE_SUCCESS);
}

static void
a_waiting_frame_fails_if_the_pad_stays_unlinked (void)
{
  g_auto (Waiting) waiting;

  start_waiting (&waiting);
  g_autoptr (GstPad) reference = gst_pad_get_peer (waiting.source);
  g_assert_true (gst_pad_unlink (waiting.source, reference));
  rig_expect_failure (waiting.rig, "There is nothing to compare with");
}

void
add_wait_tests (void)
{
  ADD_CPU_TEST (a_waiting_frame_gets_a_reference_that_starts_late);
  ADD_CPU_TEST (a_waiting_frame_gets_a_reference_file);
  ADD_CPU_TEST (a_waiting_frame_holds_up_no_flush_and_no_stop);
  ADD_CPU_TEST (a_waiting_frame_fails_if_the_pad_stays_unlinked);
}
