/* The arrays in results. A tensor's result names its type and shape. Any other array is a map of
 * the frame: a table of sums, or floats. */
#include "common/support/errors.h"
#include "view.h"

#define META_NAME "GstCudaVisionMeta"
#define TENSOR "tensor"
#define NOT_FOUND(error, ...) GST_CUDA_VISION_FAIL (error, RESOURCE, NOT_FOUND, __VA_ARGS__)

const GstStructure *
gst_cuda_vision_results_of (GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, META_NAME);

  return meta ? gst_custom_meta_get_structure (meta) : NULL;
}

/* The value of a field of this type, or of the first such field for a NULL name. */
static gpointer
find (const GstStructure *structure, GType type, const gchar **name)
{
  for (gint i = 0; structure && i < gst_structure_n_fields (structure); i++) {
    const gchar *field = gst_structure_nth_field_name (structure, i);

    if ((!*name || g_str_equal (field, *name)) &&
        gst_structure_has_field_typed (structure, field, type)) {
      *name = field;
      return g_value_get_boxed (gst_structure_get_value (structure, field));
    }
  }
  return NULL;
}

static gchar *
list_fields (const GstStructure *structure, GType type)
{
  GString *list = g_string_new (NULL);

  for (gint i = 0; structure && i < gst_structure_n_fields (structure); i++) {
    const gchar *field = gst_structure_nth_field_name (structure, i);

    if (gst_structure_has_field_typed (structure, field, type))
      g_string_append_printf (list, "%s%s", list->len ? ", " : "", field);
  }
  return g_string_free (g_string_append (list, list->len ? "" : "none"), FALSE);
}

static gboolean
describe_tensor (const GstStructure *result, GstCudaVisionArray *array)
{
  const GValue *shape = gst_structure_get_value (result, "shape");
  const gchar *type = gst_structure_get_string (result, "type");

  if (!type || !shape || !GST_VALUE_HOLDS_ARRAY (shape) || gst_value_array_get_size (shape) != 4)
    return FALSE;
  array->type = g_intern_string (type);
  array->entry_size = g_str_equal (type, "float32") ? 4 : g_str_equal (type, "float16") ? 2 : 1;
  array->n_dims = 4;
  for (guint i = 0; i < 4; i++)
    array->shape[i] = g_value_get_int (gst_value_array_get_value (shape, i));
  return TRUE;
}

static void
describe_map (const GstStructure *result, const gchar *field, GstCudaVisionArray *array)
{
  gint width = 0, height = 0, bits = g_strcmp0 (field, "squared-integral") == 0 ? 64 : 0;

  gst_structure_get_int (result, "map-width", &width);
  gst_structure_get_int (result, "map-height", &height);
  if (g_strcmp0 (field, "integral") == 0)
    gst_structure_get_int (result, "integral-bits", &bits);
  *array = (GstCudaVisionArray){ .n_dims = 2, .shape = { height, width } };
  array->type = bits == 64 ? "uint64" : bits == 32 ? "uint32" : "float32";
  array->entry_size = bits == 64 ? 8 : 4;
}

/* Leaves *entries NULL for a tensor that has none. */
static gboolean
describe (GstBuffer *buffer, const gchar *element, const gchar *field, GstCudaVisionArray *array,
    GstBuffer **entries, GError **error)
{
  const GstStructure *results = gst_cuda_vision_results_of (buffer),
                     *result = find (results, GST_TYPE_STRUCTURE, &element);

  if (!result) {
    g_autofree gchar *others = list_fields (results, GST_TYPE_STRUCTURE);

    return NOT_FOUND (error, "The frame has no result of \"%s\". It has: %s", element, others);
  }

  *entries = find (result, GST_TYPE_BUFFER, &field);
  const gboolean tensor =
      (!field || g_str_equal (field, TENSOR)) && describe_tensor (result, array);
  if (!*entries && !(tensor && array->shape[0] == 0)) {
    g_autofree gchar *others = list_fields (result, GST_TYPE_BUFFER);

    return field ? NOT_FOUND (error, "The result of \"%s\" has no array \"%s\". It has: %s",
                       element, field, others)
                 : NOT_FOUND (error, "The result of \"%s\" has no array", element);
  }
  if (!tensor)
    describe_map (result, field, array);

  gint64 count = 1;
  for (gint i = array->n_dims - 1; i >= 0; count *= array->shape[i--])
    array->strides[i] = count;
  return !*entries || gst_buffer_get_size (*entries) == count * array->entry_size ||
      GST_CUDA_VISION_FAIL (error, STREAM, FORMAT,
          "The array \"%s\" of \"%s\" does not have the size that its result gives", field,
          element);
}

GstCudaVisionArray *
gst_cuda_vision_array_acquire (
    GstBuffer *buffer, const gchar *element, const gchar *field, GError **error)
{
  g_return_val_if_fail (GST_IS_BUFFER (buffer) && element, NULL);

  GstCudaVisionArray layout = { 0 };
  GstBuffer *entries = NULL;

  if (!describe (buffer, element, field, &layout, &entries, error))
    return NULL;
  return (GstCudaVisionArray *) gst_cuda_vision_view_new (entries, &layout, 0, error);
}

void
gst_cuda_vision_array_release (GstCudaVisionArray *array)
{
  if (array)
    gst_cuda_vision_view_unref (array);
}
