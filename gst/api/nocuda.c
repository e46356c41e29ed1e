/* Stands in for frame.c in a build without CUDA, where no buffer is on a GPU. */
#include "cudavision.h"

GstCudaVisionFrame *
gst_cuda_vision_frame_acquire (GstBuffer *buffer, const GstCaps *caps)
{
  return NULL;
}

void
gst_cuda_vision_frame_release (GstCudaVisionFrame *frame)
{
}
