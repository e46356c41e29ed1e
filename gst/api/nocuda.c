/* Stands in for the files that use the GPU in a build without CUDA, where no buffer is on a GPU. */
#include "cudavision.h"
#include "gpu.h"

GstContext *
gst_cuda_vision_context_new (gpointer cuda_context, gint device, GError **error)
{
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "GPU %d is not usable: gst-cudavision was built without CUDA", device);
  return NULL;
}

GstCudaVisionFrame *
gst_cuda_vision_frame_acquire (GstBuffer *buffer, const GstCaps *caps)
{
  return NULL;
}

void
gst_cuda_vision_frame_release (GstCudaVisionFrame *frame)
{
}

/* NOLINTBEGIN(readability-non-const-parameter) */
gboolean
gst_cuda_vision_locate (GstMemory *memory, gint32 *device, gpointer *handle)
{
  return FALSE;
}
/* NOLINTEND(readability-non-const-parameter) */

gboolean
gst_cuda_vision_map_finished (GstMemory *memory, GstMapInfo *map)
{
  return FALSE;
}

GstCudaVisionFence *
gst_cuda_vision_fence_new (gpointer context, gpointer stream)
{
  return NULL;
}

gboolean
gst_cuda_vision_fence_free_if_passed (GstCudaVisionFence *fence)
{
  return TRUE;
}
