/* The elements that remember earlier frames. */
#include "subjects.h"

#define CAPS RAW ("NV12", 64, 48)
#define ROI "roi=2,2,60,44"

static void
feed (Rig *rig, const gchar *caps, guint number)
{
  g_autoptr (GstBuffer) input = frame_at (caps, number);

  gst_buffer_unref (rig_process (rig, input));
}

static Rig *
after_two_frames (const Subject *subject)
{
  Rig *rig = rig_new (subject->with_history, CAPS, NULL);

  feed (rig, CAPS, 0);
  feed (rig, CAPS, 1);
  return rig;
}

static gboolean
agree_on_frame (Rig *first, Rig *second, const gchar *caps, guint number)
{
  g_autoptr (GstBuffer) input = frame_at (caps, number);
  g_autoptr (GstBuffer) a = rig_process (first, input);
  g_autoptr (GstBuffer) b = rig_process (second, input);
  g_autoptr (GstCaps) output = gst_pad_get_current_caps (first->harness->sinkpad);

  return same_history (output, a, b);
}

static gboolean
has_restarted (const Subject *subject, Rig *rig, const gchar *caps, const gchar *settings)
{
  g_autoptr (Rig) fresh = rig_new (subject->with_history, caps, NULL);

  apply_settings (fresh->element, settings);
  return agree_on_frame (rig, fresh, caps, 2) && agree_on_frame (rig, fresh, caps, 3);
}

static void
history_outlasts_gaps_and_repeated_settings (const Subject *subject)
{
  g_autoptr (Rig) rig = after_two_frames (subject);
  g_autoptr (Rig) undisturbed = after_two_frames (subject);

  gst_harness_push_event (rig->harness, gst_event_new_gap (2 * FRAME_TIME, FRAME_TIME));
  apply_settings (rig->element, "roi=0,0,64,48");
  g_assert_true (agree_on_frame (rig, undisturbed, CAPS, 3));
  g_assert_false (has_restarted (subject, rig, CAPS, ""));
}

static void
history_restarts_at_a_seek_and_a_segment (const Subject *subject)
{
  g_autoptr (Rig) rig = after_two_frames (subject);
  GstSegment segment;

  rig_flush (rig);
  g_assert_true (has_restarted (subject, rig, CAPS, ""));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
  g_assert_true (has_restarted (subject, rig, CAPS, ""));
}

/* These caps give the same planes. */
static void
history_restarts_at_new_caps (const Subject *subject)
{
  g_autoptr (Rig) rig = after_two_frames (subject);

  gst_harness_set_src_caps_str (rig->harness, CAPS ",colorimetry=bt2020");
  g_assert_true (has_restarted (subject, rig, CAPS ",colorimetry=bt2020", ""));
}

static void
history_restarts_when_the_roi_moves (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->with_history, CAPS, NULL);

  apply_settings (rig->element, "roi=0,0,60,44");
  feed (rig, CAPS, 0);
  apply_settings (rig->element, ROI);
  g_assert_cmpint (has_restarted (subject, rig, CAPS, ROI), !=, subject->history_outlasts_roi);
}

/* A decoder writes its next picture into the same buffer. */
static void
history_is_a_copy (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->with_history, CAPS, NULL);
  g_autoptr (Rig) undisturbed = after_two_frames (subject);

  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstBuffer) input = frame_at (CAPS, i);

    gst_buffer_unref (rig_process (rig, input));
    g_assert_true (gst_buffer_is_writable (input) && gst_buffer_is_all_memory_writable (input));
    gst_buffer_memset (input, 0, 0, gst_buffer_get_size (input));
  }
  g_assert_true (agree_on_frame (rig, undisturbed, CAPS, 2));
}

static void
instances_share_no_history (const Subject *subject)
{
  g_autoptr (Rig) solo = after_two_frames (subject);
  g_autoptr (Rig) rig = rig_new (subject->with_history, CAPS, NULL);
  g_autoptr (Rig) other = rig_new (subject->with_history, CAPS, NULL);

  apply_settings (other->element, subject->settings[1]);
  for (guint i = 0; i < 2; i++) {
    feed (rig, CAPS, i);
    feed (other, CAPS, 7 + i);
  }
  rig_flush (other);
  g_assert_true (agree_on_frame (rig, solo, CAPS, 2));
}

void
add_history_tests (void)
{
  ADD_SUBJECT_TEST (history_outlasts_gaps_and_repeated_settings, ON_BOTH | WITH_HISTORY);
  ADD_SUBJECT_TEST (history_restarts_at_a_seek_and_a_segment, ON_BOTH | WITH_HISTORY);
  ADD_SUBJECT_TEST (history_restarts_at_new_caps, ON_BOTH | WITH_HISTORY);
  ADD_SUBJECT_TEST (history_restarts_when_the_roi_moves, ON_BOTH | WITH_HISTORY);
  ADD_SUBJECT_TEST (history_is_a_copy, ON_BOTH | WITH_HISTORY);
  ADD_SUBJECT_TEST (instances_share_no_history, ON_BOTH | WITH_HISTORY);
}
