/* How cudacompare takes its two inputs through a seek. */
#include "comparison.h"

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
  expect_seeks (
      CLIP ("") "! cudacompare @ name=it pairing=content ! fakesink" CLIP ("") "! queue" REFERENCE);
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

/* A reference that refuses seeks, and is slow to send one of its frames or its end. */
typedef struct {
  guint place; /* Of that item in the stream. */
  gboolean opens_at_refusal;
  gint reached, open;
} Gate;

static void
await (const gint *count, gint at_least)
{
  const GstClockTime deadline = gst_util_get_timestamp () + PATIENCE;

  while (g_atomic_int_get (count) < at_least) {
    g_assert_cmpuint (gst_util_get_timestamp (), <, deadline);
    g_usleep (G_TIME_SPAN_MILLISECOND);
  }
}

static GstPadProbeReturn
guard (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  Gate *gate = data;

  if (GST_IS_BUFFER (probe->data) || GST_EVENT_TYPE (probe->data) == GST_EVENT_EOS) {
    if ((guint) g_atomic_int_add (&gate->reached, 1) == gate->place) {
      await (&gate->open, TRUE);
      g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    }
  } else if (GST_EVENT_TYPE (probe->data) == GST_EVENT_SEEK && gate->opens_at_refusal) {
    g_atomic_int_set (&gate->open, TRUE);
  }
  return GST_PAD_PROBE_OK;
}

static void
seek_at_gate (Run *run, Gate *gate)
{
  gst_pad_set_event_function (pad_of (run, "b"), refuse);
  gst_pad_add_probe (pad_of (run, "b"), GST_PAD_PROBE_TYPE_DATA_BOTH, guard, gate, NULL);
  preroll (run);
  await (&gate->reached, (gint) gate->place + 1);
  g_assert_true (seek (run, GST_SEEK_FLAG_FLUSH, 50));
  g_atomic_int_set (&gate->open, TRUE);
}

/* Its source never learns of the flush. After one frame, it could still be a single picture. */
static void
a_slow_reference_that_cannot_seek_is_not_paired (void)
{
  for (guint i = 0; i < 6; i++) {
    Gate gate = { .place = i % 3 ? 1 : 2, .opens_at_refusal = i % 3 == 2 };
    g_auto (Run) run = { .pipeline = parse (CLIP ("") COMPARE CLIP ("name=b") REFERENCE, TRUE) };

    gst_util_set_object_arg (
        G_OBJECT (GST_PAD_PARENT (pad_of (&run, "it"))), "pairing", i / 3 ? "index" : "time");
    seek_at_gate (&run, &gate);
    if (!gate.opens_at_refusal)
      await (&gate.reached, (gint) gate.place + 2);

    g_autoptr (GstStructure) summary = play (&run);
    g_assert_cmpuint (run.equal + run.unequal, ==, 0);
    g_assert_cmpuint (NUMBER (summary, "unpaired-frames"), ==, 10);
    g_assert_cmpuint (run.warnings, ==, 1);
  }
}

static void
a_still_whose_end_comes_during_the_seek_goes_on_serving (void)
{
  Gate gate = { .place = 1, .opens_at_refusal = TRUE };
  g_auto (Run)
      run = { .pipeline = parse (CLIP ("") COMPARE CLIP ("name=b num-buffers=1") REFERENCE, TRUE) };

  seek_at_gate (&run, &gate);
  gst_structure_free (play (&run));
  g_assert_cmpuint (run.unequal, ==, 10);
  g_assert_cmpuint (run.warnings, ==, 0);
}

void
add_seek_tests (void)
{
  ADD_TEST (seeks_move_both_inputs);
  ADD_CPU_TEST (inputs_may_resume_at_different_key_frames);
  ADD_CPU_TEST (a_still_outlasts_seeks);
  ADD_CPU_TEST (a_seek_that_is_refused_changes_nothing);
  ADD_CPU_TEST (a_reference_that_cannot_follow_a_seek_is_left_behind);
  ADD_CPU_TEST (a_slow_reference_that_cannot_seek_is_not_paired);
  ADD_CPU_TEST (a_still_whose_end_comes_during_the_seek_goes_on_serving);
}
