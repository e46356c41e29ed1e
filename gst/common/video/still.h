/* Pictures from files, for properties such as reference-file. */
#pragma once

#include "common/video/format.h"

/* As decoded, with no loss of depth. */
typedef struct {
  GstVideoInfo info;
  guint8 data[];
} GstCudaVisionStill;

/* A GstCudaVisionParseFunc: the first picture of anything that GStreamer decodes. */
gpointer gst_cuda_vision_read_still (const gchar *path, GError **error);

/* Refuses a reference-file, which may be NULL, of another size than the stream. */
gboolean gst_cuda_vision_check_reference_size (
    const GstCudaVisionStill *still, const GstVideoInfo *stream, GError **error);

/* Converts a still to the stream's format, depth and range, and puts it into CUV_SLOT_STILL. It
 * keeps its size. *planes is the part in rect, or all of it for NULL.
 *
 * 16-bit gray that fits the bit-depth of a GRAY16_LE stream is taken as saved from that stream. */
bool gst_cuda_vision_keep_still (CuvRunner *runner, const GstCudaVisionStill *still,
    const GstVideoInfo *stream, gint bit_depth, const CuvRect *rect, CuvImage *planes);
/* The same for all of its luma. That of RGB goes into CUV_SLOT_STILL_LUMA. */
bool gst_cuda_vision_keep_still_luma (CuvRunner *runner, const GstCudaVisionStill *still,
    const GstVideoInfo *stream, gint bit_depth, CuvPlane *luma);
