#include "common/text/lists.h"

#include "common/support/errors.h"

#define MAX_MAGNITUDE 1000000000 /* Two of them still add up within an int. */
#define MAX_TEXT_LENGTH (4 << 20)

static gboolean
parse_list (const gchar *text, gint *values, gint *length, GError **error)
{
  g_auto (GStrv) numbers = g_strsplit (text, ",", GST_CUDA_VISION_MAX_LIST_LENGTH + 1);

  *length = (gint) g_strv_length (numbers);
  if (*length > GST_CUDA_VISION_MAX_LIST_LENGTH)
    return GST_CUDA_VISION_REFUSE (
        error, "a list has more than %d numbers", GST_CUDA_VISION_MAX_LIST_LENGTH);
  for (gint i = 0; i < *length; i++) {
    gint64 value;

    if (!g_ascii_string_to_signed (
            g_strstrip (numbers[i]), 10, -MAX_MAGNITUDE, MAX_MAGNITUDE, &value, NULL))
      return GST_CUDA_VISION_REFUSE (error,
          "\"%.40s\" is not an integer from -1000000000 to 1000000000; separate numbers with commas",
          numbers[i]);
    values[i] = (gint) value;
  }
  return TRUE;
}

static gboolean
fill_lists (GstCudaVisionLists *lists, const gchar *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ";", GST_CUDA_VISION_MAX_LISTS + 1);
  gint *next = lists->storage;

  for (gchar **part = parts; *part; part++) {
    if (!*g_strstrip (*part) && part > parts && !part[1])
      break;
    if (lists->n_lists == GST_CUDA_VISION_MAX_LISTS)
      return GST_CUDA_VISION_REFUSE (
          error, "there are more than %d lists", GST_CUDA_VISION_MAX_LISTS);
    if (!parse_list (*part, next, &lists->list[lists->n_lists].length, error))
      return FALSE;
    lists->list[lists->n_lists].values = next;
    next += lists->list[lists->n_lists++].length;
  }
  return TRUE;
}

typedef gboolean (*CheckFunc) (const GstCudaVisionLists *lists, GError **error);

static gpointer
parse_lists (const gchar *text, CheckFunc check, GError **error)
{
  const gsize length = strlen (text);

  if (length > MAX_TEXT_LENGTH) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "the text is longer than %d MB", MAX_TEXT_LENGTH >> 20);
    return NULL;
  }

  /* A number and its separator take at least two characters. */
  g_autofree GstCudaVisionLists *lists =
      g_malloc0 (sizeof *lists + (length / 2 + 1) * sizeof (gint));
  return fill_lists (lists, text, error) && check (lists, error) ? g_steal_pointer (&lists) : NULL;
}

static gboolean
check_point (const GstCudaVisionLists *lists, GError **error)
{
  return (lists->n_lists == 1 && lists->list[0].length == 2) ||
      GST_CUDA_VISION_REFUSE (error, "expected two numbers, \"x,y\"");
}

static gboolean
check_roi (const GstCudaVisionLists *lists, GError **error)
{
  if (lists->n_lists != 1 || lists->list[0].length != 4)
    return GST_CUDA_VISION_REFUSE (error, "expected four numbers, \"x,y,width,height\"");
  return (lists->storage[2] > 0 && lists->storage[3] > 0) ||
      GST_CUDA_VISION_REFUSE (error, "the width and the height must be at least 1");
}

static gboolean
check_levels (const GstCudaVisionLists *lists, GError **error)
{
  for (gint i = 0; i < lists->n_lists; i++) {
    const gint *values = lists->list[i].values;

    if (lists->list[i].length < 2)
      return GST_CUDA_VISION_REFUSE (error, "a list needs at least two numbers");
    for (gint j = 1; j < lists->list[i].length; j++)
      if (values[j] <= values[j - 1])
        return GST_CUDA_VISION_REFUSE (
            error, "the numbers must increase, but %d follows %d", values[j], values[j - 1]);
  }
  return TRUE;
}

static gboolean
check_pairs (const GstCudaVisionLists *lists, GError **error)
{
  for (gint i = 0; i < lists->n_lists; i++)
    if (lists->list[i].length != 2)
      return GST_CUDA_VISION_REFUSE (error, "a range needs two numbers, \"low,high\"");
  return TRUE;
}

static gboolean
check_ranges (const GstCudaVisionLists *lists, GError **error)
{
  return check_pairs (lists, error) && check_levels (lists, error);
}

static gboolean
check_closed_ranges (const GstCudaVisionLists *lists, GError **error)
{
  if (!check_pairs (lists, error))
    return FALSE;
  for (const gint *range = lists->storage; range < lists->storage + 2 * lists->n_lists; range += 2)
    if (range[0] > range[1])
      return GST_CUDA_VISION_REFUSE (
          error, "low (%d) is greater than high (%d)", range[0], range[1]);
  return TRUE;
}

static gboolean
check_channel_numbers (const GstCudaVisionLists *lists, GError **error)
{
  const gint most = lists->n_lists == 1 ? GST_CUDA_VISION_MAX_LISTS : 1;
  gboolean ok = lists->n_lists > 0;

  for (gint i = 0; i < lists->n_lists; i++)
    ok &= lists->list[i].length >= 1 && lists->list[i].length <= most;
  return ok ||
      GST_CUDA_VISION_REFUSE (
          error, "expected one number for each channel, and at most %d", GST_CUDA_VISION_MAX_LISTS);
}

gpointer
gst_cuda_vision_parse_point (const gchar *text, GError **error)
{
  return parse_lists (text, check_point, error);
}

gpointer
gst_cuda_vision_parse_roi (const gchar *text, GError **error)
{
  return parse_lists (text, check_roi, error);
}

gpointer
gst_cuda_vision_parse_levels (const gchar *text, GError **error)
{
  return parse_lists (text, check_levels, error);
}

gpointer
gst_cuda_vision_parse_ranges (const gchar *text, GError **error)
{
  return parse_lists (text, check_ranges, error);
}

gpointer
gst_cuda_vision_parse_closed_ranges (const gchar *text, GError **error)
{
  return parse_lists (text, check_closed_ranges, error);
}

gpointer
gst_cuda_vision_parse_channel_numbers (const gchar *text, GError **error)
{
  GstCudaVisionLists *lists = parse_lists (text, check_channel_numbers, error);

  if (!lists)
    return NULL;
  lists->n_lists *= lists->list[0].length;
  for (gint i = 0; i < lists->n_lists; i++) {
    lists->list[i].length = 1;
    lists->list[i].values = &lists->storage[i];
  }
  return lists;
}

gboolean
gst_cuda_vision_cut_roi (
    const GstCudaVisionLists *roi, gint width, gint height, CuvRect *region, GError **error)
{
  const gint *wanted = roi ? roi->storage : (const gint[]){ 0, 0, width, height };

  region->x = MAX (wanted[0], 0);
  region->y = MAX (wanted[1], 0);
  region->width = MIN (wanted[0] + wanted[2], width) - region->x;
  region->height = MIN (wanted[1] + wanted[3], height) - region->y;
  return (region->width > 0 && region->height > 0) ||
      GST_CUDA_VISION_REFUSE (error, "roi: %d,%d,%d,%d is outside the %dx%d frame", wanted[0],
          wanted[1], wanted[2], wanted[3], width, height);
}
