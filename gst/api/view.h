/* What is behind a GstCudaVisionArray: mapped memory, with a count of references. */
#pragma once

#include "cudavision.h"

typedef struct {
  GstCudaVisionArray array;
  GstMemory *memory; /* NULL if there are no entries. */
  GstMapInfo map;
  gpointer owner; /* Keeps a pool from recycling the memory. May be NULL. */
  GDestroyNotify release_owner;
} GstCudaVisionView;

/* Maps the buffer where it is. `layout` gives the type and the shape, which start `offset` bytes
 * into it. A NULL buffer has no entries. */
GstCudaVisionView *gst_cuda_vision_view_new (
    GstBuffer *buffer, const GstCudaVisionArray *layout, gsize offset, GError **error);
/* The same entries in host memory, which may take a download. With `copy` they are private. */
GstCudaVisionView *gst_cuda_vision_view_on_host (
    GstCudaVisionView *view, gboolean copy, GError **error);
void gst_cuda_vision_view_unref (gpointer view);

/* The results on a buffer, by the names of their elements, or NULL. */
const GstStructure *gst_cuda_vision_results_of (GstBuffer *buffer);
