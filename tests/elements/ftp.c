/* cudaftp's reference as things change around it, and fringesrc's time. */
#include <glib/gstdio.h>
#include <math.h>

#include "rig.h"

#define CAPS RAW ("GRAY8", 96, 64)
#define PERIOD 8

/* Fringes on a level surface, in each component of an 8-bit format. NaN gives a black frame. */
static GstBuffer *
fringes (const gchar *caps, gdouble phase)
{
  const GstVideoInfo info = info_of (caps);
  guint8 *data = g_malloc0 (info.size);

  for (gsize i = 0; !isnan (phase) && i < info.size; i++) {
    const gsize x = i % info.stride[0] / info.finfo->pixel_stride[0];

    data[i] = (guint8) lrint (128 + 100 * cos (2 * G_PI * (gdouble) x / PERIOD + phase));
  }
  return gst_buffer_new_wrapped (data, info.size);
}

/* The height in the middle of the map in the meta. */
static gdouble
measure (Rig *rig, const gchar *caps, gdouble phase)
{
  g_autoptr (GstBuffer) input = fringes (caps, phase);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_autoptr (GstBuffer) map = NULL;
  const GstStructure *result = result_of (output, "it");
  gint width, height;
  gfloat middle;

  g_assert_true (gst_structure_get (result, "height-map", GST_TYPE_BUFFER, &map, "map-width",
      G_TYPE_INT, &width, "map-height", G_TYPE_INT, &height, NULL));
  g_assert_cmpuint (gst_buffer_get_size (map), ==, sizeof middle * width * height);
  gst_buffer_extract (
      map, sizeof middle * (height / 2 * width + width / 2), &middle, sizeof middle);
  return middle;
}

#define EXPECT_HEIGHT(rig, caps, phase, height)          \
  G_STMT_START                                           \
  {                                                      \
    const gdouble got_ = measure (rig, caps, phase);     \
    g_assert_cmpfloat_with_epsilon (got_, height, 0.02); \
  }                                                      \
  G_STMT_END

static void
expect_problem (Rig *rig, gdouble phase, const gchar *warning)
{
  g_assert_true (isnan (measure (rig, CAPS, phase)));
  if (warning)
    rig_expect (rig, GST_MESSAGE_WARNING, warning);
}

static void
the_reference_is_a_frame_with_fringes (Rig *rig)
{
  expect_problem (rig, NAN, "No height is valid: no fringes");
  expect_problem (rig, NAN, NULL);
  EXPECT_HEIGHT (rig, CAPS, 1, 0);
  EXPECT_HEIGHT (rig, CAPS, 2, 1);

  g_signal_emit_by_name (rig->element, "capture-reference");
  expect_problem (rig, NAN, "the frame has no fringes");
  EXPECT_HEIGHT (rig, CAPS, 0.5, 0);
  EXPECT_HEIGHT (rig, CAPS, 2, 1.5);
}

static void
it_outlasts_changes_of_settings (Rig *rig)
{
  g_object_set (rig->element, "roi", "5,3,80,60", "bandwidth", 0.6, NULL);
  EXPECT_HEIGHT (rig, CAPS, 2, 1.5);
  g_object_set (rig->element, "roi", NULL, "period", 3.0, NULL);
  expect_problem (rig, 2, "in the reference, no fringes");
  g_object_set (rig->element, "period", (gdouble) PERIOD, "ideal-reference", TRUE, NULL);
  EXPECT_HEIGHT (rig, CAPS, 2, 2);
  g_object_set (rig->element, "period", 1.0, "ideal-reference", FALSE, NULL);
  EXPECT_HEIGHT (rig, CAPS, 2, 1.5);
  rig_expect (rig, GST_MESSAGE_WARNING, "period: 1 is under 2 pixels");
}

static void
it_outlasts_a_format_but_not_a_size (Rig *rig)
{
  gst_harness_set_src_caps_str (rig->harness, RAW ("BGRx", 96, 64));
  EXPECT_HEIGHT (rig, RAW ("BGRx", 96, 64), 2, 1.5);
  gst_harness_set_src_caps_str (rig->harness, RAW ("NV12", 93, 62));
  EXPECT_HEIGHT (rig, RAW ("NV12", 93, 62), 2, 0);
  EXPECT_HEIGHT (rig, RAW ("NV12", 93, 62), 1, -1);
}

static void
ftp_keeps_its_reference (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaftp @ name=it", CAPS, NULL);

  the_reference_is_a_frame_with_fringes (rig);
  it_outlasts_changes_of_settings (rig);
  it_outlasts_a_format_but_not_a_size (rig);
}

static void
set_reference_file (Rig *rig, const gchar *caps, gdouble phase)
{
  g_autoptr (GstBuffer) picture = fringes (caps, phase);
  g_autofree gchar *path = save_picture ("pngenc", caps, picture);

  g_object_set (rig->element, "reference-file", path, NULL);
  measure (rig, CAPS, 0);
  g_assert_cmpint (g_remove (path), ==, 0);
}

static void
ftp_takes_a_file_while_playing (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaftp @ name=it", CAPS, NULL);

  EXPECT_HEIGHT (rig, CAPS, 0, 0);
  set_reference_file (rig, CAPS, 1);
  EXPECT_HEIGHT (rig, CAPS, 0, -1);
  set_reference_file (rig, RAW ("GRAY8", 64, 64), 2);
  rig_expect (rig, GST_MESSAGE_WARNING, "reference-file: the image is 64x64");

  g_autofree gchar *before = NULL, *after = NULL;
  g_object_get (rig->element, "reference-file", &before, NULL);
  set_reference_file (rig, CAPS, NAN);
  rig_expect (rig, GST_MESSAGE_WARNING, "reference-file: no fringes");
  g_object_get (rig->element, "reference-file", &after, NULL);
  g_assert_cmpstr (after, ==, before);
  EXPECT_HEIGHT (rig, CAPS, 0, -1);

  g_signal_emit_by_name (rig->element, "capture-reference");
  EXPECT_HEIGHT (rig, CAPS, 2, 0);
  g_object_set (rig->element, "bandwidth", 0.7, NULL);
  EXPECT_HEIGHT (rig, CAPS, 0, -2);
}

static void
ftp_goes_on_searching_after_a_file_without_fringes (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaftp @ name=it", CAPS, NULL);

  expect_problem (rig, NAN, "No height is valid: no fringes");
  set_reference_file (rig, CAPS, NAN);
  rig_expect (rig, GST_MESSAGE_WARNING, "reference-file: no fringes");
  EXPECT_HEIGHT (rig, CAPS, 1, 1);
}

static void
ftp_follows_the_phase_until_a_seek (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaftp @ name=it zero-order=previous", CAPS, NULL);
  GstSegment segment;

  for (gint phase = 0; phase <= 8; phase += 2)
    EXPECT_HEIGHT (rig, CAPS, phase, phase);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  EXPECT_HEIGHT (rig, CAPS, 8, 8 - 2 * G_PI);
}

static void
ftp_averages_each_captured_reference (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaftp @ name=it reference-frames=2", CAPS, NULL);

  EXPECT_HEIGHT (rig, CAPS, 0, 0);
  EXPECT_HEIGHT (rig, CAPS, 1, 0.5);
  g_object_set (rig->element, "bandwidth", 0.7, "reference-frames", 3, NULL);
  EXPECT_HEIGHT (rig, CAPS, 2, 1.5);

  /* The second frame would cancel the first, so it starts the mean again. */
  g_signal_emit_by_name (rig->element, "capture-reference");
  EXPECT_HEIGHT (rig, CAPS, 0, 0);
  EXPECT_HEIGHT (rig, CAPS, G_PI, 0);
  EXPECT_HEIGHT (rig, CAPS, G_PI + 1, 0.5);
  EXPECT_HEIGHT (rig, CAPS, G_PI + 0.5, 0);
  EXPECT_HEIGHT (rig, CAPS, G_PI + 2, 1.5);
}

/* Its rig has 2 mm for each radian. */
static void
ftp_fits_its_planes_to_each_reference (void)
{
  static const gdouble phases[] = { 1, 4, 8 };
  g_autofree gchar *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree gchar *description = g_strdup_printf (
      "cudaftp @ name=it calibration-location=%s/%%d calibration-heights=2,8,16", folder);
  g_auto (GStrv) paths = g_new0 (gchar *, G_N_ELEMENTS (phases) + 1);

  for (guint i = 0; i < G_N_ELEMENTS (phases); i++) {
    g_autoptr (GstBuffer) picture = fringes (CAPS, phases[i]);
    g_autofree gchar *saved = save_picture ("pngenc", CAPS, picture);

    paths[i] = g_strdup_printf ("%s/%u", folder, i);
    g_assert_cmpint (g_rename (saved, paths[i]), ==, 0);
  }

  g_autoptr (Rig) rig = rig_new (description, CAPS, NULL);
  EXPECT_HEIGHT (rig, CAPS, 0, 0);
  for (gchar **path = paths; *path; path++)
    g_assert_cmpint (g_remove (*path), ==, 0);
  g_assert_cmpint (g_rmdir (folder), ==, 0);
  EXPECT_HEIGHT (rig, CAPS, 2, 4);

  g_signal_emit_by_name (rig->element, "capture-reference");
  expect_problem (rig, 0.4, "contradict");
  expect_problem (rig, 2, NULL);
  g_signal_emit_by_name (rig->element, "capture-reference");
  EXPECT_HEIGHT (rig, CAPS, 0, 0);
  g_object_set (rig->element, "roi", "5,3,80,60", NULL);
  EXPECT_HEIGHT (rig, CAPS, -1, -2);
}

static GstBuffer *
preroll (GstElement *pipeline)
{
  g_autoptr (GstSample) sample = NULL;

  g_assert_cmpint (gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE), ==,
      GST_STATE_CHANGE_SUCCESS);
  gst_child_proxy_get (GST_CHILD_PROXY (pipeline), "sink::last-sample", &sample, NULL);
  return gst_buffer_ref (gst_sample_get_buffer (sample));
}

static void
fringesrc_seeks_and_changes_while_playing (void)
{
  g_autoptr (GstElement) pipeline =
      parse ("fringesrc name=source ! " CAPS " ! fakesink name=sink", TRUE);

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  g_autoptr (GstBuffer) first = preroll (pipeline);
  gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND);
  g_autoptr (GstBuffer) later = preroll (pipeline);
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "source::amplitude", 0.0, NULL);
  gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND);
  g_autoptr (GstBuffer) flat = preroll (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  g_assert_cmpuint (GST_BUFFER_PTS (later), ==, GST_SECOND);
  g_assert_cmpuint (GST_BUFFER_DURATION (later), ==, 40 * GST_MSECOND);
  g_assert_false (same_picture (CAPS, first, later));
  g_assert_true (same_picture (CAPS, first, flat));
}

void
add_ftp_tests (void)
{
  ADD_TEST (ftp_keeps_its_reference);
  ADD_TEST (ftp_takes_a_file_while_playing);
  ADD_TEST (ftp_averages_each_captured_reference);
  ADD_TEST (ftp_fits_its_planes_to_each_reference);
  ADD_CPU_TEST (ftp_goes_on_searching_after_a_file_without_fringes);
  add_test ("cpu", "ftp_follows_the_phase_until_a_seek", ftp_follows_the_phase_until_a_seek);
  add_test ("cpu", "fringesrc_seeks_and_changes_while_playing",
      fringesrc_seeks_and_changes_while_playing);
}
