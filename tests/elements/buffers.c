/* Layouts, metadata, and buffers that are not what their caps say. */
#include <cudavision.h>

#include "subjects.h"

#define HD RAW ("NV12", 1920, 1080)
#define SMALL RAW ("NV12", 64, 48)

static GstBuffer *
with_layout (const gchar *caps, GstBuffer *packed, gsize size, const gsize offsets[2], gint stride)
{
  const GstVideoInfo info = info_of (caps);
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);
  GstVideoFrame from, to;

  gst_buffer_memset (buffer, 0, 0xff, size);
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_NV12, info.width, info.height, 2,
      (gsize[4]){ offsets[0], offsets[1] }, (gint[4]){ stride, stride });
  g_assert_true (gst_video_frame_map (&from, &info, packed, GST_MAP_READ));
  g_assert_true (gst_video_frame_map (&to, &info, buffer, GST_MAP_WRITE));
  g_assert_true (gst_video_frame_copy (&to, &from));
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
  return buffer;
}

static void
expect_same_outputs (const gchar *caps, GstBuffer *packed, GstBuffer *other)
{
  for (const gchar *const *element = every_element; *element; element++) {
    g_autoptr (Rig) rig = rig_new (*element, caps, NULL);
    g_autoptr (GstBuffer) want = process_once (*element, caps, packed);
    g_autoptr (GstBuffer) got = rig_process (rig, other);

    /* This sink has not said that it reads GstVideoMeta, so it must not need it. */
    g_assert_cmpuint (gst_buffer_get_size (got), ==, gst_buffer_get_size (want));
    got = gst_buffer_make_writable (got);
    if (gst_buffer_get_video_meta (got)) {
      GST_META_FLAG_UNSET (gst_buffer_get_video_meta (got), GST_META_FLAG_LOCKED);
      gst_buffer_remove_meta (got, &gst_buffer_get_video_meta (got)->meta);
    }
    g_assert_true (rig_same_output (rig, want, got));
  }
}

static void
decoder_padding_is_not_picture (void)
{
  g_autoptr (GstBuffer) packed = noise (HD, 1);
  g_autoptr (GstBuffer) padded =
      with_layout (HD, packed, 2048 * 1632, (gsize[]){ 0, 2048 * 1088 }, 2048);

  expect_same_outputs (HD, packed, padded);
}

static void
planes_may_be_in_separate_memories (void)
{
  g_autoptr (GstBuffer) packed = noise (SMALL, 1);
  g_autoptr (GstBuffer) split = gst_buffer_append (
      gst_buffer_copy_region (packed, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, 64 * 48),
      gst_buffer_copy_region (
          packed, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 64 * 48, 64 * 24));

  gst_buffer_add_video_meta (split, 0, GST_VIDEO_FORMAT_NV12, 64, 48);
  expect_same_outputs (SMALL, packed, split);
}

static void
a_crop_meta_selects_the_picture_and_ends_there (void)
{
  const gchar *caps = RAW ("NV12", 40, 30);
  g_autoptr (GstBuffer) whole = noise (SMALL, 1);
  g_autoptr (GstBuffer) part = noise (caps, 2);
  guint8 row[40];

  /* As videocrop cuts at 7,5: chroma starts at the sample that has that pixel. */
  for (gint y = 0; y < 30 + 15; y++) {
    gst_buffer_extract (
        whole, y < 30 ? (5 + y) * 64 + 7 : (48 + 2 + y - 30) * 64 + 6, row, sizeof row);
    gst_buffer_fill (part, y * sizeof row, row, sizeof row);
  }
  gst_buffer_add_video_meta (whole, 0, GST_VIDEO_FORMAT_NV12, 64, 48);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (whole);
  crop->x = 7;
  crop->y = 5;
  crop->width = 40;
  crop->height = 30;

  expect_same_outputs (caps, part, whole);
  for (const gchar *const *element = every_element; *element; element++) {
    g_autoptr (GstBuffer) output = process_once (*element, caps, whole);

    g_assert_null (gst_buffer_get_video_crop_meta (output));
  }
}

static void
input_is_never_modified (void)
{
  g_autoptr (GstBuffer) input = noise (SMALL, 1);
  g_autoptr (GstBuffer) original = noise (SMALL, 1);

  for (const gchar *const *element = every_element; *element; element++) {
    gst_buffer_unref (process_once (*element, SMALL, input));
    g_assert_true (same_picture (SMALL, input, original));
    g_assert_null (gst_buffer_get_custom_meta (input, "GstCudaVisionMeta"));
  }
}

static void
metadata_passes_through (void)
{
  g_autoptr (Rig) rig = rig_new (CHAIN, SMALL, NULL);
  g_autoptr (GstBuffer) input = noise (SMALL, 1);

  GST_BUFFER_PTS (input) = 5 * GST_SECOND;
  GST_BUFFER_DURATION (input) = 40 * GST_MSECOND;
  GST_BUFFER_OFFSET (input) = 125;
  GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_GAP);
  gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 3, 4);

  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstVideoRegionOfInterestMeta *face = gst_buffer_get_video_region_of_interest_meta (output);
  g_assert_cmpuint (GST_BUFFER_PTS (output), ==, 5 * GST_SECOND);
  g_assert_cmpuint (GST_BUFFER_DURATION (output), ==, 40 * GST_MSECOND);
  g_assert_cmpuint (GST_BUFFER_OFFSET (output), ==, 125);
  g_assert_true (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_MARKER));
  g_assert_true (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_GAP));
  g_assert_true (face && face->x == 1 && face->y == 2 && face->w == 3 && face->h == 4);
  g_assert_cmpuint (gst_buffer_get_n_meta (output, GST_VIDEO_META_API_TYPE), ==, 1);
}

static void
colour_metas_end_where_the_colours_change (void)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_COLORSPACE_STR, NULL };
  g_autoptr (GstBuffer) input = noise (SMALL, 1);

  if (!gst_meta_get_info ("PaletteMeta"))
    gst_meta_register_custom ("PaletteMeta", tags, NULL, NULL, NULL);
  gst_buffer_add_custom_meta (input, "PaletteMeta");

  g_autoptr (GstBuffer) filtered = process_once ("cudamedian @", SMALL, input);
  g_autoptr (GstBuffer) converted = process_once ("cudanv12convert @", SMALL, input);
  g_assert_nonnull (gst_buffer_get_custom_meta (filtered, "PaletteMeta"));
  g_assert_null (gst_buffer_get_custom_meta (converted, "PaletteMeta"));
}

static void
upstream_is_offered_video_meta_but_not_cropping (void)
{
  g_autoptr (Rig) rig = rig_new ("cudastats @", SMALL, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  gst_harness_add_propose_allocation_meta (rig->harness, GST_VIDEO_CROP_META_API_TYPE, NULL);
  gst_pad_push_event (rig->harness->sinkpad, gst_event_new_reconfigure ());
  g_assert_true (gst_pad_peer_query (rig->harness->srcpad, query));
  g_assert_true (gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  g_assert_false (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL));
  g_assert_cmpuint (gst_query_get_n_allocation_pools (query), ==, 1);
}

static void
an_unchanged_picture_is_not_copied (void)
{
  g_autoptr (GstBuffer) source = noise (SMALL, 1);
  g_autoptr (GstBuffer) input = process_once ("cudamedian @", SMALL, source);
  g_autoptr (GstBuffer) output = process_once (
      "cudastats @ ! cudanv12convert @ ! capsfilter caps=video/x-raw,format=NV12", SMALL, input);
  g_autoptr (GstBuffer) measured = process_once ("cudastats @", SMALL, input);

  g_assert_true (gst_buffer_peek_memory (measured, 0) == gst_buffer_peek_memory (input, 0));
  g_assert_true (same_picture (SMALL, input, output));
}

static void
expect_refused (GstBuffer *buffer, const gchar *message)
{
  for (const gchar *const *element = every_element; *element; element++) {
    g_autoptr (Rig) rig = rig_new (*element, SMALL, NULL);

    g_assert_cmpint (gst_harness_push (rig->harness, gst_buffer_ref (buffer)), ==, GST_FLOW_ERROR);
    rig_expect (rig, GST_MESSAGE_ERROR, message);
    g_assert_cmpuint (gst_harness_buffers_received (rig->harness), ==, 0);
  }
}

static void
a_short_buffer_is_an_error (void)
{
  g_autoptr (GstBuffer) empty = gst_buffer_new ();
  g_autoptr (GstBuffer) buffer = noise (SMALL, 1);

  expect_refused (empty, "0 bytes is too short");
  gst_buffer_set_size (buffer, 4607);
  expect_refused (buffer, "4607 bytes is too short for a NV12 frame of 64x48");
  gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_NV12, 64, 48);
  expect_refused (buffer, "4607 bytes is too short");
}

static void
a_meta_that_contradicts_the_caps_is_an_error (void)
{
  g_autoptr (GstBuffer) buffer = noise (SMALL, 1);

  gst_buffer_add_video_meta (buffer, 0, GST_VIDEO_FORMAT_I420, 64, 48);
  expect_refused (buffer, "holds I420 64x48, but its caps say NV12 64x48");
}

static void
only_gpu_frames_have_a_device_pointer (void)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (SMALL);
  g_autoptr (GstBuffer) input = noise (SMALL, 1);
  g_autoptr (GstBuffer) output = process_once ("cudamedian @", SMALL, input);
  GstCudaVisionFrame *frame = gst_cuda_vision_frame_acquire (output, caps);

  g_assert_null (gst_cuda_vision_frame_acquire (input, caps));
  g_assert_cmpint (frame != NULL, ==, g_str_equal (backend, "cuda"));
  gst_cuda_vision_frame_release (frame);
}

/* As shmsink does. The log's line for the download lists the elements. */
static void
a_locked_element_can_map_a_frame_while_transfers_are_logged (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamedian @ name=it", SMALL, NULL);
  g_autoptr (GstBuffer) input = noise (SMALL, 1);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  guint8 sample;

  gst_debug_set_threshold_for_name ("cudamedian", GST_LEVEL_DEBUG);
  GST_OBJECT_LOCK (rig->element);
  g_assert_cmpuint (gst_buffer_extract (output, 0, &sample, 1), ==, 1);
  GST_OBJECT_UNLOCK (rig->element);
  gst_debug_unset_threshold_for_name ("cudamedian");
}

void
add_buffer_tests (void)
{
  ADD_TEST (decoder_padding_is_not_picture);
  ADD_TEST (planes_may_be_in_separate_memories);
  ADD_TEST (a_crop_meta_selects_the_picture_and_ends_there);
  ADD_TEST (input_is_never_modified);
  ADD_GPU_TEST (a_locked_element_can_map_a_frame_while_transfers_are_logged);
  ADD_TEST (metadata_passes_through);
  ADD_TEST (colour_metas_end_where_the_colours_change);
  ADD_TEST (upstream_is_offered_video_meta_but_not_cropping);
  ADD_TEST (an_unchanged_picture_is_not_copied);
  ADD_TEST (a_short_buffer_is_an_error);
  ADD_TEST (a_meta_that_contradicts_the_caps_is_an_error);
  ADD_TEST (only_gpu_frames_have_a_device_pointer);
}
