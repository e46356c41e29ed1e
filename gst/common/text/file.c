#include "common/text/file.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "common/support/errors.h"

gboolean
gst_cuda_vision_read_file (
    const gchar *path, gsize limit, gchar **text, gsize *length, GError **error)
{
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return GST_CUDA_VISION_FAIL (error, RESOURCE, OPEN_READ, "%s", g_strerror (errno));
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return GST_CUDA_VISION_FAIL (error, RESOURCE, OPEN_READ, "not a regular file");
  if ((gsize) status.st_size > limit)
    return GST_CUDA_VISION_REFUSE (error, "the text is longer than %d MB", (gint) (limit >> 20));
  return g_file_get_contents (path, text, length, error);
}
