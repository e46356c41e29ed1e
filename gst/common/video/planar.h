/* Kernels know RGB in 8-bit packed pixels, or in planes in the order R G B. A frame in another RGB
 * format is shown to them as such planes: GBR by reordering, and RGBA64_LE through a copy. */
#pragma once

#include "common/video/format.h"

/* What the kernels see of a stream. For most formats that is the stream itself. */
GstVideoInfo gst_cuda_vision_planar_info (const GstVideoInfo *stream);

/* The same for a mapped frame. A copy goes into the buffer, and is filled only if the frame is
 * `read`. */
bool gst_cuda_vision_unpack (CuvRunner *runner, CuvBuffer *buffer, const GstVideoFrame *frame,
    gboolean read, GstVideoFrame *planar);
/* Writes such a copy back to its frame, with the alpha of `in`, which has the same format. */
bool gst_cuda_vision_pack (CuvRunner *runner, const GstVideoFrame *planar, const GstVideoFrame *in,
    const GstVideoFrame *frame);
