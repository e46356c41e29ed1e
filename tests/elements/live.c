/* Latency and quality of service. */
#include "player.h"

#define CAPS RAW ("NV12", 64, 48)

static void
no_frame_is_held_back_and_no_latency_added (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);

  gst_harness_set_upstream_latency (rig->harness, 7 * GST_MSECOND);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (GstBuffer) input = frame_at (CAPS, i);
    g_autoptr (GstQuery) query = gst_query_new_latency ();
    GstClockTime least;
    gboolean live;

    expect_as_new (subject, rig, CAPS, input);
    g_assert_true (gst_pad_peer_query (rig->harness->sinkpad, query));
    gst_query_parse_latency (query, &live, &least, NULL);
    g_assert_true (live);
    g_assert_cmpuint (least, ==, 7 * GST_MSECOND);
  }
}

static void
fringes_through_any_element_are_not_live (const Subject *subject)
{
  g_autoptr (Player) player = player_new (subject, MOVING);
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime least;
  gboolean live;

  player_set_state (player, GST_STATE_PLAYING);
  g_assert_true (gst_pad_query (player->element->srcpads->data, query));
  gst_query_parse_latency (query, &live, &least, NULL);
  g_assert_false (live);
  g_assert_cmpuint (least, ==, 0);
}

static void
a_frame_waits_for_no_reference_but_its_own (void)
{
  g_autoptr (Rig) rig = rig_new ("cudacompare @ name=it", CAPS, NULL);

  rig_add_reference (rig, CAPS);
  /* The reference has every third frame, each sent as soon as it is needed to tell. */
  for (guint i = 0; i < 7; i++) {
    g_autoptr (GstBuffer) input = frame_at (CAPS, i);

    if (i == 0 || i % 3 == 1)
      gst_harness_push (rig->reference, frame_at (CAPS, (i + 2) / 3 * 3));
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    g_assert_nonnull (output);
    g_assert_cmpint (result_of (output, "it") != NULL, ==, i % 3 == 0);
  }
}

/* The sink says that frame 0 was so late that frames 1 and 2 will be too. Returns whether upstream
 * was told. */
static gboolean
fall_behind (Rig *rig)
{
  g_autoptr (GstBuffer) first = frame_at (CAPS, 0);
  gboolean told = FALSE;

  gst_buffer_unref (rig_process (rig, first));
  g_assert_true (gst_harness_push_upstream_event (
      rig->harness, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 5 * FRAME_TIME / 2, 0)));
  for (GstEvent *event; (event = gst_harness_try_pull_upstream_event (rig->harness));
       gst_event_unref (event))
    told |= GST_EVENT_TYPE (event) == GST_EVENT_QOS;
  return told;
}

static void
late_live_frames_are_dropped (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);
  g_autoptr (GstBuffer) timely = frame_at (CAPS, 3);
  g_autoptr (GstBuffer) want = process_once (subject->description, CAPS, timely);

  g_assert_cmpint (fall_behind (rig), !=, g_str_equal (subject->name, "cudacompare"));
  for (guint i = 1; i < 3; i++) {
    g_assert_cmpint (gst_harness_push (rig->harness, frame_at (CAPS, i)), ==, GST_FLOW_OK);

    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (rig->bus, PATIENCE, GST_MESSAGE_QOS);
    GstClockTime time;
    guint64 processed, dropped;
    gst_message_parse_qos (message, NULL, &time, NULL, NULL, NULL);
    gst_message_parse_qos_stats (message, NULL, &processed, &dropped);
    g_assert_cmpuint (time, ==, i * FRAME_TIME);
    g_assert_cmpuint (processed, ==, 1);
    g_assert_cmpuint (dropped, ==, i);
  }

  g_autoptr (GstBuffer) got = rig_process (rig, timely);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  const GstStructure *result = result_of (got, "it");
  g_assert_true (same_output (caps, want, got));
  g_assert_true (GST_BUFFER_IS_DISCONT (got));
  /* In the chain, the first element has dropped them. */
  if (result)
    g_assert_cmpuint (
        FIELD (uint64, result, "frame"), ==, g_str_equal (subject->name, "chain") ? 1 : 3);

  /* After a seek, the same times are no longer late. */
  g_autoptr (GstBuffer) again = frame_at (CAPS, 1);
  rig_flush (rig);
  expect_as_new (subject, rig, CAPS, again);
}

static void
dropping_keeps_indices_in_step_and_is_counted (void)
{
  g_autoptr (Rig) rig = rig_new (SELF_COMPARE ("pairing=index"), CAPS, NULL);
  g_autoptr (GstMessage) summary = NULL;

  fall_behind (rig);
  for (guint i = 1; i < 5; i++)
    gst_harness_push (rig->harness, frame_at (CAPS, i));
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  while (!summary || !gst_message_has_name (summary, "cudacompare-summary"))
    gst_message_take (
        &summary, gst_bus_timed_pop_filtered (rig->bus, PATIENCE, GST_MESSAGE_ELEMENT));

  const GstStructure *totals = gst_message_get_structure (summary);
  g_assert_cmpuint (FIELD (uint64, totals, "frames"), ==, 3);
  g_assert_cmpuint (FIELD (uint64, totals, "dropped-frames"), ==, 2);
  g_assert_cmpuint (FIELD (uint64, totals, "unpaired-references"), ==, 0);
  g_assert_cmpfloat (FIELD (double, totals, "y-max-error-worst"), ==, 0);
}

static GstPadProbeReturn
answer_as_a_file (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  if (GST_QUERY_TYPE (probe->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency (probe->data, FALSE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

static void
nothing_is_dropped_from_a_file_or_without_qos (const Subject *subject)
{
  for (gint file = 0; file < 2; file++) {
    g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);
    g_autoptr (GstBuffer) late = frame_at (CAPS, 1);

    if (file)
      gst_pad_add_probe (
          rig->harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_as_a_file, NULL, NULL);
    else if (g_str_equal (subject->name, "chain"))
      continue;
    else
      g_object_set (rig->element, "qos", FALSE, NULL);
    g_assert_false (fall_behind (rig));
    expect_as_new (subject, rig, CAPS, late);
  }
}

/* As in recordings that were joined. */
static void
time_may_step_back_after_a_punctual_frame (const Subject *subject)
{
  g_autoptr (Rig) rig = rig_new (subject->description, CAPS, NULL);
  g_autoptr (GstBuffer) later = frame_at (CAPS, 5);
  g_autoptr (GstBuffer) earlier = frame_at (CAPS, 1);

  gst_buffer_unref (rig_process (rig, later));
  gst_harness_push_upstream_event (
      rig->harness, gst_event_new_qos (GST_QOS_TYPE_OVERFLOW, 1, -1, 5 * FRAME_TIME));
  g_autoptr (GstBuffer) out = rig_process (rig, earlier);
  g_assert_cmpuint (GST_BUFFER_PTS (out), ==, FRAME_TIME);
}

/* Each frame takes at least five frames' time, so the sink finds it late on any machine. */
static guint
count_slow_results (const gchar *element, gboolean live)
{
  g_autofree gchar *description = g_strdup_printf (
      "videotestsrc num-buffers=20 is-live=%d ! video/x-raw,width=64,height=48,framerate=500/1"
      " ! %s ! identity sleep-time=10000 ! fakesink sync=true qos=true processing-deadline=0",
      live, element);
  g_autoptr (GstElement) pipeline = parse (description, TRUE);
  guint results = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gboolean ended = FALSE; !ended;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), PATIENCE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS);

    ended = GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
    results += !ended && gst_structure_has_field (gst_message_get_structure (message), "frame");
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return results;
}

static void
a_slow_pipeline_drops_only_when_live (void)
{
  static const gchar *const elements[] = { "cudamedian @ ! cudastats @", SELF_COMPARE ("") };

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_assert_cmpuint (count_slow_results (elements[i], TRUE), <, 20);
    g_assert_cmpuint (count_slow_results (elements[i], FALSE), ==, 20);
  }
}

void
add_live_tests (void)
{
  ADD_SUBJECT_TEST (no_frame_is_held_back_and_no_latency_added, ON_BOTH);
  ADD_SUBJECT_TEST (fringes_through_any_element_are_not_live, ON_CPU | WITH_SOURCE);
  ADD_SUBJECT_TEST (late_live_frames_are_dropped, ON_BOTH);
  ADD_SUBJECT_TEST (nothing_is_dropped_from_a_file_or_without_qos, ON_BOTH);
  ADD_SUBJECT_TEST (time_may_step_back_after_a_punctual_frame, ON_CPU);
  ADD_CPU_TEST (a_frame_waits_for_no_reference_but_its_own);
  ADD_CPU_TEST (dropping_keeps_indices_in_step_and_is_counted);
  ADD_CPU_TEST (a_slow_pipeline_drops_only_when_live);
}
