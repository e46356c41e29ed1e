/* The properties that say where cudawarp's pixels go, and the warp that they make together. */
#pragma once

#include <gst/video/video.h>

#include "common/text/calibration.h"

/* Embedded in the element. The pointers may be NULL. */
typedef struct {
  const GstCudaVisionNumbers *matrix, *points;
  gboolean inverse;
  const GstCudaVisionNumbers *camera, *distortion;
  CuvLensModel model;
  gdouble zoom;
  const GstCudaVisionCalibration *calibration;
} GstCudaWarpSettings;

/* `offset` is that of the settings in the instance. */
void gst_cuda_warp_settings_install (gpointer klass, gsize offset);

/* Whether they agree with each other. */
gboolean gst_cuda_warp_settings_check (const GstCudaWarpSettings *self, GError **error);
/* Sets to_source and lens from checked settings, for an input and an output of these sizes. */
gboolean gst_cuda_warp_settings_apply (const GstCudaWarpSettings *self, const gint in[2],
    const gint out[2], CuvWarp *warp, GError **error);
