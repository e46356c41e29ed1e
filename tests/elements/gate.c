/* cudamotion's gate. */
#include "rig.h"

#define CAPS RAW ("GRAY8", 64, 48)

/* Returns whether the frame came out, and if so what its flag for a discontinuity is. */
static gboolean
passes (Rig *rig, guint number, gboolean with_object, gboolean *discont)
{
  GstBuffer *frame = gst_buffer_new_allocate (NULL, 64 * 48, NULL);

  gst_buffer_memset (frame, 0, 60, 64 * 48);
  gst_buffer_memset (frame, 64 * 20, 200, with_object ? 64 * 10 : 0);
  GST_BUFFER_PTS (frame) = number * FRAME_TIME;
  GST_BUFFER_DURATION (frame) = FRAME_TIME;
  g_assert_cmpint (gst_harness_push (rig->harness, frame), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) output = gst_harness_try_pull (rig->harness);
  if (output && discont)
    *discont = GST_BUFFER_IS_DISCONT (output);
  return output != NULL;
}

/* The gaps so far follow each other from `*end` on. Returns their number. */
static guint
take_gaps (Rig *rig, GstClockTime *end)
{
  guint count = 0;

  for (GstEvent *event; (event = gst_harness_try_pull_event (rig->harness));
       gst_event_unref (event)) {
    GstClockTime time, duration;

    if (GST_EVENT_TYPE (event) != GST_EVENT_GAP)
      continue;
    gst_event_parse_gap (event, &time, &duration);
    g_assert_cmpuint (time, ==, *end);
    *end += duration;
    count++;
  }
  return count;
}

static void
quiet_frames_become_gaps_and_are_still_reported (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamotion @ name=it gate=true hold=120000000", CAPS, NULL);

  for (guint i = 0; i < 30; i++) {
    const gboolean is_open = i <= 3 || (i >= 20 && i <= 21 + 3);
    GstClockTime end = i * FRAME_TIME;
    gboolean discont = FALSE;

    g_assert_cmpint (passes (rig, i, i == 20 || i == 21, &discont), ==, is_open);
    g_assert_true (i == 0 || discont == (i == 20));
    g_assert_cmpuint (take_gaps (rig, &end), ==, !is_open);

    g_autoptr (GstMessage) message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
    g_assert_cmpuint (FIELD (uint64, gst_message_get_structure (message), "frame"), ==, i);
  }
  g_object_set (rig->element, "gate", FALSE, NULL);
  g_assert_true (passes (rig, 30, FALSE, NULL));
}

static void
the_first_frame_after_a_seek_passes_the_gate (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamotion @ gate=true hold=0", CAPS, NULL);

  for (gint round = 0; round < 2; round++) {
    g_assert_true (passes (rig, 0, FALSE, NULL));
    g_assert_false (passes (rig, 1, FALSE, NULL));
    rig_flush (rig);
  }
}

static void
frames_between_two_measurements_follow_the_first (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamotion @ gate=true hold=0 interval=200000000", CAPS, NULL);

  for (guint i = 0; i < 30; i++)
    g_assert_cmpint (passes (rig, i, i >= 18 && i < 23, NULL), ==, i == 0 || (i >= 20 && i < 25));
}

static void
a_long_quiet_takes_few_events (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamotion @ gate=true hold=0 interval=9000000000", CAPS, NULL);
  const guint minute = 60 * GST_SECOND / FRAME_TIME;
  GstClockTime end = FRAME_TIME;

  for (guint i = 0; i <= 2 * minute; i++)
    passes (rig, i, FALSE, NULL);
  g_assert_cmpuint (take_gaps (rig, &end), <=, minute + 120);
  g_assert_cmpuint (end, >, 120 * GST_SECOND - GST_SECOND / 2);
}

void
add_gate_tests (void)
{
  ADD_TEST (quiet_frames_become_gaps_and_are_still_reported);
  ADD_CPU_TEST (the_first_frame_after_a_seek_passes_the_gate);
  ADD_CPU_TEST (frames_between_two_measurements_follow_the_first);
  ADD_CPU_TEST (a_long_quiet_takes_few_events);
}
