/* Chooses the reader, and turns its picture upright. */
#include <libexif/exif-data.h>

#include "common/pictures/codecs.h"
#include "core/image.h"

#define EXIF_HEADER "Exif\0"
/* libexif reads no more than a JPEG's segment can hold. */
#define MAX_EXIF_SIZE 65535

void
gst_cuda_vision_picture_clear (GstCudaVisionPicture *picture)
{
  g_free (picture->data);
  *picture = (GstCudaVisionPicture){ 0 };
}

GstVideoFormat
picture_format (gint channels, gboolean deep)
{
  if (deep)
    return channels == 1 ? GST_VIDEO_FORMAT_GRAY16_LE : GST_VIDEO_FORMAT_RGBA64_LE;
  return channels == 1 ? GST_VIDEO_FORMAT_GRAY8
      : channels == 3  ? GST_VIDEO_FORMAT_RGB
                       : GST_VIDEO_FORMAT_RGBA;
}

gboolean
picture_allocate (GstCudaVisionPicture *picture, GstVideoFormat format, gint64 width, gint64 height,
    GError **error)
{
  if (MIN (width, height) < 1)
    return PICTURE_FAIL (error, "the image has no pixels");
  if (MAX (width, height) > CUV_MAX_SIDE)
    return PICTURE_FAIL (error,
        "the image is %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT
        ", but the maximum width and height is %d",
        width, height, CUV_MAX_SIDE);
  gst_video_info_set_format (&picture->info, format, width, height);
  picture->data = g_try_malloc0 (picture->info.size);
  return picture->data || PICTURE_FAIL (error, "there is not enough memory for the image");
}

gint
picture_exif_orientation (const guint8 *data, gsize size)
{
  g_autoptr (GByteArray) block = g_byte_array_new ();

  g_byte_array_append (block, (const guint8 *) EXIF_HEADER, sizeof EXIF_HEADER);
  g_byte_array_append (block, data, MIN (size, MAX_EXIF_SIZE));

  ExifData *exif = exif_data_new_from_data (block->data, block->len);
  const ExifEntry *entry =
      exif ? exif_content_get_entry (exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
  const gint orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
      ? exif_get_short (entry->data, exif_data_get_byte_order (exif))
      : 0;

  exif_data_unref (exif);
  return orientation;
}

/* Gives the picture new samples, and `old` those that it had. */
static gboolean
reallocate (GstCudaVisionPicture *picture, GstCudaVisionPicture *old, GstVideoFormat format,
    gboolean transposed, GError **error)
{
  const gint width = picture->info.width, height = picture->info.height;

  *old = *picture;
  picture->data = NULL;
  return picture_allocate (
      picture, format, transposed ? height : width, transposed ? width : height, error);
}

static gboolean
turn_upright (GstCudaVisionPicture *picture, GError **error)
{
  const gint turn = picture->orientation, size = picture->info.finfo->pixel_stride[0];
  const gboolean transposed = turn >= 5, from_right = turn == 2 || turn == 3 || turn >= 7,
                 from_bottom = turn == 3 || turn == 4 || turn == 6 || turn == 7;
  g_auto (GstCudaVisionPicture) stored = { 0 };

  if (turn < 2 || turn > 8)
    return TRUE;
  if (!reallocate (picture, &stored, GST_VIDEO_INFO_FORMAT (&picture->info), transposed, error))
    return FALSE;
  for (gint y = 0; y < picture->info.height; y++)
    for (gint x = 0; x < picture->info.width; x++) {
      const gint u = transposed ? y : x, v = transposed ? x : y;

      memcpy (picture_at (picture, x, y),
          picture_at (&stored, from_right ? stored.info.width - 1 - u : u,
              from_bottom ? stored.info.height - 1 - v : v),
          size);
    }
  return TRUE;
}

/* From packed YUV, in which each sample of chroma is repeated for the pixels that it covers. */
static gboolean
split_planes (GstCudaVisionPicture *picture, GstVideoFormat format, GError **error)
{
  g_auto (GstCudaVisionPicture) packed = { 0 };
  GstVideoInfo *info = &picture->info;

  if (!reallocate (picture, &packed, format, FALSE, error))
    return FALSE;
  info->colorimetry = (GstVideoColorimetry){ .range = GST_VIDEO_COLOR_RANGE_0_255,
    .matrix = GST_VIDEO_COLOR_MATRIX_BT601 };
  info->chroma_site = GST_VIDEO_CHROMA_SITE_JPEG;
  for (gint c = 0; c < 3; c++)
    for (gsize y = 0; y < (gsize) GST_VIDEO_INFO_COMP_HEIGHT (info, c); y++)
      for (gsize x = 0; x < (gsize) GST_VIDEO_INFO_COMP_WIDTH (info, c); x++)
        picture->data[info->offset[c] + y * info->stride[c] + x] =
            picture_at (&packed, x << info->finfo->w_sub[c], y << info->finfo->h_sub[c])[c];
  return TRUE;
}

gboolean
gst_cuda_vision_read_picture (
    GstCudaVisionPicture *picture, const gchar *path, gboolean yuv, GError **error)
{
  static PictureReader *const readers[] = { picture_read_jpeg, picture_read_png, picture_read_tiff,
    picture_read_bmp, picture_read_pnm };
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (path, FALSE, error);
  GError *cause = NULL;

  if (!mapped)
    return FALSE;

  GstVideoFormat planar = GST_VIDEO_FORMAT_UNKNOWN;
  const PictureFile file = { path, (const guint8 *) g_mapped_file_get_contents (mapped),
    g_mapped_file_get_length (mapped), yuv ? &planar : NULL };
  for (gsize i = 0; i < G_N_ELEMENTS (readers) && !cause; i++)
    if (readers[i](&file, picture, &cause))
      return turn_upright (picture, error) && (!planar || split_planes (picture, planar, error));
  if (cause)
    g_propagate_error (error, cause);
  return FALSE;
}
