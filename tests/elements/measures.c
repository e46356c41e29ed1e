/* cudastats, cudacorners and cudamatch as an application drives them. */
#include <math.h>
#include <unistd.h>

#include "rig.h"

#define CAPS RAW ("NV12", 64, 48)

/* Pushes a frame of noise, and returns the result of the element named "it". */
static GstStructure *
measure (Rig *rig, const gchar *caps, guint32 seed)
{
  g_autoptr (GstBuffer) input = noise (caps, seed);
  g_autoptr (GstBuffer) output = rig_process (rig, input);

  return gst_structure_copy (result_of (output, "it"));
}

static const GValue *
entry (const GstStructure *result, const gchar *field, guint i)
{
  return gst_value_array_get_value (gst_structure_get_value (result, field), i);
}

static gint
count_of (const GstStructure *result)
{
  return g_value_get_int (gst_structure_get_value (result, "count"));
}

/* Returns the score. */
static gdouble
expect_match_at (Rig *rig, const gchar *caps, guint32 seed, gint x, gint y)
{
  g_autoptr (GstStructure) result = measure (rig, caps, seed);

  g_assert_cmpint (count_of (result), ==, 1);
  g_assert_cmpint (g_value_get_int (entry (result, "x", 0)), ==, x);
  g_assert_cmpint (g_value_get_int (entry (result, "y", 0)), ==, y);
  return g_value_get_double (entry (result, "score", 0));
}

static void
a_captured_template_is_exact_in_every_layout (void)
{
  static const gchar *const stream[] = { CAPS, RAW ("P010_10LE", 64, 48), RAW ("I420_10LE", 64, 48),
    RAW ("Y42B", 64, 48), RAW ("GRAY16_LE", 64, 48), RAW ("BGRx", 64, 48), RAW ("RGBP", 64, 48),
    RAW ("GBR", 64, 48),
    RAW ("RGBA64_LE", 64, 48) }; /* Half of the GRAY16_LE samples are above this depth. */
  g_autoptr (Rig) rig =
      rig_new ("cudamatch @ name=it metric=sqdiff roi=3,5,60,40 bit-depth=15", CAPS, NULL);

  for (gint i = 0; i < (gint) G_N_ELEMENTS (stream); i++) {
    gst_harness_set_src_caps_str (rig->harness, stream[i]);
    g_signal_emit_by_name (rig->element, "capture-template", 44 + i, 30, 19 - i, 15);
    g_assert_cmpfloat (expect_match_at (rig, stream[i], 1, 44 + i, 30), ==, 0);
    gst_structure_free (measure (rig, stream[i], 2));
    g_assert_cmpfloat (expect_match_at (rig, stream[i], 1, 44 + i, 30), ==, 0);
  }
  rig_expect (rig, GST_MESSAGE_WARNING, "do not fit in 15 bits");
}

/* A file of what noise() has in a rectangle of GRAY8. */
static gchar *
save_part (const gchar *caps, guint32 seed, gint x, gint y, gint width, gint height)
{
  g_autoptr (GstBuffer) frame = noise (caps, seed);
  g_autofree gchar *part_caps =
      g_strdup_printf ("video/x-raw,format=GRAY8,framerate=25/1,width=%d,height=%d", width, height);
  GstVideoInfo info = info_of (caps);
  g_autoptr (GstBuffer) part = gst_buffer_new_allocate (NULL, width * height, NULL);
  GstMapInfo map;

  g_assert_true (width % 4 == 0 && gst_buffer_map (frame, &map, GST_MAP_READ));
  for (gint row = 0; row < height; row++)
    gst_buffer_fill (part, row * width, map.data + (y + row) * info.stride[0] + x, width);
  gst_buffer_unmap (frame, &map);

  return save_picture ("pngenc", part_caps, part);
}

static void
the_latest_good_template_is_in_use (void)
{
  const gchar *gray = RAW ("GRAY8", 64, 48), *deep = RAW ("GRAY16_LE", 64, 48);
  g_autofree gchar *path = save_part (gray, 1, 30, 20, 16, 12);
  g_autoptr (Rig) rig = rig_new ("cudamatch @ name=it", gray, NULL);
  g_autoptr (GstStructure) without = measure (rig, gray, 1);

  g_assert_cmpint (count_of (without), ==, 0);
  g_signal_emit_by_name (rig->element, "capture-template", 5, 6, 20, 20);
  expect_match_at (rig, gray, 1, 5, 6);
  g_object_set (rig->element, "template-file", path, NULL);
  expect_match_at (rig, gray, 1, 30, 20);
  g_assert_cmpint (unlink (path), ==, 0);
  g_signal_emit_by_name (rig->element, "capture-template", 7, 8, 20, 20);
  expect_match_at (rig, gray, 1, 7, 8);

  g_object_set (rig->element, "template-file", path, NULL);
  expect_match_at (rig, gray, 1, 7, 8);
  rig_expect (rig, GST_MESSAGE_WARNING, "template-file: cannot read");
  g_signal_emit_by_name (rig->element, "capture-template", 60, 0, G_MAXINT, 9);
  expect_match_at (rig, gray, 1, 7, 8);
  rig_expect (rig, GST_MESSAGE_WARNING, "capture-template: 60,0,2147483647,9 is not");
  g_object_set (rig->element, "roi", "0,0,19,48", NULL);
  expect_match_at (rig, gray, 1, 7, 8);
  rig_expect (rig, GST_MESSAGE_WARNING, "20x20 template does not fit into the 19x48 roi");

  /* The same seed gives the same high bits at any depth. */
  gst_harness_set_src_caps_str (rig->harness, deep);
  g_assert_cmpfloat (expect_match_at (rig, deep, 1, 7, 8), >, 0.9999);
}

static void
each_match_is_a_region_of_interest (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamatch @ name=it max-matches=3 roi=3,5,60,40", CAPS, NULL);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  g_signal_emit_by_name (rig->element, "capture-template", 20, 10, 9, 7);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
  const GstStructure *result = gst_message_get_structure (message);

  g_assert_null (gst_buffer_get_video_region_of_interest_meta (input));
  g_assert_cmpuint (
      gst_buffer_get_n_meta (output, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), ==, 3);
  for (gint i = 0; i < 3; i++) {
    GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta_id (output, i);
    const GstStructure *param = gst_video_region_of_interest_meta_get_param (meta, "cudamatch");

    g_assert_cmpstr (g_quark_to_string (meta->roi_type), ==, "match");
    g_assert_cmpint (meta->x, ==, g_value_get_int (entry (result, "x", i)));
    g_assert_cmpint (meta->y, ==, g_value_get_int (entry (result, "y", i)));
    g_assert_true (meta->w == 9 && meta->h == 7);
    g_assert_cmpstr (gst_structure_get_string (param, "element"), ==, "it");
    g_assert_cmpfloat (g_value_get_double (gst_structure_get_value (param, "score")), ==,
        g_value_get_double (entry (result, "score", i)));
  }
}

static gboolean
has_motion (Rig *rig, const gchar *caps)
{
  g_autoptr (GstStructure) result = measure (rig, caps, 1);

  return !isnan (g_value_get_double (gst_structure_get_value (result, "motion")));
}

static void
motion_needs_a_comparable_frame_before (void)
{
  g_autoptr (Rig) rig = rig_new ("cudastats @ name=it measure=health", CAPS, NULL);
  GstSegment segment;

  g_assert_false (has_motion (rig, CAPS));
  g_object_set (rig->element, "bins", 7, NULL);
  g_assert_true (has_motion (rig, CAPS));
  g_object_set (rig->element, "roi", "1,1,20,20", NULL);
  g_assert_false (has_motion (rig, CAPS));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  g_assert_false (has_motion (rig, CAPS));
  gst_harness_set_src_caps_str (rig->harness, RAW ("RGB", 64, 48));
  g_assert_false (has_motion (rig, RAW ("RGB", 64, 48)));
  g_assert_true (has_motion (rig, RAW ("RGB", 64, 48)));
}

/* A running element, after a change, gives the result and the picture of a fresh one. */
static void
measuring_settings_apply_to_the_next_frame (void)
{
  static const struct {
    const gchar *element, *property, *value;
  } changes[] = {
    { "cudastats measure=histogram", "histogram-range", "100,9000" },
    { "cudastats measure=histogram", "channel-bins", "5" },
    { "cudastats measure=histogram channel-bins=5", "channel-bins", "" },
    { "cudastats measure=histogram", "bit-depth", "12" },
    { "cudastats measure=in-range", "count-range", "5,30000" },
    { "cudastats", "overlay", "true" },
    { "cudacorners overlay=true", "overlay", "false" },
    { "cudacorners max-corners=2", "max-corners", "5000" },
    { "cudacorners", "block-size", "8" },
  };
  const gchar *caps = RAW ("GRAY16_LE", 64, 48);
  g_autoptr (GstBuffer) input = noise (caps, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autofree gchar *before = g_strconcat (changes[i].element, " @ name=it", NULL);
    g_autofree gchar *after =
        g_strdup_printf ("%s %s=\"%s\"", before, changes[i].property, changes[i].value);
    g_autoptr (Rig) changed = rig_new (before, caps, NULL);
    g_autoptr (Rig) fresh = rig_new (after, caps, NULL);
    g_autoptr (GstBuffer) old = rig_process (changed, input);
    g_autoptr (GstBuffer) want = rig_process (fresh, input);

    gst_util_set_object_arg (G_OBJECT (changed->element), changes[i].property, changes[i].value);
    g_autoptr (GstStructure) got_result = measure (changed, caps, 1);
    g_autoptr (GstStructure) want_result = measure (fresh, caps, 1);
    g_autoptr (GstBuffer) got = rig_process (changed, input);
    if (g_str_equal (changes[i].property, "bit-depth")) {
      rig_expect (changed, GST_MESSAGE_WARNING, "do not fit in 12 bits");
      rig_expect (fresh, GST_MESSAGE_WARNING, "do not fit in 12 bits");
    }
    g_assert_true (gst_structure_is_equal (got_result, want_result));
    g_assert_true (same_picture (caps, got, want));
    g_assert_cmpint (
        same_picture (caps, got, old), !=, g_str_equal (changes[i].property, "overlay"));
  }
}

void
add_measure_tests (void)
{
  ADD_TEST (a_captured_template_is_exact_in_every_layout);
  ADD_TEST (the_latest_good_template_is_in_use);
  ADD_TEST (each_match_is_a_region_of_interest);
  ADD_TEST (motion_needs_a_comparable_frame_before);
  ADD_TEST (measuring_settings_apply_to_the_next_frame);
}
