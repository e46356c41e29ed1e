/* Height maps as files: NumPy arrays and PLY point clouds. A cloud is right-handed: x is to the
 * right in the picture, y up, and z the height. */
#pragma once

#include "common/support/series.h"
#include "core/image.h"

/* A GstCudaVisionParseFunc, for a series of either kind. */
gpointer gst_cuda_vision_parse_map_name (const gchar *text, GError **error);

typedef struct {
  const gfloat *heights; /* In host memory, with tight rows and NaN for invalid pixels. */
  CuvRect region;
  gdouble axis_x, axis_y; /* Where the camera looks, in the frame. */
  gdouble pixel_size; /* On the reference plane. */
  gdouble distance; /* From there to the camera. Infinite for no perspective. */
} GstCudaVisionHeightMap;

gboolean gst_cuda_vision_write_map (const GstCudaVisionSeries *name,
    GstCudaVisionSeriesClaim *claim, guint64 number, const GstCudaVisionHeightMap *map,
    GError **error);
