/* The dark and flat frames of cudalevels. */
#pragma once

#include "common/base/filter.h"
#include "common/video/still.h"
#include "levels/levels.h"

typedef struct {
  const GstCudaVisionStill *still; /* The property. */

  /*< private >*/
  GstCudaVisionStillCache on_device, on_host;
  CuvRect measured; /* The part of on_host that has these means. */
  gdouble means[3];
  gboolean exceeds; /* Its values are beyond bit-depth. */
} GstCudaLevelsFile;

/* Start from zeros. */
typedef struct {
  GstCudaLevelsFile dark, flat;

  /*< private >*/
  CuvRunner host;
} GstCudaLevelsFiles;

/* For the configure step, with caps. Refuses files that do not fit, and fills in the means. */
gboolean gst_cuda_levels_files_configure (GstCudaLevelsFiles *files,
    const GstCudaVisionFilter *filter, CuvCurveSettings *settings, GError **error);
/* Sets the dark and flat frames of params, cut to the roi. */
bool gst_cuda_levels_files_planes (GstCudaLevelsFiles *files, const GstCudaVisionFilter *filter,
    CuvRunner *runner, CuvLevels *params);
void gst_cuda_levels_files_stop (GstCudaLevelsFiles *files);
