/* PNG, through libpng. The samples are taken as stored: gamma and profiles do not change them. */
#include <png.h>

#include "common/pictures/codecs.h"

#define SIGNATURE "\x89PNG\r\n\x1a\n"

static void
fail (png_structp png, png_const_charp text)
{
  (void) PICTURE_FAIL (png_get_error_ptr (png), "%s", text);
  png_longjmp (png, 1);
}

static void
ignore (png_structp png, png_const_charp text)
{
}

static void
take_bytes (png_structp png, png_bytep to, size_t count)
{
  PictureFile *rest = png_get_io_ptr (png);

  if (count > rest->size)
    png_error (png, "the PNG data is truncated");
  memcpy (to, rest->data, count);
  rest->data += count;
  rest->size -= count;
}

static gboolean
decode (png_structp png, png_infop info, GstCudaVisionPicture *picture, GError **error)
{
  /* Ours is the limit to report. Texts and profiles may inflate to any size, and are not needed. */
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_set_keep_unknown_chunks (
      png, PNG_HANDLE_CHUNK_NEVER, (png_const_bytep) "zTXt\0iTXt\0iCCP", 3);
  png_read_info (png, info);

  const gint type = png_get_color_type (png, info);
  const gboolean deep = png_get_bit_depth (png, info) == 16, gray = type == PNG_COLOR_TYPE_GRAY,
                 alpha = type & PNG_COLOR_MASK_ALPHA || png_get_valid (png, info, PNG_INFO_tRNS);

  if (!picture_allocate (picture, picture_format (gray ? 1 : 3 + alpha, deep),
          png_get_image_width (png, info), png_get_image_height (png, info), error))
    return FALSE;
  if (gray) {
    png_set_expand_gray_1_2_4_to_8 (png);
  } else {
    png_set_expand (png);
    png_set_gray_to_rgb (png);
    if (deep && !alpha)
      png_set_add_alpha (png, G_MAXUINT16, PNG_FILLER_AFTER);
  }
  png_set_swap (png);

  const gint passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);
  for (gint pass = 0; pass < passes; pass++)
    for (gint y = 0; y < picture->info.height; y++)
      png_read_row (png, picture_at (picture, 0, y), NULL);
  png_read_end (png, info);

  png_bytep exif;
  png_uint_32 size;
  if (png_get_eXIf_1 (png, info, &size, &exif))
    picture->orientation = picture_exif_orientation (exif, size);
  picture->continues = PICTURE_HAS (png_get_io_ptr (png), 0, SIGNATURE);
  return TRUE;
}

gboolean
picture_read_png (const PictureFile *file, GstCudaVisionPicture *picture, GError **error)
{
  if (!PICTURE_HAS (file, 0, SIGNATURE))
    return FALSE;

  png_structp png = png_create_read_struct (PNG_LIBPNG_VER_STRING, error, fail, ignore);
  png_infop info = png_create_info_struct (png);
  PictureFile rest = *file;
  volatile gboolean ok = FALSE;

  if (!info) {
    ok = PICTURE_FAIL (error, "libpng could not be started");
  } else if (!setjmp (png_jmpbuf (png))) {
    png_set_read_fn (png, &rest, take_bytes);
    ok = decode (png, info, picture, error);
  }
  png_destroy_read_struct (&png, &info, NULL);
  return ok;
}

static void
encode (png_structp png, png_infop info, const PictureRows *rows)
{
  static const gint types[] = {
    [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGBA
  };

  png_set_IHDR (png, info, rows->width, rows->height, 8 * rows->bytes, types[rows->channels],
      PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info (png, info);
  png_set_swap (png);
  for (gint y = 0; y < rows->height; y++)
    png_write_row (png, picture_row (rows, y));
  png_write_end (png, info);
}

gboolean
picture_write_png (const PictureRows *rows, FILE *stream, GError **error)
{
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, error, fail, ignore);
  png_infop info = png_create_info_struct (png);
  volatile gboolean ok = FALSE;

  if (!info) {
    ok = PICTURE_FAIL (error, "libpng could not be started");
  } else if (!setjmp (png_jmpbuf (png))) {
    png_init_io (png, stream);
    encode (png, info, rows);
    ok = TRUE;
  }
  png_destroy_write_struct (&png, &info);
  return ok;
}
