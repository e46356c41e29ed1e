/* For applications: which CUDA context the elements use, and where a frame or an array is.
 * The pkg-config name is gstreamer-cudavision-1.0. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_CUDA_VISION_API __attribute__ ((visibility ("default")))

/* Wraps a CUcontext of GPU number `device` for gst_element_set_context. Given to a pipeline before
 * it starts, it serves these elements and nvcodec's. It must outlive the pipeline and its buffers.
 *
 * A NULL `cuda_context` stands for the GPU's primary context, which the CUDA runtime, CuPy and
 * PyTorch use. That is then retained until the process ends. Returns NULL with an error if there is
 * no such GPU. */
GST_CUDA_VISION_API GstContext *gst_cuda_vision_context_new (
    gpointer cuda_context, gint device, GError **error);

/* Made of plain types, and allocated by the library, so that ctypes can mirror its start. */
typedef struct {
  gint32 device; /* The GPU's number. */
  gint32 n_planes;
  gpointer context; /* The CUcontext that the memory belongs to. */
  gpointer data; /* A device pointer. */
  guint64 size; /* In bytes. */
  guint64 offset[4]; /* Of each plane from data, in bytes. */
  gint32 pitch[4]; /* Of each plane's rows, in bytes. */
} GstCudaVisionFrame;

/* Waits until the GPU has finished the buffer's picture, and says where it is. Works under
 * video/x-raw(memory:CUDAMemory) caps, and under plain caps after an element of this plugin that
 * runs on the GPU. Returns NULL for a buffer that is not on a GPU, or if the GPU has failed.
 *
 * The memory is for reading. It stays valid until gst_cuda_vision_frame_release, even if the buffer
 * is unreferenced or the pipeline stopped. Finish your own GPU work on it before you release it. */
GST_CUDA_VISION_API GstCudaVisionFrame *gst_cuda_vision_frame_acquire (
    GstBuffer *buffer, const GstCaps *caps);

GST_CUDA_VISION_API void gst_cuda_vision_frame_release (GstCudaVisionFrame *frame);

typedef struct {
  gint32 device; /* The GPU's number, or -1 for host memory. */
  gint32 n_dims;
  gpointer context; /* The CUcontext that the memory belongs to, or NULL. */
  gpointer data; /* A device pointer on a GPU. NULL if there are no entries. */
  const gchar *type; /* "uint8", "uint16", "uint32", "uint64", "float16" or "float32". */
  guint64 entry_size; /* In bytes. */
  gint64 shape[4];
  gint64 strides[4]; /* In entries. A result's array has no padding. */
} GstCudaVisionArray;

/* Waits until an array in the result of the element with this name is finished, and says where it
 * is: on the GPU, or with the cpu backend on the host. Nothing is copied. A NULL `field` stands for
 * the result's first array. Returns NULL with an error if the buffer has no such array.
 *
 * The memory stays valid until gst_cuda_vision_array_release, as a frame's does. */
GST_CUDA_VISION_API GstCudaVisionArray *gst_cuda_vision_array_acquire (
    GstBuffer *buffer, const gchar *element, const gchar *field, GError **error);

GST_CUDA_VISION_API void gst_cuda_vision_array_release (GstCudaVisionArray *array);

G_END_DECLS
