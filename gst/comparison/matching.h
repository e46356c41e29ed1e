/* Finds a frame's partner among the reference's next frames, by their times and their thumbnails.
 *
 * Times say which one to expect, and thumbnails overrule them only on clear evidence. Always taking
 * the most similar frame would flatter an encode whose frames lag a little. */
#pragma once

#include <gst/video/video.h>

#define GST_CUDA_VISION_THUMBNAIL_SIDE 96
#define GST_CUDA_VISION_HELD_REFERENCES 17

typedef struct {
  guint64 number;
  gint64 time, duration; /* The time must increase. */
  gint16 cells[GST_CUDA_VISION_THUMBNAIL_SIDE][GST_CUDA_VISION_THUMBNAIL_SIDE];
} GstCudaVisionThumbnail;

typedef struct {
  GstCudaVisionThumbnail thumbnail;
  GstBuffer *buffer;
  GstVideoInfo info;
  gboolean used;
} GstCudaVisionCandidate;

typedef struct GstCudaVisionMatcher GstCudaVisionMatcher;

/* `offset` is how far into the reference the stream is expected to start. With `in_order`, the next
 * reference is expected whatever the times say. References that find no partner are added to
 * *unpaired. */
GstCudaVisionMatcher *gst_cuda_vision_matcher_new (
    gint64 offset, gboolean in_order, guint64 *unpaired);
void gst_cuda_vision_matcher_free (GstCudaVisionMatcher *self);

gboolean gst_cuda_vision_matcher_is_full (const GstCudaVisionMatcher *self);
/* Takes the buffer. There must be room. */
void gst_cuda_vision_matcher_add (
    GstCudaVisionMatcher *self, const GstCudaVisionCandidate *reference);
/* Lets go of all references. */
void gst_cuda_vision_matcher_empty (GstCudaVisionMatcher *self);

/* Sets *partner, to NULL if there is none. Returns FALSE if it has made room for more references
 * instead, which it does only if `more` can come. */
gboolean gst_cuda_vision_matcher_choose (GstCudaVisionMatcher *self,
    const GstCudaVisionThumbnail *frame, gboolean more, const GstCudaVisionCandidate **partner);

/* Adds repeated-frames. If a frame was far more like a reference out of reach than like its
 * partner, also adds the fields that say so, and returns TRUE. */
gboolean gst_cuda_vision_matcher_summarize (
    const GstCudaVisionMatcher *self, GstStructure *summary);
