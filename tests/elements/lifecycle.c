/* Starting, stopping, renegotiating, and several instances at once. */
#include <gst/base/gstbasetransform.h>

#include "rig.h"

#define CAPS RAW ("NV12", 64, 48)

static gboolean
offers_cuda_memory (GstElement *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstCaps) cuda = gst_caps_from_string ("video/x-raw(memory:CUDAMemory)");
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, cuda);

  return !gst_caps_is_empty (caps);
}

static void
expect_active (GstElement *element, const gchar *name, gboolean cuda_memory)
{
  gint active;

  g_object_get (element, "active-backend", &active, NULL);
  g_assert_cmpstr (
      g_enum_get_value (g_type_class_peek (g_type_from_name ("GstCudaVisionBackend")), active)
          ->value_nick,
      ==, name);
  g_assert_cmpint (offers_cuda_memory (element), ==, cuda_memory);
}

static void
caps_follow_the_active_backend (void)
{
  g_autoptr (GstElement) element = parse ("cudamedian @", TRUE);

  expect_active (element, "auto", TRUE);
  gst_element_set_state (element, GST_STATE_PAUSED);
  expect_active (element, backend, g_str_equal (backend, "cuda"));
  gst_element_set_state (element, GST_STATE_NULL);
  expect_active (element, "auto", TRUE);
}

/* A decoder that is still starting asks for its pool while an error takes the pipeline down. */
static void
a_stopped_element_refuses_allocation_queries (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamedian @ name=it", CAPS, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (CAPS);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  gst_element_set_state (rig->element, GST_STATE_READY);
  g_assert_false (gst_pad_query (GST_BASE_TRANSFORM_SINK_PAD (rig->element), query));
}

static void
size_and_format_change_in_mid_stream (void)
{
  static const gchar *const stream[] = { CAPS, RAW ("NV12", 722, 99), RAW ("GRAY8", 1, 1),
    RAW ("I420", 35, 301), RAW ("GRAY8", 640, 48), CAPS };
  g_autoptr (Rig) rig = rig_new (CHAIN, CAPS, "video/x-raw,format=BGR");

  for (guint i = 0; i < G_N_ELEMENTS (stream); i++) {
    g_autoptr (Rig) fresh = rig_new (CHAIN, stream[i], "video/x-raw,format=BGR");
    g_autoptr (GstBuffer) input = noise (stream[i], i);

    gst_harness_set_src_caps_str (rig->harness, stream[i]);
    g_autoptr (GstBuffer) want = rig_process (fresh, input);
    g_autoptr (GstBuffer) got = rig_process (rig, input);
    g_assert_true (rig_same_output (fresh, want, got));
  }
}

typedef struct {
  Rig *rig;
  GstBuffer *input, *solo;
} Instance;

static gpointer
run_instance (gpointer data)
{
  const Instance *instance = data;

  for (gint i = 0; i < 1000; i++) {
    g_autoptr (GstBuffer) output = rig_process (instance->rig, instance->input);

    g_assert_true (same_picture (CAPS, output, instance->solo));
  }
  return NULL;
}

static void
instances_share_no_state (void)
{
  static const gchar *const descriptions[] = {
    "cudaconvolve @ kernel=\"0 1 0;1 -4 1;0 1 0\" bias=128",
    "cudaconvolve @ kernel=\"1 0 -1;2 0 -2;1 0 -1\" bias=128",
    "cudaconvolve @ kernel=\"1 0 0 0 0 0 0 0 0;0 0 0 0 0 0 0 0 -1\" ! cudahisteq @",
    "cudaconvolve @ kernel=\"0 0 0 0 0 0 0 0 1;-1 0 0 0 0 0 0 0 0\" ! cudahisteq @",
  };
  Instance instances[G_N_ELEMENTS (descriptions)];
  GThread *threads[G_N_ELEMENTS (descriptions)];

  for (guint i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    instances[i].input = noise (CAPS, i);
    instances[i].solo = process_once (descriptions[i], CAPS, instances[i].input);
    instances[i].rig = rig_new (descriptions[i], CAPS, NULL);
  }
  for (guint i = 0; i < G_N_ELEMENTS (descriptions); i++)
    threads[i] = g_thread_new ("instance", run_instance, &instances[i]);
  for (guint i = 0; i < G_N_ELEMENTS (descriptions); i++) {
    g_thread_join (threads[i]);
    rig_free (instances[i].rig);
    gst_buffer_unref (instances[i].input);
    gst_buffer_unref (instances[i].solo);
  }
}

void
add_lifecycle_tests (void)
{
  ADD_TEST (caps_follow_the_active_backend);
  ADD_TEST (a_stopped_element_refuses_allocation_queries);
  ADD_TEST (size_and_format_change_in_mid_stream);
  ADD_TEST (instances_share_no_state);
}
