/* cudaredact over time: frames with nothing to hide, and what `hold` remembers. */
#include "rig.h"

#define CAPS RAW ("GRAY8", 64, 48)
#define WHITE_BOXES "cudaredact @ name=it method=fill fill=255 margin=0 "
#define FOREVER "hold=18446744073709551615"

static GstBuffer *
black (const gchar *caps, GstClockTime time)
{
  const gsize size = info_of (caps).size;
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);

  GST_BUFFER_PTS (buffer) = time;
  return buffer;
}

/* Takes the frame. Returns how many of its pixels come out white. */
static gint
count_hidden (Rig *rig, GstBuffer *frame)
{
  g_autoptr (GstBuffer) input = frame;
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoInfo info;
  GstVideoFrame map;
  gint count = 0;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&map, &info, output, GST_MAP_READ));
  for (gint y = 0; y < info.height; y++)
    for (gint x = 0; x < info.width; x++)
      count += ((guint8 *) map.data[0])[y * map.info.stride[0] + x] == 255;
  gst_video_frame_unmap (&map);
  return count;
}

static GstBuffer *
with_box (GstBuffer *buffer, gint x, gint y, gint side)
{
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", x, y, side, side);
  return buffer;
}

static void
a_frame_with_nothing_to_hide_is_not_copied (void)
{
  g_autoptr (Rig) rig = rig_new (WHITE_BOXES "regions=face areas=64,0,9,9", CAPS, CAPS);

  for (gint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) input = with_box (black (CAPS, 2 * i * FRAME_TIME), 0, 48, 5);

    gst_buffer_add_video_region_of_interest_meta (input, "car", 0, 0, 9, 9);
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    g_assert_true (gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0));
    g_assert_cmpint (
        count_hidden (rig, with_box (black (CAPS, (2 * i + 1) * FRAME_TIME), 9 * i, 0, 5)), ==, 25);
  }
}

static void
the_boxes_of_a_dropped_frame_are_held (void)
{
  g_autoptr (Rig) rig = rig_new (WHITE_BOXES FOREVER, CAPS, CAPS);

  g_assert_cmpint (count_hidden (rig, black (CAPS, 0)), ==, 0);
  gst_harness_push_upstream_event (
      rig->harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 2 * FRAME_TIME, 0));
  gst_harness_push (rig->harness, with_box (black (CAPS, FRAME_TIME), 0, 0, 5));
  g_assert_cmpuint (gst_harness_buffers_in_queue (rig->harness), ==, 0);
  g_assert_cmpint (count_hidden (rig, black (CAPS, 9 * FRAME_TIME)), ==, 25);
}

static void
hold_ends_on_time_with_or_without_timestamps (void)
{
  /* Each frame's box, if its side is not 0, and the pixels that are hidden. */
  static const gint frames[][3] = { { 0, 2, 4 }, { 10, 3, 13 }, { 0, 0, 13 }, { 10, 3, 9 },
    { 0, 0, 9 }, { 0, 0, 9 }, { 0, 0, 0 } };

  for (gint timed = 0; timed < 2; timed++) {
    g_autoptr (Rig) rig = rig_new (WHITE_BOXES "hold=80000000", CAPS, CAPS);

    for (gsize i = 0; i < G_N_ELEMENTS (frames); i++) {
      GstBuffer *frame = black (CAPS, timed ? i * FRAME_TIME : GST_CLOCK_TIME_NONE);

      g_assert_cmpint (
          count_hidden (rig, with_box (frame, frames[i][0], 0, frames[i][1])), ==, frames[i][2]);
    }
  }
}

static void
held_boxes_end_where_the_stream_starts_again (void)
{
  g_autoptr (Rig) rig = rig_new (WHITE_BOXES FOREVER, CAPS, "video/x-raw");
  const gchar *caps = CAPS;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  for (gint change = 0; change < 4; change++) {
    g_assert_cmpint (count_hidden (rig, with_box (black (caps, 0), 4, 4, 5)), ==, 25);
    g_object_set (rig->element, "size", 2 + change, NULL);
    g_assert_cmpint (count_hidden (rig, black (caps, GST_SECOND)), ==, 25);
    if (change == 0)
      rig_flush (rig);
    else if (change == 1)
      gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
    else if (change == 2)
      gst_harness_set_src_caps_str (rig->harness, caps = RAW ("GRAY8", 32, 24));
    else
      g_object_set (rig->element, "roi", "1,1,20,20", NULL);
    g_assert_cmpint (count_hidden (rig, black (caps, 2 * GST_SECOND)), ==, 0);
  }
}

/* More boxes than are kept apart. Together they tile the upper half. */
static void
a_crowd_of_held_boxes_stays_covered (void)
{
  const gchar *caps = RAW ("GRAY8", 256, 400);
  g_autoptr (Rig) rig = rig_new (WHITE_BOXES FOREVER, caps, caps);

  for (gint i = 0; i < 10; i++) {
    GstBuffer *frame = black (caps, i * FRAME_TIME);

    for (gint at = 0; at < 20 * 256; at++)
      with_box (frame, at % 256, 20 * i + at / 256, 1);
    g_assert_cmpint (count_hidden (rig, frame), ==, (i + 1) * 20 * 256);
  }
}

static void
areas_change_while_playing_and_a_bad_one_uncovers_nothing (void)
{
  g_autoptr (Rig) rig = rig_new (WHITE_BOXES "areas=0,0,9,0,9,4,0,4", CAPS, CAPS);

  g_assert_cmpint (count_hidden (rig, black (CAPS, 0)), ==, 50);
  g_object_set (rig->element, "areas", "0,0,19,0,19,4,0,4", NULL);
  g_assert_cmpint (count_hidden (rig, black (CAPS, 1)), ==, 100);
  g_object_set (rig->element, "areas", "0,0,19", NULL);
  g_assert_cmpint (count_hidden (rig, black (CAPS, 2)), ==, 100);
  rig_expect (rig, GST_MESSAGE_WARNING, "area 1: there are 3 numbers");
}

void
add_redact_tests (void)
{
  ADD_TEST (a_frame_with_nothing_to_hide_is_not_copied);
  ADD_CPU_TEST (hold_ends_on_time_with_or_without_timestamps);
  ADD_CPU_TEST (the_boxes_of_a_dropped_frame_are_held);
  ADD_CPU_TEST (held_boxes_end_where_the_stream_starts_again);
  ADD_CPU_TEST (a_crowd_of_held_boxes_stays_covered);
  ADD_TEST (areas_change_while_playing_and_a_bad_one_uncovers_nothing);
}
