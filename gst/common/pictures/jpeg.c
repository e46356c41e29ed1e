/* JPEG, through libjpeg with its accurate transform. */
#define _GNU_SOURCE

#include "common/pictures/codecs.h"

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

#define START "\xff\xd8\xff"
#define END "\xff\xd9"
#define PADDING "\0\xff\r\n"
#define QUALITY 95
/* Each scan of a progressive file takes a pass over the picture. Encoders write about ten. */
#define MAX_SCANS 256

typedef struct {
  struct jpeg_error_mgr manager;
  jmp_buf failed;
  GError **error;
} Errors;

/* GStreamer may have one for a lossless or a 12-bit file, which would not notice a missing end. */
static gboolean
is_for_another_decoder (j_common_ptr codec)
{
  if (codec->err->msg_code != JERR_SOF_UNSUPPORTED && codec->err->msg_code != JERR_BAD_PRECISION)
    return FALSE;

  const struct jpeg_source_mgr *rest = ((j_decompress_ptr) codec)->src;
  return memmem (rest->next_input_byte, rest->bytes_in_buffer, END, strlen (END)) != NULL;
}

static void
fail (j_common_ptr codec)
{
  Errors *errors = (Errors *) codec->err;
  const gint code = codec->err->msg_code;
  gchar text[JMSG_LENGTH_MAX];

  codec->err->format_message (codec, text);
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER)
    (void) PICTURE_CUT (errors->error, "JPEG");
  else if (!is_for_another_decoder (codec))
    (void) PICTURE_FAIL (errors->error, "%s", text);
  longjmp (errors->failed, 1);
}

/* The library only warns of missing data, and fills in gray. */
static void
check_warning (j_common_ptr codec, int level)
{
  if (codec->err->msg_code == JWRN_JPEG_EOF || codec->err->msg_code == JWRN_HIT_MARKER)
    fail (codec);
}

static void
check_scans (j_common_ptr codec)
{
  Errors *errors = (Errors *) codec->err;

  if (((j_decompress_ptr) codec)->input_scan_number > MAX_SCANS) {
    (void) PICTURE_FAIL (errors->error, "the JPEG data has more than %d scans", MAX_SCANS);
    longjmp (errors->failed, 1);
  }
}

static struct jpeg_error_mgr *
catch_errors (Errors *errors, GError **error)
{
  jpeg_std_error (&errors->manager);
  errors->manager.error_exit = fail;
  errors->manager.emit_message = check_warning;
  errors->error = error;
  return &errors->manager;
}

static jpeg_saved_marker_ptr
find_marker (j_decompress_ptr jpeg, gint code, const gchar *name, gsize size)
{
  jpeg_saved_marker_ptr marker = jpeg->marker_list;

  while (marker &&
      (marker->marker != code || marker->data_length < size ||
          memcmp (marker->data, name, size) != 0))
    marker = marker->next;
  return marker;
}

/* Turning may split the pixels that share a sample of chroma. */
static GstVideoFormat
planar_format (j_decompress_ptr jpeg, gint orientation)
{
  gboolean half_width = orientation <= 1, half_height = TRUE;

  for (gint c = 1; c < 3; c++) {
    half_width &= jpeg->max_h_samp_factor % (2 * jpeg->comp_info[c].h_samp_factor) == 0;
    half_height &= jpeg->max_v_samp_factor % (2 * jpeg->comp_info[c].v_samp_factor) == 0;
  }
  return !half_width ? GST_VIDEO_FORMAT_Y444
      : half_height  ? GST_VIDEO_FORMAT_I420
                     : GST_VIDEO_FORMAT_Y42B;
}

/* Files hold the inks inverted. */
static void
inks_to_rgb (const guint8 *inks, guint8 *rgb, gsize width)
{
  for (gsize x = 0; x < width; x++, inks += 4)
    for (gint c = 0; c < 3; c++)
      *rgb++ = (guint8) ((inks[c] * inks[3] + 127) / 255);
}

/* Cameras pad their frames with zeros, and any marker may follow fill bytes. */
static gboolean
is_another_at (const PictureFile *file, gsize at)
{
  for (; !PICTURE_HAS (file, at, START); at++)
    if (at == file->size || !memchr (PADDING, file->data[at], sizeof PADDING - 1))
      return FALSE;
  return TRUE;
}

static gboolean
decode (
    j_decompress_ptr jpeg, const PictureFile *file, GstCudaVisionPicture *picture, GError **error)
{
  jpeg_mem_src (jpeg, file->data, file->size);
  jpeg_save_markers (jpeg, JPEG_APP0 + 1, G_MAXUINT16);
  jpeg_save_markers (jpeg, JPEG_APP0 + 2, sizeof "MPF");
  jpeg_read_header (jpeg, TRUE);

  jpeg_saved_marker_ptr exif = find_marker (jpeg, JPEG_APP0 + 1, "Exif\0", 6);
  /* Phones append gain maps and depth maps, and list them here. */
  const gboolean has_attachments = find_marker (jpeg, JPEG_APP0 + 2, "MPF", 4) != NULL,
                 has_inks = jpeg->out_color_space == JCS_CMYK;
  GstVideoFormat format = picture_format (jpeg->num_components == 1 ? 1 : 3, FALSE);

  if (jpeg->out_color_space == JCS_UNKNOWN)
    return PICTURE_FAIL (error, "the JPEG data has %d components", jpeg->num_components);
  if (exif)
    picture->orientation = picture_exif_orientation (exif->data + 6, exif->data_length - 6);
  picture->is_ycbcr = jpeg->jpeg_color_space == JCS_YCbCr;
  if (file->planar && picture->is_ycbcr) {
    *file->planar = planar_format (jpeg, picture->orientation);
    format = GST_VIDEO_FORMAT_v308;
    jpeg->out_color_space = JCS_YCbCr;
    jpeg->do_fancy_upsampling = FALSE;
  }
  if (!picture_allocate (picture, format, jpeg->image_width, jpeg->image_height, error))
    return FALSE;

  jpeg_start_decompress (jpeg);
  JSAMPARRAY inks =
      jpeg->mem->alloc_sarray ((j_common_ptr) jpeg, JPOOL_IMAGE, 4 * jpeg->output_width, 1);
  while (jpeg->output_scanline < jpeg->output_height) {
    JSAMPROW row = picture_at (picture, 0, jpeg->output_scanline);

    jpeg_read_scanlines (jpeg, has_inks ? inks : &row, 1);
    if (has_inks)
      inks_to_rgb (*inks, row, jpeg->output_width);
  }
  jpeg_finish_decompress (jpeg);
  picture->continues =
      !has_attachments && is_another_at (file, file->size - jpeg->src->bytes_in_buffer);
  return TRUE;
}

gboolean
picture_read_jpeg (const PictureFile *file, GstCudaVisionPicture *picture, GError **error)
{
  Errors errors;
  struct jpeg_progress_mgr progress = { .progress_monitor = check_scans };
  struct jpeg_decompress_struct jpeg = { .err = catch_errors (&errors, error) };
  volatile gboolean ok = FALSE;

  if (!PICTURE_HAS (file, 0, START))
    return FALSE;
  if (!setjmp (errors.failed)) {
    jpeg_create_decompress (&jpeg);
    jpeg.progress = &progress;
    ok = decode (&jpeg, file, picture, error);
  }
  jpeg_destroy_decompress (&jpeg);
  return ok;
}

static void
encode (j_compress_ptr jpeg, const PictureRows *rows)
{
  jpeg->image_width = rows->width;
  jpeg->image_height = rows->height;
  jpeg->input_components = rows->channels;
  jpeg->in_color_space = rows->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults (jpeg);
  jpeg_set_quality (jpeg, QUALITY, TRUE);
  jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  jpeg_start_compress (jpeg, TRUE);
  for (gint y = 0; y < rows->height; y++)
    jpeg_write_scanlines (jpeg, &(JSAMPROW){ picture_row (rows, y) }, 1);
  jpeg_finish_compress (jpeg);
}

gboolean
picture_write_jpeg (const PictureRows *rows, FILE *stream, GError **error)
{
  Errors errors;
  struct jpeg_compress_struct jpeg = { .err = catch_errors (&errors, error) };
  volatile gboolean ok = FALSE;

  if (!setjmp (errors.failed)) {
    jpeg_create_compress (&jpeg);
    jpeg_stdio_dest (&jpeg, stream);
    encode (&jpeg, rows);
    ok = TRUE;
  }
  jpeg_destroy_compress (&jpeg);
  return ok;
}
