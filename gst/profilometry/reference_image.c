#include "profilometry/reference_image.h"

#include "common/support/errors.h"
#include "copy/copy.h"

#define TOO_SMALL "the frame is too small to hold " G_STRINGIFY (CUV_MIN_PERIODS) " fringes"
#define NO_FRINGES "no fringes were detected, or none with the given period and angle"

static gboolean
same_recipe (const GstCudaVisionRecipe *a, const GstCudaVisionRecipe *b)
{
  return a->fringes.period == b->fringes.period && a->fringes.angle == b->fringes.angle &&
      a->fringes.bandwidth == b->fringes.bandwidth && a->fringes.ideal == b->fringes.ideal &&
      memcmp (&a->region, &b->region, sizeof a->region) == 0 && a->bit_depth == b->bit_depth;
}

void
gst_cuda_vision_ref_image_clear (GstCudaVisionRefImage *self)
{
  self->picture.data = NULL;
  self->recipe_is_new = TRUE;
  self->started = FALSE;
}

void
gst_cuda_vision_ref_image_configure (GstCudaVisionRefImage *self, const GstCudaVisionRecipe *recipe,
    const GstCudaVisionStill *file, const GstVideoInfo *stream)
{
  if (self->picture.data &&
      (stream->width != self->picture.width || stream->height != self->picture.height))
    gst_cuda_vision_ref_image_clear (self);
  self->recipe_is_new |= !same_recipe (recipe, &self->recipe);
  self->file_is_new |= file != self->file;
  self->recipe = *recipe;
  self->file = file;
}

static bool
offer (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *info, CuvPlane luma,
    CuvFtpVerdict *verdict)
{
  const GstCudaVisionRecipe *recipe = &self->recipe;

  luma = cuv_crop (luma, recipe->region);
  luma.depth = gst_cuda_vision_depth (info, recipe->bit_depth);
  return cuv_ftp_offer_reference (runner, &self->ftp, &recipe->fringes, &luma,
      gst_cuda_vision_white (info, recipe->bit_depth), verdict);
}

/* On the host, where the file is, because a value can be refused only between two frames. */
gboolean
gst_cuda_vision_ref_image_check_file (const GstCudaVisionRefImage *self,
    const GstCudaVisionRecipe *recipe, const GstCudaVisionStill *file, const GstVideoInfo *stream,
    GError **error)
{
  GstCudaVisionRefImage trial = { .recipe = *recipe };
  CuvRunner host = { 0 };
  CuvFtpVerdict verdict;
  CuvPlane luma;

  if (!self->started || !file || file == self->file)
    return TRUE;

  const bool ok = gst_cuda_vision_still_luma (
                      &host, &trial.file_cache, file, stream, recipe->bit_depth, &luma) &&
      offer (&trial, &host, stream, luma, &verdict);
  cuv_release (&host);
  return (ok && verdict != CUV_FTP_NO_FRINGES) ||
      GST_CUDA_VISION_REFUSE (error, "reference-file: %s", ok ? NO_FRINGES : host.error);
}

static bool
place_picture (GstCudaVisionRefImage *self, CuvRunner *runner)
{
  self->picture.data =
      cuv_reserve (runner, &self->picture_buffer, self->picture.pitch * self->picture.height);
  if (self->picture.data)
    cuv_keep (&self->picture_buffer);
  return self->picture.data != NULL;
}

/* Offers a new picture, and keeps it if it is taken. */
static bool
adopt (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *info,
    const CuvPlane *luma, CuvFtpVerdict *verdict)
{
  if (!offer (self, runner, info, *luma, verdict))
    return false;
  if (*verdict != CUV_FTP_FINE)
    return true;

  self->picture_info = *info;
  self->picture = *luma;
  self->picture.pitch = GST_ROUND_UP_16 (cuv_row_bytes (luma));
  return place_picture (self, runner) &&
      CUV_RUN (cuv_copy, runner, &(CuvImage){ 1, { *luma } }, &(CuvImage){ 1, { self->picture } });
}

static bool
adopt_file (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *stream)
{
  static const gchar empty[] = "reference-file: " NO_FRINGES;
  CuvFtpVerdict verdict;
  CuvPlane luma;

  if (!gst_cuda_vision_still_luma (
          runner, &self->file_cache, self->file, stream, self->recipe.bit_depth, &luma) ||
      !adopt (self, runner, stream, &luma, &verdict))
    return false;
  self->problem = verdict == CUV_FTP_TOO_SMALL ? TOO_SMALL : empty;
  if (verdict == CUV_FTP_NO_FRINGES && !self->started)
    return cuv_fail (runner, "%s", empty);
  if (verdict != CUV_FTP_FINE && self->ftp.has_reference)
    self->refusal = empty;
  return true;
}

static bool
update_from_pictures (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *stream,
    const CuvPlane *luma)
{
  CuvFtpVerdict verdict;

  if (self->recipe_is_new && self->picture.data) {
    if (!offer (self, runner, &self->picture_info, self->picture, &verdict))
      return false;
    self->problem = verdict == CUV_FTP_TOO_SMALL ? TOO_SMALL : "in the reference, " NO_FRINGES;
  }
  if (self->file && (self->file_is_new || (self->recipe_is_new && !self->picture.data))) {
    if (!adopt_file (self, runner, stream))
      return false;
    self->file_is_new = FALSE;
  }

  const gboolean asked = g_atomic_int_compare_and_exchange (&self->capture, TRUE, FALSE);
  if (asked || (!self->file && !self->picture.data)) {
    if (!adopt (self, runner, stream, luma, &verdict))
      return false;
    self->problem = verdict == CUV_FTP_TOO_SMALL ? TOO_SMALL : NO_FRINGES;
    if (asked && verdict != CUV_FTP_FINE)
      g_atomic_int_set (&self->capture, TRUE);
  }
  return true;
}

bool
gst_cuda_vision_ref_image_update (GstCudaVisionRefImage *self, CuvRunner *runner,
    const GstVideoInfo *stream, const CuvPlane *luma)
{
  CuvFtpVerdict verdict;
  bool ok;

  /* A move to another CUDA context keeps the picture, but not what was made of it. */
  if (self->picture.data && !place_picture (self, runner))
    return false;
  if (self->ftp.job.reference.samples && !cuv_buffer_size (runner, &self->ftp.reference_signal))
    self->recipe_is_new = TRUE;
  if (self->recipe_is_new)
    cuv_ftp_restart (&self->ftp);
  if (self->recipe.fringes.ideal && self->recipe.fringes.period != 0) {
    ok = !self->recipe_is_new || offer (self, runner, stream, *luma, &verdict);
    self->problem = TOO_SMALL;
  } else {
    ok = update_from_pictures (self, runner, stream, luma);
  }
  self->recipe_is_new = !ok;
  self->started = TRUE;
  return ok;
}
