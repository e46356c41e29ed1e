/* The rectangles of GstVideoOverlayCompositionMeta, as layers for cudadraw. */
#pragma once

#include <gst/video/video.h>

#include "filters/draw_atlas.h"

/* Replaces the content of `rectangles` with those of all the buffer's metas, which own them. */
void gst_cuda_draw_read_overlays (GstBuffer *buffer, GPtrArray *rectangles);

/* Appends a CuvLayer for the part of the rectangle that is `within`, if there is one. Fails with a
 * message in the runner. */
bool gst_cuda_draw_add_overlay (GstCudaDrawAtlas *atlas, CuvRunner *runner,
    GstVideoOverlayRectangle *rectangle, CuvRect within, GArray *layers);
