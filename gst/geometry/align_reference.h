/* What cudaalign compares a frame with: a still, the first frame, or the frame before. */
#pragma once

#include "align/align.h"
#include "common/base/filter.h"
#include "common/video/still.h"
#include "core/history.h"

/* Embedded in the element. */
typedef struct {
  const GstCudaVisionStill *file;
  gboolean capture_asked; /* Under the object lock. */

  /* From the last frame: the reference's planes, unless that was the frame before. */
  CuvImage planes;

  /*< private >*/
  gint known_file; /* Its serial plus 1. A new file replaces a captured still. */
  GstCudaVisionStill *captured;
  GstCudaVisionStillCache still_cache;
  CuvCache still_pyramid;
  CuvBuffer frame_pyramid;
  CuvHistory history;
  gboolean swapped, has_marks;
  CuvAlignState state;
} GstCudaAlignReference;

/* `used` is false while each frame is compared with the one before. */
gboolean gst_cuda_align_reference_configure (
    GstCudaAlignReference *self, const GstCudaVisionFilter *filter, gboolean used, GError **error);
void gst_cuda_align_reference_stop (GstCudaAlignReference *self);

bool gst_cuda_align_to_reference (GstCudaAlignReference *self, GstCudaVisionFilter *filter,
    CuvRunner *runner, const CuvAlign *params, const CuvImage *src, CuvAlignment *found);
/* A first frame is compared with itself, and *follows is false. */
bool gst_cuda_align_to_last_frame (GstCudaAlignReference *self, GstCudaVisionFilter *filter,
    CuvRunner *runner, const CuvAlign *params, const CuvImage *src, CuvAlignment *found,
    gboolean *follows);
