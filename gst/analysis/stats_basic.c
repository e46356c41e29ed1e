#include "analysis/stats_basic.h"

#include "common/base/arrays.h"
#include "stats/moments.h"

static const struct {
  const gchar *name;
  GType type;
} fields[] = {
  { "count", G_TYPE_UINT64 },
  { "sum", G_TYPE_UINT64 },
  { "mean", G_TYPE_DOUBLE },
  { "stddev", G_TYPE_DOUBLE },
  { "min", G_TYPE_INT },
  { "max", G_TYPE_INT },
  { "min-x", G_TYPE_INT },
  { "min-y", G_TYPE_INT },
  { "max-x", G_TYPE_INT },
  { "max-y", G_TYPE_INT },
  { "norm-inf", G_TYPE_INT },
  { "norm-l1", G_TYPE_UINT64 },
  { "norm-l2", G_TYPE_DOUBLE },
};
#define N_FIELDS G_N_ELEMENTS (fields)

gint
gst_cuda_vision_stats_channels (const GstVideoInfo *info)
{
  return MIN ((gint) GST_VIDEO_INFO_N_COMPONENTS (info), CUV_STATS_MAX_CHANNELS);
}

gdouble
gst_cuda_vision_mean (const CuvStats *stats)
{
  return (gdouble) stats->sum / (gdouble) stats->count;
}

gdouble
gst_cuda_vision_stddev (const CuvStats *stats)
{
  return sqrt (cuv_variance ((gint64) stats->count, (gint64) stats->sum, stats->sum_of_squares));
}

/* Writes the value of each field, `step` apart. A double holds the largest frame's sum exactly. */
static void
put_values (const GstVideoInfo *info, gint c, const CuvRect *rect, const CuvStats *stats,
    gdouble *to, gsize step)
{
  const CuvRect min = gst_cuda_vision_pixels_of_sample (info, c, rect, stats->min.x, stats->min.y),
                max = gst_cuda_vision_pixels_of_sample (info, c, rect, stats->max.x, stats->max.y);
  const gdouble values[N_FIELDS] = { (gdouble) stats->count, (gdouble) stats->sum,
    gst_cuda_vision_mean (stats), gst_cuda_vision_stddev (stats), stats->min.value,
    stats->max.value, min.x, min.y, max.x, max.y, stats->max.value, (gdouble) stats->sum,
    sqrt ((gdouble) stats->sum_of_squares) };

  for (gsize i = 0; i < N_FIELDS; i++)
    to[i * step] = values[i];
}

static gchar *
name_of (const gchar *prefix, const GstVideoInfo *info, gint c, gsize field)
{
  const gchar channel[] = { (GST_VIDEO_INFO_IS_RGB (info) ? "rgb" : "yuv")[c], '-', '\0' };

  return g_strconcat (prefix, channel, fields[field].name, NULL);
}

void
gst_cuda_vision_set_basic (GstStructure *result, const GstVideoInfo *info, gint component,
    const CuvRect *rect, const CuvStats *stats)
{
  gdouble values[N_FIELDS];

  put_values (info, component, rect, stats, values, 1);
  for (gsize i = 0; i < N_FIELDS; i++) {
    g_autofree gchar *name = name_of ("", info, component, i);
    GValue value = gst_cuda_vision_number (fields[i].type, values[i]);

    gst_structure_take_value (result, name, &value);
  }
}

void
gst_cuda_vision_set_basic_arrays (GstStructure *result, const GstVideoInfo *info, gint component,
    const CuvRect *rects, const CuvStats *stats, gint count)
{
  g_autofree gdouble *values = g_new (gdouble, N_FIELDS * MAX (count, 1));

  for (gint i = 0; i < count; i++)
    put_values (info, component, &rects[i], &stats[i], values + i, count);
  for (gsize i = 0; i < N_FIELDS; i++) {
    g_autofree gchar *name = name_of ("region-", info, component, i);

    gst_cuda_vision_set_array (result, name, fields[i].type, values + i * count, count);
  }
}
