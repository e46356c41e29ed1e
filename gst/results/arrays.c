#include "results/arrays.h"

void
gst_cuda_vision_set_array (
    GstStructure *result, const gchar *field, GType type, const gdouble *numbers, gint count)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, count);
  for (gint i = 0; i < count; i++) {
    GValue value = G_VALUE_INIT;

    g_value_init (&value, type);
    if (type == G_TYPE_INT)
      g_value_set_int (&value, (gint) numbers[i]);
    else if (type == G_TYPE_UINT64)
      g_value_set_uint64 (&value, (guint64) numbers[i]);
    else
      g_value_set_double (&value, numbers[i]);
    gst_value_array_append_and_take_value (&array, &value);
  }
  gst_structure_take_value (result, field, &array);
}
