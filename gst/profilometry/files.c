#include "profilometry/files.h"

#include <math.h>

#include "common/support/errors.h"

gpointer
gst_cuda_vision_parse_map_name (const gchar *text, GError **error)
{
  if (g_str_has_suffix (text, ".npy") || g_str_has_suffix (text, ".ply"))
    return gst_cuda_vision_parse_series (text, error);
  (void) GST_CUDA_VISION_REFUSE (error, "the name must end in .npy or .ply");
  return NULL;
}

static gboolean
write_ply (FILE *file, gconstpointer content)
{
  const GstCudaVisionHeightMap *map = content;
  const CuvRect *region = &map->region;
  g_autofree gfloat *row = g_new (gfloat, 3 * region->width);
  const gfloat *height = map->heights;
  gint points = 0;

  for (gint i = 0; i < region->width * region->height; i++)
    points += !isnan (height[i]);
  if (fprintf (file,
          "ply\nformat binary_little_endian 1.0\nelement vertex %d\n"
          "property float x\nproperty float y\nproperty float z\nend_header\n",
          points) < 0)
    return FALSE;

  for (gint y = region->y; y < region->y + region->height; y++) {
    gsize count = 0;

    for (gint x = region->x; x < region->x + region->width; x++, height++) {
      const gdouble size = map->pixel_size * (1 - *height / map->distance);

      if (!isnan (*height)) {
        row[count++] = (gfloat) ((x - map->axis_x) * size);
        row[count++] = (gfloat) ((map->axis_y - y) * size);
        row[count++] = *height;
      }
    }
    if (fwrite (row, sizeof *row, count, file) != count)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cuda_vision_write_map (const GstCudaVisionSeries *name, GstCudaVisionSeriesClaim *claim,
    guint64 number, const GstCudaVisionHeightMap *map, GError **error)
{
  const GstCudaVisionNpy array = { "<f4", 2, { map->region.height, map->region.width },
    map->heights, sizeof (gfloat) * map->region.width * map->region.height };

  return g_str_has_suffix (name->text, ".ply")
      ? gst_cuda_vision_series_write (name, claim, number, write_ply, map, error)
      : gst_cuda_vision_series_write (
            name, claim, number, gst_cuda_vision_write_npy, &array, error);
}
