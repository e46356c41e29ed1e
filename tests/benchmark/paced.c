/* Cameras that deliver 30 frames a second, first to their decoders alone and then to the chain. */
#include <math.h>
#include <sys/resource.h>

#include "benchmark.h"

#define PERIOD 33333 /* Microseconds between frames. */

typedef struct {
  Stream *stream;
  gint head_start, frames, late;
  gint64 first_due, decoded;
  GArray *delays; /* From the decoder to the sink, in microseconds. */
  GThread *thread;
} Camera;

typedef struct {
  gdouble cores;
  gint frames, late, median, percentile_99;
} Outcome;

static GstPadProbeReturn
leave_decoder (GstPad *pad, GstPadProbeInfo *info, gpointer camera)
{
  ((Camera *) camera)->decoded = g_get_monotonic_time ();
  return GST_PAD_PROBE_OK;
}

/* After the stream's own probe, which has waited for the frame. */
static GstPadProbeReturn
reach_sink (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Camera *camera = data;
  const gint delay = (gint) (g_get_monotonic_time () - camera->decoded);

  g_array_append_val (camera->delays, delay);
  return GST_PAD_PROBE_OK;
}

static void
watch (Camera *camera, const gchar *name, const gchar *pad_name, GstPadProbeCallback callback)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (camera->stream->pipeline), name);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, callback, camera, NULL);
}

/* Otherwise all cameras would send their key frames at once. */
static gpointer
warm_up (gpointer data)
{
  Camera *camera = data;

  while (g_atomic_int_get (&camera->stream->arrived) < WARM_UP + camera->head_start)
    stream_push (camera->stream);
  return NULL;
}

/* A frame is late if the next one is due before it is through. */
static gpointer
deliver (gpointer data)
{
  Camera *camera = data;
  gint64 due = camera->first_due;

  for (gint i = 0; i < camera->frames; i++) {
    const gint64 early = due - g_get_monotonic_time ();

    if (early > 0)
      g_usleep (early);
    stream_push (camera->stream);
    due += PERIOD;
    camera->late += g_get_monotonic_time () > due;
  }
  return NULL;
}

static void
run_all (Camera *cameras, gint count, GThreadFunc function)
{
  for (gint i = 0; i < count; i++)
    cameras[i].thread = g_thread_new ("camera", function, &cameras[i]);
  for (gint i = 0; i < count; i++)
    g_thread_join (cameras[i].thread);
  device.finish ();
}

static gdouble
host_microseconds (void)
{
  struct rusage used;

  getrusage (RUSAGE_SELF, &used);
  return 1e6 * (gdouble) (used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
      (gdouble) (used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

static gint
compare_delays (gconstpointer a, gconstpointer b)
{
  return *(const gint *) a - *(const gint *) b;
}

static Outcome
run_cameras (const Feed *clip, gint count, gdouble seconds, gboolean with_chain, gboolean waits)
{
  g_autofree Camera *cameras = g_new0 (Camera, count);
  g_autoptr (GArray) delays = g_array_new (FALSE, FALSE, sizeof (gint));
  const gint frames = MAX ((gint) lrint (30 * seconds), (gint) MIN (clip->buffers->len, 8));
  Outcome outcome = { .frames = count * frames };

  for (gint i = 0; i < count; i++)
    cameras[i] = (Camera){ stream_new_decoding (clip, with_chain), i % (gint) clip->buffers->len,
      frames, .delays = g_array_sized_new (FALSE, FALSE, sizeof (gint), 2 * frames) };
  run_all (cameras, count, warm_up);

  /* The threads have a few periods to start. */
  const gint64 start = g_get_monotonic_time () + 3 * PERIOD;
  for (gint i = 0; i < count; i++) {
    cameras[i].first_due = start + i * PERIOD / count;
    cameras[i].stream->waits = waits;
    watch (&cameras[i], "decoder", "src", leave_decoder);
    watch (&cameras[i], "sink", "sink", reach_sink);
  }

  const gdouble before = host_microseconds ();
  run_all (cameras, count, deliver);
  outcome.cores = (host_microseconds () - before) / (frames * PERIOD);

  for (Camera *camera = cameras; camera < cameras + count; camera++) {
    stream_free (camera->stream);
    outcome.late += camera->late;
    g_array_append_vals (delays, camera->delays->data, camera->delays->len);
    g_array_unref (camera->delays);
  }
  if (!delays->len)
    fail ("No frame reached a sink");
  g_array_sort (delays, compare_delays);
  outcome.median = g_array_index (delays, gint, delays->len / 2);
  outcome.percentile_99 = g_array_index (delays, gint, (gsize) delays->len * 99 / 100);
  return outcome;
}

void
case_host_cores (void)
{
  g_autoptr (Feed) clip = feed_read_clip (options.clip);
  const gint count = options.streams ? options.streams : 64;

  report_clip (clip, count);
  report ("baseline", G_TYPE_DOUBLE,
      run_cameras (clip, count, 4 * options.seconds, FALSE, FALSE).cores, NULL);
  report ("cores", G_TYPE_DOUBLE, run_cameras (clip, count, 4 * options.seconds, TRUE, FALSE).cores,
      NULL);
}

void
case_latency (void)
{
  g_autoptr (Feed) clip = feed_read_clip (options.clip);
  const gint count = options.streams ? options.streams : 140;
  const gdouble seconds = 60 * options.seconds;

  report_clip (clip, count);

  const Outcome alone = run_cameras (clip, count, seconds, FALSE, FALSE),
                ours = run_cameras (clip, count, seconds, TRUE, TRUE);
  report ("seconds", G_TYPE_DOUBLE, seconds, "frames", G_TYPE_INT, ours.frames, "baseline",
      G_TYPE_INT, alone.late, "late", G_TYPE_INT, ours.late, "median_us", G_TYPE_INT, ours.median,
      "percentile_99_us", G_TYPE_INT, ours.percentile_99, NULL);
}
