/* The choice between GPU and CPU, with its properties, and the device that results. */
#pragma once

#include "common/device/device.h"

typedef enum {
  GST_CUDA_VISION_BACKEND_AUTO,
  GST_CUDA_VISION_BACKEND_CUDA,
  GST_CUDA_VISION_BACKEND_CPU,
} GstCudaVisionBackendKind;

/* Embedded in an element. The streaming thread may use `device` freely between start and stop. */
typedef struct {
  GstCudaVisionBackendKind wanted;
  gint device_id;

  /* Written under the object lock. */
  GstCudaVisionBackendKind active;
  GstCudaVisionDevice *device;
  gchar *cpu_reason; /* Why the CPU is in use, until that has been said. */
} GstCudaVisionBackend;

/* `offset` is that of the GstCudaVisionBackend in the instance. */
void gst_cuda_vision_backend_install (gpointer klass, gsize offset);

gboolean gst_cuda_vision_backend_start (
    GstCudaVisionBackend *self, GstElement *element, GError **error);
void gst_cuda_vision_backend_stop (GstCudaVisionBackend *self, GstElement *element);

/* The rest may be called from any thread at any time. */

gboolean gst_cuda_vision_backend_allows_cuda (GstCudaVisionBackend *self, GstElement *element);
void gst_cuda_vision_backend_set_context (
    GstCudaVisionBackend *self, GstElement *element, GstContext *context);
/* Answers the query if it is for a context that we have. */
gboolean gst_cuda_vision_backend_query (
    GstCudaVisionBackend *self, GstElement *element, GstQuery *query);
/* After a failed negotiation: posts an error if the pad's peer needs the GPU and we are not on it.
 */
void gst_cuda_vision_backend_explain (GstCudaVisionBackend *self, GstElement *element, GstPad *pad);
