/* Convolution weights as people type, paste and save them. docs/cudaconvolve.md has the rules. */
#pragma once

#include <glib.h>

typedef struct {
  gint width, height;
  gdouble weights[];
} GstCudaVisionKernel;

/* These are GstCudaVisionParseFuncs that return a GstCudaVisionKernel. */
gpointer gst_cuda_vision_parse_kernel (const gchar *text, GError **error);
gpointer gst_cuda_vision_read_kernel (const gchar *path, GError **error);
