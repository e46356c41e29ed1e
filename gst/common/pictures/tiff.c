/* TIFF, through libtiff. Gray and RGB keep their samples. The library converts all else to RGB. */
#define _POSIX_C_SOURCE 200809L

#include <tiffio.h>

#include "common/pictures/codecs.h"

/* A header may claim tiles of any size. These are always believed, however small the picture. */
#define MAX_PLAIN_TILE 4096

typedef struct {
  guint16 bits, samples, photometric, planar;
  gint channels; /* The samples that are kept. */
  guint32 block_width, block_height; /* Of a tile or a strip. */
} Layout;

/* Keeps the first error, which the later ones follow from. */
static G_GNUC_PRINTF (4, 0) int note_error (
    TIFF *tiff, void *user_data, const char *module, const char *format, va_list arguments)
{
  gchar **message = user_data;

  if (message && !*message)
    *message = g_strdup_vprintf (format, arguments);
  return 1;
}

/* The handlers are this file's alone: the process may have other users of the library. */
static TIFFOpenOptions *
options_for (gchar **message)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();

  TIFFOpenOptionsSetErrorHandlerExtR (options, note_error, message);
  TIFFOpenOptionsSetWarningHandlerExtR (options, note_error, NULL);
  return options;
}

static gboolean
is_cut (TIFF *tiff, gsize size)
{
  const guint32 count = TIFFIsTiled (tiff) ? TIFFNumberOfTiles (tiff) : TIFFNumberOfStrips (tiff);

  for (guint32 i = 0; i < count; i++)
    if (TIFFGetStrileOffset (tiff, i) + TIFFGetStrileByteCount (tiff, i) > size)
      return TRUE;
  return FALSE;
}

static void
store_row (const GstCudaVisionPicture *picture, const Layout *layout, const guint8 *row, gint left,
    gint y, gint plane)
{
  const gboolean separate = layout->planar == PLANARCONFIG_SEPARATE;
  const gint bits = layout->bits, step = separate ? 1 : layout->samples,
             width = (gint) MIN (layout->block_width, (guint) (picture->info.width - left));
  const guint white = (1u << bits) - 1;

  for (gint c = plane; c < (separate ? plane + 1 : layout->channels); c++)
    for (gint x = 0; x < width; x++) {
      const gsize index = (gsize) x * step + c - plane;
      guint value = bits == 16 ? ((const guint16 *) row)[index] : picture_unpack (row, index, bits);

      if (c == 0 && layout->photometric == PHOTOMETRIC_MINISWHITE)
        value = white - value;
      value = bits < 8 ? (value * 255 + white / 2) / white : value << picture->padding;
      picture_set (picture, left + x, y, c, layout->channels, value);
    }
}

static gboolean
read_samples (TIFF *tiff, const Layout *layout, GstCudaVisionPicture *picture)
{
  const gboolean tiled = TIFFIsTiled (tiff);
  const gsize pitch = tiled ? TIFFTileRowSize (tiff) : TIFFScanlineSize (tiff);
  const gint planes = layout->planar == PLANARCONFIG_SEPARATE ? layout->channels : 1;
  const guint32 width = picture->info.width, height = picture->info.height;
  const tmsize_t size = (tmsize_t) (pitch * layout->block_height);
  g_autofree guint8 *block = g_try_malloc0 (size);

  picture->padding = layout->bits > 8 ? 16 - layout->bits : 0;
  for (gint plane = 0; block && plane < planes; plane++)
    for (guint32 top = 0; top < height; top += layout->block_height)
      for (guint32 left = 0; left < width; left += layout->block_width) {
        const tmsize_t got = tiled
            ? TIFFReadEncodedTile (tiff, TIFFComputeTile (tiff, left, top, 0, plane), block, size)
            : TIFFReadEncodedStrip (tiff, TIFFComputeStrip (tiff, top, plane), block, size);

        if (got < 0)
          return FALSE;
        for (guint32 y = 0; y < MIN (layout->block_height, height - top); y++)
          store_row (picture, layout, block + y * pitch, (gint) left, (gint) (top + y), plane);
      }
  return block != NULL;
}

/* Asking for the file's own orientation keeps the rows as stored. */
static gboolean
read_converted (TIFF *tiff, GstCudaVisionPicture *picture)
{
  const gsize width = picture->info.width, height = picture->info.height;
  g_autofree guint32 *pixels = g_try_new0 (guint32, width * height);

  if (!pixels || !TIFFReadRGBAImageOriented (tiff, width, height, pixels, picture->orientation, 1))
    return FALSE;
  for (gsize y = 0; y < height; y++)
    for (gsize x = 0; x < width; x++)
      for (gint c = 0; c < 3; c++)
        picture_at (picture, x, y)[c] = (guint8) (pixels[y * width + x] >> 8 * c);
  return TRUE;
}

/* Sets no error if the library has reported one. */
static gboolean
decode (TIFF *tiff, gsize size, GstCudaVisionPicture *picture, GError **error)
{
  Layout layout = { .photometric = PHOTOMETRIC_MINISBLACK };
  guint32 width = 0, height = 0;
  guint16 type, orientation;

  TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &layout.photometric);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &layout.bits);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &layout.samples);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &layout.planar);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLEFORMAT, &type);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_ORIENTATION, &orientation);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_ROWSPERSTRIP, &layout.block_height);
  layout.block_width = width;
  layout.block_height = MIN (layout.block_height, height);
  TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &layout.block_width);
  TIFFGetField (tiff, TIFFTAG_TILELENGTH, &layout.block_height);
  picture->orientation = orientation;

  const gboolean gray = layout.photometric <= PHOTOMETRIC_MINISBLACK,
                 plain = gray || (layout.photometric == PHOTOMETRIC_RGB && layout.samples >= 3);
  layout.channels = plain ? MIN (layout.samples, gray ? 2 : 4) : 3;
  if (layout.bits < 1 || layout.bits > 16 || type == SAMPLEFORMAT_IEEEFP)
    return PICTURE_FAIL (error, "the TIFF samples are %d-bit %s, not integers of up to 16 bits",
        layout.bits, type == SAMPLEFORMAT_IEEEFP ? "floats" : "integers");
  if (!picture_allocate (picture, picture_format (layout.channels, plain && layout.bits > 8), width,
          height, error))
    return FALSE;
  if (layout.block_width > MAX (2 * width, MAX_PLAIN_TILE) ||
      layout.block_height > MAX (2 * height, MAX_PLAIN_TILE))
    return PICTURE_FAIL (error, "the TIFF tiles are far larger than the image");
  if (is_cut (tiff, size))
    return PICTURE_CUT (error, "TIFF");
  return plain ? read_samples (tiff, &layout, picture) : read_converted (tiff, picture);
}

gboolean
picture_read_tiff (const PictureFile *file, GstCudaVisionPicture *picture, GError **error)
{
  if (!PICTURE_HAS (file, 0, "II*\0") && !PICTURE_HAS (file, 0, "MM\0*") &&
      !PICTURE_HAS (file, 0, "II+\0") && !PICTURE_HAS (file, 0, "MM\0+"))
    return FALSE;

  g_autofree gchar *message = NULL;
  TIFFOpenOptions *options = options_for (&message);
  TIFF *tiff = TIFFOpenExt (file->path, "r", options);
  const gboolean ok = tiff && decode (tiff, file->size, picture, error);

  g_clear_pointer (&tiff, TIFFClose);
  TIFFOpenOptionsFree (options);
  return ok ||
      (!*error &&
          PICTURE_FAIL (error, "the TIFF data is truncated, damaged or of an unknown kind (%s)",
              message ? message : "no cause is given"));
}

static gboolean
encode (TIFF *tiff, const PictureRows *rows)
{
  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, rows->width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, rows->height);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, 8 * rows->bytes);
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, rows->channels);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField (
      tiff, TIFFTAG_PHOTOMETRIC, rows->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  if (rows->channels == 4)
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, 1, &(guint16){ EXTRASAMPLE_UNASSALPHA });
  TIFFSetField (tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField (tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, 64);
  for (gint y = 0; y < rows->height; y++)
    if (TIFFWriteScanline (tiff, picture_row (rows, y), y, 0) < 0)
      return FALSE;
  return TIFFFlush (tiff);
}

gboolean
picture_write_tiff (const PictureRows *rows, FILE *stream, GError **error)
{
  g_autofree gchar *message = NULL;
  TIFFOpenOptions *options = options_for (&message);
  TIFF *tiff = TIFFFdOpenExt (fileno (stream), "TIFF", "w", options);
  const gboolean ok = tiff && encode (tiff, rows);

  /* This leaves the file open. */
  g_clear_pointer (&tiff, TIFFCleanup);
  TIFFOpenOptionsFree (options);
  return ok ||
      GST_CUDA_VISION_FAIL (error, RESOURCE, WRITE, "%s", message ? message : "TIFF error");
}
