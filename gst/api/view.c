#include "view.h"

#include "common/support/errors.h"
#include "gpu.h"

/* Takes the memory. */
static GstCudaVisionView *
map_view (GstMemory *memory, gboolean on_host, const GstCudaVisionArray *layout, gsize offset,
    GError **error)
{
  GstCudaVisionView view = { .array = *layout, .memory = memory };
  GstCudaVisionArray *array = &view.array;

  array->device = -1;
  array->context = array->data = NULL;
  if (memory) {
    if (!(!on_host && gst_cuda_vision_locate (memory, &array->device, &array->context)
                ? gst_cuda_vision_map_finished (memory, &view.map)
                : gst_memory_map (memory, &view.map, GST_MAP_READ))) {
      gst_memory_unref (memory);
      (void) GST_CUDA_VISION_FAIL (
          error, RESOURCE, READ, "The memory could not be mapped; the GPU may have failed");
      return NULL;
    }
    array->data = view.map.data + offset;
  }
  return g_atomic_rc_box_dup (sizeof view, &view);
}

GstCudaVisionView *
gst_cuda_vision_view_new (
    GstBuffer *buffer, const GstCudaVisionArray *layout, gsize offset, GError **error)
{
  return map_view (
      buffer ? gst_buffer_get_all_memory (buffer) : NULL, FALSE, layout, offset, error);
}

GstCudaVisionView *
gst_cuda_vision_view_on_host (GstCudaVisionView *view, gboolean copy, GError **error)
{
  if (!view->memory)
    return map_view (NULL, TRUE, &view->array, 0, error);

  const gsize offset = (guint8 *) view->array.data - view->map.data;
  GstCudaVisionView *shared =
      map_view (gst_memory_ref (view->memory), TRUE, &view->array, offset, error);
  if (!shared)
    return NULL;
  shared->owner = g_atomic_rc_box_acquire (view);
  shared->release_owner = gst_cuda_vision_view_unref;
  if (!copy)
    return shared;

  const gsize size = shared->map.size;
  gpointer bytes = g_memdup2 (shared->map.data, size);
  gst_cuda_vision_view_unref (shared);
  return map_view (gst_memory_new_wrapped (0, bytes, size, 0, size, bytes, g_free), TRUE,
      &view->array, offset, error);
}

static void
clear (gpointer data)
{
  GstCudaVisionView *view = data;

  if (view->memory) {
    gst_memory_unmap (view->memory, &view->map);
    gst_memory_unref (view->memory);
  }
  if (view->owner)
    view->release_owner (view->owner);
}

void
gst_cuda_vision_view_unref (gpointer view)
{
  g_atomic_rc_box_release_full (view, clear);
}
