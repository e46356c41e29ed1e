#include "common/device/device.h"

#include "common/device/pool.h"
#include "common/device/profiler.h"
#include "common/device/transfers.h"
#include "common/support/element.h"
#include "common/video/planar.h"
#include "copy/copy.h"

G_DEFINE_TYPE (GstCudaVisionDevice, gst_cuda_vision_device, GST_TYPE_OBJECT)
#define CLASS(self) GST_CUDA_VISION_DEVICE_GET_CLASS (self)

static GstCudaVisionDevice *
owner_of (CuvRunner *runner)
{
  return G_STRUCT_MEMBER_P (runner, -G_STRUCT_OFFSET (GstCudaVisionDevice, runner));
}

/* Only when the method changes, not for every frame. */
static void
log_method (CuvRunner *runner, const gchar *operation, const gchar *method)
{
  GstCudaVisionDevice *self = owner_of (runner);

  if (!GST_CUDA_VISION_LOGS (INFO, self->element) ||
      g_strcmp0 (g_hash_table_lookup (self->methods, operation), method) == 0)
    return;
  g_hash_table_insert (self->methods, (gpointer) operation, (gpointer) method);
  GST_CUDA_VISION_LOG (INFO, self->element, "Method of the %s: %s", operation, method);
}

static void
log_transfer (CuvRunner *runner, bool upload, gsize size, const gchar *cause)
{
  gst_cuda_vision_log_transfer (owner_of (runner)->element, upload, size, cause, GST_PAD_UNKNOWN);
}

static void
log_wait (CuvRunner *runner)
{
  GST_CUDA_VISION_LOG (LOG, owner_of (runner)->element, "Waiting for the GPU");
}

static void
finalize (GObject *object)
{
  GstCudaVisionDevice *self = (GstCudaVisionDevice *) object;

  cuv_release (&self->runner);
  g_hash_table_unref (self->methods);
  G_OBJECT_CLASS (gst_cuda_vision_device_parent_class)->finalize (object);
}

static GstBuffer *
new_staging_buffer (GstCudaVisionDevice *self, gsize size, gsize room)
{
  gpointer data = g_try_malloc0 (size);

  return data ? gst_buffer_new_wrapped (data, size) : NULL;
}

static void
gst_cuda_vision_device_init (GstCudaVisionDevice *self)
{
  static const CuvObserver observer = { log_method, log_transfer, log_wait };

  self->runner.observer = &observer;
  self->methods = g_hash_table_new (g_str_hash, g_str_equal);
}

static void
gst_cuda_vision_device_class_init (GstCudaVisionDeviceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->new_staging_buffer = new_staging_buffer;
}

GstCudaVisionDevice *
gst_cuda_vision_cpu_device_new (GstElement *element)
{
  GstCudaVisionDevice *self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CUDA_VISION_DEVICE, NULL));

  self->element = element;
  return self;
}

gboolean
gst_cuda_vision_device_fail (GstCudaVisionDevice *self, GError **error)
{
  return GST_CUDA_VISION_FAIL (error, LIBRARY, FAILED, "%s", self->runner.error);
}

gboolean
gst_cuda_vision_device_fail_allocation (
    GstCudaVisionDevice *self, const GstVideoInfo *info, GError **error)
{
  return GST_CUDA_VISION_FAIL (error, RESOURCE, NO_SPACE_LEFT,
      "Out of %s memory for a %s frame of %dx%d", self->runner.cuda ? "GPU" : "host",
      GST_VIDEO_INFO_NAME (info), info->width, info->height);
}

gboolean
gst_cuda_vision_device_follow (GstCudaVisionDevice *self, GstBuffer *buffer, GError **error)
{
  return CLASS (self)->follow && CLASS (self)->follow (self, buffer, error);
}

GstBufferPool *
gst_cuda_vision_device_new_pool (GstCudaVisionDevice *self, GstCaps *caps, GstBufferPool *offered,
    guint min_buffers, GError **error)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstStructure *config;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps)) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, "The caps are not raw video");
    return NULL;
  }
  if (!CLASS (self)->new_pool) {
    pool = gst_cuda_vision_host_pool_new ();
    config = gst_buffer_pool_get_config (pool);
  } else if (!(pool = CLASS (self)->new_pool (self, caps, offered, &config))) {
    gst_cuda_vision_device_fail (self, error);
    return NULL;
  }

  gst_buffer_pool_config_set_params (config, caps, info.size, min_buffers, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (pool, config))
    return g_steal_pointer (&pool);
  gst_cuda_vision_device_fail_allocation (self, &info, error);
  return NULL;
}

gboolean
gst_cuda_vision_device_can_read (GstCudaVisionDevice *self, GstBuffer *buffer)
{
  return !CLASS (self)->can_read || CLASS (self)->can_read (self, buffer);
}

static gboolean
map_and_log (GstCudaVisionDevice *self, GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, GError **error)
{
  if (CLASS (self)->log_map)
    CLASS (self)->log_map (self, buffer, flags);
  return gst_cuda_vision_frame_map (frame, info, buffer, flags, error);
}

static GstBuffer *
copy_picture (
    GstCudaVisionDevice *self, const GstVideoInfo *info, GstBuffer *buffer, GError **error)
{
  GstVideoFrame from, to;

  if (!map_and_log (self, &from, info, buffer, GST_MAP_READ, error))
    return NULL;

  GstBuffer *staged = CLASS (self)->new_staging_buffer (self, info->size, 0);
  if (staged && gst_cuda_vision_frame_map (&to, info, staged, GST_MAP_WRITE, NULL)) {
    const CuvImage src = gst_cuda_vision_planes (&from, NULL, 16);
    const CuvImage dst = gst_cuda_vision_planes (&to, NULL, 16);

    cuv_copy_c (NULL, &src, &dst);
    gst_video_frame_unmap (&to);
  } else {
    gst_clear_buffer (&staged);
    gst_cuda_vision_device_fail_allocation (self, info, error);
  }
  gst_video_frame_unmap (&from);
  return staged;
}

gboolean
gst_cuda_vision_device_stage (
    GstCudaVisionDevice *self, const GstVideoInfo *info, GstBuffer **buffer, GError **error)
{
  if (gst_cuda_vision_device_can_read (self, *buffer))
    return TRUE;

  GstBuffer *staged = copy_picture (self, info, *buffer, error);
  if (!staged)
    return FALSE;
  /* Marks it as a raw frame, which keeps the arrays of earlier results. */
  gst_buffer_add_video_meta_full (staged, 0, GST_VIDEO_INFO_FORMAT (info), info->width,
      info->height, GST_VIDEO_INFO_N_PLANES (info), (gsize *) info->offset, (gint *) info->stride);
  gst_buffer_copy_into (staged, *buffer, GST_BUFFER_COPY_METADATA, 0, -1);
  gst_cuda_vision_drop_crop (staged, *buffer, info);
  gst_buffer_unref (*buffer);
  *buffer = staged;
  return TRUE;
}

static gboolean
map_frame (GstCudaVisionDevice *self, GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags access, GError **error)
{
  if (!map_and_log (self, frame, info, buffer, access | CLASS (self)->map_flags, error))
    return FALSE;
  if (!CLASS (self)->begin ||
      CLASS (self)->begin (self, frame->map[0].memory, access == GST_MAP_WRITE))
    return TRUE;
  gst_video_frame_unmap (frame);
  return gst_cuda_vision_device_fail (self, error);
}

gboolean
gst_cuda_vision_device_map_all (
    GstCudaVisionDevice *self, GstCudaVisionAccess *frames, gint count, GError **error)
{
  gst_cuda_vision_range_push (GST_OBJECT_NAME (self->element));
  for (gint i = 0; i < count; i++) {
    if (frames[i].buffer &&
        !map_frame (
            self, &frames[i].stored, frames[i].info, frames[i].buffer, frames[i].access, error))
      return gst_cuda_vision_device_unmap_all (self, frames, i, FALSE, NULL);
  }
  for (gint i = 0; i < count; i++) {
    GstCudaVisionAccess *one = &frames[i];

    one->frame = one->stored;
    if (one->buffer && !one->as_stored &&
        !gst_cuda_vision_unpack (&self->runner, &self->unpacked[i], &one->stored,
            one->access == GST_MAP_READ, &one->frame))
      return gst_cuda_vision_device_unmap_all (self, frames, count, FALSE, error);
  }
  return TRUE;
}

gboolean
gst_cuda_vision_device_unmap_all (GstCudaVisionDevice *self, GstCudaVisionAccess *frames,
    gint count, gboolean worked, GError **error)
{
  for (gint i = 0; worked && i < count; i++)
    if (frames[i].buffer && frames[i].access == GST_MAP_WRITE && !frames[i].as_stored)
      worked = gst_cuda_vision_pack (
          &self->runner, &frames[i].frame, &frames[0].stored, &frames[i].stored);

  gboolean ok = worked || gst_cuda_vision_device_fail (self, error);

  for (gint i = count - 1; i >= 0; i--) {
    if (!frames[i].buffer)
      continue;
    if (CLASS (self)->end && !CLASS (self)->end (self, frames[i].stored.map[0].memory) && ok)
      ok = gst_cuda_vision_device_fail (self, error);
    gst_video_frame_unmap (&frames[i].stored);
  }
  gst_cuda_vision_range_pop ();
  return ok;
}

GstBuffer *
gst_cuda_vision_device_begin_array (
    GstCudaVisionDevice *self, gsize size, gsize room, GstMapInfo *map)
{
  g_autoptr (GstBuffer) array = CLASS (self)->new_staging_buffer (self, size, room);
  GstMemory *memory = array ? gst_buffer_peek_memory (array, 0) : NULL;

  if (!memory || !gst_memory_map (memory, map, GST_MAP_WRITE | CLASS (self)->map_flags)) {
    cuv_fail (&self->runner, "Out of %s memory for a result of %" G_GSIZE_FORMAT " bytes",
        self->runner.cuda ? "GPU" : "host", size);
    return NULL;
  }
  if (!CLASS (self)->begin || CLASS (self)->begin (self, memory, TRUE))
    return g_steal_pointer (&array);
  gst_memory_unmap (memory, map);
  return NULL;
}

gboolean
gst_cuda_vision_device_end_array (GstCudaVisionDevice *self, GstMapInfo *map)
{
  const gboolean ok = !CLASS (self)->end || CLASS (self)->end (self, map->memory);

  gst_memory_unmap (map->memory, map);
  return ok;
}

gboolean
gst_cuda_vision_device_finish (GstCudaVisionDevice *self, GError **error)
{
  return !CLASS (self)->finish || CLASS (self)->finish (self) ||
      gst_cuda_vision_device_fail (self, error);
}
