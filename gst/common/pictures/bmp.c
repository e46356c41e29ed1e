/* BMP: palettes of 1 to 8 bits, their run-length codes, and 16 to 32 bits with or without masks. */
#include "common/pictures/codecs.h"

#define FILE_HEADER 14
#define OS2_HEADER 12
#define INFO_HEADER 40
#define HEADER_WITH_ALPHA 56
#define LONGEST_HEADER 124

enum {
  PLAIN,
  RUNS_8,
  RUNS_4,
  MASKS
};

typedef struct {
  const PictureFile *file;
  GstCudaVisionPicture *picture;
  gint bits, channels;
  gboolean top_down;
  guint32 masks[4];
  guint8 palette[256][3];
} Bmp;

/* Little-endian. Zeros follow the end of the file. */
static guint32
number_at (const PictureFile *file, gsize offset, gint bytes)
{
  guint32 value = 0;

  while (bytes--)
    value = value << 8 | (offset + bytes < file->size ? file->data[offset + bytes] : 0);
  return value;
}

/* A palette of grays makes a gray picture. */
static void
read_palette (Bmp *bmp, gsize start, gsize end, gsize entry_size)
{
  bmp->channels = 1;
  for (gsize i = 0; i < 1u << bmp->bits && start + (i + 1) * entry_size <= end; i++)
    for (gint c = 0; c < 3; c++) {
      bmp->palette[i][c] = (guint8) number_at (bmp->file, start + i * entry_size + 2 - c, 1);
      if (bmp->palette[i][c] != bmp->palette[i][0])
        bmp->channels = 3;
    }
}

/* A field of under 8 bits is shifted up, as in OpenCV. */
static guint8
field_of (guint32 value, guint32 mask)
{
  return mask ? (guint8) (((guint64) (value & mask) << 8) >> g_bit_storage (mask)) : 0;
}

static void
put (const Bmp *bmp, gint64 x, gint64 y, guint32 value)
{
  const GstVideoInfo *info = &bmp->picture->info;

  if (x >= info->width || y >= info->height)
    return;

  guint8 *pixel = picture_at (bmp->picture, x, bmp->top_down ? y : info->height - 1 - y);
  for (gint c = 0; c < bmp->channels; c++)
    pixel[c] = bmp->bits <= 8 ? bmp->palette[value][c] : field_of (value, bmp->masks[c]);
}

/* These two return whether the file is whole. */

static gboolean
read_rows (const Bmp *bmp, gsize at)
{
  const GstVideoInfo *info = &bmp->picture->info;
  const gsize used = ((gsize) info->width * bmp->bits + 7) / 8, pitch = GST_ROUND_UP_4 (used);

  if (at + pitch * (info->height - 1) + used > bmp->file->size)
    return FALSE;
  for (gint y = 0; y < info->height; y++, at += pitch)
    for (gint x = 0; x < info->width; x++)
      put (bmp, x, y,
          bmp->bits <= 8 ? picture_unpack (bmp->file->data + at, x, bmp->bits)
                         : number_at (bmp->file, at + x * bmp->bits / 8, bmp->bits / 8));
  return TRUE;
}

static gboolean
read_runs (const Bmp *bmp, gsize at)
{
  enum {
    END_OF_ROW,
    END_OF_PICTURE,
    MOVE
  };
  const PictureFile *file = bmp->file;
  gint64 x = 0, y = 0;

  while (at + 2 <= file->size && y < bmp->picture->info.height) {
    const guint8 *code = file->data + at;

    at += 2;
    if (code[0]) {
      for (gint i = 0; i < code[0]; i++)
        put (bmp, x++, y, picture_unpack (code + 1, i % (8 / bmp->bits), bmp->bits));
    } else if (code[1] == END_OF_ROW) {
      x = 0;
      y++;
    } else if (code[1] == END_OF_PICTURE) {
      return TRUE;
    } else if (code[1] == MOVE) {
      x += number_at (file, at++, 1);
      y += number_at (file, at++, 1);
    } else {
      at += (gsize) (code[1] * bmp->bits + 15) / 16 * 2;
      for (gint i = 0; at <= file->size && i < code[1]; i++)
        put (bmp, x++, y, picture_unpack (code + 2, i, bmp->bits));
    }
  }
  return y >= bmp->picture->info.height;
}

gboolean
picture_read_bmp (const PictureFile *file, GstCudaVisionPicture *picture, GError **error)
{
  const gsize start = number_at (file, 10, 4), header = number_at (file, FILE_HEADER, 4);

  if (!PICTURE_HAS (file, 0, "BM") || header < OS2_HEADER || header > LONGEST_HEADER)
    return FALSE;
  if (MAX (start, FILE_HEADER + header) > file->size)
    return PICTURE_CUT (error, "BMP");

  const gint side = header == OS2_HEADER ? 2 : 4, bits = (gint) number_at (file, 20 + 2 * side, 2);
  const gint64 width = (gint32) number_at (file, 18, side),
               height = (gint32) number_at (file, 18 + side, side);
  const guint32 coding = header >= INFO_HEADER ? number_at (file, 30, 4) : PLAIN;
  const gboolean indexed = bits == 1 || bits == 2 || bits == 4 || bits == 8,
                 direct = bits == 16 || bits == 24 || bits == 32,
                 runs = (coding == RUNS_8 && bits == 8) || (coding == RUNS_4 && bits == 4);
  Bmp bmp = { .file = file, .picture = picture, .bits = bits, .top_down = height < 0 };

  if (!runs && !(indexed && coding == PLAIN) && !(direct && (coding == PLAIN || coding == MASKS)))
    return PICTURE_FAIL (error, "BMP with %d bits and compression %u is unknown", bits, coding);
  for (gsize c = 0; c < 3; c++)
    bmp.masks[c] = coding == MASKS ? number_at (file, FILE_HEADER + INFO_HEADER + 4 * c, 4)
        : bits == 16               ? 0x7c00u >> 5 * c
                                   : 0xff0000u >> 8 * c;
  if (coding == MASKS && header >= HEADER_WITH_ALPHA)
    bmp.masks[3] = number_at (file, FILE_HEADER + HEADER_WITH_ALPHA - 4, 4);
  bmp.channels = bmp.masks[3] ? 4 : 3;
  if (indexed)
    read_palette (&bmp, FILE_HEADER + header, start, header == OS2_HEADER ? 3 : 4);

  return picture_allocate (
             picture, picture_format (bmp.channels, FALSE), width, ABS (height), error) &&
      ((runs ? read_runs (&bmp, start) : read_rows (&bmp, start)) || PICTURE_CUT (error, "BMP"));
}

gboolean
picture_write_bmp (const PictureRows *rows, FILE *stream, GError **error)
{
  const guint32 grays = rows->channels == 1 ? 256 : 0, used = rows->width * rows->channels,
                pitch = GST_ROUND_UP_4 (used), start = FILE_HEADER + INFO_HEADER + 4 * grays;
  /* All that follows "BM". The seventh has the number of planes, and the bits of a pixel. */
  guint32 header[13 + 256] = { start + pitch * rows->height, 0, start, INFO_HEADER, rows->width,
    rows->height, 1 | 8 * rows->channels << 16 };

  for (guint32 i = 0; i < grays; i++)
    header[13 + i] = i * 0x010101;
  for (gsize i = 0; i < G_N_ELEMENTS (header); i++)
    header[i] = GUINT32_TO_LE (header[i]);

  gboolean ok = fputs ("BM", stream) >= 0 && fwrite (header, start - 2, 1, stream);
  for (gint y = rows->height - 1; ok && y >= 0; y--) {
    guint8 *row = picture_row (rows, y);

    for (guint32 i = 0; !grays && i < used; i += 3) {
      const guint8 red = row[i];

      row[i] = row[i + 2];
      row[i + 2] = red;
    }
    ok = fwrite (row, used, 1, stream) && fwrite ("\0\0", 1, pitch - used, stream) == pitch - used;
  }
  return ok;
}
