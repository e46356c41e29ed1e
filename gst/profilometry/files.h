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

/* A lock on the first file of a series. Any other writer of the series, in any process and under
 * any path, starts with that file too, and is refused. Start from zeros. */
typedef struct {
  gboolean held;
  gint descriptor;
} GstCudaVisionMapClaim;

gboolean gst_cuda_vision_write_map (const GstCudaVisionMapName *name, GstCudaVisionMapClaim *claim,
    guint64 number, const GstCudaVisionHeightMap *map, GError **error);
void gst_cuda_vision_release_maps (GstCudaVisionMapClaim *claim);
