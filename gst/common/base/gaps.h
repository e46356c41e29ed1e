/* Gap events in the place of frames. */
#pragma once

#include <gst/gst.h>

/* Start from zeros, and again at a segment. */
typedef struct {
  gboolean open; /* The last frame became a gap. */
  GstClockTime start, announced; /* Of this row of gaps, and up to where downstream knows of it. */
} GstCudaVisionGaps;

/* For a frame that is left out. One without a time gives no event. */
void gst_cuda_vision_gaps_replace (GstCudaVisionGaps *self, GstPad *src_pad, GstBuffer *frame);
/* For a frame that goes on. The first after a gap is marked as a discontinuity. */
void gst_cuda_vision_gaps_end (GstCudaVisionGaps *self, GstBuffer **frame);
