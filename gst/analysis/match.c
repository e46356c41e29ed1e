/* cudamatch: finds a template in the luma.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! cudamatch template-file=part.png ! fakesink
 */
#include "match/match.h"

#include <math.h>

#include "analysis/overlay.h"
#include "common/base/arrays.h"
#include "common/video/capture.h"

#define DEFAULT_MAX_MATCHES 1
#define NO_THRESHOLD (-1)

G_DECLARE_FINAL_TYPE (GstCudaMatch, gst_cuda_match, GST, CUDA_MATCH, GstCudaVisionOverlay)

struct _GstCudaMatch {
  GstCudaVisionOverlay parent;
  CuvMatching params;
  const GstCudaVisionStill *file;
  gboolean score_map;

  /* Under the object lock. */
  gboolean capture_asked;
  CuvRect capture_rect;

  gconstpointer known_file; /* To notice a new one, which replaces a captured template. */
  GstCudaVisionStill *captured;
  GstCudaVisionStillCache template_cache;
  CuvMatchState state;
  CuvMatch *matches; /* Of the last measured frame. */
  gint count;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudamatch, GstCudaMatch, gst_cuda_match, GST_TYPE_CUDA_VISION_OVERLAY)
#define PARENT_CLASS ((GstCudaVisionFilterClass *) gst_cuda_match_parent_class)

static void
replace_captured (GstCudaMatch *self, GstCudaVisionStill *still)
{
  g_free (self->captured);
  self->captured = still;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaMatch *self = GST_CUDA_MATCH (filter);
  const gboolean file_is_new = self->file != self->known_file;
  const GstCudaVisionStill *still = self->captured && !file_is_new ? self->captured : self->file;

  if (filter->negotiated && still &&
      (still->info.width > filter->region.width || still->info.height > filter->region.height))
    return GST_CUDA_VISION_REFUSE (error, "%s: the %dx%d template does not fit into the %dx%d %s",
        still == self->file ? "template-file" : "capture-template", still->info.width,
        still->info.height, filter->region.width, filter->region.height,
        filter->region.width < filter->in_info.width ||
                filter->region.height < filter->in_info.height
            ? "roi"
            : "frame");
  if (file_is_new)
    replace_captured (self, NULL);
  self->known_file = self->file;
  return PARENT_CLASS->configure (filter, error);
}

static void
stop (GstCudaVisionFilter *filter)
{
  replace_captured (GST_CUDA_MATCH (filter), NULL);
  g_clear_pointer (&GST_CUDA_MATCH (filter)->matches, g_free);
}

static void
capture_template (GstCudaMatch *self, gint x, gint y, gint width, gint height)
{
  GST_OBJECT_LOCK (self);
  self->capture_asked = TRUE;
  self->capture_rect = (CuvRect){ x, y, width, height };
  GST_OBJECT_UNLOCK (self);
}

static gboolean
span_is_inside (gint64 start, gint64 length, gint outer_start, gint outer_length)
{
  return length > 0 && start >= outer_start && start + length <= outer_start + outer_length;
}

static bool
capture_if_asked (GstCudaMatch *self, CuvRunner *runner, const CuvImage *src)
{
  const GstCudaVisionFilter *filter = &self->parent.parent;
  const CuvRect region = filter->region;

  GST_OBJECT_LOCK (self);
  const gboolean asked = self->capture_asked;
  const CuvRect rect = self->capture_rect;
  self->capture_asked = FALSE;
  GST_OBJECT_UNLOCK (self);

  if (!asked)
    return true;
  if (!span_is_inside (rect.x, rect.width, region.x, region.width) ||
      !span_is_inside (rect.y, rect.height, region.y, region.height)) {
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("capture-template: %d,%d,%d,%d is not a rectangle inside the search region %d,%d,%d,%d",
            rect.x, rect.y, rect.width, rect.height, region.x, region.y, region.width,
            region.height),
        (NULL));
    return true;
  }
  replace_captured (self,
      gst_cuda_vision_capture_still (runner, &filter->in_info, src,
          (CuvRect){ rect.x - region.x, rect.y - region.y, rect.width, rect.height },
          "for capture-template"));
  return self->captured != NULL;
}

static float *
add_score_map (GstCudaVisionFilter *filter, const CuvPlane *tpl, GstStructure *result)
{
  const CuvRect region = filter->region;
  const CuvRect map = { region.x, region.y, region.width - tpl->width + 1,
    region.height - tpl->height + 1 };

  gst_cuda_vision_set_array_rect (result, map);
  return gst_cuda_vision_filter_add_array (
      filter, result, "score-map", sizeof (float) * map.width * map.height);
}

static bool
search (GstCudaMatch *self, CuvRunner *runner, const GstCudaVisionStill *still, const CuvImage *src,
    GstStructure *result)
{
  GstCudaVisionFilter *filter = &self->parent.parent;
  float *scores = NULL;
  CuvPlane luma;

  if (!gst_cuda_vision_still_luma (
          runner, &self->template_cache, still, &filter->in_info, filter->bit_depth, &luma))
    return false;
  if (self->template_cache.changed)
    cuv_match_set_template (&self->state, &luma);
  self->template_cache.changed = FALSE;
  if (self->score_map && !(scores = add_score_map (filter, &self->state.tpl.plane, result)))
    return false;
  self->matches = g_renew (CuvMatch, self->matches, self->params.max_matches);
  return gst_cuda_vision_filter_luma (filter, runner, src, &luma) &&
      cuv_match (runner, &self->state, &self->params, &luma, self->matches, &self->count, scores);
}

static CuvRect
box_of (const GstCudaMatch *self, gint i)
{
  const CuvRect *region = &self->parent.parent.region;

  return (CuvRect){ region->x + self->matches[i].x, region->y + self->matches[i].y,
    self->state.tpl.plane.width, self->state.tpl.plane.height };
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaMatch *self = GST_CUDA_MATCH (filter);
  const gboolean draws = gst_cuda_vision_overlay_erase (&self->parent);

  self->count = 0;
  if (!capture_if_asked (self, runner, src))
    return false;

  const GstCudaVisionStill *still = self->captured ? self->captured : self->file;
  if (still && !search (self, runner, still, src, result))
    return false;

  g_autofree gdouble *x = g_new (gdouble, self->count), *y = g_new (gdouble, self->count),
                     *scores = g_new (gdouble, self->count);
  for (gint i = 0; i < self->count; i++) {
    const CuvRect box = box_of (self, i);

    x[i] = box.x;
    y[i] = box.y;
    scores[i] = self->matches[i].score;
    if (draws)
      gst_cuda_vision_overlay_add_box (&self->parent, GST_CUDA_VISION_INK_RED, box);
  }
  gst_cuda_vision_set_points (result, G_TYPE_INT, x, y, scores, self->count);
  return true;
}

/* From 0 to 1, for the metrics that have a scale. */
static gdouble
confidence_of (CuvMetric metric, gdouble score)
{
  if (metric == CUV_MATCH_SQDIFF || metric == CUV_MATCH_CCORR)
    return NAN;
  return metric == CUV_MATCH_SQDIFF_NORMED ? 1 - score : MAX (score, 0);
}

static void
annotate (GstCudaVisionFilter *filter, GstBuffer *buffer)
{
  const GstCudaMatch *self = GST_CUDA_MATCH (filter);
  g_autofree gchar *name = gst_element_get_name (filter);

  for (gint i = 0; i < self->count; i++) {
    const gdouble score = self->matches[i].score;
    const GstCudaVisionRegion region = { g_quark_from_static_string ("match"), box_of (self, i),
      confidence_of (self->params.metric, score) };
    GstVideoRegionOfInterestMeta *meta = gst_cuda_vision_add_region (buffer, &region, self->count);

    meta->id = i;
    /* First, for programs that take the first parameter. */
    meta->params = g_list_prepend (meta->params,
        gst_structure_new (
            "cudamatch", "element", G_TYPE_STRING, name, "score", G_TYPE_DOUBLE, score, NULL));
  }
}

static void
gst_cuda_match_init (GstCudaMatch *self)
{
}

static void
gst_cuda_match_class_init (GstCudaMatchClass *klass)
{
  static const GEnumValue metrics[] = {
    { CUV_MATCH_SQDIFF, "The sum of squared differences; lower is better", "sqdiff" },
    { CUV_MATCH_SQDIFF_NORMED,
        "The sum of squared differences divided by both norms, 0 to 1; lower is better",
        "sqdiff-normed" },
    { CUV_MATCH_CCORR, "The sum of products", "ccorr" },
    { CUV_MATCH_CCORR_NORMED, "The sum of products divided by both norms, 0 to 1", "ccorr-normed" },
    { CUV_MATCH_CCOEFF_NORMED, "The correlation coefficient, -1 to 1", "ccoeff-normed" },
    { 0 },
  };

  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaMatch, file), gst_cuda_vision_read_still,
      g_param_spec_string ("template-file", "Template file", "Image file of the template", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMatch, params.metric),
      g_param_spec_enum ("metric", "Metric", "How to score a position",
          g_enum_register_static ("GstCudaMatchMetric", metrics), CUV_MATCH_CCOEFF_NORMED,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMatch, params.max_matches),
      g_param_spec_int ("max-matches", "Maximum matches", "Maximum number of matches", 1,
          CUV_MATCH_MAX_COUNT, DEFAULT_MAX_MATCHES, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMatch, params.threshold),
      g_param_spec_double ("threshold", "Threshold", "The worst score to accept (-1: any)",
          NO_THRESHOLD, G_MAXDOUBLE, NO_THRESHOLD, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMatch, score_map),
      g_param_spec_boolean ("score-map", "Score map", "Put the score of every position in the meta",
          FALSE, GST_CUDA_VISION_CONTROLLABLE));
  /* Takes x, y, width and height of the next measured frame as the template. */
  g_signal_new_class_handler ("capture-template", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (capture_template), NULL, NULL, NULL,
      G_TYPE_NONE, 4, G_TYPE_INT, G_TYPE_INT, G_TYPE_INT, G_TYPE_INT);

  klass->parent_class.configure = configure;
  klass->parent_class.stop = stop;
  klass->parent_class.measure = measure;
  klass->parent_class.annotate = annotate;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA template matching",
      "Filter/Analyzer/Video/Hardware", "Reports where a template occurs in the image",
      GST_CUDA_VISION_AUTHOR);
}
