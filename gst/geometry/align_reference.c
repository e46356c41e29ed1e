#include "geometry/align_reference.h"

#include "common/video/capture.h"
#include "copy/copy.h"

/* Below this a frame is blank or of another scene, whatever min-score is. */
#define LEAST_SCORE 0.25

static void
replace_captured (GstCudaAlignReference *self, GstCudaVisionStill *still)
{
  g_free (self->captured);
  self->captured = still;
}

gboolean
gst_cuda_align_reference_configure (
    GstCudaAlignReference *self, const GstCudaVisionFilter *filter, gboolean used, GError **error)
{
  const gint file = self->file ? self->file->serial + 1 : 0;
  const gboolean captured = self->captured && file == self->known_file;

  if (filter->negotiated && used &&
      !gst_cuda_vision_check_still_size (captured ? "capture-reference" : "reference-file",
          captured ? self->captured : self->file, &filter->in_info, error))
    return FALSE;
  if (!captured)
    replace_captured (self, NULL);
  self->known_file = file;
  return TRUE;
}

void
gst_cuda_align_reference_stop (GstCudaAlignReference *self)
{
  replace_captured (self, NULL);
}

static gsize
pyramid_size (const GstCudaVisionFilter *filter)
{
  return GST_ROUND_UP_128 (cuv_pyramid_size (filter->in_info.width, filter->in_info.height));
}

static bool
make_pyramid (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, float *pyramid)
{
  CuvPlane luma;

  return gst_cuda_vision_filter_luma (filter, runner, src, &luma) &&
      CUV_RUN (cuv_pyramid, runner, &luma, pyramid);
}

static guint8 *
open_history (GstCudaAlignReference *self, const GstCudaVisionFilter *filter, CuvRunner *runner,
    gboolean of_last_frame, gsize size)
{
  const gint content[] = { of_last_frame, filter->depth };
  const CuvKey key[] = { { content, sizeof content } };

  return CUV_HISTORY_OPEN (runner, &self->history, size, key);
}

/* These two set the planes, and return the pyramid or NULL. */

static float *
use_still (GstCudaAlignReference *self, GstCudaVisionFilter *filter, CuvRunner *runner,
    const GstCudaVisionStill *still)
{
  float *pyramid = cuv_cache_open (runner, &self->still_pyramid, pyramid_size (filter), NULL, 0);

  cuv_history_drop (&self->history);
  if (!pyramid ||
      !gst_cuda_vision_still_planes (runner, &self->still_cache, still, &filter->in_info,
          filter->bit_depth, NULL, &self->planes))
    return NULL;
  if (self->still_cache.changed || !self->still_pyramid.valid)
    self->still_pyramid.valid = make_pyramid (filter, runner, &self->planes, pyramid);
  self->still_cache.changed = FALSE;
  return self->still_pyramid.valid ? pyramid : NULL;
}

static float *
use_first_frame (GstCudaAlignReference *self, GstCudaVisionFilter *filter, CuvRunner *runner,
    const CuvImage *src)
{
  const GstVideoInfo info = gst_cuda_vision_info_at_size (
      &filter->in_info, filter->in_info.width, filter->in_info.height);
  guint8 *history = open_history (self, filter, runner, FALSE, pyramid_size (filter) + info.size);

  if (!history)
    return NULL;
  self->planes =
      gst_cuda_vision_planes_at (history + pyramid_size (filter), &info, NULL, filter->bit_depth);
  return self->history.follows ||
          (CUV_RUN (cuv_copy, runner, src, &self->planes) &&
              make_pyramid (filter, runner, src, (float *) history))
      ? (float *) history
      : NULL;
}

static bool
capture_if_asked (GstCudaAlignReference *self, GstCudaVisionFilter *filter, CuvRunner *runner,
    const CuvImage *src)
{
  GST_OBJECT_LOCK (filter);
  const gboolean asked = self->capture_asked;
  self->capture_asked = FALSE;
  GST_OBJECT_UNLOCK (filter);

  if (asked)
    replace_captured (self,
        gst_cuda_vision_capture_still (runner, &filter->in_info, src,
            (CuvRect){ 0, 0, filter->in_info.width, filter->in_info.height },
            "for capture-reference"));
  return !asked || self->captured;
}

bool
gst_cuda_align_to_reference (GstCudaAlignReference *self, GstCudaVisionFilter *filter,
    CuvRunner *runner, const CuvAlign *params, const CuvImage *src, CuvAlignment *found)
{
  if (!capture_if_asked (self, filter, runner, src))
    return false;

  const GstCudaVisionStill *still = self->captured ? self->captured : self->file;
  float *reference =
      still ? use_still (self, filter, runner, still) : use_first_frame (self, filter, runner, src);
  float *frame =
      reference ? cuv_reserve (runner, &self->frame_pyramid, pyramid_size (filter)) : NULL;

  if (!frame || !make_pyramid (filter, runner, src, frame) ||
      !cuv_align (runner, &self->state, params, reference, frame, found))
    return false;
  /* Many cameras start with blank frames, and their noise agrees with itself. */
  if (!still && !self->history.follows && (found->is_flat || found->score < LEAST_SCORE)) {
    found->score = 0;
    cuv_history_drop (&self->history);
  }
  return true;
}

bool
gst_cuda_align_to_last_frame (GstCudaAlignReference *self, GstCudaVisionFilter *filter,
    CuvRunner *runner, const CuvAlign *params, const CuvImage *src, CuvAlignment *found,
    gboolean *follows)
{
  const gsize size = pyramid_size (filter);
  guint8 *history =
      open_history (self, filter, runner, TRUE, 2 * size + cuv_align_marks_size (&params->canvas));

  if (!history)
    return false;
  *follows = self->history.follows;
  self->swapped = !self->swapped;
  self->planes.n_planes = 0;

  float *frame = (float *) (history + (self->swapped ? size : 0));
  float *before = *follows ? (float *) (history + (self->swapped ? 0 : size)) : frame;
  float *marks = (float *) (history + 2 * size);
  CuvAlign marked = *params;

  marked.marks = *follows && self->has_marks ? marks : NULL;
  if (!make_pyramid (filter, runner, src, frame) ||
      !cuv_align (runner, &self->state, &marked, before, frame, found))
    return false;
  /* The question is not whether this is the same part, but only whether the scene goes on. */
  found->score = found->best_score;
  self->has_marks = found->score >= LEAST_SCORE;
  return !self->has_marks || cuv_align_mark (runner, &params->canvas, before, frame, found, marks);
}
