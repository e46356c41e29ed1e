/* cudacompare: measures how far a stream is from a reference.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! tee name=t ! queue ! cudamedian \
 *     ! cudacompare name=c ! fakesink  t. ! queue ! c.reference
 */
#include "common/support/element.h"
#include "compare/combine.h"
#include "compare/errors.h"
#include "compare/slack.h"
#include "comparison/aggregator.h"
#include "comparison/summary.h"
#include "gray/gray.h"
#include "ssim/ssim.h"

enum {
  MEASURE_ERROR = 1 << 0,
  MEASURE_SSIM = 1 << 1,
  MEASURE_MS_SSIM = 1 << 2
};

/* The others are CuvCombines. */
enum {
  OUTPUT_INPUT = -1,
  OUTPUT_SSIM_MAP = -2
};

G_DECLARE_FINAL_TYPE (GstCudaCompare, gst_cuda_compare, GST, CUDA_COMPARE, GstCudaVisionAggregator)

struct _GstCudaCompare {
  GstCudaVisionAggregator parent;
  guint measure;
  gint tolerance, slack, output;
  GArray *summary;
  gint full_scale; /* Of the last frame that was measured. */
  CuvBuffer luma_a, luma_b;
  CuvSlackState slack_state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudacompare, GstCudaCompare, gst_cuda_compare, GST_TYPE_CUDA_VISION_AGGREGATOR)

static void
configure (GstCudaVisionAggregator *base)
{
  base->passthrough = GST_CUDA_COMPARE (base)->output == OUTPUT_INPUT;
}

/* The name of a field of component c. */
#define FIELD(name) \
  GST_CUDA_VISION_FIELD (c + (GST_VIDEO_INFO_IS_RGB (&self->parent.info) ? 3 : 0), name)

static void
add_errors (
    GstCudaCompare *self, gint c, const CuvErrors *errors, gint full_scale, GstStructure *result)
{
  const CuvErrorFigures figures = cuv_error_figures (errors, full_scale);
  const CuvRect worst = gst_cuda_vision_pixels_of_sample (
      &self->parent.measured_info, c, &self->parent.region, errors->max_x, errors->max_y);

  /* clang-format off */
  gst_structure_set (result,
      FIELD ("mse"), G_TYPE_DOUBLE, figures.mse,
      FIELD ("psnr"), G_TYPE_DOUBLE, figures.psnr,
      FIELD ("max-error"), G_TYPE_INT, errors->max_error,
      FIELD ("max-error-x"), G_TYPE_INT, worst.x,
      FIELD ("max-error-y"), G_TYPE_INT, worst.y,
      FIELD ("mean-error"), G_TYPE_DOUBLE, figures.mean_error,
      FIELD ("over-tolerance"), G_TYPE_UINT64, errors->over_tolerance,
      FIELD ("norm-diff-inf"), G_TYPE_INT, errors->max_error,
      FIELD ("norm-diff-l1"), G_TYPE_UINT64, errors->error_sum,
      FIELD ("norm-diff-l2"), G_TYPE_DOUBLE, figures.norm_l2,
      FIELD ("norm-rel-inf"), G_TYPE_DOUBLE, figures.relative_inf,
      FIELD ("norm-rel-l1"), G_TYPE_DOUBLE, figures.relative_l1,
      FIELD ("norm-rel-l2"), G_TYPE_DOUBLE, figures.relative_l2,
      FIELD ("dot"), G_TYPE_UINT64, errors->dot,
      FIELD ("max-relative-error"), G_TYPE_DOUBLE, errors->relative_max,
      FIELD ("mean-relative-error"), G_TYPE_DOUBLE, figures.mean_relative_error,
      FIELD ("quality-index"), G_TYPE_DOUBLE, figures.quality_index, NULL);
  /* clang-format on */
  gst_cuda_vision_summary_add (self->summary, result, FIELD ("mse"), figures.mse, TRUE);
  gst_cuda_vision_summary_add (self->summary, result, FIELD ("psnr"), figures.psnr, FALSE);
  gst_cuda_vision_summary_add (self->summary, result, FIELD ("max-error"), errors->max_error, TRUE);
  gst_cuda_vision_summary_add (
      self->summary, result, FIELD ("mean-error"), figures.mean_error, TRUE);
  gst_cuda_vision_summary_add (
      self->summary, result, FIELD ("over-tolerance"), (gdouble) errors->over_tolerance, TRUE);
  gst_cuda_vision_summary_add (
      self->summary, result, FIELD ("quality-index"), figures.quality_index, FALSE);
}

static void
add_score (GstCudaCompare *self, const gchar *field, gdouble score, GstStructure *result)
{
  gst_structure_set (result, field, G_TYPE_DOUBLE, score, NULL);
  gst_cuda_vision_summary_add (self->summary, result, field, score, FALSE);
}

/* Over the samples of all channels, so that subsampled ones count less. */
static void
add_combined (GstCudaCompare *self, const CuvErrors *errors, gint channels, GstStructure *result)
{
  gdouble squares = 0, count = 0;

  for (gint c = 0; c < channels; c++) {
    squares += cuv_error_figures (&errors[c], self->full_scale).mse * (gdouble) errors[c].count;
    count += (gdouble) errors[c].count;
  }
  gst_structure_set (result, "combined-mse", G_TYPE_DOUBLE, squares / count, NULL);
  gst_cuda_vision_summary_add (self->summary, result, "combined-mse", squares / count, TRUE);
  add_score (self, "combined-psnr", cuv_psnr (squares / count, self->full_scale), result);
}

/* `beyond` has the errors that the slack leaves. */
static bool
find_errors (GstCudaCompare *self, CuvRunner *runner, const CuvImage *a, const CuvImage *b,
    CuvErrors *errors, CuvErrors *beyond)
{
  CuvImage nearest;

  return CUV_RUN (cuv_errors, runner, self->tolerance, a, b, errors) &&
      (!self->slack ||
          (cuv_nearest_allowed (runner, &self->slack_state, self->slack, a, b, &nearest) &&
              CUV_RUN (cuv_errors, runner, self->tolerance, a, &nearest, beyond)));
}

static bool
measure (GstCudaVisionAggregator *base, CuvRunner *runner, const CuvImage *a, const CuvImage *b,
    GstStructure *result)
{
  GstCudaCompare *self = GST_CUDA_COMPARE (base);
  CuvImage colors_a = gst_cuda_vision_components (&base->measured_info, a),
           colors_b = gst_cuda_vision_components (&base->measured_info, b);
  CuvErrors errors[CUV_COMPARED_CHANNELS], beyond[CUV_COMPARED_CHANNELS] = { 0 };
  CuvSsim scores[CUV_SSIM_CHANNELS] = { 0 };

  self->full_scale = cuv_full_scale (a->plane);
  colors_a.n_planes = colors_b.n_planes = cuv_compared_channels (a);
  cuv_gather (runner);
  const bool queued =
      (!(self->measure & MEASURE_ERROR) || find_errors (self, runner, a, b, errors, beyond)) &&
      (!(self->measure & (MEASURE_SSIM | MEASURE_MS_SSIM)) ||
          CUV_RUN (
              cuv_ssim, runner, self->measure & MEASURE_MS_SSIM, &colors_a, &colors_b, scores));
  if (!cuv_collect (runner, queued))
    return false;

  for (gint c = 0; c < colors_a.n_planes; c++) {
    const gint plane = (gint) GST_VIDEO_INFO_COMP_PLANE (&base->measured_info, c);
    const gssize channel =
        plane + (colors_a.plane[c].data - a->plane[plane].data) / a->plane->bytes;

    /* The slack changes only the counts of samples over the tolerance. */
    if (self->slack)
      errors[channel].over_tolerance = beyond[channel].over_tolerance;
    if (self->measure & MEASURE_ERROR)
      add_errors (self, c, &errors[channel], cuv_full_scale (a->plane), result);
    if (self->measure & MEASURE_SSIM)
      add_score (self, FIELD ("ssim"), scores[c].ssim, result);
    if (self->measure & MEASURE_MS_SSIM)
      add_score (self, FIELD ("ms-ssim"), scores[c].ms_ssim, result);
  }
  if (self->measure & MEASURE_ERROR)
    add_combined (self, errors, colors_a.n_planes, result);
  return true;
}

static bool
draw_difference (GstCudaCompare *self, CuvRunner *runner, const CuvImage *a, const CuvImage *b,
    const CuvImage *dst)
{
  CuvImage nearest = *b;

  return (!self->slack ||
             cuv_nearest_allowed (runner, &self->slack_state, self->slack, a, b, &nearest)) &&
      CUV_RUN (cuv_combine, runner, CUV_COMBINE_DIFFERENCE, a, &nearest, dst);
}

static bool
process (GstCudaVisionAggregator *base, CuvRunner *runner, const CuvImage *a, const CuvImage *b,
    const CuvImage *dst)
{
  GstCudaCompare *self = GST_CUDA_COMPARE (base);
  const gint output = self->output;
  CuvImage luma_a = { .n_planes = 1 }, luma_b = { .n_planes = 1 };

  if (output == CUV_COMBINE_MIN || output == CUV_COMBINE_MAX)
    return CUV_RUN (cuv_combine, runner, output, a, b, dst);
  return gst_cuda_vision_luma (runner, &self->luma_a, &base->info, a, luma_a.plane) &&
      gst_cuda_vision_luma (runner, &self->luma_b, &base->info, b, luma_b.plane) &&
      (output == OUTPUT_SSIM_MAP
              ? CUV_RUN (cuv_ssim_map, runner, luma_a.plane, luma_b.plane, dst->plane)
              : draw_difference (self, runner, &luma_a, &luma_b, dst)) &&
      CUV_RUN (cuv_gray, runner, GST_VIDEO_INFO_IS_RGB (&base->info), a, dst);
}

/* The mean of decibels is infinite as soon as one frame is perfect. */
static void
add_overall (GstCudaCompare *self, const gchar *mean, const gchar *field, GstStructure *summary)
{
  gdouble mse;

  if (gst_structure_get_double (summary, mean, &mse))
    gst_structure_set (summary, field, G_TYPE_DOUBLE, cuv_psnr (mse, self->full_scale), NULL);
}

static void
summarize (GstCudaVisionAggregator *base, GstStructure *summary)
{
  GstCudaCompare *self = GST_CUDA_COMPARE (base);

  if (summary && self->summary->len > 0) {
    gst_cuda_vision_summary_write (self->summary, summary);
    for (gint c = 0; c < CUV_COMPARED_CHANNELS; c++)
      add_overall (self, FIELD ("mse-mean"), FIELD ("psnr-overall"), summary);
    add_overall (self, "combined-mse-mean", "combined-psnr-overall", summary);
  }
  g_array_set_size (self->summary, 0);
}

static void
finalize (GObject *object)
{
  g_array_unref (GST_CUDA_COMPARE (object)->summary);
  G_OBJECT_CLASS (gst_cuda_compare_parent_class)->finalize (object);
}

static void
gst_cuda_compare_init (GstCudaCompare *self)
{
  self->summary = gst_cuda_vision_summary_new ();
}

static void
gst_cuda_compare_class_init (GstCudaCompareClass *klass)
{
  static const GFlagsValue measures[] = {
    { MEASURE_ERROR, "PSNR, errors, norms, dot product and quality index", "error" },
    { MEASURE_SSIM, "Structural similarity", "ssim" },
    { MEASURE_MS_SSIM, "Multi-scale structural similarity", "ms-ssim" },
    { 0 },
  };
  static const GEnumValue outputs[] = {
    { OUTPUT_INPUT, "The input, unchanged", "input" },
    { CUV_COMBINE_MIN, "The lower of the two samples", "min" },
    { CUV_COMBINE_MAX, "The higher of the two samples", "max" },
    { CUV_COMBINE_DIFFERENCE, "The absolute difference of the lumas", "difference" },
    { OUTPUT_SSIM_MAP, "The local SSIM of the lumas", "ssim-map" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaCompare, measure),
      g_param_spec_flags ("measure", "Measure", "What to report for each channel",
          g_flags_register_static ("GstCudaCompareMeasure", measures), MEASURE_ERROR | MEASURE_SSIM,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCompare, tolerance),
      g_param_spec_int ("tolerance", "Tolerance",
          "Differences above this value count as over-tolerance", 0, G_MAXUINT16, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCompare, slack),
      g_param_spec_int ("slack", "Slack",
          "For over-tolerance and the difference image: how many pixels an edge may be off", 0,
          CUV_MAX_SLACK, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaCompare, output),
      g_param_spec_enum ("output", "Output", "The image to output",
          g_enum_register_static ("GstCudaCompareOutput", outputs), OUTPUT_INPUT,
          GST_CUDA_VISION_FIXED));

  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->parent_class.configure = configure;
  klass->parent_class.measure = measure;
  klass->parent_class.process = process;
  klass->parent_class.summarize = summarize;
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA video comparison",
      "Filter/Analyzer/Video/Hardware", "Measures PSNR, SSIM and other errors against a reference",
      GST_CUDA_VISION_AUTHOR);
}
