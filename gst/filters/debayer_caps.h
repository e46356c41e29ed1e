/* The formats on both sides of cudadebayer. */
#pragma once

#include "common/base/filter.h"

#define GST_CUDA_DEBAYER_SRC_FORMATS GST_CUDA_VISION_RGB ", NV12, " GST_CUDA_VISION_RARE_RGB

/* The steps of GstCudaVisionFilterClass. */
void gst_cuda_debayer_widen_caps (
    GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps);
GstCaps *gst_cuda_debayer_choose_output (
    GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps *candidates);
