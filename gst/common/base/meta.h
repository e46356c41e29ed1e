/* GstCudaVisionMeta: a buffer's results, by the names of their elements. The numbers go wherever
 * GStreamer copies metas. Whole-frame arrays go only from one raw frame to another. */
#pragma once

#include <gst/gst.h>

void gst_cuda_vision_meta_register (void);
/* Takes the result. The buffer must be writable. */
void gst_cuda_vision_meta_attach (GstBuffer *buffer, GstStructure *result);
