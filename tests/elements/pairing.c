/* Which frames cudacompare pairs in whole pipelines, and that these always end. */
#include "rig.h"

/* No two frames of it are alike. */
#define CLIP(properties)                   \
  " videotestsrc pattern=ball " properties \
  " ! video/x-raw,format=GRAY8,width=96,height=64,framerate=30000/1001 "
#define COMPARE " ! cudacompare @ name=it ! fakesink "
#define REFERENCE " ! it.reference "
#define TIME_OF(frame) gst_util_uint64_scale (frame, 1001 * GST_SECOND, 30000)

typedef struct {
  GstElement *pipeline;
  /* Of the results since the last call of play. */
  guint64 equal, unequal, first_time;
  guint warnings;
} Run;

static void
run_clear (Run *run)
{
  gst_element_set_state (run->pipeline, GST_STATE_NULL);
  gst_object_unref (run->pipeline);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

#define NUMBER(structure, field) g_value_get_uint64 (gst_structure_get_value (structure, field))

static void
count_result (Run *run, const GstStructure *result)
{
  gdouble ssim;

  g_assert_true (gst_structure_get_double (result, "y-ssim", &ssim));
  if (run->equal + run->unequal == 0)
    run->first_time = NUMBER (result, "timestamp");
  ++*(ssim == 1 ? &run->equal : &run->unequal);
}

/* Plays to the end, and returns the one summary. */
static GstStructure *
play (Run *run)
{
  GstStructure *summary = NULL;

  run->equal = run->unequal = 0;
  gst_element_set_state (run->pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (run->pipeline),
        PATIENCE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

    g_assert_nonnull (message);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      g_error ("%s", gst_structure_to_string (gst_message_get_structure (message)));
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS)
      return summary;
    run->warnings += GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING;
    if (gst_message_has_name (message, "flushed"))
      run->equal = run->unequal = 0;
    if (gst_message_has_name (message, "cudacompare"))
      count_result (run, gst_message_get_structure (message));
    if (gst_message_has_name (message, "cudacompare-summary")) {
      g_assert_null (summary);
      summary = gst_structure_copy (gst_message_get_structure (message));
    }
  }
}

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

static void
empty_bus (Run *run)
{
  gst_bus_set_flushing (GST_ELEMENT_BUS (run->pipeline), TRUE);
  gst_bus_set_flushing (GST_ELEMENT_BUS (run->pipeline), FALSE);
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

static GstPad *
pad_of (Run *run, const gchar *source)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (run->pipeline), source);

  return element->srcpads->data;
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

/* The reference sends its caps. GstAggregator asks whether the inputs are live only when something
 * arrives, and a source cannot answer before it has negotiated. */
static void
a_live_stream_goes_on_when_its_reference_stalls (void)
{
  g_auto (Run)
      run = { .pipeline = parse (
                  CLIP ("is-live=true num-buffers=5") COMPARE CLIP (
                      "is-live=true") "! valve drop=true drop-mode=forward-sticky-events" REFERENCE,
                  TRUE) };

  expect (&run, (Counts){ 0, 0, 5, 0 });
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

/* Seeks. */

static void
preroll (Run *run)
{
  gst_element_set_state (run->pipeline, GST_STATE_PAUSED);
  g_assert_cmpint (
      gst_element_get_state (run->pipeline, NULL, NULL, PATIENCE), ==, GST_STATE_CHANGE_SUCCESS);
}

/* To the ten frames from `first` on. The bus is emptied, but only a prerolled pipeline is silent.
 */
static gboolean
seek (Run *run, GstSeekFlags flags, guint64 first)
{
  empty_bus (run);
  return gst_element_seek (run->pipeline, 1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
      (gint64) TIME_OF (first) + 1, GST_SEEK_TYPE_SET, (gint64) TIME_OF (first + 10) - 1);
}

static gboolean
refuse (GstPad *pad, GstObject *parent, GstEvent *event)
{
  gst_event_unref (event);
  return FALSE;
}

/* After seeks in a row, a pipeline may call itself prerolled while a result is still to come. */
static GstPadProbeReturn
announce_flush (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstElement *element = GST_PAD_PARENT (pad);

  if (GST_EVENT_TYPE (probe->data) == GST_EVENT_FLUSH_STOP)
    gst_element_post_message (element,
        gst_message_new_element (GST_OBJECT (element), gst_structure_new_empty ("flushed")));
  return GST_PAD_PROBE_OK;
}

static void
expect_seeks (const gchar *description)
{
  g_auto (Run) run = { .pipeline = parse (description, TRUE) };

  gst_pad_add_probe (pad_of (&run, "it"),
      GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH, announce_flush, NULL,
      NULL);
  /* From the start, in the middle of playing, and after the end. */
  for (guint64 round = 0; round < 20; round++) {
    const guint64 first = 5 + round * 37 % 100;

    preroll (&run);
    gst_element_set_state (run.pipeline, round % 2 ? GST_STATE_PLAYING : GST_STATE_PAUSED);
    for (guint64 i = 0; i < round % 4; i++)
      g_assert_true (gst_element_seek (run.pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, (gint64) (i * GST_SECOND), GST_SEEK_TYPE_SET, -1));
    preroll (&run);
    g_assert_true (seek (&run, GST_SEEK_FLAG_FLUSH, first));

    g_autoptr (GstStructure) summary = play (&run);
    g_assert_cmpuint (NUMBER (summary, "unpaired-frames"), ==, 0);
    g_assert_cmpuint (run.equal, ==, 10);
    g_assert_cmpuint (run.unequal, ==, 0);
    g_assert_cmpuint (run.first_time, ==, TIME_OF (first));
    g_assert_cmpuint (run.warnings, ==, 0);
  }
}

static void
seeks_move_both_inputs (void)
{
  expect_seeks (CLIP ("") COMPARE CLIP ("") "! queue" REFERENCE);
  expect_seeks (CLIP ("") "! tee name=t ! queue" COMPARE "t. ! queue" REFERENCE);
}

/* Backwards, playing resumes at the stop. */
static GstPadProbeReturn
resume_earlier (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  g_autoptr (GstEvent) event = NULL;
  gint64 start, stop;
  gdouble rate;

  if (GST_EVENT_TYPE (probe->data) != GST_EVENT_SEEK)
    return GST_PAD_PROBE_OK;
  event = probe->data;
  gst_event_parse_seek (event, &rate, NULL, NULL, NULL, &start, NULL, &stop);
  *(rate > 0 ? &start : &stop) -= (gint64) (rate * (gdouble) TIME_OF (3));
  probe->data = gst_event_new_seek (rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET,
      start, GST_SEEK_TYPE_SET, stop);
  gst_event_set_seqnum (probe->data, gst_event_get_seqnum (event));
  return GST_PAD_PROBE_OK;
}

static void
inputs_may_resume_at_different_key_frames (void)
{
  for (gint rate = -1; rate <= 1; rate += 2) {
    g_auto (Run) run = { .pipeline = parse (CLIP ("") COMPARE CLIP ("name=b") REFERENCE, TRUE) };

    gst_pad_add_probe (
        pad_of (&run, "b"), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM, resume_earlier, NULL, NULL);
    preroll (&run);
    g_assert_true (gst_element_seek (run.pipeline, rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
        GST_SEEK_TYPE_SET, 2 * GST_SECOND + 10 * GST_MSECOND, GST_SEEK_TYPE_SET,
        3 * GST_SECOND + 10 * GST_MSECOND));

    g_autoptr (GstStructure) summary = play (&run);
    g_assert_cmpuint (run.equal, >, 30);
    g_assert_cmpuint (run.unequal, ==, 0);
    g_assert_cmpuint (NUMBER (summary, "unpaired-frames"), ==, 0);
    g_assert_cmpuint (NUMBER (summary, "unpaired-references"), ==, 3);
  }
}

static void
a_still_outlasts_seeks (void)
{
  g_auto (Run)
      run = { .pipeline = parse (CLIP ("") COMPARE CLIP ("name=b num-buffers=1") REFERENCE, TRUE) };

  gst_pad_set_event_function (pad_of (&run, "b"), refuse);
  for (guint64 first = 20; first <= 60; first += 20) {
    preroll (&run);
    g_assert_true (seek (&run, GST_SEEK_FLAG_FLUSH, first));
    gst_structure_free (play (&run));
    g_assert_cmpuint (run.unequal, ==, 10);
    g_assert_cmpuint (run.first_time, ==, TIME_OF (first));
  }
}

static void
a_seek_that_is_refused_changes_nothing (void)
{
  g_auto (Run)
      run = { .pipeline = parse (CLIP ("name=a num-buffers=9") COMPARE CLIP ("") REFERENCE, TRUE) };

  preroll (&run);
  g_assert_false (seek (&run, GST_SEEK_FLAG_NONE, 5));
  g_assert_false (seek (&run, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT, 5));
  gst_pad_set_event_function (pad_of (&run, "a"), refuse);
  g_assert_false (seek (&run, GST_SEEK_FLAG_FLUSH, 5));

  g_autoptr (GstStructure) summary = play (&run);
  g_assert_cmpuint (NUMBER (summary, "frames"), ==, 9);
  g_assert_cmpuint (run.unequal, ==, 0);
}

static void
a_reference_that_cannot_follow_a_seek_is_left_behind (void)
{
  g_auto (Run) run = { .pipeline = parse (CLIP ("") COMPARE CLIP ("name=b") REFERENCE, TRUE) };

  gst_pad_set_event_function (pad_of (&run, "b"), refuse);
  preroll (&run);
  g_assert_true (seek (&run, GST_SEEK_FLAG_FLUSH, 50));

  g_autoptr (GstStructure) summary = play (&run);
  g_assert_cmpuint (NUMBER (summary, "unpaired-frames"), ==, 10);
  g_assert_cmpuint (run.warnings, ==, 1);
}

void
add_pairing_tests (void)
{
  ADD_CPU_TEST (rounded_times_pair_and_dropped_frames_are_counted);
  ADD_CPU_TEST (a_gap_in_one_input_does_not_stall_the_other);
  ADD_CPU_TEST (the_index_ignores_times);
  ADD_CPU_TEST (the_first_input_decides_when_to_end);
  ADD_CPU_TEST (one_source_may_feed_both_without_queues);
  ADD_CPU_TEST (a_single_frame_serves_all_whatever_its_time);
  ADD_CPU_TEST (a_live_stream_goes_on_when_its_reference_stalls);
  ADD_CPU_TEST (the_reference_may_be_linked_after_the_first_frame_has_come);
  ADD_TEST (seeks_move_both_inputs);
  ADD_CPU_TEST (inputs_may_resume_at_different_key_frames);
  ADD_CPU_TEST (a_still_outlasts_seeks);
  ADD_CPU_TEST (a_seek_that_is_refused_changes_nothing);
  ADD_CPU_TEST (a_reference_that_cannot_follow_a_seek_is_left_behind);
}
