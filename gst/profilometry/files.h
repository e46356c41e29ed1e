/* Height maps as files: NumPy arrays and PLY point clouds. */
#pragma once

#include <glib.h>

#include "core/image.h"

/* A file name with room for a number. */
typedef struct {
  gboolean ply;
  gint number_at; /* In text, or -1. */
  gint digits; /* At least. */
  gboolean zeros; /* It is filled up with them, not spaces. */
  gchar text[];
} GstCudaVisionMapName;

/* A GstCudaVisionParseFunc, for names such as h%05d.npy. */
gpointer gst_cuda_vision_parse_map_name (const gchar *text, GError **error);

typedef struct {
  const gfloat *heights; /* In host memory, with tight rows and NaN for invalid pixels. */
  CuvRect region;
  gdouble axis_x, axis_y; /* Where the camera looks, in the frame. */
  gdouble pixel_size; /* On the reference plane. */
  gdouble distance; /* From there to the camera. Infinite for no perspective. */
} GstCudaVisionHeightMap;

gboolean gst_cuda_vision_write_map (const GstCudaVisionMapName *name, guint64 number,
    const GstCudaVisionHeightMap *map, GError **error);
