/* The memory behind plain caps on the GPU backend. To everyone else it is system memory, but a
 * frame crosses the bus only when it is mapped on the side that does not have it. */
#pragma once

#include "common/device/compat.h"
#include "core/runner.h"

#define GST_CUDA_VISION_MEMORY_TYPE "gst.cudavision.memory"
/* The key of the GstCudaContext in the allocator's object data. */
#define GST_CUDA_VISION_CONTEXT_KEY "cuda-context"

/* A map with GST_MAP_CUDA waits until the device has the frame. With this flag as well it only
 * gives the address, and the caller orders its work with the begin and end functions. */
#define GST_CUDA_VISION_MAP_ADDRESS (GST_MAP_FLAG_LAST << 8)

/* The context of ours or of GStreamer's CUDA memory, and NULL for any other. */
static inline GstCudaContext *
gst_cuda_vision_memory_context (GstMemory *memory)
{
  if (gst_memory_is_type (memory, GST_CUDA_VISION_MEMORY_TYPE))
    return g_object_get_data (G_OBJECT (memory->allocator), GST_CUDA_VISION_CONTEXT_KEY);
  return gst_is_cuda_memory (memory) ? GST_CUDA_MEMORY_CAST (memory)->context : NULL;
}

/* These three need the context to be current, and fail with a message in the runner. */

/* Later failures to allocate or to map are posted as errors of the element, while it lives.
 * Memory that is not `for_pool` holds copies of inputs, and arrays. */
GstAllocator *gst_cuda_vision_allocator_new (
    GstCudaContext *context, GstElement *element, gboolean for_pool, CuvRunner *runner);
/* Makes the runner's stream wait for the memory's earlier users, and upload it unless `writing`. */
gboolean gst_cuda_vision_memory_begin (
    GstMemory *memory, GstElement *reader, CuvRunner *runner, gboolean writing);
/* Makes the memory's later users wait for the runner's stream. */
gboolean gst_cuda_vision_memory_end (GstMemory *memory, CuvRunner *runner);
