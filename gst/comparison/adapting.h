/* Brings two YUV pictures that differ in layout, depth, chroma format or range to one format. */
#pragma once

#include "common/video/format.h"

enum {
  GST_CUDA_VISION_ADAPT_FORMAT = 1 << 0,
  GST_CUDA_VISION_ADAPT_RANGE = 1 << 1,
};

/* Pairs are the frame, then its reference. */
typedef struct {
  guint flags;
  CuvBuffer copies[2];
} GstCudaVisionAdapter;

gboolean gst_cuda_vision_adapts (const GstCudaVisionAdapter *self, guint flag,
    const GstVideoInfo *frame, const GstVideoInfo *reference);

/* Where the flags call for it, replaces the planes of the region by copies, and sets `common` to
 * their layout. No copy has more than bit_depth bits. */
bool gst_cuda_vision_adapt (GstCudaVisionAdapter *self, CuvRunner *runner,
    const GstVideoInfo *const infos[2], const CuvRect *region, gint bit_depth, CuvImage images[2],
    GstVideoInfo *common);
