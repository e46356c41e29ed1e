/* A tap is a probe in one pipeline, and not a sink and a source in two. So queries and events go
 * their usual way, in order with the frames, and what follows negotiates with what comes before. */
#include "package.h"

/* Enough for the pipeline to work on while the loop does. */
#define MAX_WAITING 2

typedef struct {
  GstCudaVisionTaps *taps;
  gboolean continues;
  GstCaps *caps; /* These two belong to the streaming thread. */
  GstVideoInfo info;

  GCond changed;
  GQueue waiting;
  GstCudaVisionTapped *held; /* The frame that the streaming thread waits for. */
  GstBuffer *passed;
  gboolean flushing, shut;
  gboolean late; /* No batch waits for this source. */
  gboolean in_loop; /* The loop is busy with one of its frames. */
  gboolean live;
  gint ahead; /* Frames that have entered, and that the loop has yet to take. */
} Tap;

struct GstCudaVisionTaps {
  GMutex lock;
  GCond arrived;
  gint64 deadline; /* Of the batch that is being gathered, or 0. */
  gint count;
  Tap taps[];
};

static void
clear_frame (gpointer frame)
{
  gst_clear_buffer (&((GstCudaVisionTapped *) frame)->buffer);
}

void
gst_cuda_vision_tapped_unref (gpointer frame)
{
  g_atomic_rc_box_release_full (frame, clear_frame);
}

GstCudaVisionTaps *
gst_cuda_vision_taps_new (gint count)
{
  GstCudaVisionTaps *self = g_atomic_rc_box_alloc0 (sizeof *self + count * sizeof (Tap));

  g_mutex_init (&self->lock);
  g_cond_init (&self->arrived);
  self->count = count;
  for (gint i = 0; i < count; i++) {
    self->taps[i].taps = self;
    g_cond_init (&self->taps[i].changed);
  }
  return self;
}

static void
clear_taps (gpointer data)
{
  GstCudaVisionTaps *self = data;

  for (Tap *tap = self->taps; tap < self->taps + self->count; tap++) {
    g_queue_clear_full (&tap->waiting, gst_cuda_vision_tapped_unref);
    gst_clear_caps (&tap->caps);
    g_cond_clear (&tap->changed);
  }
  g_cond_clear (&self->arrived);
  g_mutex_clear (&self->lock);
}

void
gst_cuda_vision_taps_unref (gpointer taps)
{
  g_atomic_rc_box_release_full (taps, clear_taps);
}

/* The streaming thread. */

/* Takes the buffer. */
static GstCudaVisionTapped *
new_frame (Tap *tap, GstPad *pad, GstBuffer *buffer)
{
  GstCudaVisionTapped *frame = g_atomic_rc_box_new0 (GstCudaVisionTapped);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (gst_caps_replace (&tap->caps, caps) && !(caps && gst_video_info_from_caps (&tap->info, caps)))
    gst_video_info_init (&tap->info);
  *frame = (GstCudaVisionTapped){ buffer, GST_BUFFER_PTS (buffer), (gint32) (tap - tap->taps->taps),
    tap->info.width, tap->info.height, tap->info.finfo ? tap->info.finfo->name : NULL, tap->info };
  return frame;
}

static gboolean
is_open (const Tap *tap)
{
  return !tap->flushing && !tap->shut;
}

static GstPadProbeReturn
on_entry (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Tap *tap = data;

  g_mutex_lock (&tap->taps->lock);
  tap->ahead++;
  if (tap->live)
    g_cond_signal (&tap->taps->arrived);
  g_mutex_unlock (&tap->taps->lock);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_first_entry (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Tap *tap = data;
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (!gst_pad_peer_query (pad, query))
    return GST_PAD_PROBE_OK;
  gst_query_parse_latency (query, &live, NULL, NULL);
  g_mutex_lock (&tap->taps->lock);
  tap->live = live;
  g_mutex_unlock (&tap->taps->lock);
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Tap *tap = data;
  GMutex *lock = &tap->taps->lock;
  GstCudaVisionTapped *frame = new_frame (tap, pad, g_steal_pointer (&info->data));

  g_mutex_lock (lock);
  while (is_open (tap) && tap->waiting.length >= MAX_WAITING)
    g_cond_wait (&tap->changed, lock);
  if (is_open (tap)) {
    g_queue_push_tail (&tap->waiting, g_atomic_rc_box_acquire (frame));
    tap->held = tap->continues ? frame : NULL;
    tap->late = FALSE;
    g_cond_signal (&tap->taps->arrived);
  }
  while (is_open (tap) && tap->held)
    g_cond_wait (&tap->changed, lock);
  tap->held = NULL;
  info->data = g_steal_pointer (&tap->passed);
  /* The queue before a tap that continues could stop for good on EOS, and refuse the event. */
  if (!info->data && (tap->flushing || (tap->shut && !tap->continues)))
    GST_PAD_PROBE_INFO_FLOW_RETURN (info) = tap->flushing ? GST_FLOW_FLUSHING : GST_FLOW_EOS;
  g_mutex_unlock (lock);

  gst_cuda_vision_tapped_unref (frame);
  return info->data ? GST_PAD_PROBE_OK : GST_PAD_PROBE_HANDLED;
}

/* The stream ends only when the loop is done with the last frame, because it may yet seek. */
static GstPadProbeReturn
on_event (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_EVENT_TYPE (info->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;

  Tap *tap = data;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&tap->taps->lock);

  while (is_open (tap) && (tap->waiting.length || tap->in_loop))
    g_cond_wait (&tap->changed, &tap->taps->lock);
  return tap->flushing ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
on_flush (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Tap *tap = data;

  g_mutex_lock (&tap->taps->lock);
  GQueue stale = tap->waiting;
  g_queue_init (&tap->waiting);
  tap->ahead = 0;
  tap->flushing = GST_EVENT_TYPE (info->data) == GST_EVENT_FLUSH_START;
  g_cond_signal (&tap->changed);
  g_mutex_unlock (&tap->taps->lock);

  g_queue_clear_full (&stale, gst_cuda_vision_tapped_unref);
  return GST_PAD_PROBE_OK;
}

/* The loop reads any pitch, so a frame need not be copied to suit it. */
static GstPadProbeReturn
on_query (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta (info->data, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

void
gst_cuda_vision_taps_attach (
    GstCudaVisionTaps *taps, gint source, GstPad *entry, GstPad *pad, gboolean continues)
{
  Tap *tap = &taps->taps[source];

  tap->continues = continues;
  g_object_set_data_full (G_OBJECT (pad), "cudavision-taps", g_atomic_rc_box_acquire (taps),
      gst_cuda_vision_taps_unref);
  gst_pad_add_probe (entry, GST_PAD_PROBE_TYPE_BUFFER, on_first_entry, tap, NULL);
  gst_pad_add_probe (entry, GST_PAD_PROBE_TYPE_BUFFER, on_entry, tap, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, tap, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_FLUSH, on_flush, tap, NULL);
  if (continues)
    return;
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, on_event, tap, NULL);
  gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, on_query, NULL, NULL);
}

/* The loop. */

/* A file can wait, but a camera with a backlog would fall ever further behind. Then only frames
 * that have entered already are worth waiting for. */
static gboolean
batch_is_ready (GstCudaVisionTaps *self, gint64 now, gint64 timeout)
{
  gboolean any = FALSE, all = TRUE, all_entered = TRUE, backlog = FALSE;

  for (const Tap *tap = self->taps; tap < self->taps + self->count; tap++) {
    any |= tap->waiting.length > 0;
    all &= tap->waiting.length > 0 || tap->late;
    all_entered &= tap->waiting.length > 0 || tap->late || !tap->ahead;
    backlog |= tap->live && tap->waiting.length > 0 && tap->ahead > 1;
  }
  self->deadline = !any ? 0 : self->deadline ? self->deadline : now + timeout;
  return any && (all || (backlog && all_entered) || now >= self->deadline);
}

gint
gst_cuda_vision_taps_take (
    GstCudaVisionTaps *taps, gint64 timeout, gint64 slice, GstCudaVisionTapped **frames)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&taps->lock);
  gint64 now = g_get_monotonic_time ();
  gint count = 0;

  for (Tap *tap = taps->taps; tap < taps->taps + taps->count; tap++) {
    tap->in_loop = FALSE;
    if (!tap->waiting.length)
      g_cond_signal (&tap->changed);
  }
  for (const gint64 end = now + slice; !batch_is_ready (taps, now, timeout);
       now = g_get_monotonic_time ()) {
    if (now >= end)
      return 0;
    g_cond_wait_until (
        &taps->arrived, &taps->lock, taps->deadline ? MIN (taps->deadline, end) : end);
  }

  taps->deadline = 0;
  for (Tap *tap = taps->taps; tap < taps->taps + taps->count; tap++) {
    GstCudaVisionTapped *frame = g_queue_pop_head (&tap->waiting);

    tap->late = !frame || !frame->buffer;
    if (frame) {
      frames[count++] = frame;
      tap->in_loop = TRUE;
      tap->ahead = MAX (tap->ahead - 1, 0);
      g_cond_signal (&tap->changed);
    }
  }
  return count;
}

void
gst_cuda_vision_taps_pass (GstCudaVisionTaps *taps, GstCudaVisionTapped *frame)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&taps->lock);
  Tap *tap = &taps->taps[frame->source];

  if (tap->held == frame && is_open (tap)) {
    tap->held = NULL;
    tap->passed = gst_buffer_ref (frame->buffer);
    g_cond_signal (&tap->changed);
  }
}

void
gst_cuda_vision_taps_shut (GstCudaVisionTaps *taps, gint source)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&taps->lock);

  taps->taps[source].shut = TRUE;
  g_cond_signal (&taps->taps[source].changed);
}

void
gst_cuda_vision_taps_end (GstCudaVisionTaps *taps, gint source)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&taps->lock);
  GstCudaVisionTapped *end = g_atomic_rc_box_new0 (GstCudaVisionTapped);

  end->source = source;
  g_queue_push_tail (&taps->taps[source].waiting, end);
  g_cond_signal (&taps->arrived);
}

/* The start of another stream, as from concat, would undo the end. */
static GstPadProbeReturn
only_end (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  return GST_EVENT_TYPE (info->data) == GST_EVENT_EOS ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
}

static gpointer
send_end (gpointer receiver)
{
  if (GST_IS_PAD (receiver))
    gst_pad_send_event (receiver, gst_event_new_eos ());
  else
    gst_element_send_event (receiver, gst_event_new_eos ());
  gst_object_unref (receiver);
  return NULL;
}

void
gst_cuda_vision_send_end (GstObject *receiver)
{
  if (GST_IS_PAD (receiver))
    gst_pad_add_probe (
        GST_PAD (receiver), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, only_end, NULL, NULL);
  g_thread_unref (g_thread_new ("cudavision-end", send_end, gst_object_ref (receiver)));
}
