/* Properties that are lists of whole numbers: "1,2,3", or one list per channel, "1,2;3,4". */
#pragma once

#include <glib.h>

#include "core/image.h"

#define GST_CUDA_VISION_MAX_LISTS 3
#define GST_CUDA_VISION_MAX_LIST_LENGTH 65537

typedef struct {
  gint n_lists;
  struct {
    gint length;
    const gint *values;
  } list[GST_CUDA_VISION_MAX_LISTS];
  gint storage[];
} GstCudaVisionLists;

/* These are GstCudaVisionParseFuncs that return a GstCudaVisionLists. */

/* "x,y" */
gpointer gst_cuda_vision_parse_point (const gchar *text, GError **error);
/* "x,y,width,height" */
gpointer gst_cuda_vision_parse_roi (const gchar *text, GError **error);
/* Lists of two or more rising numbers. */
gpointer gst_cuda_vision_parse_levels (const gchar *text, GError **error);
/* Lists of two rising numbers. */
gpointer gst_cuda_vision_parse_ranges (const gchar *text, GError **error);
/* The same, but the two may be equal. */
gpointer gst_cuda_vision_parse_closed_ranges (const gchar *text, GError **error);
/* A number for each channel, "1,2,3" or "1;2;3". Each becomes a list of its own. */
gpointer gst_cuda_vision_parse_channel_numbers (const gchar *text, GError **error);

/* The part of a frame that a parsed roi covers, or all of it for NULL. None of it is an error. */
gboolean gst_cuda_vision_cut_roi (
    const GstCudaVisionLists *roi, gint width, gint height, CuvRect *region, GError **error);
