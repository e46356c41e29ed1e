/* The locks are advice: a file system that has none must still take the lines. */
#define _POSIX_C_SOURCE 200809L

#include "common/support/lines.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every writer holds a shared lock, so only the first gets the exclusive one. */
static gboolean
join_writers (int descriptor)
{
  const gboolean first = flock (descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;

  if (first && ftruncate (descriptor, 0) != 0)
    return FALSE;
  flock (descriptor, LOCK_SH | LOCK_NB);
  return TRUE;
}

gboolean
gst_cuda_vision_lines_open (GstCudaVisionLines *self, const gchar *path)
{
  struct stat status;

  /* Without a buffer each line is one write, which a file appends whole. */
  self->file = fopen (path, "ae");
  if (!self->file || setvbuf (self->file, NULL, _IONBF, 0) != 0 ||
      fstat (fileno (self->file), &status) != 0)
    return FALSE;
  self->is_pipe = S_ISFIFO (status.st_mode);
  return !S_ISREG (status.st_mode) || join_writers (fileno (self->file));
}

gboolean
gst_cuda_vision_lines_write (GstCudaVisionLines *self, const gchar *text)
{
  g_autofree gchar *line = g_strconcat (text, "\n", NULL);

  /* A pipe keeps only 4096 bytes together, and a histogram is longer. */
  while (self->is_pipe && flock (fileno (self->file), LOCK_EX) != 0 && errno == EINTR)
    continue;

  const gboolean written = fputs (line, self->file) >= 0;
  const int cause = errno;
  if (self->is_pipe)
    flock (fileno (self->file), LOCK_UN);
  errno = cause;
  return written;
}

gboolean
gst_cuda_vision_lines_close (GstCudaVisionLines *self)
{
  return !self->file || fclose (g_steal_pointer (&self->file)) == 0;
}
