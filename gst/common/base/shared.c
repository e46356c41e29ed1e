#include "common/base/shared.h"

#include "common/support/element.h"

void
gst_cuda_vision_install_roi (gpointer klass, gsize offset)
{
  gst_cuda_vision_install_parsed (klass, offset + offsetof (GstCudaVisionShared, roi),
      gst_cuda_vision_parse_roi,
      g_param_spec_string ("roi", "Region of interest",
          "\"x,y,width,height\" of the part to treat as the whole image (default: the whole frame)",
          NULL, GST_CUDA_VISION_LIVE));
}

void
gst_cuda_vision_install_bit_depth (gpointer klass, gsize offset)
{
  gst_cuda_vision_install (klass, offset,
      g_param_spec_int ("bit-depth", "Bit depth", "The significant, low-aligned bits of GRAY16_LE",
          8, 16, 16, GST_CUDA_VISION_CONTROLLABLE));
}

gboolean
gst_cuda_vision_check_odd_size (gint size, GError **error)
{
  return size % 2 || GST_CUDA_VISION_REFUSE (error, "size: %d is even; it must be odd", size);
}

gboolean
gst_cuda_vision_report (gpointer element, GError **error)
{
  if (!*error)
    return TRUE;
  GST_CUDA_VISION_POST (element, ERROR, *error);
  g_clear_error (error);
  return FALSE;
}

void
gst_cuda_vision_shared_init (
    GstCudaVisionShared *self, gpointer element, GstCudaVisionConfigureFunc configure)
{
  self->element = element;
  self->settings = gst_cuda_vision_settings_attach (element, configure);
}

void
gst_cuda_vision_shared_stop (GstCudaVisionShared *self)
{
  GError *error = NULL;

  gst_cuda_vision_results_stop (&self->results, &error);
  gst_cuda_vision_backend_stop (&self->backend, self->element);
  gst_cuda_vision_settings_stop (self->settings);
  self->downstream = (GstCudaVisionDownstream){ 0 };
  self->regretted = FALSE;
  self->depth_check = (GstCudaVisionDepthCheck){ 0 };
  gst_cuda_vision_report (self->element, &error);
}

gboolean
gst_cuda_vision_shared_start (GstCudaVisionShared *self)
{
  GError *error = NULL;

  /* The results come last, so that a start that fails does not truncate their file. */
  if (gst_cuda_vision_settings_start (self->settings, &error) &&
      gst_cuda_vision_backend_start (&self->backend, self->element, &error) &&
      gst_cuda_vision_results_start (&self->results, &error))
    return TRUE;
  gst_cuda_vision_shared_stop (self);
  return gst_cuda_vision_report (self->element, &error);
}

void
gst_cuda_vision_shared_finish (GstCudaVisionShared *self)
{
  GError *error = NULL;

  gst_cuda_vision_device_finish (self->backend.device, &error);
  gst_cuda_vision_report (self->element, &error);
}

void
gst_cuda_vision_shared_log_caps (GstCudaVisionShared *self, const gchar *side, const GstCaps *caps)
{
  const gchar *memory = gst_cuda_vision_caps_are_cuda (caps) ? "CUDA memory"
      : self->backend.device->runner.cuda
      ? "plain caps, under which a frame stays on the GPU until the CPU maps it"
      : "system memory";
  GstVideoInfo info;

  if (gst_cuda_vision_info_from_caps (&info, caps))
    GST_CUDA_VISION_LOG (INFO, self->element, "%s: %s %dx%d, %s", side,
        gst_structure_get_string (gst_caps_get_structure (caps, 0), "format"), info.width,
        info.height, memory);
}

gboolean
gst_cuda_vision_shared_decide_allocation (
    GstCudaVisionShared *self, GstPad *src_pad, GstQuery *query)
{
  GError *error = NULL;
  g_autoptr (GstBufferPool) pool = NULL;
  GstCaps *caps;

  if (gst_cuda_vision_decide_allocation (
          &self->downstream, src_pad, self->backend.device, query, &error)) {
    gst_query_parse_allocation (query, &caps, NULL);
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
    gst_cuda_vision_shared_log_caps (self, "Output", caps);
    GST_CUDA_VISION_LOG (INFO, self->element,
        "Output pool: %" GST_PTR_FORMAT ". Downstream holds %u buffers, and %s GstVideoMeta", pool,
        self->downstream.held_buffers,
        self->downstream.reads_video_meta ? "reads" : "does not read");
  }
  return gst_cuda_vision_report (self->element, &error);
}

gboolean
gst_cuda_vision_shared_propose_allocation (
    GstCudaVisionShared *self, GstPad *sink_pad, GstQuery *query, guint held_buffers)
{
  GError *error = NULL;
  GstCaps *caps;

  /* The producer waits for this answer, so it negotiates again before its first frame. Only once:
   * it may have no choice. */
  gst_query_parse_allocation (query, &caps, NULL);
  const gboolean regrets = caps && gst_cuda_vision_regrets_input (sink_pad, caps);
  if (regrets && !self->regretted)
    gst_pad_push_event (sink_pad, gst_event_new_reconfigure ());
  self->regretted = regrets;

  gst_cuda_vision_propose_allocation (self->backend.device, query, held_buffers, &error);
  return gst_cuda_vision_report (self->element, &error);
}

GstCaps *
gst_cuda_vision_shared_caps (GstCudaVisionShared *self, const GstCaps *caps)
{
  return gst_cuda_vision_caps_any_memory (
      caps, gst_cuda_vision_backend_allows_cuda (&self->backend, self->element));
}

void
gst_cuda_vision_shared_finish_query (
    GstCudaVisionShared *self, GstQuery *query, GstPad *sink_pad, GstPad *src_pad)
{
  GstCaps *caps = NULL;
  gboolean accepted = TRUE;

  /* While a pipeline is being built, its links must allow all that it may come to need. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && gst_pad_is_active (sink_pad))
    gst_cuda_vision_narrow_input (sink_pad, query);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    gst_query_parse_caps_result (query, &caps);
  else if (GST_QUERY_TYPE (query) == GST_QUERY_ACCEPT_CAPS)
    gst_query_parse_accept_caps_result (query, &accepted);
  if (!accepted || (caps && gst_caps_is_empty (caps))) {
    gst_cuda_vision_backend_explain (&self->backend, self->element, src_pad);
    gst_cuda_vision_backend_explain (&self->backend, self->element, sink_pad);
  }
}

gboolean
gst_cuda_vision_shared_begin_frame (
    GstCudaVisionShared *self, const GstSegment *segment, GstBuffer *buffer, GError **error)
{
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_stream_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;

  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (self->element), time);
  return gst_cuda_vision_device_follow (self->backend.device, buffer, error);
}
