/* The boxes that cudaredact has seen lately. */
#pragma once

#include "common/video/regions.h"

typedef struct {
  CuvRect box;
  GstClockTime seen;
} GstCudaVisionHeld;

/* Updates an array of those for the frame at `now`, which has these GstCudaVisionRegions. A box
 * stays while it was seen at most `hold` before or after. If there are too many from earlier
 * frames, neighbours are joined, so that all stay covered. */
void gst_cuda_vision_hold (
    GArray *held, const GArray *regions, GstClockTime now, GstClockTime hold);
