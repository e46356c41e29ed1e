/* PBM, PGM and PPM, as text (P1 to P3) or binary (P4 to P6). */
#include "common/pictures/codecs.h"

static void
skip_blanks (const PictureFile *file, gsize *at)
{
  for (gboolean comment = FALSE; *at < file->size; ++*at) {
    const guint8 byte = file->data[*at];

    comment = byte == '#' || (comment && byte != '\n' && byte != '\r');
    if (!comment && !g_ascii_isspace (byte))
      return;
  }
}

/* -1 if there is none. */
static gint64
next_number (const PictureFile *file, gsize *at, gint max_digits)
{
  gint64 value = -1;

  skip_blanks (file, at);
  for (; max_digits-- && *at < file->size && g_ascii_isdigit (file->data[*at]); ++*at)
    value = 10 * MAX (value, 0) + file->data[*at] - '0';
  return value;
}

gboolean
picture_read_pnm (const PictureFile *file, GstCudaVisionPicture *picture, GError **error)
{
  if (file->size < 3 || file->data[0] != 'P' || file->data[1] < '1' || file->data[1] > '6' ||
      !(g_ascii_isspace (file->data[2]) || file->data[2] == '#'))
    return FALSE;

  gsize at = 2;
  const gint type = file->data[1] - '1', channels = type % 3 == 2 ? 3 : 1;
  const gboolean binary = type >= 3, bitmap = type % 3 == 0;
  const gint64 width = next_number (file, &at, 18), height = next_number (file, &at, 18),
               white = bitmap ? 1 : next_number (file, &at, 18);
  const gint bits = bitmap ? 1 : white > 255 ? 16 : 8;

  if (width < 0 || height < 0 || white < 1 || white > G_MAXUINT16)
    return PICTURE_FAIL (error, "the PNM header is truncated or damaged");
  if (!picture_allocate (picture, picture_format (channels, bits == 16), width, height, error))
    return FALSE;

  const gsize pitch = binary ? (width * channels * bits + 7) / 8 : 0;
  if (++at + pitch * height > file->size)
    return PICTURE_CUT (error, "PNM");
  for (gint y = 0; y < height; y++, at += pitch)
    for (gint i = 0; i < width * channels; i++) {
      gint64 value = binary ? picture_unpack (file->data + at, i, bits)
                            : next_number (file, &at, bitmap ? 1 : 18);

      if (value < 0)
        return PICTURE_CUT (error, "PNM");
      value = MIN (value, white);
      /* Deep samples are a sensor's counts, and stay as they are. */
      if (bits < 16)
        value = bitmap ? 255 * !value : (255 * value + white / 2) / white;
      picture_set (picture, i / channels, y, i % channels, channels, value);
    }
  picture->continues = binary && PICTURE_HAS (file, at, "P");
  return TRUE;
}

gboolean
picture_write_pnm (const PictureRows *rows, FILE *stream, GError **error)
{
  const gsize count = (gsize) rows->width * rows->channels;
  gboolean ok = fprintf (stream, "P%d\n%d %d\n%d\n", rows->channels == 1 ? 5 : 6, rows->width,
                    rows->height, rows->bytes == 1 ? 255 : G_MAXUINT16) > 0;

  for (gint y = 0; ok && y < rows->height; y++) {
    guint16 *row = (guint16 *) picture_row (rows, y);

    for (gsize i = 0; rows->bytes == 2 && i < count; i++)
      row[i] = GUINT16_SWAP_LE_BE (row[i]);
    ok = fwrite (row, rows->bytes, count, stream) == count;
  }
  return ok;
}
