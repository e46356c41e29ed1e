/* Numbered files, one for each result, and the NumPy format that they often have. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* A file name with room for a number. */
typedef struct {
  gint number_at; /* In text, or -1. */
  gint digits; /* At least. */
  gboolean zeros; /* It is filled up with them, not spaces. */
  gchar text[];
} GstCudaVisionSeries;

/* A GstCudaVisionParseFunc, for names such as h%05d.npy. */
gpointer gst_cuda_vision_parse_series (const gchar *text, GError **error);
/* For g_free. */
gchar *gst_cuda_vision_series_path (const GstCudaVisionSeries *name, guint64 number);

/* A lock on the first file of a series. Any other writer of the series, in any process and under
 * any path, starts with that file too, and is refused. Start from zeros. */
typedef struct {
  gboolean held;
  gint descriptor;
} GstCudaVisionSeriesClaim;

/* Leaves the cause of a failure in errno. */
typedef gboolean (*GstCudaVisionWriteFunc) (FILE *file, gconstpointer content);

gboolean gst_cuda_vision_series_write (const GstCudaVisionSeries *name,
    GstCudaVisionSeriesClaim *claim, guint64 number, GstCudaVisionWriteFunc writer,
    gconstpointer content, GError **error);
void gst_cuda_vision_series_release (GstCudaVisionSeriesClaim *claim);

typedef struct {
  const gchar *type; /* As NumPy spells it: "<f4". */
  gint dimensions, shape[4]; /* At least two. */
  gconstpointer data; /* In host memory, without padding. */
  gsize size;
} GstCudaVisionNpy;

/* A GstCudaVisionWriteFunc for one of those. */
gboolean gst_cuda_vision_write_npy (FILE *file, gconstpointer content);
