/* The files that properties name. */
#pragma once

#include <glib.h>

/* g_file_get_contents, for a regular file of up to `limit` bytes, which is whole megabytes. */
gboolean gst_cuda_vision_read_file (
    const gchar *path, gsize limit, gchar **text, gsize *length, GError **error);
