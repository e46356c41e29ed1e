/* Which picture is cudaftp's reference plane. It keeps the whole of that picture, so that the
 * region and the fringes' settings can change while an object is in view. */
#pragma once

#include "common/video/still.h"
#include "ftp/view.h"

/* All that decides what becomes of a picture. */
typedef struct {
  CuvFringes fringes;
  CuvRect region;
  gint bit_depth;
} GstCudaVisionRecipe;

/* Embedded in the element. Start from zeros. */
typedef struct {
  CuvFtpState ftp;
  GstCudaVisionRecipe recipe;
  gint frames; /* The property: how many a captured reference is to average. */
  gint averaged; /* How many are in the reference so far. 0 for a file. */
  gint capture; /* Atomic: the next frame that has fringes is wanted. */
  const gchar *problem; /* Why ftp has no reference. */
  const gchar *refusal; /* For the element to take: why a new file was not used. */

  /*< private >*/
  const GstCudaVisionStill *file;
  gboolean file_is_new, recipe_is_new, started, is_averaging;
  CuvPlane picture; /* Luma. It has data while a reference is in the runner's memory. */
  gint extra_bits; /* That a mean has, below those of its frames. */
  CuvBuffer picture_buffer, sums;
  GstVideoInfo picture_info;
  GstCudaVisionStillCache file_cache;
} GstCudaVisionRefImage;

/* Refuses a file without fringes that is set while frames are being measured. */
gboolean gst_cuda_vision_ref_image_check_file (const GstCudaVisionRefImage *self,
    const GstCudaVisionRecipe *recipe, const GstCudaVisionStill *file, const GstVideoInfo *stream,
    GError **error);

/* Notes what has changed. `file` may be NULL. */
void gst_cuda_vision_ref_image_configure (GstCudaVisionRefImage *self,
    const GstCudaVisionRecipe *recipe, const GstCudaVisionStill *file, const GstVideoInfo *stream);
/* Drops the reference. */
void gst_cuda_vision_ref_image_clear (GstCudaVisionRefImage *self);

/* Acts on those before a frame is measured. `luma` is the whole frame's. */
bool gst_cuda_vision_ref_image_update (GstCudaVisionRefImage *self, CuvRunner *runner,
    const GstVideoInfo *stream, const CuvPlane *luma);

/* Fills in the reference's part of what cuv_ftp_view needs. */
void gst_cuda_vision_ref_image_show (const GstCudaVisionRefImage *self, CuvViewing *viewing);
