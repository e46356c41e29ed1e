#include "common/device/pool.h"

typedef GstVideoBufferPool GstCudaVisionHostPool;
typedef GstVideoBufferPoolClass GstCudaVisionHostPoolClass;

GType gst_cuda_vision_host_pool_get_type (void);
G_DEFINE_TYPE (GstCudaVisionHostPool, gst_cuda_vision_host_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static GstFlowReturn
alloc_buffer (GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  const GstFlowReturn flow = GST_BUFFER_POOL_CLASS (gst_cuda_vision_host_pool_parent_class)
                                 ->alloc_buffer (pool, buffer, params);

  if (flow == GST_FLOW_OK)
    gst_buffer_memset (*buffer, 0, 0, gst_buffer_get_size (*buffer));
  return flow;
}

static void
gst_cuda_vision_host_pool_init (GstCudaVisionHostPool *self)
{
}

static void
gst_cuda_vision_host_pool_class_init (GstCudaVisionHostPoolClass *klass)
{
  GST_BUFFER_POOL_CLASS (klass)->alloc_buffer = alloc_buffer;
}

GstBufferPool *
gst_cuda_vision_host_pool_new (void)
{
  return gst_object_ref_sink (g_object_new (gst_cuda_vision_host_pool_get_type (), NULL));
}
