/* Properties that are a few numbers with fractions. They are read like a kernel. */
#pragma once

#include <glib.h>

/* A GstCudaVisionParseFunc that returns a GstCudaVisionKernel, of any shape. */
gpointer gst_cuda_vision_parse_numbers (const gchar *text, GError **error);

/* One value for each channel. A single number in the text stands for all three. */
typedef struct {
  gint count; /* In the text: 1 or 3. */
  gdouble value[3];
} GstCudaVisionTriple;

/* These are GstCudaVisionParseFuncs that return a GstCudaVisionTriple. */

gpointer gst_cuda_vision_parse_triple (const gchar *text, GError **error);
/* "r,g,b" or a gray level, from 0 to 255. */
gpointer gst_cuda_vision_parse_color (const gchar *text, GError **error);
