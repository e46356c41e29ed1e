/* What cudastats reports for each region. The work is queued before that for the whole frame, and
 * read after it, so that both share one wait. */
#pragma once

#include "common/base/filter.h"
#include "stats/boxes.h"

/* Start from zeros. It needs no clean-up. */
typedef struct {
  CuvBuffer rects;
  CuvBoxes boxes;
  CuvBoxStatsState state;
} GstCudaVisionRegionStats;

/* Both do nothing unless the filter's regions property is set. */

bool gst_cuda_vision_region_stats_begin (GstCudaVisionRegionStats *self,
    const GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src);
/* `waited` is whether another operation has returned numbers to the host since. */
bool gst_cuda_vision_region_stats_end (GstCudaVisionRegionStats *self,
    const GstCudaVisionFilter *filter, CuvRunner *runner, gboolean waited, GstStructure *result);
