/* What a stream may do to every element: seek, pause, lapse, end, change and be relinked. */
#include "player.h"

#define CAPS RAW ("NV12", 64, 48)

static void
every_element_in_the_registry_is_a_subject (void)
{
  GList *features = gst_registry_get_feature_list_by_plugin (gst_registry_get (), "cudavision");

  g_assert_nonnull (features);
  for (GList *link = features; link; link = link->next) {
    const Subject *subject = subjects;

    while (subject->name && !g_str_equal (subject->name, GST_OBJECT_NAME (link->data)))
      subject++;
    if (!subject->name)
      g_error ("%s has no file in tests/elements/subjects", GST_OBJECT_NAME (link->data));
    g_assert_true (subject->variants[0] || subject->no_variants_because);
  }
  gst_plugin_feature_list_free (features);
}

static void
seek (Player *player, guint first, guint count)
{
  g_assert_true (gst_element_seek (player->pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
      GST_SEEK_TYPE_SET, first * FRAME_TIME, GST_SEEK_TYPE_SET, (first + count) * FRAME_TIME));
}

/* While paused and playing, in the middle and after the end, and several in a row. */
static void
flushing_seeks_give_the_right_frames (const Subject *subject)
{
  g_autoptr (GPtrArray) straight = play_straight (subject, MOVING, 24);
  g_autoptr (Player) player = player_new (subject, MOVING);

  for (guint round = 0; round < 12; round++) {
    const guint first = (round * 7 + 3) % 20;

    player_set_state (player, round % 2 ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    for (guint i = 0; i < round % 4; i++)
      seek (player, i * 5, 9);
    seek (player, first, 4);
    player_set_state (player, GST_STATE_PLAYING);
    player_expect (player, straight, first, round % 3 ? 2 : 4);
    if (round % 3 == 0)
      player_expect_end (player);
  }
}

/* Each round takes more than the one frame that appsink holds. A sink that is paused again before
 * its thread has woken goes on rendering, and a full appsink then blocks the next state change. */
static void
a_pause_loses_and_repeats_nothing (const Subject *subject)
{
  g_autoptr (GPtrArray) straight = play_straight (subject, MOVING, 27);
  g_autoptr (Player) player = player_new (subject, MOVING);

  for (guint count = 2, next = 0; count <= 7; next += count++) {
    player_set_state (player, GST_STATE_PAUSED);
    player_set_state (player, GST_STATE_PLAYING);
    player_expect (player, straight, next, count);
  }
}

static GstEvent *
pull_event (Rig *rig, GstEventType type)
{
  for (;;) {
    GstEvent *event = gst_harness_pull_event (rig->harness);

    g_assert_nonnull (event);
    if (GST_EVENT_TYPE (event) == type)
      return event;
    gst_event_unref (event);
  }
}

static void
gaps_pass_in_their_place (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);

  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) input = frame_at (CAPS, 10 * i + 9);
    GstClockTime time, duration;

    gst_harness_push_event (rig->harness, gst_event_new_gap (10 * i * FRAME_TIME, 9 * FRAME_TIME));
    g_autoptr (GstEvent) gap = pull_event (rig, GST_EVENT_GAP);
    gst_event_parse_gap (gap, &time, &duration);
    g_assert_cmpuint (time, ==, 10 * i * FRAME_TIME);
    g_assert_cmpuint (duration, ==, 9 * FRAME_TIME);
    g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, i);
    expect_as_new (subject, rig, CAPS, input);
  }
}

/* The first stream is empty. GstAggregator resumes only after a flush. */
static void
a_new_stream_follows_the_end (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);

  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) input = frame_at (CAPS, 2 - i);

    g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_eos ()));
    gst_event_unref (pull_event (rig, GST_EVENT_EOS));
    if (i == 1 || g_str_equal (subject->name, "cudacompare"))
      rig_flush (rig);
    g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_stream_start ("next")));
    gst_harness_set_src_caps_str (rig->harness, CAPS);
    expect_as_new (subject, rig, CAPS, input);
  }
}

static void
caps_change_in_mid_stream (const Subject *subject)
{
  static const gchar *const stream[] = { CAPS, RAW ("NV12", 322, 99), RAW ("GRAY8", 33, 31),
    RAW ("P010_10LE", 33, 31), RAW ("I420", 35, 101), RAW ("BGRx", 64, 48), CAPS };
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (stream); i++) {
    g_autoptr (GstBuffer) input = frame_at (stream[i], i);

    gst_harness_set_src_caps_str (rig->harness, stream[i]);
    expect_as_new (subject, rig, stream[i], input);
  }
}

#define SOURCE_CAPS(caps) "noise=4 ! capsfilter name=caps caps-change-mode=delayed caps=" caps

static void
the_source_follows_new_caps (void)
{
  static const Subject source = { 0 };
  g_autoptr (GPtrArray) straight =
      play_straight (&source, SOURCE_CAPS (RAW ("GRAY16_LE", 99, 70)), 12);
  g_autoptr (Player) player = player_new (&source, SOURCE_CAPS (RAW ("GRAY8", 33, 31)));

  player_set_state (player, GST_STATE_PLAYING);
  gst_child_proxy_set (GST_CHILD_PROXY (player->pipeline), "caps::caps",
      gst_sample_get_caps (straight->pdata[0]), NULL);
  for (gint i = 0; i < 6; i++)
    gst_sample_unref (player_pull (player));
  player_expect (player, straight, 6, 6);
}

/* An element that changes no pixel, but takes any memory and offers pools of its own. */
typedef struct {
  GstPad *from, *to;
  GstElement *element;
  GThread *test_thread;
} Splice;

static GstPadProbeReturn
toggle_splice (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  const Splice *splice = data;
  GstBin *bin = GST_BIN (GST_OBJECT_PARENT (GST_PAD_PARENT (pad)));

  /* Only just after a push is no frame on its way with the old caps. */
  if (g_thread_self () == splice->test_thread || !(probe->type & GST_PAD_PROBE_TYPE_IDLE))
    return GST_PAD_PROBE_PASS;
  if (gst_pad_unlink (splice->from, splice->to)) {
    gst_bin_add (bin, splice->element);
    g_assert_cmpint (
        gst_pad_link (splice->element->srcpads->data, splice->to), ==, GST_PAD_LINK_OK);
    g_assert_cmpint (
        gst_pad_link (splice->from, splice->element->sinkpads->data), ==, GST_PAD_LINK_OK);
    g_assert_cmpint (
        gst_element_set_state (splice->element, GST_STATE_PLAYING), ==, GST_STATE_CHANGE_SUCCESS);
  } else {
    gst_bin_remove (bin, splice->element);
    gst_element_set_state (splice->element, GST_STATE_NULL);
    g_assert_cmpint (gst_pad_link (splice->from, splice->to), ==, GST_PAD_LINK_OK);
  }
  return GST_PAD_PROBE_REMOVE;
}

static void
every_pad_can_be_relinked_while_playing (const Subject *subject)
{
  const guint step = 10; /* More frames than the pipeline holds. */
  g_autoptr (GPtrArray) straight = play_straight (subject, MOVING, 6 * step);
  g_autoptr (GstElement) extra = parse ("cudahisteq @ strength=0", TRUE);
  g_autoptr (Player) player = player_new (subject, MOVING);
  guint next = 0;

  player_set_state (player, GST_STATE_PLAYING);
  for (GList *link = player->element->pads; link; link = link->next) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (link->data);
    Splice splice = GST_PAD_IS_SRC (peer) ? (Splice){ peer, link->data, extra, g_thread_self () }
                                          : (Splice){ link->data, peer, extra, g_thread_self () };

    for (gint inside = TRUE; inside >= FALSE; inside--, next += step) {
      gst_pad_add_probe (splice.from, GST_PAD_PROBE_TYPE_IDLE, toggle_splice, &splice, NULL);
      player_expect (player, straight, next, step);
      g_assert_cmpint (GST_OBJECT_PARENT (extra) != NULL, ==, inside);
    }
  }
}

void
add_stream_tests (void)
{
  ADD_CPU_TEST (every_element_in_the_registry_is_a_subject);
  ADD_SUBJECT_TEST (flushing_seeks_give_the_right_frames, ON_BOTH | WITH_SOURCE);
  ADD_SUBJECT_TEST (a_pause_loses_and_repeats_nothing, ON_BOTH | WITH_SOURCE);
  ADD_SUBJECT_TEST (gaps_pass_in_their_place, ON_BOTH);
  ADD_SUBJECT_TEST (a_new_stream_follows_the_end, ON_BOTH);
  ADD_SUBJECT_TEST (caps_change_in_mid_stream, ON_BOTH);
  ADD_CPU_TEST (the_source_follows_new_caps);
  ADD_SUBJECT_TEST (every_pad_can_be_relinked_while_playing, ON_BOTH | WITH_SOURCE);
}
