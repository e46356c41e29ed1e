/* pairing=content: feeds the matcher with both inputs, and counts the rest of the reference. */
#include "comparison/aggregator_parts.h"
#include "thumbnail/thumbnail.h"
#include "widen/widen.h"

#define SIDE GST_CUDA_VISION_THUMBNAIL_SIDE
#define USUAL_DURATION (40 * GST_MSECOND)

/* A time that is missing or goes backwards becomes that of the next frame in order. */
static void
stamp (GstCudaVisionAggregator *self, GstAggregatorPad *pad, GstBuffer *buffer,
    const GstVideoInfo *info, GstCudaVisionThumbnail *last, gboolean first)
{
  const GstClockTime duration = gst_cuda_vision_frame_duration (buffer, info);
  gint64 time = 0;
  const gboolean known = gst_cuda_vision_ref_pad_time (&self->reference, pad, buffer, &time);

  last->time = first || (known && time > last->time) ? time : last->time + last->duration;
  last->duration = (gint64) (duration && duration < G_MAXINT64 / 16 ? duration : USUAL_DURATION);
}

/* Of the luma, or of green. Leaves in *buffer what the device can read, to upload it only once. */
static gboolean
make_thumbnail (GstCudaVisionAggregator *self, GstBuffer **buffer, const GstVideoInfo *info,
    GstCudaVisionThumbnail *thumbnail, GError **error)
{
  GstCudaVisionDevice *device = self->shared.backend.device;
  CuvRunner *runner = &device->runner;

  if (!gst_cuda_vision_device_stage (device, info, buffer, error))
    return FALSE;

  GstCudaVisionAccess access = { .buffer = *buffer, info, GST_MAP_READ };
  if (!gst_cuda_vision_device_map_all (device, &access, 1, error))
    return FALSE;

  const CuvImage planes = gst_cuda_vision_planes (&access.frame, NULL, self->bit_depth);
  const CuvImage components = gst_cuda_vision_components (&access.frame.info, &planes);
  const CuvPlane cells = { cuv_reserve (runner, &self->cells, sizeof thumbnail->cells),
    sizeof *thumbnail->cells, SIDE, SIDE, .channels = 1, .bytes = 2, .depth = 16 };
  const bool worked = cells.data &&
      CUV_RUN (
          cuv_thumbnail, runner, &components.plane[GST_VIDEO_INFO_IS_RGB (info) ? 1 : 0], &cells) &&
      cuv_download (runner, thumbnail->cells, cells.data, sizeof thumbnail->cells, "for pairing");

  return gst_cuda_vision_device_unmap_all (device, &access, 1, worked, error);
}

static void
adapt_range (GstCudaVisionAggregator *self, GstCudaVisionThumbnail *thumbnail)
{
  const GstVideoInfo *frame = &self->stream.info, *reference = &self->reference.frames.next_info;

  if (!reference->finfo ||
      !gst_cuda_vision_adapts (&self->adapter, GST_CUDA_VISION_ADAPT_RANGE, frame, reference))
    return;

  CuvColor from = gst_cuda_vision_color (frame, 8), to = gst_cuda_vision_color (reference, 8);
  from.depth = to.depth = CUV_THUMBNAIL_BITS;
  const CuvWiden plan = cuv_widen_plan (&from, &to, 0);

  for (gint y = 0; y < SIDE; y++)
    for (gint x = 0; x < SIDE; x++)
      thumbnail->cells[y][x] = (gint16) cuv_clamp (
          cuv_widen_value (&plan, thumbnail->cells[y][x]), 0, 1 << CUV_THUMBNAIL_BITS);
}

static void
take_reference (GstCudaVisionAggregator *self, GError **error)
{
  struct GstCudaVisionContent *content = &self->stream.content;
  GstCudaVisionCandidate *next = &content->reference;
  GstCudaVisionRefPad *reference = &self->reference;
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_pop_buffer (reference->pad);

  if (!buffer)
    return;
  /* An event may be queued behind it, which GstAggregator must get to. */
  gst_cuda_vision_flow_wake (&reference->flow);
  if (gst_cuda_vision_is_gap (buffer) || gst_cuda_vision_ref_pad_is_stale (reference))
    return;

  next->info = reference->frames.next_info;
  next->thumbnail.number = content->references++;
  stamp (self, reference->pad, buffer, &next->info, &next->thumbnail, !content->has_reference);
  if (next->thumbnail.number == 0)
    content->start = next->thumbnail.time;
  content->has_reference = TRUE;
  if (make_thumbnail (self, &buffer, &next->info, &next->thumbnail, error)) {
    next->buffer = g_steal_pointer (&buffer);
    gst_cuda_vision_matcher_add (content->matcher, next);
  }
}

GstCudaVisionVerdict
gst_cuda_vision_aggregator_match (
    GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean timeout, GError **error)
{
  struct GstCudaVisionContent *content = &self->stream.content;
  struct GstCudaVisionRefPadFrames *frames = &self->reference.frames;
  const GstCudaVisionCandidate *partner;

  if (!content->matcher)
    content->matcher =
        gst_cuda_vision_matcher_new (self->reference_offset, self->retimed, &frames->unpaired);
  /* Another pairing may have left a reference waiting. */
  frames->unpaired += frames->waiting;
  frames->waiting = FALSE;
  if (gst_cuda_vision_ref_pad_was_flushed (&self->reference)) {
    const guint64 unpaired = frames->unpaired;

    gst_cuda_vision_matcher_empty (content->matcher);
    frames->unpaired = unpaired;
    content->has_frame = content->has_reference = content->pending = FALSE;
  }
  if (gst_cuda_vision_is_gap (*buffer))
    return GST_CUDA_VISION_UNPAIRED;

  if (!gst_cuda_vision_matcher_is_full (content->matcher))
    take_reference (self, error);
  const gboolean more = !timeout && !gst_cuda_vision_flow_get (&self->reference.flow).ended;
  if (*error || (more && !gst_cuda_vision_matcher_is_full (content->matcher)))
    return GST_CUDA_VISION_UNDECIDED;

  if (!content->pending) {
    content->frame.number = self->shared.results.frames;
    stamp (self, self->reference.sink_pad, *buffer, &self->stream.info, &content->frame,
        !content->has_frame);
    content->has_frame = TRUE;
    if (!make_thumbnail (self, buffer, &self->stream.info, &content->frame, error))
      return GST_CUDA_VISION_UNDECIDED;
    adapt_range (self, &content->frame);
  }
  content->pending =
      !gst_cuda_vision_matcher_choose (content->matcher, &content->frame, more, &partner);
  if (!partner)
    return content->pending ? GST_CUDA_VISION_UNDECIDED : GST_CUDA_VISION_UNPAIRED;

  gst_buffer_replace (&frames->buffer, partner->buffer);
  frames->info = partner->info;
  content->partner = partner->thumbnail.number;
  content->partner_time = (guint64) MAX (partner->thumbnail.time - content->start, 0);
  return GST_CUDA_VISION_PAIRED;
}

gboolean
gst_cuda_vision_aggregator_begin_tail (GstCudaVisionAggregator *self)
{
  struct GstCudaVisionContent *content = &self->stream.content;

  if (!content->matcher || gst_cuda_vision_upstream_is_live (REFERENCE_PAD (self)))
    return FALSE;
  if (!gst_pad_peer_query_duration (REFERENCE_PAD (self), GST_FORMAT_TIME, &content->duration))
    content->duration = -1;
  content->in_tail = TRUE;
  return TRUE;
}

gboolean
gst_cuda_vision_aggregator_count_tail (GstCudaVisionAggregator *self, GError **error)
{
  struct GstCudaVisionContent *content = &self->stream.content;

  gst_cuda_vision_matcher_empty (content->matcher);
  if (gst_aggregator_pad_is_eos (self->reference.pad))
    return FALSE;
  if (content->reference.thumbnail.time - content->start >= content->duration &&
      content->tail++ >= self->reference_tail)
    return FALSE;
  take_reference (self, error);
  return TRUE;
}

void
gst_cuda_vision_aggregator_end_matching (GstCudaVisionAggregator *self, GstStructure *summary)
{
  struct GstCudaVisionContent *content = &self->stream.content;

  if (!content->matcher)
    return;
  if (summary) {
    gst_structure_set (summary, "reference-ended", G_TYPE_BOOLEAN,
        gst_cuda_vision_flow_get (&self->reference.flow).ended, NULL);
    if (gst_cuda_vision_matcher_summarize (content->matcher, summary))
      GST_ELEMENT_WARNING (self, STREAM, FAILED,
          ("The inputs are out of step by more than pairing can follow, so some scores are wrong. "
           "The summary has a likelier reference-offset"),
          (NULL));
  }
  gst_cuda_vision_matcher_free (content->matcher);
  memset (content, 0, sizeof *content);
}
