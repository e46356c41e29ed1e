/* The properties that cudaresize and cudatensor share. */
#pragma once

#include "common/text/numbers.h"
#include "resize/frame.h"

/* Embedded in an element. */
typedef struct {
  CuvResizeMethod method;
  CuvFit fit;
  const GstCudaVisionTriple *fill; /* Or NULL for black. */
} GstCudaVisionScaling;

/* `offset` is that of the GstCudaVisionScaling in the instance. The rest are the defaults. */
void gst_cuda_vision_scaling_install (
    gpointer klass, gsize offset, CuvResizeMethod method, CuvFit fit, const gchar *fill);
