/* cudaresize and cudawarp while they play, and the metas that they and cudatensor pass on. */
#include "subjects.h"

#if GST_CHECK_VERSION(1, 26, 0)
#include <gst/analytics/analytics.h>
#endif

#define CAPS RAW ("NV12", 64, 48)

static void
expect_output (Rig *rig, const gchar *like, gint width, gint height)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) got = rig_process (rig, input);
  g_autoptr (GstBuffer) want = process_once (like, CAPS, input);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_cmpint (info.width, ==, width);
  g_assert_cmpint (info.height, ==, height);
  g_assert_true (rig_same_output (rig, want, got));
}

static void
a_new_size_applies_to_the_next_frame (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaresize @ name=it", CAPS, NULL);

  expect_output (rig, "identity", 64, 48);
  apply_settings (rig->element, "width=32");
  expect_output (rig, "cudaresize @ width=32", 32, 24);
  apply_settings (rig->element, "width=0 roi=3,3,21,11");
  expect_output (rig, "cudaresize @ roi=3,3,21,11", 21, 11);
  apply_settings (rig->element, "video-direction=90l");
  expect_output (rig, "cudaresize @ roi=3,3,21,11 video-direction=90l", 11, 21);
  apply_settings (rig->element, "video-direction=identity roi=0,0,64,48");
  expect_output (rig, "identity", 64, 48);
}

static GstPadProbeReturn
count_allocations (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  *(gint *) count += GST_QUERY_TYPE (info->data) == GST_QUERY_ALLOCATION;
  return GST_PAD_PROBE_OK;
}

static void
a_zoom_keeps_the_caps_and_the_pool (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaresize @ name=it width=20 height=20 fit=crop", CAPS, NULL);
  gint allocations = 0;

  expect_output (rig, "cudaresize @ width=20 height=20 fit=crop", 20, 20);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, count_allocations,
      &allocations, NULL);
  for (gint i = 1; i < 4; i++) {
    g_autofree gchar *roi = g_strdup_printf ("roi=%d,%d,%d,30", i, 2 * i, 50 - 7 * i);
    g_autofree gchar *like = g_strconcat ("cudaresize @ width=20 height=20 fit=crop ", roi, NULL);

    apply_settings (rig->element, roi);
    expect_output (rig, like, 20, 20);
  }
  g_assert_cmpint (allocations, ==, 0);
}

static void
a_size_that_downstream_refuses_is_taken_back (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaresize @ name=it width=32", CAPS, "video/x-raw,width=[1,40]");
  gint width;

  expect_output (rig, "cudaresize @ width=32", 32, 24);
  apply_settings (rig->element, "width=44");
  expect_output (rig, "cudaresize @ width=32", 32, 24);
  rig_expect (rig, GST_MESSAGE_WARNING, "width: downstream does not accept 44");
  g_object_get (rig->element, "width", &width, NULL);
  g_assert_cmpint (width, ==, 32);
}

static void
expect_tag (Rig *rig, const gchar *sent, const gchar *passed_on)
{
  g_autofree gchar *orientation = NULL;
  GstTagList *tags;

  if (sent)
    gst_harness_push_event (
        rig->harness, gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, sent, NULL)));
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_TAG, 0);
  gst_event_parse_tag (event, &tags);
  g_assert_true (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation));
  g_assert_cmpstr (orientation, ==, passed_on);
}

static void
auto_follows_the_tag_of_each_stream (void)
{
  g_autoptr (Rig) rig = rig_new ("cudaresize @ name=it video-direction=auto", CAPS, NULL);

  expect_tag (rig, "rotate-270", "rotate-0");
  expect_output (rig, "cudaresize @ video-direction=90l", 48, 64);
  expect_tag (rig, "flip-rotate-0", "rotate-0");
  expect_output (rig, "cudaresize @ video-direction=horiz", 64, 48);
  gst_harness_push_event (rig->harness, gst_event_new_stream_start ("next"));
  gst_harness_set_src_caps_str (rig->harness, CAPS);
  expect_output (rig, "identity", 64, 48);

  apply_settings (rig->element, "video-direction=identity");
  expect_tag (rig, "rotate-90", "rotate-90");
  expect_output (rig, "identity", 64, 48);
  apply_settings (rig->element, "video-direction=auto");
  expect_output (rig, "cudaresize @ video-direction=90r", 48, 64);
  expect_tag (rig, NULL, "rotate-0");
  apply_settings (rig->element, "video-direction=identity");
  expect_output (rig, "identity", 64, 48);
  expect_tag (rig, NULL, "rotate-90");
}

static void
expect_pointer (const gchar *description, gdouble want_x, gdouble want_y)
{
  g_autoptr (Rig) rig = rig_new (description, CAPS, NULL);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstEvent) event = NULL;
  gdouble x, y;

  gst_buffer_unref (rig_process (rig, input));
  gst_harness_push_upstream_event (
      rig->harness, gst_navigation_event_new_mouse_move (7, 3, GST_NAVIGATION_MODIFIER_NONE));
  while (!event || GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION)
    gst_event_take (&event, gst_harness_pull_upstream_event (rig->harness));
  g_assert_true (gst_navigation_event_get_coordinates (event, &x, &y));
  g_assert_cmpfloat_with_epsilon (x, want_x, 1e-9);
  g_assert_cmpfloat_with_epsilon (y, want_y, 1e-9);
}

static void
a_pointer_reaches_upstream_in_its_coordinates (void)
{
  expect_pointer (
      "cudaresize @ roi=4,8,40,20 video-direction=90r width=20 height=20 fit=letterbox", 10, 24);
  expect_pointer ("cudawarp @ matrix=0,-1,47,1,0,0", 3, 41);
  expect_pointer ("cudawarp @ camera-matrix=4,0,2.5,0,4,2.5,0,0,1 distortion=0.5,0,0,0", 9, 3);
}

static void
a_warp_changes_its_size_and_rests_while_playing (void)
{
  g_autoptr (Rig) rig = rig_new ("cudawarp @ name=it matrix=1,0,-3,0,1,0", CAPS, NULL);
  g_autoptr (GstBuffer) input = noise (CAPS, 1);

  gst_buffer_unref (rig_process (rig, input));
  apply_settings (rig->element, "matrix=1,0,-4,0,1,0 width=32");
  expect_output (rig, "cudaresize @ roi=4,0,32,48", 32, 48);
  apply_settings (rig->element, "matrix=2,0,0,0,2,0,0,0,2 width=0 method=bicubic");

  g_autoptr (GstBuffer) output = rig_process (rig, input);
  g_assert_true (gst_buffer_peek_memory (output, 0) == gst_buffer_peek_memory (input, 0));
}

static void
a_moved_region_keeps_its_details_and_results_stay (void)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  GstVideoRegionOfInterestMeta *face =
      gst_buffer_add_video_region_of_interest_meta (input, "face", 8, 4, 16, 20);

  face->id = 7;
  gst_video_region_of_interest_meta_add_param (face, gst_structure_new_empty ("who"));
  gst_buffer_add_video_affine_transformation_meta (input);

  g_autoptr (GstBuffer) output =
      process_once ("cudatensor @ name=net width=8 height=8 ! cudaresize @ width=16", CAPS, input);
  face = gst_buffer_get_video_region_of_interest_meta (output);
  g_assert_true (face->x == 2 && face->y == 1 && face->w == 4 && face->h == 5 && face->id == 7);
  g_assert_nonnull (gst_video_region_of_interest_meta_get_param (face, "who"));
  g_assert_null (gst_buffer_get_video_affine_transformation_meta (output));

  const GValue *widths = gst_structure_get_value (result_of (output, "net"), "width");
  g_assert_cmpint (g_value_get_int (gst_value_array_get_value (widths, 0)), ==, 64);
  g_assert_true (gst_structure_has_field (result_of (output, "net"), "tensor"));
}

#if GST_CHECK_VERSION(1, 26, 0)
static void
the_tensor_meta_goes_where_the_array_does (void)
{
  g_autoptr (GstBuffer) input = noise (CAPS, 1);
  g_autoptr (GstBuffer) output = process_once (
      "cudatensor @ name=a width=8 height=6 ! cudatensor @ name=b width=4 height=2 type=uint8 layout=nhwc"
      " ! cudamedian @",
      CAPS, input);
  g_autoptr (GstBuffer) encoded = gst_buffer_new_allocate (NULL, 100, NULL);
  GstTensorMeta *meta = gst_buffer_get_tensor_meta (output);

  g_assert_cmpuint (meta->num_tensors, ==, 2);
  for (gint i = 0; i < 2; i++) {
    const GstTensor *tensor = gst_tensor_meta_get (meta, i);
    const gsize shapes[][4] = { { 1, 3, 6, 8 }, { 1, 2, 4, 3 } };

    g_assert_cmpstr (g_quark_to_string (tensor->id), ==, i ? "b" : "a");
    g_assert_cmpint (
        tensor->data_type, ==, i ? GST_TENSOR_DATA_TYPE_UINT8 : GST_TENSOR_DATA_TYPE_FLOAT32);
    g_assert_cmpmem (tensor->dims, tensor->num_dims * sizeof (gsize), shapes[i], sizeof *shapes);
    g_assert_true (tensor->data == FIELD (boxed, result_of (output, i ? "b" : "a"), "tensor"));
  }
  gst_buffer_copy_into (encoded, output, GST_BUFFER_COPY_META, 0, -1);
  g_assert_null (gst_buffer_get_tensor_meta (encoded));
}
#endif

void
add_geometry_tests (void)
{
  ADD_TEST (a_new_size_applies_to_the_next_frame);
  ADD_TEST (a_zoom_keeps_the_caps_and_the_pool);
  ADD_CPU_TEST (a_size_that_downstream_refuses_is_taken_back);
  ADD_TEST (auto_follows_the_tag_of_each_stream);
  ADD_CPU_TEST (a_pointer_reaches_upstream_in_its_coordinates);
  ADD_CPU_TEST (a_warp_changes_its_size_and_rests_while_playing);
  ADD_TEST (a_moved_region_keeps_its_details_and_results_stay);
#if GST_CHECK_VERSION(1, 26, 0)
  ADD_TEST (the_tensor_meta_goes_where_the_array_does);
#endif
}
