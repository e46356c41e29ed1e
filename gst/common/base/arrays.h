#pragma once

#include <gst/gst.h>

#include "core/image.h"

/* A value of G_TYPE_INT, G_TYPE_UINT64 or G_TYPE_DOUBLE. */
GValue gst_cuda_vision_number (GType type, gdouble number);
/* Sets a field of a result to a GstValueArray of those. */
void gst_cuda_vision_set_array (
    GstStructure *result, const gchar *field, GType type, const gdouble *numbers, gint count);
/* Sets `count`, and the arrays `x` and `y` of that type and `score` of doubles. */
void gst_cuda_vision_set_points (GstStructure *result, GType type, const gdouble *x,
    const gdouble *y, const gdouble *scores, gint count);
/* Says where in the frame a result's whole-frame arrays lie. */
void gst_cuda_vision_set_array_rect (GstStructure *result, CuvRect rect);
/* A copy of a result that has only its numbers and lists. */
GstStructure *gst_cuda_vision_without_arrays (const GstStructure *result);
