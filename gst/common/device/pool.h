/* The CPU's pool of frames. */
#pragma once

#include <gst/video/video.h>

/* A GstVideoBufferPool whose buffers start as zeros. Operations never write the padding of rows,
 * and a filesink would save whatever the heap had there. */
GstBufferPool *gst_cuda_vision_host_pool_new (void);
