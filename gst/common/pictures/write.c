/* Chooses the writer, and hands it rows. */
#include <errno.h>

#include "common/pictures/codecs.h"

static const guint8 *
frame_row (const GstVideoFrame *frame, gint y)
{
  return (const guint8 *) frame->data[0] + (gssize) y * frame->info.stride[0];
}

guint8 *
picture_row (const PictureRows *rows, gint y)
{
  const guint8 *from = frame_row (rows->frame, y);
  const gsize size = (gsize) rows->channels * rows->bytes,
              step = GST_VIDEO_FRAME_COMP_PSTRIDE (rows->frame, 0);

  if (size == step)
    return memcpy (rows->row, from, size * rows->width);
  for (gint x = 0; x < rows->width; x++)
    memcpy (rows->row + x * size, from + x * step, size);
  return rows->row;
}

/* No packed format has 16-bit colour without alpha. */
static gboolean
is_opaque_rgba64 (const GstVideoFrame *frame)
{
  if (GST_VIDEO_FRAME_FORMAT (frame) != GST_VIDEO_FORMAT_RGBA64_LE)
    return FALSE;
  for (gint y = 0; y < frame->info.height; y++)
    for (gsize x = 0; x < (gsize) frame->info.width; x++)
      if (picture_unpack (frame_row (frame, y), 4 * x + 3, 16) != G_MAXUINT16)
        return FALSE;
  return TRUE;
}

static gboolean
fail_with_errno (GError **error)
{
  g_clear_error (error);
  return GST_CUDA_VISION_FAIL (error, RESOURCE, WRITE, "%s", g_strerror (errno));
}

gboolean
gst_cuda_vision_write_picture (
    const GstVideoFrame *frame, const gchar *path, const gchar *kind, GError **error)
{
  static const struct {
    const gchar *kind;
    PictureWriter *write;
    gint bytes, channels;
  } writers[] = { { "png", picture_write_png, 2, 4 }, { "tiff", picture_write_tiff, 2, 4 },
    { "pnm", picture_write_pnm, 2, 3 }, { "jpeg", picture_write_jpeg, 1, 3 },
    { "bmp", picture_write_bmp, 1, 3 } };
  const GstVideoFormatInfo *format = frame->info.finfo;
  const gint channels = (gint) format->n_components, bytes = (gint) format->bits / 8;
  gsize i = 0;

  while (i < G_N_ELEMENTS (writers) && !g_str_equal (writers[i].kind, kind))
    i++;
  if (i == G_N_ELEMENTS (writers) || bytes > writers[i].bytes ||
      format->format != picture_format (channels, bytes == 2))
    return GST_CUDA_VISION_FAIL (error, STREAM, FORMAT, "%s cannot hold %s", kind, format->name);

  g_autofree guint8 *row = g_malloc_n (frame->info.width, format->pixel_stride[0]);
  const PictureRows rows = { frame, frame->info.width, frame->info.height,
    MIN (channels - is_opaque_rgba64 (frame), writers[i].channels), bytes, row };
  FILE *stream = fopen (path, "wbe");
  if (!stream)
    return fail_with_errno (error);

  const gboolean ok = writers[i].write (&rows, stream, error), failed = ferror (stream);
  return fclose (stream) != 0 || failed ? fail_with_errno (error) : ok;
}
