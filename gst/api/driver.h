/* The driver's functions that libgstcuda does not wrap in every version. */
#pragma once

#include "common/device/compat.h"

typedef struct {
  CUresult (*retain_primary) (CUcontext *context, CUdevice device);
  CUresult (*synchronize_context) (void);
  CUresult (*create_event) (CUevent *event, guint flags);
  CUresult (*record_event) (CUevent event, CUstream stream);
  CUresult (*query_event) (CUevent event);
  CUresult (*destroy_event) (CUevent event);
} GstCudaVisionDriver;

/* Only after gst_cuda_vision_init_driver has succeeded. */
const GstCudaVisionDriver *gst_cuda_vision_driver (void);
