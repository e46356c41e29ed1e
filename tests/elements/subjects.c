#include "subjects.h"

#include <math.h>

#define QUEUE "queue max-size-buffers=1"
#define LEFT "roi=0,0,30,22 "
#define RIGHT "roi=2,2,30,22 "

const Subject subjects[MAX_SUBJECTS] = {
  { "cudamedian", "cudamedian @ name=it", { LEFT "size=3", RIGHT "size=5" }, NULL },
  { "cudahisteq", "cudahisteq @ name=it mode=clahe tiles-x=2 tiles-y=2",
      { LEFT "mode=global", RIGHT "mode=clahe" }, NULL },
  { "cudaconvolve", "cudaconvolve @ name=it size=5",
      { LEFT "kernel=1,-1;-1,2", RIGHT "kernel=-1,3,-1" }, NULL },
  { "cudanv12convert", "cudanv12convert @ name=it ! capsfilter caps=video/x-raw,format=BGRx",
      { "range=full matrix=bt601", "range=limited matrix=bt709" }, NULL },
  { "cudastats", "cudastats @ name=it measure=basic+histogram bins=8 overlay=true",
      { LEFT "levels=0,99,256 overlay=false", RIGHT "levels=0,50,150,256 overlay=true" }, NULL },
  { "cudaintegral", "cudaintegral @ name=it output=stddev",
      { LEFT "size=3 squared=false", RIGHT "size=7 squared=true" }, NULL },
  { "cudamatch", "cudamatch @ name=it overlay=true template-file=$TEMPLATE",
      { LEFT "max-matches=1 metric=sqdiff", RIGHT "max-matches=3 metric=ccorr" }, "template-file" },
  { "cudacorners", "cudacorners @ name=it overlay=true max-corners=20",
      { LEFT "max-corners=2 method=harris", RIGHT "max-corners=5 method=min-eigen" }, NULL },
  { "cudaftp",
      "cudaftp @ name=it ideal-reference=true period=" G_STRINGIFY (
          FRINGE_PERIOD) " output-min=-4 output-max=4",
      { LEFT "bandwidth=0.9 unwrap=true", RIGHT "bandwidth=0.6 unwrap=false" }, "reference-file" },
  { "cudacompare",
      "tee name=t ! " QUEUE " ! cudamedian @ ! it.reference t. ! " QUEUE
      " ! cudacompare @ name=it output=difference",
      { LEFT "tolerance=0 measure=error", RIGHT "tolerance=9 measure=ssim" }, "reference-file" },
  { "chain",
      "cudamedian @ ! cudahisteq @ ! cudaconvolve @ filter=sharpen"
      " ! cudastats @ name=it measure=basic+health ! cudanv12convert @",
      { LEFT "measure=basic", RIGHT "measure=health" }, NULL },
  { "fringesrc", NULL, { "period=5 angle=0", "period=9 angle=30" }, NULL },
  { 0 },
};

typedef struct {
  SubjectTest test;
  SubjectFlags flags;
  const Subject *only;
} Case;

static void
run_case (gconstpointer data)
{
  const Case *test = data;

  for (const Subject *subject = subjects; subject->name; subject++) {
    if (test->only ? subject != test->only : !subject->description && !(test->flags & WITH_SOURCE))
      continue;
    g_test_message ("%s", subject->name);
    test->test (subject);
  }
}

static void
add_case (const gchar *name, Case test)
{
  if (test.flags & ON_CPU)
    add_data_test ("cpu", name, run_case, &test, sizeof test);
  if (test.flags & ON_GPU)
    add_data_test ("cuda", name, run_case, &test, sizeof test);
}

void
add_subject_test (const gchar *name, SubjectTest test, SubjectFlags flags)
{
  if (!(flags & APART)) {
    add_case (name, (Case){ test, flags, NULL });
    return;
  }
  for (const Subject *subject = subjects; subject->name; subject++) {
    g_autofree gchar *path = g_strconcat (name, "/", subject->name, NULL);

    if (subject->description || (flags & WITH_SOURCE))
      add_case (path, (Case){ test, subject->description ? flags : flags & ~ON_GPU, subject });
  }
}

void
apply_settings (GstElement *element, const gchar *settings)
{
  g_auto (GStrv) words = g_strsplit_set (settings, " =", -1);

  g_object_freeze_notify (G_OBJECT (element));
  for (gchar **word = words; *word; word += 2)
    gst_util_set_object_arg (G_OBJECT (element), word[0], word[1]);
  g_object_thaw_notify (G_OBJECT (element));
}

static gboolean
same_value (const GValue *a, const GValue *b)
{
  if (b && G_VALUE_HOLDS_DOUBLE (a) && isnan (g_value_get_double (a)))
    return isnan (g_value_get_double (b));
  return b && gst_value_compare (a, b) == GST_VALUE_EQUAL;
}

gboolean
same_output (const GstCaps *caps, GstBuffer *a, GstBuffer *b)
{
  static const gchar *const of_time[] = { "frame", "timestamp", "stream-time", "running-time",
    "duration", "motion", NULL };
  g_autofree gchar *text = gst_caps_to_string (caps);
  const GstStructure *first = result_of (a, "it"), *second = result_of (b, "it");

  if (!first != !second)
    return FALSE;
  for (gint i = 0; first && i < gst_structure_n_fields (first); i++) {
    const gchar *name = gst_structure_nth_field_name (first, i);

    if (!g_strv_contains (of_time, name) &&
        !same_value (gst_structure_get_value (first, name), gst_structure_get_value (second, name)))
      return FALSE;
  }
  return same_picture (text, a, b);
}

void
expect_as_new (const Subject *subject, Rig *rig, const gchar *caps, GstBuffer *input)
{
  g_autoptr (Rig) fresh = rig_new (subject->description, caps, NULL);
  g_autoptr (GstBuffer) want = rig_process (fresh, input);
  g_autoptr (GstBuffer) got = rig_process (rig, input);
  g_autoptr (GstCaps) want_caps = gst_pad_get_current_caps (fresh->harness->sinkpad);
  g_autoptr (GstCaps) got_caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  g_assert_true (gst_caps_is_equal (want_caps, got_caps));
  g_assert_true (same_output (want_caps, want, got));
  g_assert_cmpuint (GST_BUFFER_PTS (got), ==, GST_BUFFER_PTS (input));
}
