#include "subjects.h"

#include <math.h>

const Subject *subjects;
guint n_subjects;
const gchar *const *every_element;

void
add_subject (const Subject *subject)
{
  static GArray *all, *variants;

  if (!all) {
    all = g_array_new (TRUE, TRUE, sizeof (Subject));
    variants = g_array_new (TRUE, TRUE, sizeof (gchar *));
  }
  g_array_insert_vals (all, subject->description ? 0 : all->len, subject, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (subject->variants) && subject->variants[i]; i++)
    g_array_append_val (variants, subject->variants[i]);
  subjects = &g_array_index (all, Subject, 0);
  n_subjects = all->len;
  every_element = &g_array_index (variants, const gchar *, 0);
}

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
    if (test->flags & WITH_HISTORY && !subject->with_history)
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

gboolean
same_history (const GstCaps *caps, GstBuffer *a, GstBuffer *b)
{
  const GstStructure *first = result_of (a, "it"), *second = result_of (b, "it");
  const GValue *motion = first ? gst_structure_get_value (first, "motion") : NULL;

  return same_output (caps, a, b) &&
      (!motion || same_value (motion, gst_structure_get_value (second, "motion")));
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
