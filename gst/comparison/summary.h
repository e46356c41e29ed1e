/* The mean and the worst of some fields, over all results of a stream. */
#pragma once

#include <gst/gst.h>

typedef struct {
  gchar *field;
  guint64 count, worst_frame, worst_time;
  gdouble sum, worst;
} GstCudaVisionTrend;

/* A GArray of them, in the order in which they first came. */
GArray *gst_cuda_vision_summary_new (void);
/* Counts a field's value in a result, unless it is NaN. */
void gst_cuda_vision_summary_add (GArray *summary, const GstStructure *result, const gchar *field,
    gdouble value, gboolean higher_is_worse);
/* Adds FIELD-mean, FIELD-worst, FIELD-worst-frame and FIELD-worst-stream-time for each. */
void gst_cuda_vision_summary_write (const GArray *summary, GstStructure *structure);
