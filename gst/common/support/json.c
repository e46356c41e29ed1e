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

/* GLib numbers its fundamental types in this order. */
static gboolean
is_number (const GValue *value)
{
  const GType type = G_VALUE_TYPE (value);

  return type >= G_TYPE_CHAR && type <= G_TYPE_DOUBLE && type != G_TYPE_BOOLEAN;
}

static void
append_number (GString *json, const GValue *value)
{
  const gboolean real = G_VALUE_HOLDS_FLOAT (value) || G_VALUE_HOLDS_DOUBLE (value);
  g_auto (GValue) converted = G_VALUE_INIT;
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_value_transform (value, g_value_init (&converted, real ? G_TYPE_DOUBLE : G_TYPE_INT64));
  if (real ? !isfinite (g_value_get_double (&converted))
           : G_VALUE_HOLDS_UINT64 (value) && g_value_get_uint64 (value) == GST_CLOCK_TIME_NONE)
    g_string_append (json, "null");
  else if (real)
    g_string_append (json, g_ascii_dtostr (digits, sizeof digits, g_value_get_double (&converted)));
  else if (G_VALUE_HOLDS_UINT64 (value) || G_VALUE_HOLDS_ULONG (value))
    g_string_append_printf (json, "%" G_GUINT64_FORMAT, (guint64) g_value_get_int64 (&converted));
  else
    g_string_append_printf (json, "%" G_GINT64_FORMAT, g_value_get_int64 (&converted));
}

static void
append_scalar (GString *json, const GValue *value)
{
  if (is_number (value)) {
    append_number (json, value);
  } else if (G_VALUE_HOLDS_BOOLEAN (value)) {
    g_string_append (json, g_value_get_boolean (value) ? "true" : "false");
  } else {
    g_autofree gchar *text =
        G_VALUE_HOLDS_STRING (value) ? g_value_dup_string (value) : gst_value_serialize (value);

    if (text)
      append_string (json, text);
    else
      g_string_append (json, "null");
  }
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
