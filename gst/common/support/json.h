#pragma once

#include <gst/gst.h>

/* A result as one line of JSON, the same in every locale. Unknown times and numbers that are not
 * finite are null. A value that JSON has no type for is a string, in GStreamer's notation. */
gchar *gst_cuda_vision_to_json (const GstStructure *result);
