/* Where one element's frames are processed. This class is the CPU; its subclass is a GPU. Only the
 * streaming thread uses a device, except for the two functions about contexts. */
#pragma once

#include "common/support/errors.h"
#include "common/video/format.h"
#include "core/runner.h"

#define GST_TYPE_CUDA_VISION_DEVICE (gst_cuda_vision_device_get_type ())
#define GST_CUDA_VISION_DEVICE_GET_CLASS(object) \
  (G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CUDA_VISION_DEVICE, GstCudaVisionDeviceClass))

#define GST_CUDA_VISION_MAX_FRAMES 3 /* Mapped at one time. */

typedef struct {
  GstObject parent;
  GstElement *element; /* Our owner. */
  CuvRunner runner; /* Ready for use while a frame is mapped. */

  /*< private >*/
  GHashTable *methods; /* The last that was logged, by operation. */
  CuvBuffer unpacked[GST_CUDA_VISION_MAX_FRAMES];
} GstCudaVisionDevice;

/* The CPU has only new_staging_buffer. Those without a GError fail with a message in the runner. */
typedef struct {
  GstObjectClass parent_class;
  GstMapFlags map_flags;

  gboolean (*open) (GstCudaVisionDevice *self, GError **error);
  void (*set_context) (GstCudaVisionDevice *self, GstContext *context);
  gboolean (*query_context) (GstCudaVisionDevice *self, GstQuery *query);

  gboolean (*follow) (GstCudaVisionDevice *self, GstBuffer *buffer, GError **error);
  gboolean (*can_read) (GstCudaVisionDevice *self, GstBuffer *buffer);
  /* Before a frame is mapped with these flags. GStreamer's CUDA memory may make a transfer then. */
  void (*log_map) (GstCudaVisionDevice *self, GstBuffer *buffer, GstMapFlags flags);
  GstBuffer *(*new_staging_buffer) (GstCudaVisionDevice *self, gsize size, gsize room);
  /* Returns a pool, and in *config the part of its configuration that concerns the device. */
  GstBufferPool *(*new_pool) (
      GstCudaVisionDevice *self, GstCaps *caps, GstBufferPool *offered, GstStructure **config);
  /* Around the work on a mapped memory. If begin succeeds, end follows. */
  gboolean (*begin) (GstCudaVisionDevice *self, GstMemory *memory, gboolean writing);
  gboolean (*end) (GstCudaVisionDevice *self, GstMemory *memory);
  gboolean (*finish) (GstCudaVisionDevice *self);
} GstCudaVisionDeviceClass;

GType gst_cuda_vision_device_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionDevice, gst_object_unref)

GstCudaVisionDevice *gst_cuda_vision_cpu_device_new (GstElement *element);
/* A GPU that is still to be opened, or NULL with the reason. The build picks the definition. */
GstCudaVisionDevice *gst_cuda_vision_cuda_device_new (
    GstElement *element, gint device_id, GError **error);

/* Moves to the CUDA context that a buffer lives in. Returns whether it did, which outdates pools.
 */
gboolean gst_cuda_vision_device_follow (
    GstCudaVisionDevice *self, GstBuffer *buffer, GError **error);

/* A configured pool for caps: `offered`, which may be NULL, if that suits, else a new one. */
GstBufferPool *gst_cuda_vision_device_new_pool (GstCudaVisionDevice *self, GstCaps *caps,
    GstBufferPool *offered, guint min_buffers, GError **error);

gboolean gst_cuda_vision_device_can_read (GstCudaVisionDevice *self, GstBuffer *buffer);
/* Replaces a buffer that the device cannot read with a copy that it can. */
gboolean gst_cuda_vision_device_stage (
    GstCudaVisionDevice *self, const GstVideoInfo *info, GstBuffer **buffer, GError **error);

typedef struct {
  GstBuffer *buffer; /* Or NULL, to leave this one out. */
  const GstVideoInfo *info;
  GstMapFlags access; /* GST_MAP_READ, or GST_MAP_WRITE to replace the whole picture. */
  gboolean as_stored; /* The work takes any layout, so `frame` need not be planar. */
  GstVideoFrame frame; /* While it is mapped: what the kernels see, as in planar.h. */
  GstVideoFrame stored; /* Private. */
} GstCudaVisionAccess;

/* The first of the frames is the input. The runner's work between these two comes after the
 * buffers' earlier users and before their later ones. `worked` is whether that work went well; if
 * not, the runner's message becomes the error. */
gboolean gst_cuda_vision_device_map_all (
    GstCudaVisionDevice *self, GstCudaVisionAccess *frames, gint count, GError **error);
gboolean gst_cuda_vision_device_unmap_all (GstCudaVisionDevice *self, GstCudaVisionAccess *frames,
    gint count, gboolean worked, GError **error);

/* A new buffer of `size` bytes, mapped for the runner to fill until the end call. Both fail with a
 * message in the runner. GPU memory is recycled between buffers with the same `room`, or if that is
 * 0 with the same size. */
GstBuffer *gst_cuda_vision_device_begin_array (
    GstCudaVisionDevice *self, gsize size, gsize room, GstMapInfo *map);
gboolean gst_cuda_vision_device_end_array (GstCudaVisionDevice *self, GstMapInfo *map);

/* Waits for all the work so far. */
gboolean gst_cuda_vision_device_finish (GstCudaVisionDevice *self, GError **error);

/* These set error, the first from the runner's message, and return FALSE. */
gboolean gst_cuda_vision_device_fail (GstCudaVisionDevice *self, GError **error);
gboolean gst_cuda_vision_device_fail_allocation (
    GstCudaVisionDevice *self, const GstVideoInfo *info, GError **error);
