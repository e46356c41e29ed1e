/* Each case reports our `rate` and its `baseline` in frames per second, or memory in MB. */
#include <math.h>

#include "benchmark.h"

#define CACHES 4 /* Inputs and outputs rotate through this many times the L2 cache's size. */

static gint
count_arrived (gpointer stream)
{
  return g_atomic_int_get (&((Stream *) stream)->arrived);
}

gdouble
rate_of_all (Stream **streams, gint count, gdouble seconds)
{
  return frames_per_second (
      &(Work){ (void (*) (gpointer)) stream_push, count_arrived, (gpointer *) streams, count },
      seconds);
}

/* A device frame is uploaded the first time that it is used. */
static gint
warm_up_raw (Stream *stream)
{
  const gint frames = MAX (WARM_UP, (gint) stream->feed->buffers->len);

  stream_reach (stream, frames);
  return frames;
}

static gdouble
rate_of_raw (Stream *stream)
{
  stream->rotation = CACHES * device.cache_size;
  warm_up_raw (stream);
  return rate_of_all (&stream, 1, options.seconds);
}

gdouble
used_megabytes (void)
{
  return (gdouble) device.used_memory () / 1e6;
}

static void
report_size (const Feed *feed)
{
  gint width = 0, height = 0;

  gst_structure_get (gst_caps_get_structure (feed->caps, 0), "width", G_TYPE_INT, &width, "height",
      G_TYPE_INT, &height, NULL);
  report ("width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
}

static Stream *
start_decoding (const Feed *clip, gboolean with_chain)
{
  Stream *stream = stream_new_decoding (clip, with_chain);

  stream_reach (stream, WARM_UP);
  return stream;
}

static gdouble
rate_of_decoding (const Feed *clip, gint count, gboolean with_chain, gdouble *megabytes)
{
  g_autoptr (GPtrArray) streams = g_ptr_array_new_with_free_func ((GDestroyNotify) stream_free);

  for (gint i = 0; i < count; i++)
    g_ptr_array_add (streams, start_decoding (clip, with_chain));

  /* Each stream has only a share of the frames, and a clip's frames differ in cost. */
  const gdouble rate = rate_of_all ((Stream **) streams->pdata, count, 2 * options.seconds);
  *megabytes = used_megabytes ();
  return rate;
}

void
report_clip (const Feed *clip, gint streams)
{
  g_autofree gchar *name = g_path_get_basename (options.clip);
  gdouble bytes = 0;

  for (guint i = 0; i < clip->buffers->len; i++)
    bytes += (gdouble) gst_buffer_get_size (clip->buffers->pdata[i]);
  report_size (clip);
  report ("clip", G_TYPE_STRING, name, "bytes_per_frame", G_TYPE_DOUBLE, bytes / clip->buffers->len,
      "streams", G_TYPE_INT, streams, NULL);
}

void
case_streams (void)
{
  g_autoptr (Feed) clip = feed_read_clip (options.clip);
  const gint count = options.streams ? options.streams : 16;
  gdouble alone, with_chains;

  report_clip (clip, count);
  report ("baseline", G_TYPE_DOUBLE, rate_of_decoding (clip, count, FALSE, &alone), NULL);
  report ("rate", G_TYPE_DOUBLE, rate_of_decoding (clip, count, TRUE, &with_chains), NULL);
  report ("chain_mb", G_TYPE_DOUBLE, (with_chains - alone) / count, NULL);
}

static Stream *
start_on_device (Feed *feed, const gchar *description)
{
  Stream *stream = stream_new (feed, "%s", description);

  g_ptr_array_set_size (feed->buffers, 0);
  feed_draw (feed, stream->pad, CACHES * device.cache_size);
  return stream;
}

/* The baseline is the source and the sink with nothing to do between them. */
void
case_device_frames (void)
{
  g_autoptr (Feed) feed = feed_new_raw (device.caps, 1920, 1080);
  g_autoptr (Stream) chain = start_on_device (feed, options.chain);
  g_autoptr (Stream) empty = stream_new (feed, "identity");

  report_size (feed);
  report ("rate", G_TYPE_DOUBLE, rate_of_raw (chain), NULL);
  report ("baseline", G_TYPE_DOUBLE, rate_of_all (&empty, 1, options.seconds / 10), NULL);
}

typedef struct {
  gsize up, down;
  gint count;
} Copies;

static void
copy_once (gpointer data)
{
  Copies *copies = data;

  device.copy (copies->up, copies->down);
  copies->count++;
}

static gint
count_copies (gpointer copies)
{
  return ((Copies *) copies)->count;
}

void
case_round_trip (void)
{
  g_autoptr (Feed) feed = feed_new_raw ("video/x-raw", 3840, 2160);
  g_autoptr (Stream) stream = stream_new (feed, "%s", options.chain);

  feed_draw (feed, stream->pad, 0);
  feed->rewritten = stream->downloads = TRUE;
  report_size (feed);
  report ("rate", G_TYPE_DOUBLE, rate_of_raw (stream), NULL);

  Copies copies = { gst_buffer_get_size (feed->buffers->pdata[0]), stream->downloaded_size, 0 };
  const Work work = { copy_once, count_copies, (gpointer[]){ &copies }, 1 };
  copy_once (&copies);
  report ("baseline", G_TYPE_DOUBLE, frames_per_second (&work, options.seconds), "bytes_up",
      G_TYPE_UINT64, (guint64) copies.up, "bytes_down", G_TYPE_UINT64, (guint64) copies.down, NULL);
}

/* Each converter gets frames from its own pool, and so on its own CUDA stream. */
static gdouble
rate_of_converting (Feed *feed, const gchar *converter)
{
  g_autofree gchar *description = g_strdup_printf ("%s ! %s,format=RGB", converter, device.caps);
  g_autoptr (Stream) stream = start_on_device (feed, description);

  return rate_of_raw (stream);
}

/* The baseline is null where this GStreamer has no converter that loads. */
void
case_conversion (void)
{
  g_autoptr (Feed) feed = feed_new_raw (device.caps, 3840, 2160);
  g_autoptr (GstElementFactory) peer = gst_element_factory_find (device.converter);

  report_size (feed);
  report ("rate", G_TYPE_DOUBLE, rate_of_converting (feed, "cudanv12convert"), NULL);
  report (
      "baseline", G_TYPE_DOUBLE, peer ? rate_of_converting (feed, device.converter) : NAN, NULL);
}

static gdouble
megabytes_decoding (const Feed *clip, gboolean with_chain)
{
  g_autoptr (Stream) stream = start_decoding (clip, with_chain);

  stream_reach (stream, 4 * WARM_UP);
  return used_megabytes ();
}

/* The first chain of a process, which also pays for loading the kernels. Then the long run, from
 * device frames, because one decoder would take minutes over it. */
void
case_memory (void)
{
  g_autoptr (Feed) clip = feed_read_clip (options.clip);
  const gdouble empty = used_megabytes (), alone = megabytes_decoding (clip, FALSE);

  report_size (clip);
  report ("decoder_mb", G_TYPE_DOUBLE, alone - empty, "chain_mb", G_TYPE_DOUBLE,
      megabytes_decoding (clip, TRUE) - alone, NULL);

  g_autoptr (Feed) feed = feed_new_raw (device.caps, 1920, 1080);
  g_autoptr (Stream) stream = start_on_device (feed, options.chain);
  const gint early = warm_up_raw (stream);
  report ("early_mb", G_TYPE_DOUBLE, used_megabytes (), NULL);
  stream_reach (stream, early + options.frames);
  report ("late_mb", G_TYPE_DOUBLE, used_megabytes (), "frames", G_TYPE_INT, options.frames, NULL);
}
