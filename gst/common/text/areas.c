#include "common/text/areas.h"

#include <math.h>

#include "common/support/errors.h"
#include "common/text/kernel.h"

#define MAX_MAGNITUDE 1e9
#define MAX_TEXT_LENGTH (256 << 10)

static gboolean
is_on_one_line (const gdouble *xy, gint length)
{
  gdouble dx = 0, dy = 0;

  for (gint i = 2; i < length; i += 2) {
    if (dx == 0 && dy == 0) {
      dx = xy[i] - xy[0];
      dy = xy[i + 1] - xy[1];
    } else if (dx * (xy[i + 1] - xy[1]) != dy * (xy[i] - xy[0])) {
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
check_area (const GstCudaVisionKernel *area, GError **error)
{
  const gint length = area->width * area->height;

  /* Two rectangles on two lines must not become one polygon. */
  if (area->height > 1 && (area->width != 2 || area->height == 2))
    return GST_CUDA_VISION_REFUSE (error,
        "there are %d rows; separate areas with ; and give a polygon at least 3 corners",
        area->height);
  if (length < 4 || length % 2)
    return GST_CUDA_VISION_REFUSE (error,
        "there are %d numbers; give \"x,y,width,height\", or x and y for each of 3 or more corners",
        length);
  for (gint i = 0; i < length; i++)
    if (fabs (area->weights[i]) > MAX_MAGNITUDE)
      return GST_CUDA_VISION_REFUSE (error, "a number is not from -1000000000 to 1000000000");
  if (length == 4)
    return (area->weights[2] > 0 && area->weights[3] > 0) ||
        GST_CUDA_VISION_REFUSE (error, "the width and the height must be above 0");
  return !is_on_one_line (area->weights, length) ||
      GST_CUDA_VISION_REFUSE (error, "the corners are all on one line");
}

static gboolean
add_area (GstCudaVisionAreas *areas, gchar *text, GError **error)
{
  /* Python writes corners as tuples. */
  g_autofree GstCudaVisionKernel *area =
      gst_cuda_vision_parse_kernel (g_strdelimit (g_strdelimit (text, "(", '['), ")", ']'), error);

  if (!area || !check_area (area, error)) {
    g_prefix_error (error, "area %d: ", areas->count + 1);
    return FALSE;
  }

  const gint first = areas->first[areas->count], length = area->width * area->height;
  memcpy (areas->numbers + first, area->weights, length * sizeof (gdouble));
  areas->first[++areas->count] = first + length;
  return TRUE;
}

static gboolean
add_areas (GstCudaVisionAreas *areas, const gchar *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ";", GST_CUDA_VISION_MAX_AREAS + 1);

  for (gchar **part = parts; *part; part++) {
    if (!*g_strstrip (*part) && part > parts && !part[1])
      break;
    if (areas->count == GST_CUDA_VISION_MAX_AREAS)
      return GST_CUDA_VISION_REFUSE (
          error, "there are more than %d areas", GST_CUDA_VISION_MAX_AREAS);
    if (!add_area (areas, *part, error))
      return FALSE;
  }
  return TRUE;
}

gpointer
gst_cuda_vision_parse_areas (const gchar *text, GError **error)
{
  const gsize length = strlen (text);

  if (length > MAX_TEXT_LENGTH) {
    (void) GST_CUDA_VISION_REFUSE (error, "the text is longer than %d KB", MAX_TEXT_LENGTH >> 10);
    return NULL;
  }

  /* A number and its separator take at least two characters. */
  g_autofree GstCudaVisionAreas *areas =
      g_malloc0 (sizeof *areas + (length / 2 + 1) * sizeof (gdouble));
  return add_areas (areas, text, error) ? g_steal_pointer (&areas) : NULL;
}
