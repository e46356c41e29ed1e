#include "common/base/arrays.h"

GValue
gst_cuda_vision_number (GType type, gdouble number)
{
  GValue value = G_VALUE_INIT;

  g_value_init (&value, type);
  if (type == G_TYPE_INT)
    g_value_set_int (&value, (gint) number);
  else if (type == G_TYPE_UINT64)
    g_value_set_uint64 (&value, (guint64) number);
  else
    g_value_set_double (&value, number);
  return value;
}

void
gst_cuda_vision_set_array (
    GstStructure *result, const gchar *field, GType type, const gdouble *numbers, gint count)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, count);
  for (gint i = 0; i < count; i++) {
    GValue value = gst_cuda_vision_number (type, numbers[i]);

    gst_value_array_append_and_take_value (&array, &value);
  }
  gst_structure_take_value (result, field, &array);
}

void
gst_cuda_vision_set_points (GstStructure *result, GType type, const gdouble *x, const gdouble *y,
    const gdouble *scores, gint count)
{
  gst_structure_set (result, "count", G_TYPE_INT, count, NULL);
  gst_cuda_vision_set_array (result, "x", type, x, count);
  gst_cuda_vision_set_array (result, "y", type, y, count);
  gst_cuda_vision_set_array (result, "score", G_TYPE_DOUBLE, scores, count);
}

void
gst_cuda_vision_set_array_rect (GstStructure *result, CuvRect rect)
{
  gst_structure_set (result, "map-x", G_TYPE_INT, rect.x, "map-y", G_TYPE_INT, rect.y, "map-width",
      G_TYPE_INT, rect.width, "map-height", G_TYPE_INT, rect.height, NULL);
}

#if GST_CHECK_VERSION(1, 26, 0)
#define FILTER_FIELDS gst_structure_filter_and_map_in_place_id_str
typedef const GstIdStr *FieldName;
#else
#define FILTER_FIELDS gst_structure_filter_and_map_in_place
typedef GQuark FieldName;
#endif

static gboolean
is_no_array (FieldName name, GValue *value, gpointer unused)
{
  return G_VALUE_TYPE (value) != GST_TYPE_BUFFER;
}

GstStructure *
gst_cuda_vision_without_arrays (const GstStructure *result)
{
  GstStructure *copy = gst_structure_copy (result);

  FILTER_FIELDS (copy, is_no_array, NULL);
  return copy;
}
