#include "benchmark.h"

#define FRAME_DURATION (GST_SECOND / 30)

/* Nothing reads the bus, where the results of every frame would pile up. */
static GstBusSyncReply
keep_first_error (GstBus *bus, GstMessage *message, gpointer data)
{
  Stream *stream = data;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR) {
    g_autoptr (GError) error = NULL;

    gst_message_parse_error (message, &error, NULL);
    gchar *text = g_strdup_printf ("%s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
    if (!g_atomic_pointer_compare_and_exchange (&stream->error, NULL, text))
      g_free (text);
  }
  gst_message_unref (message);
  return GST_BUS_DROP;
}

/* `problem` is the cause unless an element has posted one. */
static void
require (Stream *stream, gboolean ok, const gchar *problem)
{
  const gchar *error = g_atomic_pointer_get (&stream->error);

  if (error || !ok)
    fail ("%s (in %s)", error ? error : problem, stream->description);
}

static void
touch (Stream *stream, GstBuffer *buffer, GstMapFlags access)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  GstMapInfo map;

  require (stream, gst_memory_map (memory, &map, access), "A frame could not be mapped");
  gst_memory_unmap (memory, &map);
}

static GstPadProbeReturn
arrive (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Stream *stream = data;

  if (stream->downloads) {
    touch (stream, info->data, GST_MAP_READ);
    stream->downloaded_size = gst_buffer_get_size (info->data);
  }
  if (stream->waits)
    require (stream, device.await (gst_buffer_peek_memory (info->data, 0)),
        "A frame could not be mapped");
  if (stream->rotation)
    g_queue_push_head (&stream->held, gst_buffer_ref (info->data));
  if (stream->held.length * gst_buffer_get_size (info->data) > stream->rotation)
    gst_buffer_unref (g_queue_pop_tail (&stream->held));
  g_atomic_int_inc (&stream->arrived);
  return GST_PAD_PROBE_OK;
}

static void
set_backend (const GValue *item, gpointer unused)
{
  GObject *element = g_value_get_object (item);

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "backend"))
    gst_util_set_object_arg (element, "backend", device.backend);
}

static void
build (Stream *stream)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *line = g_strconcat (stream->description,
      " ! fakesink name=sink sync=false async=false enable-last-sample=false", NULL);

  stream->pipeline = gst_parse_launch (line, &error);
  require (stream, !error, error ? error->message : NULL);

  GstBin *bin = GST_BIN (stream->pipeline);
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (bin);
  g_autoptr (GstElement) sink = gst_bin_get_by_name (bin, "sink");
  gst_iterator_foreach (elements, set_backend, NULL);
  gst_pad_add_probe (sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, arrive, stream, NULL);
  gst_bus_set_sync_handler (GST_ELEMENT_BUS (bin), keep_first_error, stream, NULL);
  if (device.context)
    gst_element_set_context (stream->pipeline, device.context);
}

/* A bare pad is the source, so that no queue or thread switch is timed with the elements. */
static void
start (Stream *stream)
{
  GstBin *bin = GST_BIN (stream->pipeline);
  g_autoptr (GstElement) named = gst_bin_get_by_name (bin, "first");
  g_autoptr (GstPad) first = named ? gst_element_get_static_pad (named, "sink")
                                   : gst_bin_find_unlinked_pad (bin, GST_PAD_SINK);
  GstSegment segment;

  stream->pad = gst_object_ref_sink (gst_pad_new ("feed", GST_PAD_SRC));
  gst_pad_use_fixed_caps (stream->pad);
  gst_pad_set_active (stream->pad, TRUE);
  require (stream, first && gst_pad_link (stream->pad, first) == GST_PAD_LINK_OK,
      "The first element takes no input");
  require (stream,
      gst_element_set_state (stream->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE,
      "The pipeline did not start");

  gst_segment_init (&segment, GST_FORMAT_TIME);
  require (stream,
      gst_pad_push_event (stream->pad, gst_event_new_stream_start ("feed")) &&
          gst_pad_push_event (stream->pad, gst_event_new_caps (stream->feed->caps)) &&
          gst_pad_push_event (stream->pad, gst_event_new_segment (&segment)),
      "The source's caps were refused");
}

Stream *
stream_new (const Feed *feed, const gchar *format, ...)
{
  Stream *stream = g_new0 (Stream, 1);
  va_list arguments;

  va_start (arguments, format);
  stream->description = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  stream->feed = feed;
  build (stream);
  start (stream);
  return stream;
}

Stream *
stream_new_decoding (const Feed *clip, gboolean with_chain)
{
  return stream_new (clip, "%s name=decoder ! %s%s%s", device.decoder, device.caps,
      with_chain ? " ! " : "", with_chain ? options.chain : "");
}

void
stream_push (Stream *stream)
{
  const GPtrArray *buffers = stream->feed->buffers;
  GstBuffer *next = buffers->pdata[stream->pushed % buffers->len];

  if (stream->feed->rewritten)
    touch (stream, next, GST_MAP_WRITE);

  GstBuffer *buffer = gst_buffer_copy (next); /* Shares the memory. */
  GST_BUFFER_PTS (buffer) = GST_BUFFER_DTS (buffer) = stream->pushed++ * FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = FRAME_DURATION;

  const GstFlowReturn flow = gst_pad_push (stream->pad, buffer);
  require (stream, flow == GST_FLOW_OK, gst_flow_get_name (flow));
}

void
stream_reach (Stream *stream, gint frames)
{
  while (g_atomic_int_get (&stream->arrived) < frames)
    stream_push (stream);
  device.finish ();
}

void
stream_free (Stream *stream)
{
  g_queue_clear_full (&stream->held, (GDestroyNotify) gst_mini_object_unref);
  gst_element_set_state (stream->pipeline, GST_STATE_NULL);
  gst_object_unref (stream->pad);
  gst_object_unref (stream->pipeline);
  g_free (stream->description);
  g_free (stream->error);
  g_free (stream);
}
