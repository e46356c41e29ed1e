#include "common/text/numbers.h"

#include "common/support/errors.h"
#include "common/text/kernel.h"

/* Python writes these as tuples. */
static gchar *
as_list (const gchar *text)
{
  gchar *list = g_strstrip (g_strdup (text));

  if (g_str_has_prefix (list, "(") && g_str_has_suffix (list, ")")) {
    list[0] = '[';
    list[strlen (list) - 1] = ']';
  }
  return list;
}

gpointer
gst_cuda_vision_parse_numbers (const gchar *text, GError **error)
{
  g_autofree gchar *list = as_list (text);

  return gst_cuda_vision_parse_kernel (list, error);
}

gpointer
gst_cuda_vision_parse_triple (const gchar *text, GError **error)
{
  g_autofree GstCudaVisionKernel *numbers = gst_cuda_vision_parse_numbers (text, error);

  if (!numbers)
    return NULL;

  GstCudaVisionTriple triple = { .count = numbers->width * numbers->height };
  if (triple.count != 1 && triple.count != 3) {
    (void) GST_CUDA_VISION_REFUSE (
        error, "there are %d numbers; give one, or one for each of 3 channels", triple.count);
    return NULL;
  }
  for (gint c = 0; c < 3; c++)
    triple.value[c] = numbers->weights[c % triple.count];
  return g_memdup2 (&triple, sizeof triple);
}

gpointer
gst_cuda_vision_parse_color (const gchar *text, GError **error)
{
  g_autofree GstCudaVisionTriple *color = gst_cuda_vision_parse_triple (text, NULL);

  for (gint c = 0; color && c < 3; c++)
    if (color->value[c] < 0 || color->value[c] > 255)
      g_clear_pointer (&color, g_free);
  if (!color)
    (void) GST_CUDA_VISION_REFUSE (
        error, "\"%.40s\" is not a colour; give \"r,g,b\" or one gray level, from 0 to 255", text);
  return g_steal_pointer (&color);
}
