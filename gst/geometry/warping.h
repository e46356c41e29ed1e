/* What the elements that move pixels share. */
#pragma once

#include <gst/video/video.h>

#include "common/text/numbers.h"
#include "warp/warp.h"

/* Of CuvWarpMethod. */
GType gst_cuda_vision_warp_method_get_type (void);

/* A colour, or black for NULL, as the samples of a pixel in each plane. */
void gst_cuda_vision_fill_samples (const GstVideoInfo *info, gint bit_depth,
    const GstCudaVisionTriple *color, gint fill[CUV_MAX_PLANES][4]);

/* Sets halved, cosited and fill. */
void gst_cuda_vision_warp_set_format (
    CuvWarp *warp, const GstVideoInfo *info, gint bit_depth, const GstCudaVisionTriple *fill);
