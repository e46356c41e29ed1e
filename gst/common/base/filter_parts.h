/* What the files of the filter base class share. */
#pragma once

#include "common/base/filter.h"

void gst_cuda_vision_filter_class_init_caps (GstBaseTransformClass *trans_class);
void gst_cuda_vision_filter_class_init_frames (GstBaseTransformClass *trans_class);

/* The next frame does not follow the last. */
void gst_cuda_vision_filter_reset (GstCudaVisionFilter *self);
