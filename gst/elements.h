#pragma once

#include <gst/gst.h>

#define GST_CUDA_VISION_AUTHOR "The gst-cudavision authors"

GST_ELEMENT_REGISTER_DECLARE (cudaconvolve);
GST_ELEMENT_REGISTER_DECLARE (cudacorners);
GST_ELEMENT_REGISTER_DECLARE (cudahisteq);
GST_ELEMENT_REGISTER_DECLARE (cudamatch);
GST_ELEMENT_REGISTER_DECLARE (cudamedian);
GST_ELEMENT_REGISTER_DECLARE (cudanv12convert);
GST_ELEMENT_REGISTER_DECLARE (cudastats);
