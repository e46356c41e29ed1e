/* The part of regions.h that is about GstAnalyticsRelationMeta. Before GStreamer 1.24 there is no
 * such meta, and these do nothing. */
#pragma once

#include "common/video/regions.h"

/* Appends a GstCudaVisionRegion for each object. */
void gst_cuda_vision_read_objects (GstBuffer *buffer, GArray *regions);
void gst_cuda_vision_add_object (
    GstBuffer *buffer, const GstCudaVisionRegion *region, gint expected);
/* Classes, tracks and the relations between them all come along. Masks do not. */
void gst_cuda_vision_move_objects (
    GstBuffer *to, GstBuffer *from, GstCudaVisionMoveFunc move, gpointer data);
