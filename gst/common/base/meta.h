/* GstCudaVisionMeta: a buffer's results, by the names of their elements. The numbers go wherever
 * GStreamer copies metas. Whole-frame arrays go only from one raw frame to another. */
#pragma once

#include <gst/gst.h>

void gst_cuda_vision_meta_register (void);
/* Takes the result. The buffer must be writable. */
void gst_cuda_vision_meta_attach (GstBuffer *buffer, GstStructure *result);
/* From GStreamer 1.26, also puts the array `tensor` of an element's result into a GstTensorMeta,
 * with the element's name as its id. Its numbers have `bytes` bytes: they are floats, or for 1
 * uint8. */
void gst_cuda_vision_meta_add_tensor (
    GstBuffer *buffer, const gchar *element, gint bytes, const gint shape[4]);
