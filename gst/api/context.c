#include "cudavision.h"
#include "driver.h"

GstContext *
gst_cuda_vision_context_new (gpointer cuda_context, gint device, GError **error)
{
  const gchar *reason = "GStreamer could not wrap its context";
  CUresult result = gst_cuda_vision_init_driver ();
  CUcontext context = cuda_context;
  CUdevice handle;

  if (result == CUDA_SUCCESS)
    result = CuDeviceGet (&handle, device);
  if (result == CUDA_SUCCESS && !context)
    result = gst_cuda_vision_driver ()->retain_primary (&context, handle);

  GstCudaContext *wrapped =
      result == CUDA_SUCCESS ? gst_cuda_context_new_wrapped (context, handle) : NULL;
  if (wrapped) {
    GstContext *shared = gst_context_new_cuda_context (wrapped);

    gst_object_unref (wrapped);
    return shared;
  }

  if (result == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED)
    reason = "the NVIDIA driver (libcuda.so.1) could not be loaded";
  else if (result != CUDA_SUCCESS && CuGetErrorString (result, &reason) != CUDA_SUCCESS)
    reason = "unknown error";
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, "GPU %d is not usable: %s",
      device, reason);
  return NULL;
}
