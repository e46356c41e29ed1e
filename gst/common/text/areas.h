/* Properties that are fixed parts of the frame: "x,y,width,height" or the corners of a polygon,
 * "x,y,x,y,x,y", with ; between them. The numbers of each are read like a kernel. */
#pragma once

#include <glib.h>

#define GST_CUDA_VISION_MAX_AREAS 1024

typedef struct {
  gint count;
  /* Area i has the numbers from first[i] up to first[i + 1]. */
  gint first[GST_CUDA_VISION_MAX_AREAS + 1];
  gdouble numbers[];
} GstCudaVisionAreas;

/* A GstCudaVisionParseFunc that returns a GstCudaVisionAreas. */
gpointer gst_cuda_vision_parse_areas (const gchar *text, GError **error);

/* The two parts of a CuvKey array for something that is made from the areas. */
#define GST_CUDA_VISION_AREAS_KEY(areas)                                \
  { (areas)->first, (areas)->count * sizeof (gint) },                   \
  {                                                                     \
    (areas)->numbers, (areas)->first[(areas)->count] * sizeof (gdouble) \
  }

/* How many corners a polygon has, or 0 for a rectangle. */
static inline gint
gst_cuda_vision_area_corners (const GstCudaVisionAreas *areas, gint i)
{
  const gint length = areas->first[i + 1] - areas->first[i];

  return length == 4 ? 0 : length / 2;
}
