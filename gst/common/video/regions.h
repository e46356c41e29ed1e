/* Regions: the boxes that a detector has put on a buffer. Each is a GstVideoRegionOfInterestMeta,
 * an object in GstAnalyticsRelationMeta, or both. */
#pragma once

#include <gst/video/video.h>

#include "core/image.h"

typedef struct {
  GQuark type; /* Or 0. */
  CuvRect box;
  gdouble confidence; /* Or NaN. */
} GstCudaVisionRegion;

typedef struct {
  gboolean all;
  gint count;
  GQuark types[];
} GstCudaVisionRegionTypes;

/* A GstCudaVisionParseFunc, for "person, traffic light" or "*". */
gpointer gst_cuda_vision_parse_region_types (const gchar *text, GError **error);

/* Replaces the content of `regions` with the buffer's regions of these types, in the order in which
 * they were added. Each is cut to `within`, and left out if nothing remains. One that is in both
 * kinds of meta counts once. */
void gst_cuda_vision_read_regions (
    GstBuffer *buffer, const GstCudaVisionRegionTypes *types, CuvRect within, GArray *regions);

/* Adds a region to a writable buffer, as both kinds of meta. `expected` is how many the caller adds
 * in all. The confidence is the field "confidence" of the returned meta's parameter "detection". */
GstVideoRegionOfInterestMeta *gst_cuda_vision_add_region (
    GstBuffer *buffer, const GstCudaVisionRegion *region, gint expected);

/* Changes a box from an input's coordinates to its output's. Returns whether it is still there. */
typedef gboolean (*GstCudaVisionMoveFunc) (gpointer data, CuvRect *box);
/* Adds the regions of `from` to a writable buffer that has none of them. */
void gst_cuda_vision_move_regions (
    GstBuffer *to, GstBuffer *from, GstCudaVisionMoveFunc move, gpointer data);

/* Returns whether anything of the box is left. Its numbers may be of any size. */
gboolean gst_cuda_vision_cut_box (CuvRect *box, CuvRect within);
/* Moves each edge outwards by `margin` times the box's width or height, and on to a whole pixel.
 * The result is cut to `within`, which the box must touch. */
CuvRect gst_cuda_vision_grow_box (CuvRect box, gdouble margin, CuvRect within);
