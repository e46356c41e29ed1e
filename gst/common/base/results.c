#include "common/base/results.h"

#include <errno.h>

#include "common/base/arrays.h"
#include "common/base/meta.h"
#include "common/support/json.h"
#include "common/support/settings.h"

void
gst_cuda_vision_results_install (gpointer klass, gsize offset)
{
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionResults, post_messages),
      g_param_spec_boolean ("post-messages", "Post messages",
          "Post each result as an element message", TRUE, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionResults, interval),
      g_param_spec_uint64 ("interval", "Interval",
          "Measure one frame in this many nanoseconds (0: every frame)", 0, G_MAXUINT64, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionResults, location),
      g_param_spec_string ("location", "Location",
          "File to write the results to, as one JSON object per line", NULL,
          GST_CUDA_VISION_FIXED));
}

static gboolean
fail_to_write (const GstCudaVisionResults *self, GstResourceError code, GError **error)
{
  const int cause = errno;

  g_set_error (error, GST_RESOURCE_ERROR,
      (gint) (cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : code),
      "location: cannot write \"%s\": %s", self->location, g_strerror (cause));
  return FALSE;
}

gboolean
gst_cuda_vision_results_start (GstCudaVisionResults *self, GError **error)
{
  self->frames = 0;
  self->last_time = GST_CLOCK_TIME_NONE;
  if (!self->location || !*self->location)
    return TRUE;
  return gst_cuda_vision_lines_open (&self->lines, self->location) ||
      fail_to_write (self, GST_RESOURCE_ERROR_OPEN_WRITE, error);
}

gboolean
gst_cuda_vision_results_stop (GstCudaVisionResults *self, GError **error)
{
  return gst_cuda_vision_lines_close (&self->lines) ||
      fail_to_write (self, GST_RESOURCE_ERROR_CLOSE, error);
}

/* Periods follow each other without gaps, so the rate does not drift with the frame rate. Time
 * that does not advance is a seek, and starts them afresh. */
static gboolean
is_due (GstCudaVisionResults *self, GstClockTime time)
{
  const GstClockTime last = self->last_time;

  self->last_time = time;
  if (!self->interval || !GST_CLOCK_TIME_IS_VALID (time) || time <= last)
    self->period_start = time;
  else if (time - self->period_start >= self->interval)
    self->period_start = time - (time - self->period_start) % self->interval;
  else
    return FALSE;
  return TRUE;
}

GstStructure *
gst_cuda_vision_results_begin (GstCudaVisionResults *self, GstElement *element,
    const GstSegment *segment, GstBuffer *buffer, gboolean cuda)
{
  const GstClockTime pts = GST_BUFFER_PTS (buffer);
  const gboolean timed = segment->format == GST_FORMAT_TIME;
  const GstClockTime running_time =
      timed ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, pts) : GST_CLOCK_TIME_NONE;
  const GstClockTime stream_time =
      timed ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, pts) : GST_CLOCK_TIME_NONE;
  const guint64 frame = self->frames++;

  if (!is_due (self, timed ? running_time : pts))
    return NULL;

  g_autofree gchar *name = gst_element_get_name (element);
  /* clang-format off */
  return gst_structure_new (GST_OBJECT_NAME (gst_element_get_factory (element)),
      "element", G_TYPE_STRING, name,
      "frame", G_TYPE_UINT64, frame,
      "timestamp", G_TYPE_UINT64, pts,
      "stream-time", G_TYPE_UINT64, stream_time,
      "running-time", G_TYPE_UINT64, running_time,
      "duration", G_TYPE_UINT64, GST_BUFFER_DURATION (buffer),
      "backend", G_TYPE_STRING, cuda ? "cuda" : "cpu", NULL);
  /* clang-format on */
}

static gboolean
write_line (GstCudaVisionResults *self, const GstStructure *result, GError **error)
{
  g_autofree gchar *json = gst_cuda_vision_to_json (result);

  return gst_cuda_vision_lines_write (&self->lines, json) ||
      fail_to_write (self, GST_RESOURCE_ERROR_WRITE, error);
}

gboolean
gst_cuda_vision_results_deliver (GstCudaVisionResults *self, GstElement *element,
    GstStructure *result, GstBuffer **buffer, GError **error)
{
  g_autoptr (GstStructure) numbers =
      self->lines.file || self->post_messages ? gst_cuda_vision_without_arrays (result) : NULL;
  const gboolean ok = !self->lines.file || write_line (self, numbers, error);

  if (self->post_messages)
    gst_element_post_message (
        element, gst_message_new_element (GST_OBJECT (element), g_steal_pointer (&numbers)));
  *buffer = gst_buffer_make_writable (*buffer);
  gst_cuda_vision_meta_attach (*buffer, result);
  return ok;
}
