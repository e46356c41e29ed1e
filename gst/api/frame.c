#include "cudavision.h"

#include "common/device/memory.h"
#include "gpu.h"

typedef struct {
  GstCudaVisionFrame frame;
  GstBuffer *buffer; /* Keeps its pool from recycling the memory. */
  GstMapInfo map;
} Held;

gboolean
gst_cuda_vision_locate (GstMemory *memory, gint32 *device, gpointer *handle)
{
  GstCudaContext *context = gst_cuda_vision_memory_context (memory);

  if (context) {
    g_object_get (context, "cuda-device-id", device, NULL);
    *handle = gst_cuda_context_get_handle (context);
  }
  return context != NULL;
}

gboolean
gst_cuda_vision_map_finished (GstMemory *memory, GstMapInfo *map)
{
  if (!gst_memory_map (memory, map, GST_MAP_READ | GST_MAP_CUDA))
    return FALSE;
  /* Our own memory has waited in the map. */
  if (gst_is_cuda_memory (memory))
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (memory));
  return TRUE;
}

GstCudaVisionFrame *
gst_cuda_vision_frame_acquire (GstBuffer *buffer, const GstCaps *caps)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && GST_IS_CAPS (caps), NULL);

  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  g_autofree Held *held = g_new0 (Held, 1);
  GstCudaVisionFrame *frame = &held->frame;
  GstVideoInfo info;

  if (!memory || !gst_cuda_vision_locate (memory, &frame->device, &frame->context) ||
      !gst_video_info_from_caps (&info, caps) || !gst_cuda_vision_map_finished (memory, &held->map))
    return NULL;

  held->buffer = gst_buffer_ref (buffer);
  frame->n_planes = (gint32) GST_VIDEO_INFO_N_PLANES (&info);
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
