/* NVTX ranges, which Nsight Systems shows on its timeline. They nest, and end in their thread. */
#pragma once

#if CUV_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>

#define gst_cuda_vision_range_push(name) ((void) nvtxRangePushA (name))
#define gst_cuda_vision_range_pop() ((void) nvtxRangePop ())
#else
#define gst_cuda_vision_range_push(name) ((void) 0)
#define gst_cuda_vision_range_pop() ((void) 0)
#endif
