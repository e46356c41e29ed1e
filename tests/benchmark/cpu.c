#include <unistd.h>

#include "benchmark.h"

static void
finish (void)
{
}

static gboolean
await (GstMemory *memory)
{
  return TRUE;
}

static gsize
used_memory (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *pages = NULL;

  if (!g_file_get_contents ("/proc/self/statm", &pages, NULL, &error))
    fail ("%s", error->message);
  /* The second number is the resident size. */
  return g_ascii_strtoull (strchr (pages, ' '), NULL, 10) * sysconf (_SC_PAGESIZE);
}

static void
copy (gsize up, gsize down)
{
  static gpointer here, there;

  if (!here) {
    here = g_malloc0 (MAX (up, down));
    there = g_malloc0 (MAX (up, down));
  }
  memcpy (there, here, up);
  memcpy (here, there, down);
}

Device
open_cpu (void)
{
  return (Device){ .backend = "cpu",
    .decoder = "openh264dec",
    .converter = "videoconvert",
    .caps = "video/x-raw",
    .name = "CPU",
    .finish = finish,
    .await = await,
    .used_memory = used_memory,
    .copy = copy };
}
