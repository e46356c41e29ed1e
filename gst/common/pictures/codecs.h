/* What the readers and writers of this folder share. */
#pragma once

#include <stdio.h>

#include "common/pictures/pictures.h"
#include "common/support/errors.h"

#define PICTURE_FAIL(error, ...) GST_CUDA_VISION_FAIL (error, STREAM, DECODE, __VA_ARGS__)
#define PICTURE_CUT(error, kind) PICTURE_FAIL (error, "the " kind " data is truncated")

typedef struct {
  const gchar *path;
  const guint8 *data;
  gsize size;
  /* If set, a JPEG may be read as packed YUV. It then names the format of its planes here. */
  GstVideoFormat *planar;
} PictureFile;

static inline gboolean
picture_has_bytes (const PictureFile *file, gsize offset, const gchar *bytes, gsize count)
{
  return offset + count <= file->size && memcmp (file->data + offset, bytes, count) == 0;
}
#define PICTURE_HAS(file, offset, text) picture_has_bytes (file, offset, text, sizeof (text) - 1)

/* Returns FALSE without an error for a file of another kind. */
typedef gboolean PictureReader (
    const PictureFile *file, GstCudaVisionPicture *picture, GError **error);
PictureReader picture_read_bmp, picture_read_jpeg, picture_read_png, picture_read_pnm,
    picture_read_tiff;

/* Rows to write, of gray, RGB or RGBA with no gaps. 16-bit samples are little-endian. */
typedef struct {
  const GstVideoFrame *frame;
  gint width, height, channels, bytes;
  guint8 *row;
} PictureRows;

/* Valid until the next call, and free to be changed. */
guint8 *picture_row (const PictureRows *rows, gint y);

/* The caller checks the stream for errors. */
typedef gboolean PictureWriter (const PictureRows *rows, FILE *stream, GError **error);
PictureWriter picture_write_bmp, picture_write_jpeg, picture_write_png, picture_write_pnm,
    picture_write_tiff;

/* The format for 1 to 4 channels, of which the second or fourth is alpha. */
GstVideoFormat picture_format (gint channels, gboolean deep);

/* Refuses a size over the limit. The samples are zeros, which take no memory until they are set. */
gboolean picture_allocate (GstCudaVisionPicture *picture, GstVideoFormat format, gint64 width,
    gint64 height, GError **error);

/* From an EXIF block that starts at its TIFF header. 0 if it has none. */
gint picture_exif_orientation (const guint8 *data, gsize size);

static inline guint8 *
picture_at (const GstCudaVisionPicture *picture, gsize x, gsize y)
{
  return picture->data + y * picture->info.stride[0] + x * picture->info.finfo->pixel_stride[0];
}

/* Sets one of a file's `channels`, in a picture of picture_format. */
static inline void
picture_set (
    const GstCudaVisionPicture *picture, gsize x, gsize y, gint channel, gint channels, guint value)
{
  guint8 *pixel = picture_at (picture, x, y);
  const gboolean gray_alpha = channels == 2;
  const gint last = gray_alpha ? 2 + channel : channel;

  for (gint c = gray_alpha ? 3 * channel : channel; c <= last; c++)
    if (picture->info.finfo->bits == 8)
      pixel[c] = (guint8) value;
    else
      ((guint16 *) pixel)[c] = GUINT16_TO_LE (value);
  if (channels == 3 && picture->info.finfo->bits == 16)
    ((guint16 *) pixel)[3] = G_MAXUINT16;
}

/* Sample `index` of a row with `bits` (to 16) for each, from the most significant bit on. */
static inline guint
picture_unpack (const guint8 *row, gsize index, gint bits)
{
  const gsize end = (index + 1) * bits;
  guint window = 0;

  for (gsize i = index * bits / 8; i < (end + 7) / 8; i++)
    window = window << 8 | row[i];
  return window >> (-end & 7) & ((1u << bits) - 1);
}
