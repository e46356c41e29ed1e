/* cudaftp's calibration from pictures of the plane at known heights. They are read at the start,
 * and fitted again for each new reference. */
#pragma once

#include "common/support/series.h"
#include "common/text/kernel.h"
#include "profilometry/reference_image.h"

/* Embedded in the element. Start from zeros. */
typedef struct {
  /* The properties, which cannot change while the element runs. */
  const GstCudaVisionSeries *location;
  const GstCudaVisionKernel *heights;
  const gchar *problem; /* Why they do not fit the reference, which came after one that they fit. */
  const gchar *warning; /* For the element to take. */

  /*< private >*/
  GPtrArray *stills;
  GstCudaVisionStillCache still_cache;
  CuvCache responses;
  CuvCalibratedRange range;
  gboolean has_fitted;
} GstCudaVisionRaisedPlanes;

/* GstCudaVisionParseFuncs for the two properties. */
gpointer gst_cuda_vision_parse_plane_names (const gchar *text, GError **error);
gpointer gst_cuda_vision_parse_plane_heights (const gchar *text, GError **error);

/* Reads the pictures, unless it has them. `stream` is NULL before the caps. */
gboolean gst_cuda_vision_raised_planes_configure (
    GstCudaVisionRaisedPlanes *self, const GstVideoInfo *stream, GError **error);
void gst_cuda_vision_raised_planes_clear (GstCudaVisionRaisedPlanes *self);

/* Before a frame is measured: sets the surface's responses. It may overwrite `maps`. */
bool gst_cuda_vision_raised_planes_update (GstCudaVisionRaisedPlanes *self, CuvRunner *runner,
    GstCudaVisionRefImage *reference, const GstVideoInfo *stream, CuvMaps maps,
    CuvSurface *surface);
