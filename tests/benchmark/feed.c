#include "benchmark.h"

#define FEWEST_FRAMES 4

static Feed *
feed_new (void)
{
  Feed *feed = g_new0 (Feed, 1);

  feed->buffers = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  return feed;
}

void
feed_free (Feed *feed)
{
  gst_caps_unref (feed->caps);
  g_ptr_array_unref (feed->buffers);
  g_free (feed);
}

static void
keep_access_unit (GstElement *sink, GstBuffer *buffer, GstPad *pad, Feed *feed)
{
  GstBuffer *unit = gst_buffer_copy_deep (buffer);

  /* In a loop it follows the last one without a break. */
  GST_BUFFER_FLAG_UNSET (unit, GST_BUFFER_FLAG_DISCONT);
  g_ptr_array_add (feed->buffers, unit);
  if (!feed->caps)
    feed->caps = gst_pad_get_current_caps (pad);
}

Feed *
feed_read_clip (const gchar *path)
{
  g_autoptr (GError) error = NULL;

  if (!path)
    fail ("This case needs --clip");

  g_autoptr (GstElement) pipeline =
      gst_parse_launch ("filesrc name=file ! parsebin ! h264parse config-interval=-1"
                        " ! video/x-h264,stream-format=byte-stream,alignment=au"
                        " ! fakesink name=sink signal-handoffs=true",
          &error);
  if (error)
    fail ("%s", error->message);

  g_autoptr (GstElement) file = gst_bin_get_by_name (GST_BIN (pipeline), "file");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  Feed *feed = feed_new ();
  g_object_set (file, "location", path, NULL);
  g_signal_connect (sink, "handoff", G_CALLBACK (keep_access_unit), feed);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, &error, NULL);
  if (error || !feed->caps)
    fail ("No H.264 video could be read from %s: %s", path, error ? error->message : "it is empty");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return feed;
}

/* Slopes with a little noise, since a histogram's time depends on the picture. */
static GstBuffer *
draw_picture (const GstVideoInfo *info)
{
  guint8 *samples = g_malloc (info->size);
  guint32 noise = 1;

  for (gsize i = 0; i < info->size; i++) {
    const gint x = (gint) (i % info->stride[0]), y = (gint) (i / info->stride[0]);

    noise = noise * 1664525 + 1013904223;
    samples[i] = 16 + ABS (x % 800 - 400) / 4 + ABS (y % 600 - 300) / 3 + (noise >> 28);
  }
  return gst_buffer_new_wrapped (samples, info->size);
}

Feed *
feed_new_raw (const gchar *caps, gint width, gint height)
{
  Feed *feed = feed_new ();

  feed->draw = draw_picture;
  feed->caps = gst_caps_from_string (caps);
  gst_caps_set_simple (feed->caps, "format", G_TYPE_STRING, "NV12", "width", G_TYPE_INT,
      width / options.shrink, "height", G_TYPE_INT, height / options.shrink, "framerate",
      GST_TYPE_FRACTION, 30, 1, NULL);
  return feed;
}

void
feed_draw (Feed *feed, GstPad *pad, gsize bytes)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (feed->caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  GstVideoFrame from, to;
  GstVideoInfo info;

  if (gst_pad_peer_query (pad, query) && gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  if (!pool || !gst_video_info_from_caps (&info, feed->caps) ||
      !gst_buffer_pool_set_active (pool, TRUE))
    fail ("The first element offers no usable pool for %s", gst_caps_to_string (feed->caps));

  g_autoptr (GstBuffer) picture = feed->draw (&info);
  while (feed->buffers->len < FEWEST_FRAMES || feed->buffers->len * info.size < bytes) {
    GstBuffer *buffer;

    if (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) != GST_FLOW_OK ||
        !gst_video_frame_map (&from, &info, picture, GST_MAP_READ) ||
        !gst_video_frame_map (&to, &info, buffer, GST_MAP_WRITE) ||
        !gst_video_frame_copy (&to, &from))
      fail ("Frame %u of the source could not be made", feed->buffers->len);
    gst_video_frame_unmap (&to);
    gst_video_frame_unmap (&from);
    g_ptr_array_add (feed->buffers, buffer);
  }
  gst_buffer_pool_set_active (pool, FALSE);
}
