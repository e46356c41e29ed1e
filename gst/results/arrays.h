#pragma once

#include <gst/gst.h>

/* Sets a field of a result to a GstValueArray of G_TYPE_INT, G_TYPE_UINT64 or G_TYPE_DOUBLE. */
void gst_cuda_vision_set_array (
    GstStructure *result, const gchar *field, GType type, const gdouble *numbers, gint count);
