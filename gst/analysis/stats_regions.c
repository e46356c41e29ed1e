#include "analysis/stats_regions.h"

#include "analysis/stats_basic.h"
#include "common/base/arrays.h"

bool
gst_cuda_vision_region_stats_begin (GstCudaVisionRegionStats *self,
    const GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src)
{
  if (!filter->region_types)
    return true;

  const GstVideoFormatInfo *format = filter->in_info.finfo;
  const CuvImage components = gst_cuda_vision_components (&filter->in_info, src);
  const gint count = (gint) filter->regions->len;
  CuvRect *rects = cuv_reserve_host (runner, &self->rects, cuv_with_room (count * sizeof *rects));

  for (gint i = 0; rects && i < count; i++)
    rects[i] = g_array_index (filter->regions, GstCudaVisionRegion, i).box;
  self->boxes = (CuvBoxes){ rects, count, filter->region.x, filter->region.y,
    { format->w_sub[1], format->h_sub[1] } };
  return rects && CUV_RUN (cuv_box_stats, runner, &self->state, &self->boxes, &components);
}

static void
set_types (GstStructure *result, const GArray *regions)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, regions->len);
  for (guint i = 0; i < regions->len; i++) {
    const GQuark type = g_array_index (regions, GstCudaVisionRegion, i).type;
    GValue value = G_VALUE_INIT;

    g_value_take_string (g_value_init (&value, G_TYPE_STRING),
        g_utf8_make_valid (type ? g_quark_to_string (type) : "", -1));
    gst_value_array_append_and_take_value (&array, &value);
  }
  gst_structure_take_value (result, "region-type", &array);
}

static void
set_boxes (GstStructure *result, const GArray *regions)
{
  static const gchar *const names[] = { "region-x", "region-y", "region-width", "region-height",
    "region-confidence" };
  g_autofree gdouble *numbers = g_new (gdouble, regions->len);

  for (gsize field = 0; field < G_N_ELEMENTS (names); field++) {
    for (guint i = 0; i < regions->len; i++) {
      const GstCudaVisionRegion *region = &g_array_index (regions, GstCudaVisionRegion, i);

      numbers[i] = (const gdouble[]){ region->box.x, region->box.y, region->box.width,
        region->box.height, region->confidence }[field];
    }
    gst_cuda_vision_set_array (
        result, names[field], field < 4 ? G_TYPE_INT : G_TYPE_DOUBLE, numbers, (gint) regions->len);
  }
}

bool
gst_cuda_vision_region_stats_end (GstCudaVisionRegionStats *self, const GstCudaVisionFilter *filter,
    CuvRunner *runner, gboolean waited, GstStructure *result)
{
  const gint count = self->boxes.n_boxes;

  if (!filter->region_types)
    return true;
  if (count && !waited && !cuv_box_stats_wait (runner))
    return false;

  g_autofree CuvStats *stats = g_new (CuvStats, count);
  gst_structure_set (result, "region-count", G_TYPE_INT, count, NULL);
  set_types (result, filter->regions);
  set_boxes (result, filter->regions);
  for (gint c = 0; c < gst_cuda_vision_stats_channels (&filter->in_info); c++) {
    for (gint i = 0; i < count; i++)
      stats[i] = cuv_box_stats_get (&self->state, &self->boxes, i, c);
    gst_cuda_vision_set_basic_arrays (result, &filter->in_info, c, self->boxes.boxes, stats, count);
  }
  return true;
}
