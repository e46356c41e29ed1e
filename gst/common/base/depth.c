#include "common/base/depth.h"

#include "common/support/element.h"

/* A check makes the host wait for the GPU. The first frame alone would not do: it may be black. */
#define PERIOD 100
/* A sensor may have a few dead pixels, or a row of metadata. */
#define TOLERATED_PERCENT 5

bool
gst_cuda_vision_check_depth (GstCudaVisionDepthCheck *self, GstElement *element, CuvRunner *runner,
    const GstVideoInfo *info, const CuvImage *frame)
{
  const gint depth = frame->plane[0].depth;

  if (GST_VIDEO_INFO_FORMAT (info) != GST_VIDEO_FORMAT_GRAY16_LE || depth == 16)
    return true;
  if (depth != self->depth)
    *self = (GstCudaVisionDepthCheck){ .depth = depth, .stats = self->stats };
  if (self->warned || self->frames++ % PERIOD)
    return true;

  const CuvCounting above = { .low = 1 << depth, .high = G_MAXUINT16 };
  CuvImage unclamped = *frame;
  CuvStats stats;

  unclamped.plane[0].depth = 16;
  if (!CUV_RUN (cuv_stats, runner, &self->stats, &above, &unclamped, &stats))
    return false;
  self->warned = 100 * stats.in_range > TOLERATED_PERCENT * stats.count;
  if (self->warned)
    GST_ELEMENT_WARNING (element, STREAM, FORMAT,
        ("bit-depth: %d%% of the samples do not fit in %d bits, and are clamped to %d. If the data is in "
         "the high bits, set bit-depth=16",
            (gint) (100 * stats.in_range / stats.count), depth, (1 << depth) - 1),
        (NULL));
  return true;
}
