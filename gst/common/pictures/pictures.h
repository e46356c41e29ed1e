/* Picture files, for the elements and the tools alike. docs/elements.md says what is read. */
#pragma once

#include <gst/video/video.h>

/* Start from zeros. */
typedef struct {
  GstVideoInfo info; /* GRAY8, GRAY16_LE, RGB, RGBA or RGBA64_LE, or a JPEG's planar YUV. */
  guint8 *data;
  gint padding; /* Low bits of each sample that are zero because the file has fewer than 16. */
  gint orientation; /* As in EXIF. Once the file is read, it has been applied. */
  gboolean is_ycbcr; /* The file is a JPEG that can be read as YUV. */
  gboolean continues; /* More pictures follow, as in raw Motion JPEG. */
} GstCudaVisionPicture;

void gst_cuda_vision_picture_clear (GstCudaVisionPicture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCudaVisionPicture, gst_cuda_vision_picture_clear)

/* The first picture of a regular file, upright. With `yuv`, a JPEG keeps the planes that it was
 * coded in. FALSE without an error means that the file is of another kind. */
gboolean gst_cuda_vision_read_picture (
    GstCudaVisionPicture *picture, const gchar *path, gboolean yuv, GError **error);

/* `kind` is png, tiff, jpeg, bmp or pnm. The frame is gray or RGB in one of the formats above, and
 * has 8 bits for jpeg and bmp. Only png and tiff keep alpha, and not if it is deep and opaque. */
gboolean gst_cuda_vision_write_picture (
    const GstVideoFrame *frame, const gchar *path, const gchar *kind, GError **error);
