/* Pictures from files, for properties such as reference-file. */
#pragma once

#include "common/video/format.h"
#include "core/cache.h"

/* As decoded, with no loss of depth. */
typedef struct GstCudaVisionStill {
  gint serial; /* Unlike its address, no later still has it. */
  gint padding; /* As in GstCudaVisionPicture. */
  /* A JPEG's own planes, for YUV and gray streams: a detour through RGB would clip and blur them.
   */
  struct GstCudaVisionStill *yuv;
  GstVideoInfo info;
  guint8 data[];
} GstCudaVisionStill;

/* Zeros, for g_free. */
GstCudaVisionStill *gst_cuda_vision_still_new (const GstVideoInfo *info);

/* A GstCudaVisionParseFunc: a picture file, or the first frame of what GStreamer decodes. */
gpointer gst_cuda_vision_read_still (const gchar *path, GError **error);

/* Refuses a property's still, which may be NULL, of another size than the stream. */
gboolean gst_cuda_vision_check_still_size (const gchar *property, const GstCudaVisionStill *still,
    const GstVideoInfo *stream, GError **error);
/* The same for reference-file. */
gboolean gst_cuda_vision_check_reference_size (
    const GstCudaVisionStill *still, const GstVideoInfo *stream, GError **error);

/* A still in a runner's memory. Start from zeros. */
typedef struct {
  gboolean changed; /* Set whenever the picture is made again, for the owner to clear. */
  gboolean scaled; /* The owner knows that 16-bit gray is on the full scale, whatever its values. */

  /*< private >*/
  CuvCache picture;
  CuvBuffer luma_buffer;
  CuvPlane luma; /* Has no data until it is asked for. */
} GstCudaVisionStillCache;

/* The still in the stream's format, depth and range, at its own size. It is converted and uploaded
 * only if the cache does not have it. *planes is the part in rect, or all of it for NULL.
 *
 * 16-bit gray that fits the bit-depth of a GRAY16_LE stream is taken as saved from that stream. */
bool gst_cuda_vision_still_planes (CuvRunner *runner, GstCudaVisionStillCache *cache,
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth,
    const CuvRect *rect, CuvImage *planes);
/* Whether that is ruled out, because its values are too high. */
gboolean gst_cuda_vision_still_exceeds (
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth);
/* gst_cuda_vision_still_planes for all of its luma. */
bool gst_cuda_vision_still_luma (CuvRunner *runner, GstCudaVisionStillCache *cache,
    const GstCudaVisionStill *still, const GstVideoInfo *stream, gint bit_depth, CuvPlane *luma);
