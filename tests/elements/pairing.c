/* Which frames cudacompare pairs in whole pipelines, and that these always end. */
#include "comparison.h"

typedef struct {
  guint64 equal, unequal, unpaired_frames, unpaired_references;
} Counts;

static void
expect (Run *run, Counts want)
{
  g_autoptr (GstStructure) summary = play (run);

  g_assert_cmpuint (run->equal, ==, want.equal);
  g_assert_cmpuint (run->unequal, ==, want.unequal);
  g_assert_cmpuint (NUMBER (summary, "frames"), ==, want.equal + want.unequal);
  g_assert_cmpuint (NUMBER (summary, "unpaired-frames"), ==, want.unpaired_frames);
  g_assert_cmpuint (NUMBER (summary, "unpaired-references"), ==, want.unpaired_references);
}

/* Twice, since nothing may be left over from the first time. */
static void
expect_of (const gchar *description, Counts want)
{
  g_auto (Run) run = { .pipeline = parse (description, TRUE) };

  expect (&run, want);
  gst_element_set_state (run.pipeline, GST_STATE_READY);
  /* A pipeline that ends while it starts to play may post its end twice. */
  empty_bus (&run);
  expect (&run, want);
}

static GstPadProbeReturn
round_and_drop (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstBuffer *buffer = probe->data = gst_buffer_make_writable (probe->data);
  const guint64 frame = GST_BUFFER_OFFSET (buffer);

  GST_BUFFER_PTS (buffer) = (GST_BUFFER_PTS (buffer) + GST_MSECOND / 2) / GST_MSECOND * GST_MSECOND;
  return frame == 0 || frame == 17 || frame == 18 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
rounded_times_pair_and_dropped_frames_are_counted (void)
{
  for (gint side = 0; side < 2; side++) {
    g_auto (Run) run = { .pipeline = parse (CLIP ("name=a num-buffers=60")
                                                COMPARE CLIP ("name=b num-buffers=60") REFERENCE,
                             TRUE) };

    gst_pad_add_probe (
        pad_of (&run, side ? "b" : "a"), GST_PAD_PROBE_TYPE_BUFFER, round_and_drop, NULL, NULL);
    expect (&run, (Counts){ 57, 0, side ? 3 : 0, side ? 0 : 3 });
  }
}

/* Frames 3 to 12 become ten gaps, or one. */
static GstPadProbeReturn
leave_a_gap (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  const guint64 frame = GST_BUFFER_OFFSET (probe->data), length = GPOINTER_TO_UINT (data);

  if (frame < 3 || frame > 12)
    return GST_PAD_PROBE_OK;
  if ((frame - 3) % length == 0)
    gst_pad_push_event (pad, gst_event_new_gap (TIME_OF (frame), TIME_OF (length)));
  return GST_PAD_PROBE_DROP;
}

/* With no queues, an input that waited for the other's next frame would stop both. */
static void
a_gap_in_one_input_does_not_stall_the_other (void)
{
  for (guint i = 0; i < 4; i++) {
    g_auto (Run)
        run = { .pipeline = parse (CLIP ("num-buffers=20") "! tee name=t ! identity name=a" COMPARE
                                                           "t. ! identity name=b" REFERENCE,
                    TRUE) };
    const gboolean in_reference = i % 2 == 1;

    gst_pad_add_probe (pad_of (&run, in_reference ? "b" : "a"), GST_PAD_PROBE_TYPE_BUFFER,
        leave_a_gap, GUINT_TO_POINTER (i / 2 ? 10 : 1), NULL);
    expect (&run, (Counts){ 10, 0, in_reference ? 10 : 0, in_reference ? 0 : 10 });
  }
}

#define LATE_CLIP CLIP ("num-buffers=10 timestamp-offset=100000000")

static void
the_index_ignores_times (void)
{
  expect_of (LATE_CLIP COMPARE CLIP ("num-buffers=10") REFERENCE, (Counts){ 0, 7, 3, 3 });
  expect_of (LATE_CLIP "! cudacompare @ name=it pairing=index ! fakesink" CLIP ("num-buffers=10")
                 REFERENCE,
      (Counts){ 10, 0, 0, 0 });
}

static void
the_first_input_decides_when_to_end (void)
{
  expect_of (
      CLIP ("num-buffers=9") COMPARE CLIP ("num-buffers=4") REFERENCE, (Counts){ 4, 0, 5, 0 });
  expect_of (
      CLIP ("num-buffers=3") COMPARE CLIP ("num-buffers=0") REFERENCE, (Counts){ 0, 0, 3, 0 });
  expect_of (CLIP ("num-buffers=0") COMPARE CLIP ("") REFERENCE, (Counts){ 0, 0, 0, 0 });
  expect_of (CLIP ("num-buffers=0") COMPARE "appsrc" REFERENCE, (Counts){ 0, 0, 0, 0 });
  /* The pipeline ends only if the endless reference is told to. */
  expect_of (CLIP ("num-buffers=9") COMPARE CLIP ("") "! tee name=t" REFERENCE
                                                      "t. ! queue ! fakesink async=false",
      (Counts){ 9, 0, 0, 0 });
  expect_of (CLIP ("") "! cudacompare @ name=it ! identity eos-after=5 ! fakesink" CLIP ("")
                 REFERENCE,
      (Counts){ 5, 0, 0, 0 });
}

#define BY_CONTENT " ! cudacompare @ name=it pairing=content reference-tail=50 ! fakesink "

static void
content_pairs_a_late_stream_and_counts_both_ends (void)
{
  expect_of (LATE_CLIP BY_CONTENT CLIP ("num-buffers=90") REFERENCE, (Counts){ 10, 0, 0, 80 });
  expect_of (CLIP ("num-buffers=40") BY_CONTENT LATE_CLIP REFERENCE, (Counts){ 10, 0, 30, 0 });
  expect_of (
      CLIP ("num-buffers=3") BY_CONTENT CLIP ("num-buffers=0") REFERENCE, (Counts){ 0, 0, 3, 0 });
  expect_of (CLIP ("num-buffers=0") BY_CONTENT "appsrc" REFERENCE, (Counts){ 0, 0, 0, 0 });
  /* Of an endless reference: those that were held beside the last partner, and the tail. */
  expect_of (LATE_CLIP BY_CONTENT CLIP ("") REFERENCE, (Counts){ 10, 0, 0, 15 + 50 });
}

static GstPadProbeReturn
drop_and_close_up (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstBuffer *buffer = probe->data = gst_buffer_make_writable (probe->data);
  const guint64 frame = GST_BUFFER_OFFSET (buffer);

  GST_BUFFER_PTS (buffer) = TIME_OF (frame - (frame > 20 ? 5 : 0));
  return frame < 2 || (frame > 15 && frame <= 20) ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
content_finds_drops_that_the_times_hide (void)
{
  g_auto (Run) run = { .pipeline = parse (CLIP ("name=a num-buffers=40")
                                              BY_CONTENT CLIP ("num-buffers=40") REFERENCE,
                           TRUE) };

  gst_pad_add_probe (pad_of (&run, "a"), GST_PAD_PROBE_TYPE_BUFFER, drop_and_close_up, NULL, NULL);
  expect (&run, (Counts){ 33, 0, 0, 7 });
  g_assert_cmpuint (run.warnings, ==, 0);
}

static void
one_source_may_feed_both_without_queues (void)
{
  expect_of (
      CLIP ("num-buffers=20") "! tee name=t" COMPARE "t." REFERENCE, (Counts){ 20, 0, 0, 0 });
}

static void
a_single_frame_serves_all_whatever_its_time (void)
{
  expect_of (
      CLIP ("num-buffers=10") COMPARE CLIP ("num-buffers=1") REFERENCE, (Counts){ 1, 9, 0, 0 });
  expect_of (LATE_CLIP COMPARE CLIP ("num-buffers=1") REFERENCE, (Counts){ 1, 9, 0, 0 });
  expect_of (CLIP ("num-buffers=10") COMPARE CLIP ("num-buffers=1 timestamp-offset=100000000")
                 REFERENCE,
      (Counts){ 1, 9, 0, 0 });
}

/* As a camera does until it has negotiated. */
static GstPadProbeReturn
withhold_latency (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  return GST_QUERY_TYPE (probe->data) == GST_QUERY_LATENCY ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
a_live_stream_goes_on_when_its_reference_stalls (void)
{
  for (gint answers = 0; answers < 2; answers++) {
    g_auto (Run)
        run = { .pipeline = parse (CLIP ("is-live=true num-buffers=5") COMPARE CLIP (
                                       "name=b is-live=true") "! valve drop=true" REFERENCE,
                    TRUE) };

    if (!answers)
      gst_pad_add_probe (
          pad_of (&run, "b"), GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, withhold_latency, NULL, NULL);
    expect (&run, (Counts){ 0, 0, 5, 0 });
  }
}

static GstClockTime
latency_of (Rig *rig)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime latency;

  g_assert_true (gst_element_query (rig->element, query));
  gst_query_parse_latency (query, NULL, &latency, NULL);
  return latency;
}

static void
a_reference_that_starts_late_has_its_latency_announced (void)
{
  const gchar *caps = RAW ("GRAY8", 32, 32);
  g_autoptr (Rig) rig = rig_new ("cudacompare @ name=it", caps, NULL);

  rig_add_reference (rig, caps);
  gst_harness_set_upstream_latency (rig->harness, FRAME_TIME);
  gst_harness_set_upstream_latency (rig->reference, GST_SECOND);

  const gulong probe = gst_pad_add_probe (
      rig->reference->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, withhold_latency, NULL, NULL);
  g_assert_cmpuint (latency_of (rig), ==, FRAME_TIME);
  gst_pad_remove_probe (rig->reference->srcpad, probe);
  gst_bus_set_flushing (rig->bus, TRUE);
  gst_bus_set_flushing (rig->bus, FALSE);
  g_assert_cmpint (gst_harness_push (rig->reference, frame_at (caps, 0)), ==, GST_FLOW_OK);

  g_autoptr (GstMessage) message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_LATENCY);
  g_assert_nonnull (message);
  g_assert_cmpuint (latency_of (rig), ==, GST_SECOND);

  /* Each message brings a query, so one for every failed query would never end. */
  gst_pad_add_probe (
      rig->reference->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, withhold_latency, NULL, NULL);
  g_assert_cmpuint (latency_of (rig), ==, FRAME_TIME);
  g_assert_cmpint (gst_harness_push (rig->reference, frame_at (caps, 1)), ==, GST_FLOW_OK);
  g_assert_null (gst_bus_pop_filtered (rig->bus, GST_MESSAGE_LATENCY));
}

static void
the_reference_may_be_linked_after_the_first_frame_has_come (void)
{
  g_auto (Run) run = { .pipeline = parse (CLIP ("num-buffers=5") COMPARE, TRUE) };
  g_autoptr (GstElement) it = gst_bin_get_by_name (GST_BIN (run.pipeline), "it");
  g_autoptr (GstElement) late = parse (CLIP ("num-buffers=5") "! identity", FALSE);

  gst_element_set_state (run.pipeline, GST_STATE_PAUSED);
  g_assert_cmpint (gst_element_get_state (run.pipeline, NULL, NULL, 200 * GST_MSECOND), ==,
      GST_STATE_CHANGE_ASYNC);
  gst_bin_add (GST_BIN (run.pipeline), late);
  g_assert_true (gst_element_link_pads (late, NULL, it, "reference"));
  gst_element_sync_state_with_parent (late);
  expect (&run, (Counts){ 5, 0, 0, 0 });
}

static GstPadProbeReturn
send_late_caps (GstPad *pad, GstPadProbeInfo *probe, gpointer reference)
{
  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_EOS)
    gst_harness_set_src_caps_str (reference, RAW ("GRAY8", 32, 32));
  return GST_PAD_PROBE_OK;
}

static void
caps_that_reach_the_reference_at_the_end_hold_after_a_flush (void)
{
  const gchar *caps = RAW ("GRAY8", 32, 32);
  g_autoptr (Rig) rig = rig_new ("cudacompare @ name=it", caps, NULL);
  g_autoptr (GstBuffer) frame = frame_at (caps, 0);
  g_autoptr (GstPad) output = gst_element_get_static_pad (rig->element, "src");

  rig_add_reference (rig, RAW ("GRAY8", 16, 16));
  const gulong probe = gst_pad_add_probe (
      output, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, send_late_caps, rig->reference, NULL);
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_eos ()));
  while (gst_pad_get_task_state (output) != GST_TASK_PAUSED)
    g_usleep (1000);
  gst_pad_remove_probe (output, probe);

  rig_flush (rig);
  rig_flush (&(Rig){ .harness = rig->reference });
  g_assert_cmpint (gst_harness_push (rig->reference, gst_buffer_ref (frame)), ==, GST_FLOW_OK);
  g_autoptr (GstBuffer) compared = rig_process (rig, frame);
  g_assert_nonnull (result_of (compared, "it"));
}

void
add_pairing_tests (void)
{
  ADD_CPU_TEST (rounded_times_pair_and_dropped_frames_are_counted);
  ADD_CPU_TEST (a_gap_in_one_input_does_not_stall_the_other);
  ADD_CPU_TEST (the_index_ignores_times);
  ADD_CPU_TEST (the_first_input_decides_when_to_end);
  ADD_TEST (content_pairs_a_late_stream_and_counts_both_ends);
  ADD_TEST (content_finds_drops_that_the_times_hide);
  ADD_CPU_TEST (one_source_may_feed_both_without_queues);
  ADD_CPU_TEST (a_single_frame_serves_all_whatever_its_time);
  ADD_CPU_TEST (a_live_stream_goes_on_when_its_reference_stalls);
  ADD_CPU_TEST (a_reference_that_starts_late_has_its_latency_announced);
  ADD_CPU_TEST (the_reference_may_be_linked_after_the_first_frame_has_come);
  ADD_CPU_TEST (caps_that_reach_the_reference_at_the_end_hold_after_a_flush);
}
