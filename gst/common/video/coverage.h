/* The pixels that areas cover: each one of which they hold any part. A polygon's whole coordinates
 * are the centres of pixels, and all that it winds around is inside it. */
#pragma once

#include "common/text/areas.h"
#include "core/image.h"

/* The box around the pixels of area i, cut to `within`. Returns whether anything is left. */
gboolean gst_cuda_vision_area_box (
    const GstCudaVisionAreas *areas, gint i, CuvRect within, CuvRect *box);

/* Sets the pixels of all polygons to 1, in a plane of bytes in host memory. */
void gst_cuda_vision_mark_polygons (const GstCudaVisionAreas *areas, const CuvPlane *mask);
