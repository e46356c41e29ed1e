#include "common/support/json.h"

#include <math.h>

static void
append_string (GString *json, const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);

  g_string_append_c (json, '"');
  for (const gchar *c = valid; *c; c++) {
    if (*c == '"' || *c == '\\' || g_ascii_iscntrl (*c))
      g_string_append_printf (json, "\\u%04x", *c);
    else
      g_string_append_c (json, *c);
  }
  g_string_append_c (json, '"');
}

static void
append_scalar (GString *json, const GValue *value)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE] = "null";

  if (G_VALUE_HOLDS_STRING (value)) {
    append_string (json, g_value_get_string (value));
    return;
  }
  if (G_VALUE_HOLDS_INT (value))
    g_snprintf (number, sizeof number, "%d", g_value_get_int (value));
  else if (G_VALUE_HOLDS_UINT64 (value) && g_value_get_uint64 (value) != GST_CLOCK_TIME_NONE)
    g_snprintf (number, sizeof number, "%" G_GUINT64_FORMAT, g_value_get_uint64 (value));
  else if (G_VALUE_HOLDS_DOUBLE (value) && isfinite (g_value_get_double (value)))
    g_ascii_dtostr (number, sizeof number, g_value_get_double (value));
  g_string_append (json, number);
}

static void
append_array (GString *json, const GValue *array)
{
  g_string_append_c (json, '[');
  for (guint i = 0; i < gst_value_array_get_size (array); i++) {
    if (i > 0)
      g_string_append_c (json, ',');
    append_scalar (json, gst_value_array_get_value (array, i));
  }
  g_string_append_c (json, ']');
}

gchar *
gst_cuda_vision_to_json (const GstStructure *result)
{
  GString *json = g_string_new ("{");

  for (gint i = 0; i < gst_structure_n_fields (result); i++) {
    const gchar *name = gst_structure_nth_field_name (result, i);
    const GValue *value = gst_structure_get_value (result, name);

    if (i > 0)
      g_string_append_c (json, ',');
    append_string (json, name);
    g_string_append_c (json, ':');
    (GST_VALUE_HOLDS_ARRAY (value) ? append_array : append_scalar) (json, value);
  }
  return g_string_free (g_string_append_c (json, '}'), FALSE);
}
