/* Whole-frame arrays: which results have them, and how far they travel. */
#include "rig.h"

#define CAPS RAW ("I420", 64, 48)

static const struct {
  const gchar *element, *field;
} makers[] = {
  { "cudaintegral @ output=threshold", "integral" },
  { "cudaintegral @", "squared-integral" },
  { "cudamatch @ score-map=true template-file=$TEMPLATE", "score-map" },
  { "cudaftp @ output=phase", "height-map" },
  { "cudaftp @ output=confidence", "confidence-map" },
};

/* Expects a result with its numbers at the end of `rest`, and returns whether it has its array. */
static gboolean
array_survives (gsize maker, const gchar *rest)
{
  g_autofree gchar *description = g_strdup_printf ("%s name=it ! %s", makers[maker].element, rest);
  g_autoptr (GstBuffer) input = frame_at (CAPS, 0);
  g_autoptr (GstBuffer) output = process_once (description, CAPS, input);
  const GstStructure *result = result_of (output, "it");

  g_assert_nonnull (result);
  g_assert_cmpstr (gst_structure_get_string (result, "backend"), ==, backend);
  g_assert_cmpint (FIELD (int, result, "map-width"), >, 48);
  return gst_structure_has_field_typed (result, makers[maker].field, GST_TYPE_BUFFER);
}

static void
arrays_end_at_an_encoder_and_numbers_go_on (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (makers); i++) {
    g_assert_false (array_survives (i, "capsfilter caps=video/x-raw ! jpegenc"));
    g_assert_false (array_survives (i, "capsfilter caps=video/x-raw ! videoconvert ! pngenc"));
  }
}

static void
arrays_pass_through_raw_video (void)
{
  static const gchar *const ways[] = {
    "capsfilter caps=video/x-raw ! videoconvert ! capsfilter caps=video/x-raw,format=BGRx",
    "capsfilter caps=video/x-raw ! videoscale ! capsfilter caps=video/x-raw,width=8,height=6",
    "tee name=t ! queue ! fakesink async=false t. ! queue ! cudastats @",
    "cudamedian @ ! cudanv12convert @ ! capsfilter caps=video/x-raw,format=RGB",
    "tee name=t ! queue ! c.reference t. ! queue ! cudacompare @ name=c output=difference",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (makers); i++)
    for (gsize way = 0; way < G_N_ELEMENTS (ways); way++)
      g_assert_true (array_survives (i, ways[way]));
}

/* The upload leaves the padding behind, so the new buffer has another size. */
static void
arrays_pass_through_copies_and_uploads (void)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) measured =
      gst_buffer_append (process_once ("cudaintegral backend=cpu name=it", CAPS, input),
          gst_buffer_new_wrapped (g_malloc0 (100), 100));
  g_autoptr (GstBuffer) uploaded = process_once ("cudastats @", CAPS, measured);
  g_autoptr (GstBuffer) deep = gst_buffer_copy_deep (measured);
  g_autoptr (GstBuffer) metas_first = gst_buffer_new ();

  gst_buffer_copy_into (metas_first, measured, GST_BUFFER_COPY_METADATA, 0, -1);
  g_assert_true (gst_structure_has_field (result_of (uploaded, "it"), "integral"));
  g_assert_true (gst_structure_has_field (result_of (deep, "it"), "integral"));
  g_assert_true (gst_structure_has_field (result_of (metas_first, "it"), "integral"));
}

/* As those of V4L2 do. */
static void
an_encoder_may_take_its_buffers_from_a_pool (void)
{
  static const gchar *const kinds[] = { "video/x-h264", "video/x-raw" };
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) measured = process_once ("cudaintegral @ name=it", CAPS, input);

  for (gint raw = 0; raw < 2; raw++) {
    g_autoptr (GstBufferPool) pool = gst_buffer_pool_new ();
    g_autoptr (GstCaps) caps = gst_caps_from_string (kinds[raw]);
    GstStructure *config = gst_buffer_pool_get_config (pool);
    GstBuffer *output;

    gst_buffer_pool_config_set_params (config, caps, 100, 0, 0);
    g_assert_true (gst_buffer_pool_set_config (pool, config));
    g_assert_true (gst_buffer_pool_set_active (pool, TRUE));
    g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &output, NULL), ==, GST_FLOW_OK);
    gst_buffer_copy_into (output, measured, GST_BUFFER_COPY_METADATA, 0, -1);
    g_assert_cmpint (gst_structure_has_field (result_of (output, "it"), "integral"), ==, raw);
    gst_buffer_unref (output);
    g_assert_true (gst_buffer_pool_set_active (pool, FALSE));
  }
}

static void
the_integral_gives_the_same_picture_without_its_tables (void)
{
  static const gchar *const outputs[] = { "input", "mean", "stddev", "threshold" };

  for (gsize i = 0; i < G_N_ELEMENTS (outputs); i++) {
    g_autofree gchar *element = g_strconcat ("cudaintegral @ name=it output=", outputs[i], NULL);
    g_autoptr (Rig) rig = rig_new (element, CAPS, NULL);

    /* Each frame is new, so that the tables of the last one would show. */
    for (guint frame = 0; frame < 4; frame++) {
      const gboolean tables = frame % 3 == 0;
      g_autoptr (GstBuffer) input = noise (CAPS, frame);
      g_autoptr (GstBuffer) want = process_once (element, CAPS, input);

      g_object_set (rig->element, "tables", tables, NULL);
      g_autoptr (GstBuffer) got = rig_process (rig, input);
      const GstStructure *result = result_of (got, "it");
      g_assert_true (same_picture (CAPS, want, got));
      g_assert_cmpuint (FIELD (uint64, result, "frame"), ==, frame);
      g_assert_cmpint (gst_structure_has_field (result, "integral"), ==, tables);
      g_assert_cmpint (gst_structure_has_field (result, "squared-integral"), ==, tables);
      g_assert_cmpint (gst_structure_has_field (result, "map-width"), ==, tables);
    }
  }
}

static void
a_score_map_needs_its_property_and_a_template (void)
{
  static const gchar *const elements[] = { "cudamatch @ name=it template-file=$TEMPLATE",
    "cudamatch @ name=it score-map=true" };
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++) {
    g_autoptr (GstBuffer) output = process_once (elements[i], CAPS, input);

    g_assert_false (gst_structure_has_field (result_of (output, "it"), "score-map"));
    g_assert_false (gst_structure_has_field (result_of (output, "it"), "map-width"));
  }
}

void
add_array_tests (void)
{
  ADD_TEST (arrays_end_at_an_encoder_and_numbers_go_on);
  ADD_TEST (arrays_pass_through_raw_video);
  ADD_TEST (arrays_pass_through_copies_and_uploads);
  ADD_CPU_TEST (an_encoder_may_take_its_buffers_from_a_pool);
  ADD_TEST (the_integral_gives_the_same_picture_without_its_tables);
  ADD_TEST (a_score_map_needs_its_property_and_a_template);
}
