/* From a frame and its partner to the output and the result. */
#include "comparison/aggregator_parts.h"

/* A demuxer links its pads only once it runs, which may be after the other input's first frame. */
#define LINKING_TIME (5 * G_TIME_SPAN_SECOND)

enum {
  INPUT,
  REFERENCE,
  OUTPUT,
  N_FRAMES
};

static bool
measure (GstCudaVisionAggregator *self, const GstCudaVisionAccess *frames, CuvImage images[2],
    GstStructure *result)
{
  CuvRunner *runner = &self->shared.backend.device->runner;
  const GstVideoInfo *const infos[] = { frames[INPUT].info, frames[REFERENCE].info };

  self->measured_info = self->info;
  return (!frames[REFERENCE].buffer ||
             gst_cuda_vision_adapt (&self->adapter, runner, infos, &self->region, self->bit_depth,
                 images, &self->measured_info)) &&
      CLASS (self)->measure (self, runner, &images[0], &images[1], result);
}

/* Fills `result` and writes the output, each if it is given. */
static bool
work (GstCudaVisionAggregator *self, const GstCudaVisionAccess *frames, gboolean draws,
    GstStructure *result)
{
  CuvRunner *runner = &self->shared.backend.device->runner;
  const CuvImage a = gst_cuda_vision_planes (&frames[INPUT].frame, &self->region, self->bit_depth);
  CuvImage b = { 0 };

  if (frames[REFERENCE].buffer)
    b = gst_cuda_vision_planes (&frames[REFERENCE].frame, &self->region, self->bit_depth);
  else if ((result || draws) &&
      !gst_cuda_vision_still_planes (
          runner, &self->still_cache, self->still, &self->info, self->bit_depth, &self->region, &b))
    return false;
  if (!gst_cuda_vision_check_depth (
          &self->shared.depth_check, GST_ELEMENT (self), runner, &self->info, &a) ||
      (frames[REFERENCE].buffer &&
          !gst_cuda_vision_check_depth (
              &self->reference_check, GST_ELEMENT (self), runner, &self->info, &b)))
    return false;
  /* The copy goes first, so that the wait for the results covers it. */
  if (frames[OUTPUT].buffer &&
      !gst_cuda_vision_fill_around (
          runner, &frames[INPUT].frame, &frames[OUTPUT].frame, draws ? &self->region : NULL))
    return false;
  if (result && !measure (self, frames, (CuvImage[]){ a, b }, result))
    return false;
  if (!draws)
    return true;

  const CuvImage dst =
      gst_cuda_vision_planes (&frames[OUTPUT].frame, &self->region, self->bit_depth);
  return CLASS (self)->process (self, runner, &a, &b, &dst);
}

static GstFlowReturn
new_output (GstCudaVisionAggregator *self, GstBuffer *in, GstBuffer **out, GError **error)
{
  g_autoptr (GstBufferPool) pool = gst_aggregator_get_buffer_pool (&self->parent);
  const GstFlowReturn flow = gst_buffer_pool_set_active (pool, TRUE)
      ? gst_buffer_pool_acquire_buffer (pool, out, NULL)
      : GST_FLOW_ERROR;

  if (flow == GST_FLOW_OK) {
    gst_buffer_copy_into (*out, in, GST_BUFFER_COPY_METADATA, 0, -1);
    gst_cuda_vision_drop_crop (*out, in, &self->stream.info);
  } else if (flow == GST_FLOW_ERROR) {
    gst_cuda_vision_device_fail_allocation (self->shared.backend.device, &self->stream.info, error);
  }
  return flow;
}

static gboolean
can_forward (GstCudaVisionAggregator *self, GstBuffer *buffer)
{
  return gst_cuda_vision_can_forward (
      &self->shared.downstream, self->shared.backend.device, buffer, &self->stream.info);
}

/* Replaces *buffer by the output. Returns GST_FLOW_ERROR only with an error set. */
static GstFlowReturn
make_output (GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean draws,
    GstStructure *result, GError **error)
{
  GstCudaVisionDevice *device = self->shared.backend.device;
  GstBuffer **partner = (result || draws) && !self->still ? &self->reference.frames.buffer : NULL;
  const GstVideoInfo *partner_info = &self->reference.frames.info;
  g_autoptr (GstBuffer) out = NULL;

  if (!result && !draws && can_forward (self, *buffer))
    return GST_FLOW_OK;
  if (!gst_cuda_vision_device_stage (device, &self->stream.info, buffer, error) ||
      (partner && !gst_cuda_vision_device_stage (device, partner_info, partner, error)))
    return GST_FLOW_ERROR;

  const GstFlowReturn flow =
      draws || !can_forward (self, *buffer) ? new_output (self, *buffer, &out, error) : GST_FLOW_OK;
  if (flow != GST_FLOW_OK)
    return flow;

  GstCudaVisionAccess frames[N_FRAMES] = {
    [INPUT] = { .buffer = *buffer, &self->stream.info, GST_MAP_READ },
    [REFERENCE] = { .buffer = partner ? *partner : NULL, partner_info, GST_MAP_READ },
    [OUTPUT] = { .buffer = out, &self->stream.info, GST_MAP_WRITE },
  };
  if (!gst_cuda_vision_device_map_all (device, frames, N_FRAMES, error) ||
      !gst_cuda_vision_device_unmap_all (
          device, frames, N_FRAMES, work (self, frames, draws, result), error))
    return GST_FLOW_ERROR;
  if (out)
    gst_buffer_replace (buffer, out);
  return GST_FLOW_OK;
}

static gboolean
check_partner (GstCudaVisionAggregator *self, GError **error)
{
  const GstVideoInfo *a = &self->stream.info, *b = &self->reference.frames.info;
  const gboolean adapts = self->passthrough &&
      gst_cuda_vision_adapts (&self->adapter, GST_CUDA_VISION_ADAPT_FORMAT, a, b);

  return ((a->finfo == b->finfo || adapts) && a->width == b->width && a->height == b->height) ||
      GST_CUDA_VISION_FAIL (error, STREAM, FORMAT,
          "The inputs must have the same format and size, but sink is %s %dx%d and reference is %s %dx%d",
          GST_VIDEO_INFO_NAME (a), a->width, a->height, GST_VIDEO_INFO_NAME (b), b->width,
          b->height);
}

/* A frame that is dropped has been paired first, so the inputs stay in step. */
static GstFlowReturn
handle_frame (GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean paired, GError **error)
{
  GstCudaVisionShared *shared = &self->shared;
  const GstSegment *segment = &self->reference.sink_pad->segment;
  g_autoptr (GstStructure) result = NULL;

  if (gst_cuda_vision_is_gap (*buffer))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  if (!gst_cuda_vision_qos_admit (&self->qos, shared->element, segment, buffer)) {
    shared->results.frames++;
    self->stream.dropped++;
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  }

  if (paired && !self->still && !check_partner (self, error))
    return GST_FLOW_ERROR;
  if (paired) {
    result = gst_cuda_vision_results_begin (
        &shared->results, shared->element, segment, *buffer, shared->backend.device->runner.cuda);
  } else {
    shared->results.frames++;
    self->stream.unpaired++;
  }

  const GstFlowReturn flow =
      make_output (self, buffer, paired && !self->passthrough, result, error);
  if (flow != GST_FLOW_OK || !result)
    return flow;

  self->stream.measured++;
  gst_cuda_vision_aggregator_add_counts (self, result);
  if (self->stream.content.matcher)
    gst_structure_set (result, "reference-frame", G_TYPE_UINT64, self->stream.content.partner,
        "reference-time", G_TYPE_UINT64, self->stream.content.partner_time, NULL);
  return gst_cuda_vision_results_deliver (
             &shared->results, shared->element, g_steal_pointer (&result), buffer, error)
      ? GST_FLOW_OK
      : GST_FLOW_ERROR;
}

static void
await_link (GstCudaVisionAggregator *self, GError **error)
{
  if (!self->stream.link_deadline)
    self->stream.link_deadline = g_get_monotonic_time () + LINKING_TIME;
  if (!gst_cuda_vision_ref_pad_await_stream (&self->reference, self->stream.link_deadline))
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "There is nothing to compare with: link the pad \"reference\", or set reference-file");
}

static GstCudaVisionVerdict
prepare_frame (GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean timeout, GError **error)
{
  GstCudaVisionRefPad *reference = &self->reference;

  if (gst_cuda_vision_shared_begin_frame (
          &self->shared, &reference->sink_pad->segment, *buffer, error))
    gst_pad_mark_reconfigure (self->parent.srcpad);
  self->stream.has_frame = TRUE;
  if (!*error)
    self->stream.negotiated =
        gst_cuda_vision_check_reference_size (self->still, &self->info, error);
  /* GstAggregator negotiates before it asks again. */
  if (*error || gst_pad_needs_reconfigure (self->parent.srcpad) ||
      !gst_cuda_vision_settings_update (self->shared.settings, FALSE, error))
    return GST_CUDA_VISION_UNDECIDED;

  const gboolean by_content = reference->pairing == GST_CUDA_VISION_PAIRING_CONTENT && !self->still;
  if (!by_content)
    gst_cuda_vision_aggregator_end_matching (self, NULL);

  /* Beside a file, frames on the pad are still taken in step, so that their source is not blocked.
   */
  const GstCudaVisionVerdict verdict = by_content
      ? gst_cuda_vision_aggregator_match (self, buffer, timeout, error)
      : gst_cuda_vision_ref_pad_pair (reference, *buffer, &self->info, timeout);
  const gboolean absent = gst_aggregator_pad_is_eos (reference->pad);

  if (verdict != GST_CUDA_VISION_UNDECIDED || (absent && self->still)) {
    self->stream.link_deadline = 0;
    return self->still ? GST_CUDA_VISION_PAIRED : verdict;
  }
  if (absent && !*error)
    await_link (self, error);
  return verdict;
}

static GstClockTime
get_next_time (GstAggregator *aggregator)
{
  GstCudaVisionRefPad *reference = &SELF (aggregator)->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (reference->sink_pad);

  return buffer ? gst_cuda_vision_ref_pad_deadline (reference, buffer) : GST_CLOCK_TIME_NONE;
}

static GstFlowReturn
finish (GstCudaVisionAggregator *self)
{
  GError *error = NULL;

  if (!self->stream.content.in_tail)
    return GST_FLOW_EOS;
  if (gst_cuda_vision_aggregator_count_tail (self, &error))
    return gst_cuda_vision_report (self, &error) ? GST_AGGREGATOR_FLOW_NEED_DATA : GST_FLOW_ERROR;
  gst_cuda_vision_aggregator_end_stream (self);
  return GST_FLOW_EOS;
}

static GstFlowReturn
aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCudaVisionAggregator *self = SELF (aggregator);
  GstAggregatorPad *pad = self->reference.sink_pad;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_peek_buffer (pad);
  GstFlowReturn flow = GST_AGGREGATOR_FLOW_NEED_DATA;
  GError *error = NULL;

  if (!buffer)
    return gst_aggregator_pad_is_eos (pad) ? finish (self) : flow;
  /* After a timeout we come here even if negotiation has just failed. */
  if (!self->stream.negotiated ||
      (timeout && gst_pad_needs_reconfigure (aggregator->srcpad) &&
          !gst_aggregator_negotiate (aggregator)))
    return GST_FLOW_NOT_NEGOTIATED;

  const GstCudaVisionVerdict verdict = prepare_frame (self, &buffer, timeout, &error);
  if (verdict != GST_CUDA_VISION_UNDECIDED) {
    gst_aggregator_pad_drop_buffer (pad);
    flow = handle_frame (self, &buffer, verdict == GST_CUDA_VISION_PAIRED, &error);
    gst_cuda_vision_ref_pad_release (&self->reference);
  }
  if (!gst_cuda_vision_report (self, &error))
    return GST_FLOW_ERROR;
  if (flow != GST_FLOW_OK)
    return flow;

  self->stream.segment_sent = TRUE;
  flow = gst_aggregator_finish_buffer (aggregator, g_steal_pointer (&buffer));
  if (flow == GST_FLOW_EOS)
    gst_cuda_vision_aggregator_end_stream (self);
  else if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return flow;
}

void
gst_cuda_vision_aggregator_install_frames (GstAggregatorClass *klass)
{
  klass->get_next_time = get_next_time;
  klass->aggregate = aggregate;
}
