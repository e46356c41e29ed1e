/* video/x-bayer, which GstVideoInfo cannot describe. The plugin maps its frames as gray ones. */
#pragma once

#include <gst/video/video.h>

#include "debayer/debayer.h"

#define GST_CUDA_VISION_BAYER_TYPE "video/x-bayer"

typedef struct {
  CuvBayerPattern pattern;
  gint depth; /* Or 0 if the stream is not Bayer. */
  gboolean big_endian;
} GstCudaVisionBayer;

/* The formats of GStreamer 1.24, on any version, with commas between. To be freed. */
gchar *gst_cuda_vision_bayer_formats (void);

/* These take fixed caps. */
GstCudaVisionBayer gst_cuda_vision_bayer_from_caps (const GstCaps *caps);
/* gst_video_info_from_caps, which also gives Bayer frames as gray ones with their layout. */
gboolean gst_cuda_vision_layout_from_caps (GstVideoInfo *info, const GstCaps *caps);
