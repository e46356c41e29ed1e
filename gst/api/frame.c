#include "cudavision.h"

#include "common/device/memory.h"

typedef struct {
  GstCudaVisionFrame frame;
  GstBuffer *buffer; /* Keeps its pool from recycling the memory. */
  GstMapInfo map;
} Held;

GstCudaVisionFrame *
gst_cuda_vision_frame_acquire (GstBuffer *buffer, const GstCaps *caps)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && GST_IS_CAPS (caps), NULL);

  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  GstCudaContext *context = memory ? gst_cuda_vision_memory_context (memory) : NULL;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  g_autofree Held *held = g_new0 (Held, 1);
  GstVideoInfo info;

  if (!context || !gst_video_info_from_caps (&info, caps) ||
      !gst_memory_map (memory, &held->map, GST_MAP_READ | GST_MAP_CUDA))
    return NULL;
  /* Our own memory has waited in the map. */
  if (gst_is_cuda_memory (memory))
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (memory));

  GstCudaVisionFrame *frame = &held->frame;
  held->buffer = gst_buffer_ref (buffer);
  g_object_get (context, "cuda-device-id", &frame->device, NULL);
  frame->n_planes = (gint32) GST_VIDEO_INFO_N_PLANES (&info);
  frame->context = gst_cuda_context_get_handle (context);
  frame->data = held->map.data;
  frame->size = held->map.size;
  for (gint i = 0; i < frame->n_planes; i++) {
    frame->offset[i] = meta ? meta->offset[i] : info.offset[i];
    frame->pitch[i] = meta ? meta->stride[i] : info.stride[i];
  }
  return (GstCudaVisionFrame *) g_steal_pointer (&held);
}

void
gst_cuda_vision_frame_release (GstCudaVisionFrame *frame)
{
  g_autofree Held *held = (Held *) frame;

  if (held) {
    gst_memory_unmap (held->map.memory, &held->map);
    gst_buffer_unref (held->buffer);
  }
}
