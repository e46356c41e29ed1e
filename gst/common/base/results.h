/* A measuring element's results, and their three ways out: message, meta and JSON line. */
#pragma once

#include <gst/gst.h>

#include "common/support/lines.h"

/* The name of a channel's field. Channels 0 to 2 are Y, U and V, and 3 to 5 are R, G and B. */
#define GST_CUDA_VISION_FIELD(channel, name) \
  ((const gchar *[]){                        \
      "y-" name, "u-" name, "v-" name, "r-" name, "g-" name, "b-" name }[(channel) % 6])

/* Embedded in an element. */
typedef struct {
  gboolean post_messages;
  guint64 interval;
  const gchar *location;

  GstCudaVisionLines lines;
  guint64 frames;
  GstClockTime period_start, last_time; /* Of the interval that the last result stands for. */
} GstCudaVisionResults;

/* `offset` is that of the GstCudaVisionResults in the instance. */
void gst_cuda_vision_results_install (gpointer klass, gsize offset);

gboolean gst_cuda_vision_results_start (GstCudaVisionResults *self, GError **error);
gboolean gst_cuda_vision_results_stop (GstCudaVisionResults *self, GError **error);

/* Counts a frame. Returns its result with the common fields, or NULL if the interval skips it. */
GstStructure *gst_cuda_vision_results_begin (GstCudaVisionResults *self, GstElement *element,
    const GstSegment *segment, GstBuffer *buffer, gboolean cuda);
/* Takes the result. A buffer that is not writable is replaced by a shallow copy. */
gboolean gst_cuda_vision_results_deliver (GstCudaVisionResults *self, GstElement *element,
    GstStructure *result, GstBuffer **buffer, GError **error);
