/* A file of lines that several writers may share, in any processes and under any of its paths.
 * These functions fail with the cause in errno. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct {
  FILE *file; /* NULL while it is closed. */
  gboolean is_pipe;
} GstCudaVisionLines;

/* Empties the file, unless another writer has it open. Close it after a failure too. */
gboolean gst_cuda_vision_lines_open (GstCudaVisionLines *self, const gchar *path);
/* Adds the text and a line break, in one piece. */
gboolean gst_cuda_vision_lines_write (GstCudaVisionLines *self, const gchar *text);
gboolean gst_cuda_vision_lines_close (GstCudaVisionLines *self);
