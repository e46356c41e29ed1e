/* Choosing the size and the pixel aspect ratio of a scaled picture. */
#pragma once

#include "common/base/filter.h"

typedef struct {
  gint width, height, par_n, par_d; /* Of the picture before it is scaled. */
  gint asked[2]; /* The output's width and height, or 0 for any. */
  gboolean stretches; /* The picture fills the output, so only its pixels can keep the shape. */
} GstCudaVisionSizing;

/* Allows any size and pixel shape in writable caps. */
void gst_cuda_vision_open_size (GstCaps *caps);
/* Narrows caps to the best size and pixel shape in them, which may not be the one asked for. */
GstCaps *gst_cuda_vision_choose_size (const GstCudaVisionSizing *sizing, const GstCaps *caps);
/* Takes such caps. What untagged YUV means depends on its height, so this writes down the input's
 * matrix and chroma sites, if the pad's peer accepts them. */
GstCaps *gst_cuda_vision_keep_colors (const GstVideoInfo *in, GstCaps *caps, GstPad *src_pad);
/* For the configure step. `current` is the sizing that the output's caps suit. Negotiates again
 * only if that gives other caps, because it also makes a new pool. */
gboolean gst_cuda_vision_follow_size (GstCudaVisionFilter *filter,
    const GstCudaVisionSizing *sizing, GstCudaVisionSizing *current, GError **error);
