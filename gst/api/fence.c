#include "driver.h"
#include "gpu.h"

struct GstCudaVisionFence {
  CUcontext context;
  CUevent event;
};

/* Whoever frees a tensor cannot be told. A failed GPU also fails the pipeline's next frame. */
static gboolean
check (CUresult result, const gchar *call)
{
  if (result != CUDA_SUCCESS)
    GST_ERROR ("%s failed with CUDA error %d", call, result);
  return result == CUDA_SUCCESS;
}

#define CHECK(call) check (call, #call)

GstCudaVisionFence *
gst_cuda_vision_fence_new (gpointer context, gpointer stream)
{
  const GstCudaVisionDriver *driver = gst_cuda_vision_driver ();
  GstCudaVisionFence fence = { context, NULL };

  if (!CHECK (CuCtxPushCurrent (fence.context)))
    return NULL;

  const gboolean created = CHECK (driver->create_event (&fence.event, CU_EVENT_DISABLE_TIMING)),
                 recorded = created && CHECK (driver->record_event (fence.event, stream));
  if (!recorded)
    CHECK (driver->synchronize_context ());
  if (created && !recorded)
    CHECK (driver->destroy_event (fence.event));
  CHECK (CuCtxPopCurrent (&(CUcontext){ NULL }));
  return recorded ? g_memdup2 (&fence, sizeof fence) : NULL;
}

gboolean
gst_cuda_vision_fence_free_if_passed (GstCudaVisionFence *fence)
{
  const GstCudaVisionDriver *driver = gst_cuda_vision_driver ();
  CUresult state = CUDA_SUCCESS;

  if (CHECK (CuCtxPushCurrent (fence->context))) {
    state = driver->query_event (fence->event);
    if (state != CUDA_ERROR_NOT_READY) {
      check (state, "cuEventQuery");
      CHECK (driver->destroy_event (fence->event));
    }
    CHECK (CuCtxPopCurrent (&(CUcontext){ NULL }));
  }
  if (state == CUDA_ERROR_NOT_READY)
    return FALSE;
  g_free (fence);
  return TRUE;
}
