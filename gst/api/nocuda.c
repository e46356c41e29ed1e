/* Stands in for the rest in a build without CUDA, where no buffer is on a GPU. */
#include "cudavision.h"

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
