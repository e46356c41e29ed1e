/* cudastats: measures each channel and leaves the picture unchanged.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! cudastats measure=basic+histogram bins=8 !
 * fakesink
 */
#include <math.h>

#include "base/filter.h"
#include "elements.h"
#include "stats/stats.h"

#define DEFAULT_BINS 256
#define FORMATS GST_CUDA_VISION_YUV8 ", GRAY8"

enum {
  MEASURE_BASIC = 1 << 0,
  MEASURE_HISTOGRAM = 1 << 1
};

G_DECLARE_FINAL_TYPE (
    GstCudaVisionStats, gst_cuda_vision_stats, GST, CUDA_VISION_STATS, GstCudaVisionFilter)

struct _GstCudaVisionStats {
  GstCudaVisionFilter parent;
  guint measure;
  gint bins;
  const GstCudaVisionLists *range, *levels;
};

G_DEFINE_TYPE (GstCudaVisionStats, gst_cuda_vision_stats, GST_TYPE_CUDA_VISION_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    cudastats, "cudastats", GST_RANK_NONE, gst_cuda_vision_stats_get_type ())

static gboolean
check_lists (const gchar *property, const GstCudaVisionLists *lists, const GstVideoInfo *info,
    GError **error)
{
  const gint channels = (gint) GST_VIDEO_INFO_N_COMPONENTS (info);

  return !lists || lists->n_lists == 1 || lists->n_lists == channels ||
      GST_CUDA_VISION_REFUSE (error,
          "%s: there are %d lists; %s needs one, or one for each of its %d channels", property,
          lists->n_lists, GST_VIDEO_INFO_NAME (info), channels);
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  const GstCudaVisionStats *self = GST_CUDA_VISION_STATS (filter);

  return !filter->negotiated ||
      (check_lists ("histogram-range", self->range, &filter->in_info, error) &&
          check_lists ("levels", self->levels, &filter->in_info, error));
}

#define FIELD(channel, name) ((const gchar *[]){ "y-" name, "u-" name, "v-" name }[(channel) % 3])

static void
add_basic (
    const GstCudaVisionFilter *filter, gint c, const CuvChannelStats *stats, GstStructure *result)
{
  const CuvMoments moments = cuv_stats_moments (stats);
  /* From a sample of the region's plane to the first pixel of the frame that it covers. */
  const gint step_x = 1 << filter->in_info.finfo->w_sub[c], left = filter->region.x / step_x;
  const gint step_y = 1 << filter->in_info.finfo->h_sub[c], top = filter->region.y / step_y;

  /* clang-format off */
  gst_structure_set (result,
      FIELD (c, "count"), G_TYPE_UINT64, moments.count,
      FIELD (c, "sum"), G_TYPE_UINT64, moments.sum,
      FIELD (c, "mean"), G_TYPE_DOUBLE, moments.mean,
      FIELD (c, "stddev"), G_TYPE_DOUBLE, moments.stddev,
      FIELD (c, "min"), G_TYPE_INT, stats->min.value,
      FIELD (c, "max"), G_TYPE_INT, stats->max.value,
      FIELD (c, "min-x"), G_TYPE_INT, (left + stats->min.x) * step_x,
      FIELD (c, "min-y"), G_TYPE_INT, (top + stats->min.y) * step_y,
      FIELD (c, "max-x"), G_TYPE_INT, (left + stats->max.x) * step_x,
      FIELD (c, "max-y"), G_TYPE_INT, (top + stats->max.y) * step_y,
      FIELD (c, "norm-inf"), G_TYPE_INT, stats->max.value,
      FIELD (c, "norm-l1"), G_TYPE_UINT64, moments.sum,
      FIELD (c, "norm-l2"), G_TYPE_DOUBLE, sqrt ((gdouble) moments.sum_of_squares), NULL);
  /* clang-format on */
}

/* The lowest value that a bin counts. */
static gint
bin_edge (const GstCudaVisionStats *self, gint c, gint bin)
{
  if (self->levels)
    return self->levels->list[c % self->levels->n_lists].values[bin];

  const gint *range =
      self->range ? self->range->list[c % self->range->n_lists].values : (const gint[]){ 0, 256 };
  return range[0] + (gint) (((gint64) (range[1] - range[0]) * bin + self->bins - 1) / self->bins);
}

static void
add_histogram (
    const GstCudaVisionStats *self, gint c, const CuvChannelStats *stats, GstStructure *result)
{
  const gint bins =
      self->levels ? self->levels->list[c % self->levels->n_lists].length - 1 : self->bins;
  GValue histogram = G_VALUE_INIT;

  gst_value_array_init (&histogram, bins);
  for (gint bin = 0; bin < bins; bin++) {
    GValue count = G_VALUE_INIT;

    g_value_set_uint64 (g_value_init (&count, G_TYPE_UINT64),
        cuv_stats_count (stats, bin_edge (self, c, bin), bin_edge (self, c, bin + 1)));
    gst_value_array_append_and_take_value (&histogram, &count);
  }
  gst_structure_take_value (result, FIELD (c, "histogram"), &histogram);
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  const GstCudaVisionStats *self = GST_CUDA_VISION_STATS (filter);
  CuvStats stats;

  if (!CUV_RUN (cuv_stats, runner, src, &stats))
    return false;
  for (gint c = 0; c < (gint) GST_VIDEO_INFO_N_COMPONENTS (&filter->in_info); c++) {
    if (self->measure & MEASURE_BASIC)
      add_basic (filter, c, &stats.channel[c], result);
    if (self->measure & MEASURE_HISTOGRAM)
      add_histogram (self, c, &stats.channel[c], result);
  }
  return true;
}

static void
gst_cuda_vision_stats_init (GstCudaVisionStats *self)
{
}

static void
gst_cuda_vision_stats_class_init (GstCudaVisionStatsClass *klass)
{
  static const GFlagsValue measures[] = {
    { MEASURE_BASIC, "Count, sum, mean, deviation, extremes and norms", "basic" },
    { MEASURE_HISTOGRAM, "Histogram", "histogram" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaVisionStats, measure),
      g_param_spec_flags ("measure", "Measure", "What to report for each channel",
          g_flags_register_static ("GstCudaVisionStatsMeasure", measures), MEASURE_BASIC,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionStats, bins),
      g_param_spec_int ("bins", "Bins", "Number of even bins in the histogram", 1,
          GST_CUDA_VISION_MAX_LIST_LENGTH - 1, DEFAULT_BINS, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionStats, range),
      gst_cuda_vision_parse_ranges,
      g_param_spec_string ("histogram-range", "Histogram range",
          "\"low,high\" of the even bins, high excluded, or one per channel parted by ; (default: the whole scale)",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaVisionStats, levels),
      gst_cuda_vision_parse_levels,
      g_param_spec_string ("levels", "Levels",
          "The edges of uneven bins, such as \"0,16,236,256\", or one list per channel parted by ;",
          NULL, GST_CUDA_VISION_LIVE));

  klass->parent_class.configure = configure;
  klass->parent_class.measure = measure;
  gst_cuda_vision_filter_class_add_pads (&klass->parent_class, FORMATS, FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA video statistics",
      "Filter/Analyzer/Video/Hardware",
      "Reports the mean, deviation, extremes and histogram of each channel",
      GST_CUDA_VISION_AUTHOR);
}
