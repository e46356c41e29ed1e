#define _POSIX_C_SOURCE 200809L

#include "common/support/series.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/support/errors.h"

/* Numbers are written as they lie in memory. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static gboolean
fill_name (GstCudaVisionSeries *name, const gchar *text, GError **error)
{
  gchar *out = name->text;

  name->number_at = -1;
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
gst_cuda_vision_parse_series (const gchar *text, GError **error)
{
  g_autofree GstCudaVisionSeries *name = g_malloc0 (sizeof *name + strlen (text) + 1);

  return fill_name (name, text, error) ? g_steal_pointer (&name) : NULL;
}

gchar *
gst_cuda_vision_series_path (const GstCudaVisionSeries *name, guint64 number)
{
  if (name->number_at < 0)
    return g_strdup (name->text);
  return g_strdup_printf (
      name->zeros ? "%.*s%0*" G_GUINT64_FORMAT "%s" : "%.*s%*" G_GUINT64_FORMAT "%s",
      name->number_at, name->text, name->digits, number, name->text + name->number_at);
}

gboolean
gst_cuda_vision_write_npy (FILE *file, gconstpointer content)
{
  /* Version 1.0, with a description of 118 bytes, so that the data starts at 128. */
  static const gchar start[10] = "\x93NUMPY\x01\x00\x76";
  const GstCudaVisionNpy *array = content;
  g_autoptr (GString) description = g_string_new (NULL);

  g_string_printf (description, "{'descr': '%s', 'fortran_order': False, 'shape': (", array->type);
  for (gint i = 0; i < array->dimensions; i++)
    g_string_append_printf (
        description, "%d%s", array->shape[i], i + 1 < array->dimensions ? ", " : ")}");
  return fwrite (start, sizeof start, 1, file) == 1 &&
      fprintf (file, "%-117s\n", description->str) > 0 &&
      (!array->size || fwrite (array->data, array->size, 1, file) == 1);
}

void
gst_cuda_vision_series_release (GstCudaVisionSeriesClaim *claim)
{
  if (claim->held)
    close (claim->descriptor);
  claim->held = FALSE;
}

/* Fails only if another writer has the file. Other faults are for the write to report. */
static gboolean
claim_file (GstCudaVisionSeriesClaim *claim, const gchar *path)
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
  gst_cuda_vision_series_release (claim);
  return FALSE;
}

gboolean
gst_cuda_vision_series_write (const GstCudaVisionSeries *name, GstCudaVisionSeriesClaim *claim,
    guint64 number, GstCudaVisionWriteFunc writer, gconstpointer content, GError **error)
{
  g_autofree gchar *path = gst_cuda_vision_series_path (name, number);

  if (!claim_file (claim, path))
    return GST_CUDA_VISION_FAIL (
        error, RESOURCE, BUSY, "another element or program is writing \"%s\"", path);

  FILE *file = fopen (path, "wbe");
  const gboolean written = file && writer (file, content);
  const int cause = errno;

  if (file && fclose (file) == 0 && written)
    return TRUE;
  /* The cause comes first, in case a long path is cut off. */
  return GST_CUDA_VISION_FAIL (
      error, RESOURCE, WRITE, "%s when writing \"%s\"", g_strerror (written ? errno : cause), path);
}
