#include "comparison/summary.h"

#include <math.h>

static void
clear_trend (gpointer trend)
{
  g_free (((GstCudaVisionTrend *) trend)->field);
}

GArray *
gst_cuda_vision_summary_new (void)
{
  GArray *summary = g_array_new (FALSE, TRUE, sizeof (GstCudaVisionTrend));

  g_array_set_clear_func (summary, clear_trend);
  return summary;
}

static GstCudaVisionTrend *
find_trend (GArray *summary, const gchar *field)
{
  guint i = 0;

  while (i < summary->len &&
      !g_str_equal (g_array_index (summary, GstCudaVisionTrend, i).field, field))
    i++;
  if (i == summary->len)
    g_array_append_vals (summary, &(GstCudaVisionTrend){ .field = g_strdup (field) }, 1);
  return &g_array_index (summary, GstCudaVisionTrend, i);
}

void
gst_cuda_vision_summary_add (GArray *summary, const GstStructure *result, const gchar *field,
    gdouble value, gboolean higher_is_worse)
{
  if (isnan (value))
    return;

  GstCudaVisionTrend *trend = find_trend (summary, field);
  trend->sum += value;
  if (trend->count++ == 0 || (higher_is_worse ? value > trend->worst : value < trend->worst)) {
    trend->worst = value;
    gst_structure_get_uint64 (result, "frame", &trend->worst_frame);
    gst_structure_get_uint64 (result, "stream-time", &trend->worst_time);
  }
}

void
gst_cuda_vision_summary_write (const GArray *summary, GstStructure *structure)
{
  for (guint i = 0; i < summary->len; i++) {
    const GstCudaVisionTrend *trend = &g_array_index (summary, GstCudaVisionTrend, i);
    g_autofree gchar *mean = g_strconcat (trend->field, "-mean", NULL);
    g_autofree gchar *worst = g_strconcat (trend->field, "-worst", NULL);
    g_autofree gchar *frame = g_strconcat (worst, "-frame", NULL);
    g_autofree gchar *time = g_strconcat (worst, "-stream-time", NULL);

    /* clang-format off */
    gst_structure_set (structure,
        mean, G_TYPE_DOUBLE, trend->sum / (gdouble) trend->count,
        worst, G_TYPE_DOUBLE, trend->worst,
        frame, G_TYPE_UINT64, trend->worst_frame,
        time, G_TYPE_UINT64, trend->worst_time, NULL);
    /* clang-format on */
  }
}
