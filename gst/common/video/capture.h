#pragma once

#include "common/video/still.h"

/* A still, for g_free, of a rectangle inside the planes of a stream's frame. It is in host memory,
 * so it outlives a change of format or of CUDA context. `cause` is as for cuv_download. Returns
 * NULL with a message in the runner. */
GstCudaVisionStill *gst_cuda_vision_capture_still (CuvRunner *runner, const GstVideoInfo *stream,
    const CuvImage *planes, CuvRect rect, const gchar *cause);
