/* What the rest of the library needs of a GPU. The build picks the definitions. */
#pragma once

#include <gst/gst.h>

/* Returns whether the memory is on a GPU, and only then sets its number and its CUcontext. */
gboolean gst_cuda_vision_locate (GstMemory *memory, gint32 *device, gpointer *handle);
/* Maps such memory for reading on the GPU, and waits for whoever writes it. */
gboolean gst_cuda_vision_map_finished (GstMemory *memory, GstMapInfo *map);

/* Stands behind the work that a CUstream has queued so far. Neither function waits for it. */
typedef struct GstCudaVisionFence GstCudaVisionFence;

/* If the driver refuses, this waits for the whole context instead, and returns NULL. */
GstCudaVisionFence *gst_cuda_vision_fence_new (gpointer context, gpointer stream);
gboolean gst_cuda_vision_fence_free_if_passed (GstCudaVisionFence *fence);
