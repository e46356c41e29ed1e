/* Stands in for cuda.c in a build without CUDA. */
#include "common/device/device.h"

GstCudaVisionDevice *
gst_cuda_vision_cuda_device_new (GstElement *element, gint device_id, GError **error)
{
  g_set_error (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, "the plugin was built without CUDA");
  return NULL;
}
