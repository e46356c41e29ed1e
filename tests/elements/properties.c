/* Properties that change while playing. */
#include <gst/controller/controller.h>
#include <unistd.h>

#include "rig.h"

#define CAPS RAW ("NV12", 64, 48)

/* The rig's next output is what another element, set up from the start, gives. */
static void
expect_like (Rig *rig, const gchar *description, GstClockTime time)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  GST_BUFFER_PTS (input) = time;
  g_autoptr (GstBuffer) want = process_once (description, CAPS, input);
  g_autoptr (GstBuffer) got = rig_process (rig, input);
  g_assert_true (rig_same_output (rig, want, got));
}

static void
changes_apply_to_the_next_frame (void)
{
  static const struct {
    const gchar *element, *property, *value;
  } changes[] = {
    { "cudamedian", "size", "7" },
    { "cudamedian", "roi", "8,8,20,20" },
    { "cudamedian size=9", "shape", "cross" },
    { "cudamedian", "percentile", "100" },
    { "cudahisteq", "mode", "clahe" },
    { "cudahisteq", "strength", "0" },
    { "cudahisteq strength=0", "strength", "0.5" },
    { "cudahisteq mode=stretch smoothing=1", "low-percentile", "30" },
    { "cudahisteq mode=clahe", "clip-limit", "40" },
    { "cudahisteq mode=clahe", "tiles-x", "3" },
    { "cudahisteq", "chroma", "scale" },
    { "cudalevels", "gamma", "2" },
    { "cudalevels gains=2", "gains", "1" },
    { "cudalevels colormap=inferno", "colormap", "turbo" },
    { "cudaconvolve", "sigma", "3" },
    { "cudaconvolve", "filter", "sobel" },
    { "cudaconvolve filter=compass", "direction", "sw" },
    { "cudaconvolve method=fft", "size", "9" },
    { "cudaconvolve kernel=\"1 0 0 0 0 0 0 0 0;0 0 0 0 0 0 0 0 -1\"", "kernel",
        "0 0 0 0 0 0 0 0 1;-1 0 0 0 0 0 0 0 0" },
    { "cudanv12convert", "matrix", "bt2020" },
  };
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_autofree gchar *before = g_strconcat (changes[i].element, " @ name=it", NULL);
    g_autofree gchar *after =
        g_strdup_printf ("%s %s=\"%s\"", before, changes[i].property, changes[i].value);
    g_autoptr (Rig) rig = rig_new (before, CAPS, NULL);
    g_autoptr (GstBuffer) old = rig_process (rig, input);

    gst_util_set_object_arg (G_OBJECT (rig->element), changes[i].property, changes[i].value);
    expect_like (rig, after, 0);
    g_autoptr (GstBuffer) new = rig_process (rig, input);
    g_assert_false (rig_same_output (rig, old, new));
  }
}

typedef struct {
  GstElement *element;
  gint stop;
} Toggler;

static gpointer
toggle (gpointer data)
{
  Toggler *toggler = data;

  for (gint i = 0; !g_atomic_int_get (&toggler->stop); i++)
    g_object_set (
        toggler->element, "size", i % 2 ? 3 : 7, "roi", i % 2 ? "0,0,32,48" : "32,0,32,48", NULL);
  return NULL;
}

static void
each_frame_sees_one_whole_setting (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamedian @ name=it roi=0,0,32,48", CAPS, NULL);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) left = rig_process (rig, input);
  g_autoptr (GstBuffer) right = process_once ("cudamedian @ size=7 roi=32,0,32,48", CAPS, input);
  Toggler toggler = { rig->element, FALSE };
  GThread *thread = g_thread_new ("toggler", toggle, &toggler);

  for (gint lefts = 0, rights = 0; lefts < 200 || rights < 200;) {
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    const gboolean is_left = same_picture (CAPS, output, left);

    g_assert_true (is_left || same_picture (CAPS, output, right));
    ++*(is_left ? &lefts : &rights);
  }
  g_atomic_int_set (&toggler.stop, TRUE);
  g_thread_join (thread);
}

static void
a_bad_value_warns_and_the_last_good_one_stays (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamedian @ name=it size=5 roi=0,0,40,40", CAPS, NULL);
  gint size;

  g_object_set (rig->element, "size", 4, NULL);
  expect_like (rig, "cudamedian @ size=5 roi=0,0,40,40", 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "size: 4 is even");
  g_object_get (rig->element, "size", &size, NULL);
  g_assert_cmpint (size, ==, 5);

  g_object_set (rig->element, "roi", "1,2,3", NULL);
  expect_like (rig, "cudamedian @ size=5 roi=0,0,40,40", 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "roi: expected four numbers");

  /* A good value that comes with a bad one still applies. */
  g_object_set (rig->element, "roi", "64,0,8,8", "size", 7, NULL);
  expect_like (rig, "cudamedian @ size=7 roi=0,0,40,40", 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "roi: 64,0,8,8 is outside the 64x48 frame");
}

static void
a_kernel_outlives_its_file (void)
{
  g_autofree gchar *path = NULL;
  g_autoptr (Rig) rig = rig_new ("cudaconvolve @ name=it", CAPS, NULL);

  close (g_file_open_tmp (NULL, &path, NULL));
  g_assert_true (g_file_set_contents (path, "1 -1", -1, NULL));
  g_object_set (rig->element, "kernel-file", path, NULL);
  expect_like (rig, "cudaconvolve @ kernel=\"1 -1\"", 0);

  g_assert_cmpint (unlink (path), ==, 0);
  g_object_set (rig->element, "bias", 128.0, NULL);
  expect_like (rig, "cudaconvolve @ kernel=\"1 -1\" bias=128", 0);
  g_object_set (rig->element, "kernel-file", path, NULL);
  expect_like (rig, "cudaconvolve @ kernel=\"1 -1\" bias=128", 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "kernel-file: ");
}

static void
the_backend_is_fixed_while_running (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamedian @ name=it", CAPS, NULL);
  gint wanted, active;

  gst_util_set_object_arg (G_OBJECT (rig->element), "backend", "auto");
  rig_expect (rig, GST_MESSAGE_WARNING, "backend: cannot change");
  g_object_get (rig->element, "backend", &wanted, "active-backend", &active, NULL);
  g_assert_cmpint (wanted, ==, active);
}

static void
a_controller_drives_numbers (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaconvolve @ name=it", CAPS, NULL);
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 0, 0);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source), 4 * GST_SECOND, 100);
  gst_object_add_control_binding (GST_OBJECT (rig->element),
      gst_direct_control_binding_new_absolute (GST_OBJECT (rig->element), "bias", source));
  expect_like (rig, "cudaconvolve @ bias=25", 1 * GST_SECOND);
  expect_like (rig, "cudaconvolve @ bias=75", 3 * GST_SECOND);
}

static void
a_seek_resets_smoothing (void)
{
  g_autoptr (Rig) rig = rig_new ("cudahisteq @ mode=clahe smoothing=1", CAPS, NULL);
  g_autoptr (GstBuffer) first = noise (CAPS, 2);
  g_autoptr (GstBuffer) second = noise (CAPS, 1);
  g_autoptr (GstBuffer) fresh = process_once ("cudahisteq @ mode=clahe", CAPS, second);

  gst_buffer_unref (rig_process (rig, first));
  g_autoptr (GstBuffer) frozen = rig_process (rig, second);
  g_assert_false (same_picture (CAPS, frozen, fresh));

  rig_flush (rig);
  expect_like (rig, "cudahisteq @ mode=clahe", 0);
}

static void
a_colour_map_turns_on_and_off (void)
{
  g_autoptr (Rig) rig = rig_new ("cudalevels @ name=it gamma=2", CAPS, NULL);

  expect_like (rig, "cudalevels @ gamma=2", 0);
  gst_util_set_object_arg (G_OBJECT (rig->element), "colormap", "turbo");
  expect_like (rig, "cudalevels @ gamma=2 colormap=turbo", 0);
  gst_util_set_object_arg (G_OBJECT (rig->element), "colormap", "none");
  expect_like (rig, "cudalevels @ gamma=2", 0);
}

static void
a_colour_map_stays_on_if_downstream_needs_it (void)
{
  g_autoptr (Rig) rig = rig_new ("cudalevels @ name=it colormap=turbo", CAPS, RAW ("RGB", 64, 48));

  expect_like (rig, "cudalevels @ colormap=turbo", 0);
  gst_util_set_object_arg (G_OBJECT (rig->element), "colormap", "none");
  expect_like (rig, "cudalevels @ colormap=turbo", 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "colormap: downstream does not accept the input's format");
}

void
add_property_tests (void)
{
  ADD_TEST (a_colour_map_turns_on_and_off);
  ADD_TEST (a_colour_map_stays_on_if_downstream_needs_it);
  ADD_TEST (changes_apply_to_the_next_frame);
  ADD_TEST (each_frame_sees_one_whole_setting);
  ADD_TEST (a_bad_value_warns_and_the_last_good_one_stays);
  ADD_TEST (a_kernel_outlives_its_file);
  ADD_TEST (the_backend_is_fixed_while_running);
  ADD_TEST (a_controller_drives_numbers);
  ADD_TEST (a_seek_resets_smoothing);
}
