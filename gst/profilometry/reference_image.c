#include "profilometry/reference_image.h"

#include "common/support/errors.h"
#include "copy/copy.h"
#include "ftp/average.h"

#define TOO_SMALL "the frame is too small to hold " G_STRINGIFY (CUV_MIN_PERIODS) " fringes"
#define NO_FRINGES "no fringes were detected, or none with the given period and angle"

static gboolean
same_recipe (const GstCudaVisionRecipe *a, const GstCudaVisionRecipe *b)
{
  return a->fringes.period == b->fringes.period && a->fringes.angle == b->fringes.angle &&
      a->fringes.bandwidth == b->fringes.bandwidth && a->fringes.ideal == b->fringes.ideal &&
      a->fringes.linearize == b->fringes.linearize &&
      memcmp (&a->region, &b->region, sizeof a->region) == 0 && a->bit_depth == b->bit_depth;
}

void
gst_cuda_vision_ref_image_clear (GstCudaVisionRefImage *self)
{
  self->picture.data = NULL;
  self->recipe_is_new = TRUE;
  self->started = self->is_averaging = FALSE;
  self->averaged = 0;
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

/* The region of a picture, at the depth that the recipe gives it. */
static CuvPlane
prepare (const GstCudaVisionRecipe *recipe, const GstVideoInfo *info, gint extra_bits,
    CuvPlane luma, gint *white)
{
  luma.depth = MIN (gst_cuda_vision_depth (info, recipe->bit_depth) + extra_bits, 16);
  *white = MIN (gst_cuda_vision_white (info, recipe->bit_depth) << extra_bits, G_MAXUINT16);
  return cuv_crop (luma, recipe->region);
}

static bool
offer (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *info, CuvPlane luma,
    CuvFtpVerdict *verdict)
{
  gint white;

  luma = prepare (&self->recipe, info, 0, luma, &white);
  return cuv_ftp_offer_reference (runner, &self->ftp, &self->recipe.fringes, &luma, white, verdict);
}

static bool
offer_kept (GstCudaVisionRefImage *self, CuvRunner *runner, CuvFtpVerdict *verdict)
{
  gint white;
  const CuvPlane luma =
      prepare (&self->recipe, &self->picture_info, self->extra_bits, self->picture, &white);

  return cuv_ftp_offer_reference (runner, &self->ftp, &self->recipe.fringes, &luma, white, verdict);
}

void
gst_cuda_vision_ref_image_show (const GstCudaVisionRefImage *self, CuvViewing *viewing)
{
  if (self->picture.data)
    viewing->reference = prepare (
        &self->recipe, &self->picture_info, self->extra_bits, self->picture, &viewing->white);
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
  self->extra_bits = self->averaged = 0;
  self->is_averaging = FALSE;
  self->picture.pitch = GST_ROUND_UP_16 (cuv_row_bytes (luma));
  return place_picture (self, runner) &&
      CUV_RUN (cuv_copy, runner, &(CuvImage){ 1, { *luma } }, &(CuvImage){ 1, { self->picture } });
}

static bool
add_to_mean (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *stream,
    const CuvPlane *luma, CuvFtpVerdict *verdict)
{
  CuvAverage job = { .luma = *luma,
    .white = gst_cuda_vision_white (stream, self->recipe.bit_depth),
    .count = ++self->averaged,
    .sums = cuv_reserve (runner, &self->sums, sizeof (guint32) * luma->width * luma->height) };

  self->picture_info = *stream;
  self->extra_bits = 16 - luma->depth;
  self->picture = (CuvPlane){ .pitch = GST_ROUND_UP_16 (2 * luma->width),
    .width = luma->width,
    .height = luma->height,
    .channels = 1,
    .bytes = 2,
    .depth = 16 };
  if (!job.sums || !place_picture (self, runner))
    return false;
  cuv_keep (&self->sums);
  job.mean = self->picture;
  return CUV_RUN (cuv_average, runner, &job) && offer_kept (self, runner, verdict);
}

/* A frame with fringes starts a new reference, or joins the mean that is one already. */
static bool
capture (GstCudaVisionRefImage *self, CuvRunner *runner, const GstVideoInfo *stream,
    const CuvPlane *luma, gboolean starts, CuvFtpVerdict *verdict)
{
  CuvFtpVerdict of_mean;

  if (starts && self->frames == 1) {
    if (!adopt (self, runner, stream, luma, verdict))
      return false;
    self->averaged += *verdict == CUV_FTP_FINE;
    return true;
  }
  if (!offer (self, runner, stream, *luma, verdict))
    return false;
  if (*verdict != CUV_FTP_FINE)
    return true;
  self->averaged *= !starts;
  if (!add_to_mean (self, runner, stream, luma, &of_mean))
    return false;
  /* Fringes that have moved can cancel each other. */
  if (of_mean != CUV_FTP_FINE) {
    self->averaged = 0;
    if (!add_to_mean (self, runner, stream, luma, &of_mean))
      return false;
  }
  self->is_averaging = self->averaged < self->frames;
  return true;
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
    if (!offer_kept (self, runner, &verdict))
      return false;
    self->problem = verdict == CUV_FTP_TOO_SMALL ? TOO_SMALL : "in the reference, " NO_FRINGES;
  }
  if (self->file && (self->file_is_new || (self->recipe_is_new && !self->picture.data))) {
    if (!adopt_file (self, runner, stream))
      return false;
    self->file_is_new = FALSE;
  }

  const gboolean asked = g_atomic_int_compare_and_exchange (&self->capture, TRUE, FALSE);
  const gboolean starts = asked || (!self->file && !self->picture.data);
  if (starts || self->is_averaging) {
    if (!capture (self, runner, stream, luma, starts, &verdict))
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
