/* cudastats: measures each channel, and the health of a camera.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! cudastats measure=basic+health ! fakesink
 */
#include "stats/stats.h"
#include "analysis/panel.h"
#include "analysis/stats_basic.h"
#include "analysis/stats_regions.h"
#include "common/base/arrays.h"
#include "health/health.h"
#include "stats/moments.h"

#define DEFAULT_BINS 256
#define HEALTH_MARGIN_PERCENT 5

enum {
  MEASURE_BASIC = 1 << 0,
  MEASURE_HISTOGRAM = 1 << 1,
  MEASURE_IN_RANGE = 1 << 2,
  MEASURE_HEALTH = 1 << 3,
  MEASURES_OF_CHANNELS = MEASURE_BASIC | MEASURE_HISTOGRAM | MEASURE_IN_RANGE
};

G_DECLARE_FINAL_TYPE (GstCudaStats, gst_cuda_stats, GST, CUDA_STATS, GstCudaVisionOverlay)

struct _GstCudaStats {
  GstCudaVisionOverlay parent;
  guint measure;
  gint bins;
  const GstCudaVisionLists *channel_bins, *range, *levels, *count_range;

  CuvCounting counting[CUV_STATS_MAX_CHANNELS]; /* In the order of memory. It owns its arrays. */
  CuvStatsState stats;
  GstCudaVisionRegionStats regions;
  CuvHealthState health;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudastats, GstCudaStats, gst_cuda_stats, GST_TYPE_CUDA_VISION_OVERLAY)
#define PARENT_CLASS ((GstCudaVisionFilterClass *) gst_cuda_stats_parent_class)

static gboolean
check_lists (const gchar *property, const GstCudaVisionLists *lists, const GstVideoInfo *info,
    GError **error)
{
  return !lists || lists->n_lists == 1 || lists->n_lists == gst_cuda_vision_stats_channels (info) ||
      GST_CUDA_VISION_REFUSE (error,
          "%s: there are %d lists; %s needs one, or one for each of its %d channels", property,
          lists->n_lists, GST_VIDEO_INFO_NAME (info), gst_cuda_vision_stats_channels (info));
}

static gboolean
check_channel_bins (
    const GstCudaVisionLists *bins, const GstCudaVisionFilter *filter, GError **error)
{
  for (gint c = 0; c < bins->n_lists; c++)
    if (bins->storage[c] < 1 || bins->storage[c] > CUV_STATS_MAX_BINS)
      return GST_CUDA_VISION_REFUSE (
          error, "channel-bins: %d is not from 1 to %d", bins->storage[c], CUV_STATS_MAX_BINS);
  return !filter->negotiated || bins->n_lists == 1 ||
      bins->n_lists == gst_cuda_vision_stats_channels (&filter->in_info) ||
      GST_CUDA_VISION_REFUSE (error, "channel-bins: there are %d numbers; %s needs one%s",
          bins->n_lists, GST_VIDEO_INFO_NAME (&filter->in_info),
          gst_cuda_vision_stats_channels (&filter->in_info) > 1
              ? ", or one for each of its 3 channels"
              : "");
}

static const gint *
values_for (const GstCudaVisionLists *lists, gint c, const gint *otherwise)
{
  return lists ? lists->list[c % lists->n_lists].values : otherwise;
}

static CuvCounting
make_counting (const GstCudaStats *self, gint c, gint depth)
{
  const gint scale[] = { 0, 1 << depth };
  const gint *counted = values_for (self->count_range, c, scale),
             *range = values_for (self->range, c, scale),
             *levels = values_for (self->levels, c, NULL);
  const gint bins = levels ? self->levels->list[c % self->levels->n_lists].length - 1
                           : *values_for (self->channel_bins, c, &self->bins);

  if (!(self->measure & MEASURE_HISTOGRAM) && !self->parent.enabled)
    return (CuvCounting){ .low = counted[0], .high = counted[1] };

  gint *edges = g_new (gint, bins + 1);
  for (gint i = 0; i <= bins; i++)
    edges[i] = levels ? levels[i]
                      : range[0] + (gint) (((gint64) (range[1] - range[0]) * i + bins - 1) / bins);
  return (CuvCounting){ counted[0], counted[1], bins, edges, g_new (guint32, bins) };
}

static void
clear_counting (GstCudaStats *self)
{
  for (gint i = 0; i < CUV_STATS_MAX_CHANNELS; i++) {
    g_free ((gpointer) self->counting[i].edges);
    g_free (self->counting[i].histogram);
    self->counting[i] = (CuvCounting){ 0 };
  }
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaStats *self = GST_CUDA_STATS (filter);
  const GstVideoInfo *info = &filter->in_info;

  if (self->channel_bins && !check_channel_bins (self->channel_bins, filter, error))
    return FALSE;
  if (filter->negotiated) {
    if (!check_lists ("histogram-range", self->range, info, error) ||
        !check_lists ("levels", self->levels, info, error) ||
        !check_lists ("count-range", self->count_range, info, error))
      return FALSE;
    clear_counting (self);
    for (gint c = 0; c < gst_cuda_vision_stats_channels (info); c++)
      self->counting[gst_cuda_vision_place_in_memory (info, c)] =
          make_counting (self, c, filter->depth);
  }
  return PARENT_CLASS->configure (filter, error);
}

#define FIELD GST_CUDA_VISION_FIELD

static void
add_histogram (gint c, const CuvCounting *counting, GstStructure *result)
{
  g_autofree gdouble *counts = g_new (gdouble, counting->bins);

  for (gint bin = 0; bin < counting->bins; bin++)
    counts[bin] = counting->histogram[bin];
  gst_cuda_vision_set_array (result, FIELD (c, "histogram"), G_TYPE_UINT64, counts, counting->bins);
}

static void
draw_channel (GstCudaVisionPanel *panel, gint c, const CuvStats *stats, const CuvCounting *counting)
{
  static const GstCudaVisionInk inks[] = { GST_CUDA_VISION_INK_WHITE, GST_CUDA_VISION_INK_BLUE,
    GST_CUDA_VISION_INK_RED, GST_CUDA_VISION_INK_RED, GST_CUDA_VISION_INK_GREEN,
    GST_CUDA_VISION_INK_BLUE };

  gst_cuda_vision_panel_new_line (panel);
  gst_cuda_vision_panel_add_text (panel, (const gchar[]){ "YUVRGB"[c % 6], '\0' });
  gst_cuda_vision_panel_add_figure (panel, " MEAN ", "%.1f", gst_cuda_vision_mean (stats));
  gst_cuda_vision_panel_add_figure (panel, " SD ", "%.1f", gst_cuda_vision_stddev (stats));
  gst_cuda_vision_panel_add_figure (panel, " MIN ", "%.0f", stats->min.value);
  gst_cuda_vision_panel_add_figure (panel, " MAX ", "%.0f", stats->max.value);
  gst_cuda_vision_panel_add_histogram (panel, inks[c % 6], counting->histogram, counting->bins);
}

static void
add_channels (
    GstCudaStats *self, const CuvStats *all, GstStructure *result, GstCudaVisionPanel *panel)
{
  const GstCudaVisionFilter *filter = &self->parent.parent;

  for (gint i = 0; i < gst_cuda_vision_stats_channels (&filter->in_info); i++) {
    const gint c = GST_VIDEO_INFO_IS_RGB (&filter->in_info) ? 3 + i : i;
    const CuvStats *stats = &all[gst_cuda_vision_place_in_memory (&filter->in_info, i)];
    const CuvCounting *counting =
        &self->counting[gst_cuda_vision_place_in_memory (&filter->in_info, i)];

    if (self->measure & MEASURE_BASIC)
      gst_cuda_vision_set_basic (result, &filter->in_info, i, &filter->region, stats);
    if (self->measure & MEASURE_HISTOGRAM)
      add_histogram (c, counting, result);
    if (self->measure & MEASURE_IN_RANGE)
      gst_structure_set (result, FIELD (c, "in-range"), G_TYPE_UINT64, stats->in_range, NULL);
    if (panel)
      draw_channel (panel, c, stats, counting);
  }
}

static CuvHealthLimits
health_limits (const GstCudaVisionFilter *filter)
{
  const CuvColor color = gst_cuda_vision_color (&filter->in_info, filter->bit_depth);
  const gint black = color.limited ? 16 << (color.depth - 8) : 0;
  const gint white = gst_cuda_vision_white (&filter->in_info, filter->bit_depth);
  const gint margin = (white - black) * HEALTH_MARGIN_PERCENT / 100;

  return (CuvHealthLimits){ black + margin, white - margin };
}

static bool
measure_health (GstCudaStats *self, CuvRunner *runner, const CuvImage *src, CuvHealth *health)
{
  GstCudaVisionFilter *filter = &self->parent.parent;
  const CuvHealthLimits limits = health_limits (filter);
  CuvPlane luma;

  return gst_cuda_vision_filter_luma (filter, runner, src, &luma) &&
      CUV_RUN (cuv_health, runner, &self->health, &limits, &luma, health);
}

static void
add_health (const CuvHealth *health, gint pixels, GstStructure *result, GstCudaVisionPanel *panel)
{
  const gdouble sharpness = cuv_variance (pixels, health->laplacian_sum, health->laplacian_squares),
                motion = health->follows ? (gdouble) health->change / pixels : NAN,
                dark = (gdouble) health->dark / pixels, bright = (gdouble) health->bright / pixels;

  gst_structure_set (result, "sharpness", G_TYPE_DOUBLE, sharpness, "motion", G_TYPE_DOUBLE, motion,
      "dark-fraction", G_TYPE_DOUBLE, dark, "bright-fraction", G_TYPE_DOUBLE, bright, NULL);
  if (panel) {
    gst_cuda_vision_panel_new_line (panel);
    gst_cuda_vision_panel_add_figure (panel, "SHARPNESS ", "%.1f", sharpness);
    gst_cuda_vision_panel_add_figure (panel, " MOTION ", "%.2f", motion);
    gst_cuda_vision_panel_new_line (panel);
    gst_cuda_vision_panel_add_figure (panel, "DARK ", "%.1f", 100 * dark);
    gst_cuda_vision_panel_add_figure (panel, "% BRIGHT ", "%.1f", 100 * bright);
    gst_cuda_vision_panel_add_text (panel, "%");
  }
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaStats *self = GST_CUDA_STATS (filter);
  GstCudaVisionPanel *panel = gst_cuda_vision_overlay_erase (&self->parent)
      ? &(GstCudaVisionPanel){ .overlay = &self->parent }
      : NULL;
  const gboolean of_channels = panel || self->measure & MEASURES_OF_CHANNELS,
                 of_health = (self->measure & MEASURE_HEALTH) != 0;
  CuvStats channels[CUV_STATS_MAX_CHANNELS];
  CuvHealth health = { 0 };

  cuv_gather (runner);
  const bool queued = gst_cuda_vision_region_stats_begin (&self->regions, filter, runner, src) &&
      (!of_channels || CUV_RUN (cuv_stats, runner, &self->stats, self->counting, src, channels)) &&
      (!of_health || measure_health (self, runner, src, &health));
  if (!cuv_collect (runner, queued))
    return false;

  if (of_channels)
    add_channels (self, channels, result, panel);
  if (of_health)
    add_health (&health, src->plane[0].width * src->plane[0].height, result, panel);
  else
    cuv_history_drop (&self->health.previous);
  return gst_cuda_vision_region_stats_end (
      &self->regions, filter, runner, panel || self->measure, result);
}

static void
finalize (GObject *object)
{
  clear_counting (GST_CUDA_STATS (object));
  G_OBJECT_CLASS (PARENT_CLASS)->finalize (object);
}

static void
gst_cuda_stats_init (GstCudaStats *self)
{
}

static void
gst_cuda_stats_class_init (GstCudaStatsClass *klass)
{
  static const GFlagsValue measures[] = {
    { MEASURE_BASIC, "Count, sum, mean, deviation, extremes and norms", "basic" },
    { MEASURE_HISTOGRAM, "The counts in bins, or between levels", "histogram" },
    { MEASURE_IN_RANGE, "The count within count-range", "in-range" },
    { MEASURE_HEALTH, "Sharpness, motion, and the dark and bright fractions of the luma",
        "health" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaStats, measure),
      g_param_spec_flags ("measure", "Measure", "What to report",
          g_flags_register_static ("GstCudaStatsMeasure", measures), MEASURE_BASIC,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaStats, bins),
      g_param_spec_int ("bins", "Bins", "Number of equal-width bins in the histogram", 1,
          CUV_STATS_MAX_BINS, DEFAULT_BINS, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaStats, channel_bins),
      gst_cuda_vision_parse_channel_numbers,
      g_param_spec_string ("channel-bins", "Channel bins",
          "Number of equal-width bins for each channel, such as \"256,32,32\" (default: bins)",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaStats, range),
      gst_cuda_vision_parse_ranges,
      g_param_spec_string ("histogram-range", "Histogram range",
          "\"low,high\" of the equal-width bins, high excluded, or one per channel separated by ; (default: the whole scale)",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaStats, levels),
      gst_cuda_vision_parse_levels,
      g_param_spec_string ("levels", "Levels",
          "Custom bin edges, such as \"0,16,236,256\", or one list per channel separated by ;",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaStats, count_range),
      gst_cuda_vision_parse_closed_ranges,
      g_param_spec_string ("count-range", "Count range",
          "\"low,high\" for in-range, both included, or one per channel separated by ; (default: the whole scale)",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_filter_class_use_regions (&klass->parent_class, NULL,
      "Types of the regions to measure one by one, separated by commas (*: all)");

  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->parent_class.configure = configure;
  klass->parent_class.measure = measure;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA video statistics",
      "Filter/Analyzer/Video/Hardware",
      "Reports the mean, deviation, extremes and histogram of each channel, and a camera's health",
      GST_CUDA_VISION_AUTHOR);
}
