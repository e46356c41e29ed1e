#define _POSIX_C_SOURCE 200809L

#include "profilometry/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/support/errors.h"

/* Both formats are written as the heights lie in memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static gboolean
fill_name (GstCudaVisionMapName *name, const gchar *text, GError **error)
{
  gchar *out = name->text;

  name->ply = g_str_has_suffix (text, ".ply");
  name->number_at = -1;
  if (!name->ply && !g_str_has_suffix (text, ".npy"))
    return GST_CUDA_VISION_REFUSE (error, "the name must end in .npy or .ply");

  for (const gchar *c = text; *c; c++) {
    if (*c != '%' || *++c == '%') {
      *out++ = *c;
      continue;
    }

    const gsize length = strspn (c, "0123456789");
    if (name->number_at >= 0 || length > 3 || !strchr ("diu", c[length]))
      return GST_CUDA_VISION_REFUSE (error,
          "the name may hold one placeholder, such as %%d or %%05d; write %%%% for a percent sign");
    name->number_at = (gint) (out - name->text);
    name->digits = (gint) g_ascii_strtoull (c, NULL, 10);
    name->zeros = *c == '0';
    c += length;
  }
  return TRUE;
}

gpointer
gst_cuda_vision_parse_map_name (const gchar *text, GError **error)
{
  g_autofree GstCudaVisionMapName *name = g_malloc0 (sizeof *name + strlen (text) + 1);

  return fill_name (name, text, error) ? g_steal_pointer (&name) : NULL;
}

static gchar *
make_path (const GstCudaVisionMapName *name, guint64 number)
{
  if (name->number_at < 0)
    return g_strdup (name->text);
  return g_strdup_printf (
      name->zeros ? "%.*s%0*" G_GUINT64_FORMAT "%s" : "%.*s%*" G_GUINT64_FORMAT "%s",
      name->number_at, name->text, name->digits, number, name->text + name->number_at);
}

static gboolean
write_npy (FILE *file, const GstCudaVisionHeightMap *map)
{
  /* Version 1.0, with a description of 118 bytes, so that the data starts at 128. */
  static const gchar start[10] = "\x93NUMPY\x01\x00\x76";
  const gsize count = (gsize) map->region.width * map->region.height;
  g_autofree gchar *description =
      g_strdup_printf ("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d)}",
          map->region.height, map->region.width);

  return fwrite (start, sizeof start, 1, file) == 1 &&
      fprintf (file, "%-117s\n", description) > 0 &&
      fwrite (map->heights, sizeof (gfloat), count, file) == count;
}

static gboolean
write_ply (FILE *file, const GstCudaVisionHeightMap *map)
{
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
        row[count++] = (gfloat) ((y - map->axis_y) * size);
        row[count++] = *height;
      }
    }
    if (fwrite (row, sizeof *row, count, file) != count)
      return FALSE;
  }
  return TRUE;
}

void
gst_cuda_vision_release_maps (GstCudaVisionMapClaim *claim)
{
  if (claim->held)
    close (claim->descriptor);
  claim->held = FALSE;
}

/* Fails only if another writer has the file. Other faults are for the write to report. */
static gboolean
claim_file (GstCudaVisionMapClaim *claim, const gchar *path)
{
  /* Pipes and devices may be shared. */
  if (claim->held ||
      (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR)))
    return TRUE;

  /* Not for writing, since a program that watches the folder waits for the writer to close. */
  claim->descriptor = open (path, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
  claim->held = claim->descriptor >= 0;
  if (!claim->held || flock (claim->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
    return TRUE;
  gst_cuda_vision_release_maps (claim);
  return FALSE;
}

gboolean
gst_cuda_vision_write_map (const GstCudaVisionMapName *name, GstCudaVisionMapClaim *claim,
    guint64 number, const GstCudaVisionHeightMap *map, GError **error)
{
  g_autofree gchar *path = make_path (name, number);

  if (!claim_file (claim, path))
    return GST_CUDA_VISION_FAIL (
        error, RESOURCE, BUSY, "another element or program is writing \"%s\"", path);

  FILE *file = fopen (path, "wbe");
  const gboolean written = file && (name->ply ? write_ply : write_npy) (file, map);
  const int cause = errno;

  if (file && fclose (file) == 0 && written)
    return TRUE;
  /* The cause comes first, in case a long path is cut off. */
  return GST_CUDA_VISION_FAIL (
      error, RESOURCE, WRITE, "%s when writing \"%s\"", g_strerror (written ? errno : cause), path);
}
