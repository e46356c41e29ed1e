/* cudacompare as a filter, and the largest frames for it and cudaintegral. */
#include <unistd.h>

#include "common/video/format.h"
#include "rig.h"

#define CAPS RAW ("NV12", 64, 48)

static void
frames_metas_and_events_pass_as_through_a_filter (void)
{
  static const GstEventType order[] = { GST_EVENT_SEGMENT, GST_EVENT_TAG, GST_EVENT_GAP };

  for (gint draws = 0; draws < 2; draws++) {
    g_autoptr (Rig) rig =
        rig_new (draws ? SELF_COMPARE ("output=min") : SELF_COMPARE (""), CAPS, NULL);
    g_autoptr (GstBuffer) input = noise (CAPS, 1);
    GstSegment segment;

    gst_segment_init (&segment, GST_FORMAT_TIME);
    segment.time = 7 * GST_SECOND;
    gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
    gst_harness_push_event (
        rig->harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "x", NULL)));
    gst_harness_push_event (rig->harness, gst_event_new_gap (0, GST_SECOND));
    GST_BUFFER_PTS (input) = GST_SECOND;
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_MARKER);
    gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 3, 4);

    g_autoptr (GstBuffer) output = rig_process (rig, input);
    g_assert_true (same_picture (CAPS, input, output));
    g_assert_cmpint (
        gst_buffer_peek_memory (input, 0) != gst_buffer_peek_memory (output, 0), ==, draws);
    g_assert_cmpuint (GST_BUFFER_PTS (output), ==, GST_SECOND);
    g_assert_true (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_MARKER));
    g_assert_nonnull (gst_buffer_get_video_region_of_interest_meta (output));
    g_assert_null (gst_buffer_get_custom_meta (input, "GstCudaVisionMeta"));
    g_assert_cmpuint (FIELD (uint64, result_of (output, "it"), "stream-time"), ==, 8 * GST_SECOND);

    gsize seen = 0;
    for (GstEvent *event; (event = gst_harness_try_pull_event (rig->harness));
         gst_event_unref (event)) {
      if (seen < G_N_ELEMENTS (order) && GST_EVENT_TYPE (event) == order[seen])
        seen++;
      else
        g_assert_cmpint (GST_EVENT_TYPE (event), <=, GST_EVENT_SEGMENT);
    }
    g_assert_cmpuint (seen, ==, G_N_ELEMENTS (order));
  }
}

static gchar *
write_png (const gchar *source)
{
  gchar *path = NULL;

  close (g_file_open_tmp (NULL, &path, NULL));
  g_autofree gchar *description =
      g_strdup_printf ("%s ! pngenc ! filesink location=%s", source, path);
  g_autoptr (GstElement) pipeline = parse (description, TRUE);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_message_unref (gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return path;
}

static void
expect_error_of_black (Rig *rig, const gchar *caps, gint error, guint64 over_tolerance)
{
  g_autoptr (GstBuffer) input = noise (caps, 1);

  gst_buffer_memset (input, 0, 0, gst_buffer_get_size (input));
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_assert_cmpint (FIELD (int, result_of (output, "it"), "y-max-error"), ==, error);
  g_assert_cmpuint (
      FIELD (uint64, result_of (output, "it"), "y-over-tolerance"), ==, over_tolerance);
}

#define PICTURE(pattern, width) \
  "videotestsrc num-buffers=1 pattern=" pattern " ! " RAW ("RGB", width, 48)

static void
the_file_follows_changes_of_properties_and_caps (void)
{
  g_autofree gchar *white = write_png (PICTURE ("white", 64));
  g_autofree gchar *black = write_png (PICTURE ("black", 64));
  g_autofree gchar *narrow = write_png (PICTURE ("white", 32));
  g_autofree gchar *description =
      g_strconcat ("cudacompare @ name=it reference-file=", white, NULL);
  g_autoptr (Rig) rig = rig_new (description, CAPS, NULL);
  const gchar *deep = RAW ("GRAY16_LE", 64, 48);

  expect_error_of_black (rig, CAPS, 235, 64 * 48);
  g_object_set (rig->element, "roi", "1,1,5,3", NULL);
  expect_error_of_black (rig, CAPS, 235, 15);
  g_object_set (rig->element, "reference-file", black, "tolerance", 16, NULL);
  expect_error_of_black (rig, CAPS, 16, 0);

  g_object_set (rig->element, "reference-file", narrow, NULL);
  expect_error_of_black (rig, CAPS, 16, 0);
  rig_expect (
      rig, GST_MESSAGE_WARNING, "reference-file: the image is 32x48, but the stream is 64x48");
  g_object_set (rig->element, "reference-file", NULL, NULL);
  expect_error_of_black (rig, CAPS, 16, 0);
  rig_expect (rig, GST_MESSAGE_WARNING, "reference-file: required");

  g_object_set (rig->element, "reference-file", white, NULL);
  gst_harness_set_src_caps_str (rig->harness, deep);
  expect_error_of_black (rig, deep, 65535, 15);
  g_object_set (rig->element, "bit-depth", 10, NULL);
  expect_error_of_black (rig, deep, 1023, 15);
  g_assert_true (unlink (white) == 0 && unlink (black) == 0 && unlink (narrow) == 0);

  /* A flush that never reaches the unlinked pad must not leave the element waiting for it. */
  rig_flush (rig);
  expect_error_of_black (rig, deep, 1023, 15);
}

/* SSIM and the mean relative error are sums of floats. */
static void
expect_same_field (const gchar *name, const GstStructure *cpu, const GstStructure *cuda)
{
  const GValue *want = gst_structure_get_value (cpu, name),
               *got = gst_structure_get_value (cuda, name);

  if (g_str_has_suffix (name, "ssim") || g_str_has_suffix (name, "mean-relative-error"))
    g_assert_cmpfloat_with_epsilon (g_value_get_double (got), g_value_get_double (want), 1e-5);
  else if (!g_str_equal (name, "backend") && gst_value_compare (want, got) != GST_VALUE_EQUAL)
    g_error ("%s: %s, not %s", name, gst_value_serialize (got), gst_value_serialize (want));
}

/* One stream goes through all formats and two sizes. Each of the three pads has CUDA memory, where
 * the format allows it, in some of the rigs. */
static void
comparisons_of_every_format_agree_with_the_cpu (void)
{
  static const gchar *const outputs[] = { "input", "min", "difference", "input" };
  g_auto (GStrv) formats = g_strsplit (GST_CUDA_VISION_FORMATS, ", ", -1);

  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++) {
    Rig *rigs[2];

    for (gint cuda = 0; cuda < 2; cuda++) {
      const gchar *plain = "capsfilter caps=video/x-raw",
                  *any = "capsfilter caps=\"video/x-raw(memory:CUDAMemory);video/x-raw\"";
      g_autofree gchar *description = g_strdup_printf (
          "tee name=t ! queue ! cudaintegral @ ! %s ! cudacompare @ name=it output=%s ! %s"
          " ! cudaintegral @ ! %s  t. ! queue ! cudaintegral @ output=mean size=3 ! %s ! it.reference",
          i % 2 ? plain : any, outputs[i], i == 0 || i == 2 ? plain : any, plain,
          i / 2 ? plain : any);

      backend = cuda ? "cuda" : "cpu";
      rigs[cuda] = rig_new (description, CAPS, NULL);
    }
    for (guint f = 0; formats[f]; f++) {
      g_autofree gchar *caps = g_strdup_printf ("video/x-raw,framerate=25/1,format=%s,%s",
          formats[f], (f + i) % 2 ? "width=320,height=48" : "width=67,height=35");
      g_autoptr (GstBuffer) input = noise (caps, f);

      gst_harness_set_src_caps_str (rigs[0]->harness, caps);
      gst_harness_set_src_caps_str (rigs[1]->harness, caps);
      g_autoptr (GstBuffer) want = rig_process (rigs[0], input);
      g_autoptr (GstBuffer) got = rig_process (rigs[1], input);
      if (!same_picture (caps, want, got))
        g_error ("output=%s differs for %s", outputs[i], caps);
      const GstStructure *result = result_of (want, "it");
      for (gint n = 0; n < gst_structure_n_fields (result); n++)
        expect_same_field (gst_structure_nth_field_name (result, n), result, result_of (got, "it"));
    }
    rig_free (rigs[0]);
    rig_free (rigs[1]);
  }
}

static guint64
entry (const GstStructure *result, const gchar *table, guint64 x, guint64 y)
{
  guint64 value;

  g_assert_cmpuint (
      gst_buffer_extract (FIELD (boxed, result, table), 8 * (y * 16385 + x), &value, 8), ==, 8);
  return value;
}

#define LARGEST RAW ("GRAY16_LE", 16384, 16384)

/* All its bytes are alike, except for those of the last sample. */
static GstBuffer *
largest_frame (guint8 bytes, guint8 last)
{
  const gsize size = info_of (LARGEST).size;
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_memset (buffer, 0, bytes, size - 2);
  gst_buffer_memset (buffer, size - 2, last, 2);
  return buffer;
}

static void
errors_of_the_largest_16_bit_frame_are_exact (void)
{
  const guint64 count = 16384 * 16384, error = 65535 - 257;
  const gboolean cuda = g_str_equal (backend, "cuda");
  /* SSIM's totals are integers in CUDA only, and it is slow in C. */
  g_autoptr (Rig) rig = rig_new (
      cuda ? "cudacompare @ name=it" : "cudacompare @ name=it measure=error", LARGEST, NULL);
  g_autoptr (GstBuffer) input = largest_frame (0xff, 0);

  rig_add_reference (rig, LARGEST);
  g_assert_cmpint (gst_harness_push (rig->reference, largest_frame (1, 0xff)), ==, GST_FLOW_OK);

  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstStructure *errors = result_of (output, "it");
  g_assert_cmpuint (FIELD (uint64, errors, "y-dot"), ==, (count - 1) * 65535 * 257);
  g_assert_cmpuint (FIELD (uint64, errors, "y-norm-diff-l1"), ==, (count - 1) * error + 65535);
  g_assert_cmpuint (FIELD (uint64, errors, "y-over-tolerance"), ==, count);
  g_assert_cmpfloat (FIELD (double, errors, "y-mse"), ==,
      (gdouble) ((count - 1) * error * error + 65535ull * 65535) / (gdouble) count);
  g_assert_cmpint (FIELD (int, errors, "y-max-error-x"), ==, 16383);
  g_assert_cmpint (FIELD (int, errors, "y-max-error-y"), ==, 16383);
  g_assert_cmpfloat_with_epsilon (
      FIELD (double, errors, "y-mean-relative-error"), 254.0 / 255, 2e-6);
  if (cuda)
    g_assert_cmpfloat_with_epsilon (
        FIELD (double, errors, "y-ssim"), (2 * 255 + 6.5025) / (255 * 255 + 1 + 6.5025), 1e-5);
}

static void
integrals_of_the_largest_16_bit_frame_are_exact (void)
{
  g_autoptr (GstBuffer) input = largest_frame (0xff, 0);
  g_autoptr (GstBuffer) output = process_once ("cudaintegral @ name=it", LARGEST, input);
  const GstStructure *tables = result_of (output, "it");

  g_assert_cmpint (FIELD (int, tables, "integral-bits"), ==, 64);
  for (guint64 y = 0; y <= 16384; y += 64) {
    const guint64 x = y == 16384 ? y : y * 977 % 16385, samples = x * y - (y == 16384);

    g_assert_cmpuint (entry (tables, "integral", x, y), ==, samples * 65535);
    g_assert_cmpuint (entry (tables, "squared-integral", x, y), ==, samples * 65535 * 65535);
  }
}

static void
await_pause (GstPad *pad)
{
  for (GstClockTime waited = 0; gst_pad_get_task_state (pad) != GST_TASK_PAUSED;
       waited += GST_MSECOND) {
    g_assert_cmpuint (waited, <, PATIENCE);
    g_usleep (1000);
  }
}

static void
a_reference_that_starts_after_the_end_starts_nothing (void)
{
  g_autoptr (Rig) rig = rig_new ("cudacompare @ name=it", CAPS, NULL);
  GstPad *output = rig->element->srcpads->data;

  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  await_pause (output);

  const guint events = gst_harness_events_received (rig->harness);
  rig_add_reference (rig, CAPS);
  await_pause (output);
  g_assert_cmpuint (gst_harness_events_received (rig->harness), ==, events);
}

/* In a running pipeline, upstream may ask for its pool before the element has been started. */
static void
an_aggregator_that_is_not_running_refuses_allocation_queries (void)
{
  static const GstState states[] = { GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_NULL };
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("cudacompare", NULL));
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);

  gst_util_set_object_arg (G_OBJECT (element), "backend", backend);
  for (gsize i = 0; i < G_N_ELEMENTS (states); i++) {
    g_assert_cmpint (gst_element_set_state (element, states[i]), ==, GST_STATE_CHANGE_SUCCESS);
    for (GList *pad = element->sinkpads; pad && states[i] != GST_STATE_PAUSED; pad = pad->next) {
      g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

      g_assert_false (gst_pad_query (pad->data, query));
    }
  }
}

void
add_compare_tests (void)
{
  ADD_CPU_TEST (an_aggregator_that_is_not_running_refuses_allocation_queries);
  ADD_CPU_TEST (a_reference_that_starts_after_the_end_starts_nothing);
  ADD_CPU_TEST (frames_metas_and_events_pass_as_through_a_filter);
  ADD_TEST (the_file_follows_changes_of_properties_and_caps);
  ADD_GPU_TEST (comparisons_of_every_format_agree_with_the_cpu);
  ADD_TEST (errors_of_the_largest_16_bit_frame_are_exact);
  ADD_TEST (integrals_of_the_largest_16_bit_frame_are_exact);
}
