/* Follows libyaml's events and keeps the few values that matter, so no file makes a tree. */
#include "common/text/calibration.h"

#include <yaml.h>

#include "common/support/errors.h"
#include "common/text/file.h"
#include "common/text/kernel.h"

#define MAX_LENGTH (1 << 20)
#define MAX_DEPTH 16

typedef enum {
  CAMERA,
  DISTORTION,
  WIDTH,
  HEIGHT,
  MODEL,
  CAMERA_MODEL,
  FISHEYE,
  N_KEYS
} Key;

/* Those up to HEIGHT are required. One version of ROS calls the distortion model camera_model. */
static const struct {
  const gchar *name, *aliases[2];
} keys[N_KEYS] = {
  { "camera_matrix", { NULL } },
  { "distortion_coefficients", { "dist_coeffs", "dist_coeff" } },
  { "image_width", { NULL } },
  { "image_height", { NULL } },
  { "distortion_model", { NULL } },
  { "camera_model", { NULL } },
  { "fisheye_model", { NULL } },
};

typedef struct {
  gint line; /* Or 0 if the key is missing. */
  GstCudaVisionNumbers numbers;
  GstCudaVisionNumbers shape; /* The rows and columns that a matrix claims to have. */
  gchar word[41];
} Entry;

typedef struct {
  yaml_parser_t parser;
  yaml_event_t event;
  gint depth;
  Entry entries[N_KEYS];
  GError **error;
} Reader;

#define LINE(reader) ((gint) (reader)->event.start_mark.line + 1)
#define REFUSE_HERE(reader, format, ...) \
  GST_CUDA_VISION_REFUSE ((reader)->error, "line %d: " format, LINE (reader), __VA_ARGS__)

/* OpenCV departs from YAML in two ways: it starts with "%YAML:1.0", and escapes apostrophes. Text
 * from a web page has Markdown's fences and no-break spaces. Returns the new length. */
static gsize
mend (gchar *text, gsize length)
{
  const gsize start = g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0;
  gsize to = start;

  for (gsize i = start; i < length; i++) {
    const gboolean starts_line = to == start || text[to - 1] == '\n' || text[to - 1] == '\r';

    if (starts_line && (text[i] == '%' || text[i] == '`')) {
      text[to++] = '#';
    } else if (text[i] == '\xc2' && text[i + 1] == '\xa0') {
      text[to++] = ' ';
      i++;
    } else if (text[i] == '\\' && (text[i + 1] == '\'' || text[i + 1] == '\\')) {
      text[to++] = '?'; /* No value that we read has an escape. */
      i++;
    } else {
      text[to++] = text[i];
    }
  }
  return to;
}

static gboolean
refuse_syntax (const Reader *reader)
{
  const yaml_parser_t *parser = &reader->parser;

  if (parser->error == YAML_READER_ERROR)
    return GST_CUDA_VISION_REFUSE (
        reader->error, "not plain text (%s); save it as UTF-8", parser->problem);
  return GST_CUDA_VISION_REFUSE (reader->error, "line %d is not valid YAML: %s%s",
      (gint) parser->problem_mark.line + 1, parser->problem,
      parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer[0] == '\t'
          ? "; indent with spaces, not tabs"
          : "");
}

static gboolean
advance (Reader *reader)
{
  yaml_event_delete (&reader->event);
  if (!yaml_parser_parse (&reader->parser, &reader->event))
    return refuse_syntax (reader);

  const yaml_event_type_t type = reader->event.type;
  reader->depth += (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT) -
      (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
  if (type == YAML_ALIAS_EVENT)
    return REFUSE_HERE (reader, "aliases such as *%.40s are not supported; write the value out",
        reader->event.data.alias.anchor);
  return reader->depth <= MAX_DEPTH ||
      REFUSE_HERE (reader, "values are nested more than %d levels deep", MAX_DEPTH);
}

/* Or NULL if the event is something else. */
static const gchar *
scalar (const Reader *reader)
{
  return reader->event.type == YAML_SCALAR_EVENT ? (const gchar *) reader->event.data.scalar.value
                                                 : NULL;
}

/* The programs write camera_matrix, Camera_Matrix or cameraMatrix. */
static gboolean
is_spelling (const gchar *text, const gchar *name)
{
  while (text && name) {
    text += strspn (text, "_- ");
    name += *name == '_';
    if (!*name || g_ascii_tolower (*text) != *name)
      return !*name && !*text;
    text++;
    name++;
  }
  return FALSE;
}

static gboolean
add_number (Reader *reader, GstCudaVisionNumbers *numbers)
{
  const gchar *text = scalar (reader);
  const gchar *tag = (const gchar *) reader->event.data.scalar.tag;

  if (tag && g_str_has_suffix (tag, ":binary"))
    return REFUSE_HERE (reader, "%s", "the numbers are in binary; save them as text");
  if (numbers->count == GST_CUDA_VISION_MAX_NUMBERS)
    return REFUSE_HERE (reader, "there are more than %d numbers", GST_CUDA_VISION_MAX_NUMBERS);

  g_autofree GstCudaVisionKernel *number = gst_cuda_vision_parse_kernel (text, NULL);
  if (!number || number->width * number->height != 1)
    return REFUSE_HERE (reader, "\"%.40s\" is not one finite number", text);
  numbers->value[numbers->count++] = number->weights[0];
  return TRUE;
}

/* Goes to the last event of the value that starts at this one. With `numbers`, it must be a number
 * or lists of them. */
static gboolean
read_value (Reader *reader, GstCudaVisionNumbers *numbers)
{
  const gint outside = reader->depth - !scalar (reader);

  do {
    if (numbers && reader->event.type == YAML_MAPPING_START_EVENT)
      return REFUSE_HERE (reader, "%s", "there is a key among the numbers");
    if (numbers && scalar (reader) && !add_number (reader, numbers))
      return FALSE;
    if (reader->depth == outside)
      return TRUE;
  } while (advance (reader));
  return FALSE;
}

/* A mapping with rows, cols and data. */
static gboolean
read_matrix (Reader *reader, Entry *entry)
{
  while (advance (reader)) {
    if (reader->event.type == YAML_MAPPING_END_EVENT)
      return entry->numbers.count > 0 ||
          GST_CUDA_VISION_REFUSE (
              reader->error, "line %d: the key data is missing or empty", entry->line);

    const gchar *name = scalar (reader);
    const gboolean is_data = is_spelling (name, "data"),
                   is_shape = is_spelling (name, "rows") || is_spelling (name, "cols") ||
        is_spelling (name, "sizes");

    if (is_data && entry->numbers.count)
      return REFUSE_HERE (reader, "%s", "data is given a second time");
    if (!read_value (reader, NULL) || !advance (reader) ||
        !read_value (reader,
            is_data        ? &entry->numbers
                : is_shape ? &entry->shape
                           : NULL))
      return FALSE;
  }
  return FALSE;
}

static gboolean
read_entry (Reader *reader, Key key)
{
  Entry *entry = &reader->entries[key];

  if (entry->line)
    return REFUSE_HERE (reader, "the key is also on line %d", entry->line);
  entry->line = LINE (reader);
  if (!advance (reader))
    return FALSE;
  if (key >= MODEL && scalar (reader)) {
    g_strlcpy (entry->word, scalar (reader), sizeof entry->word);
    g_strstrip (entry->word);
    return TRUE;
  }
  if (key == MODEL || key == CAMERA_MODEL)
    return read_value (reader, NULL);
  /* From Python, OpenCV 4 writes even True as a matrix. */
  return reader->event.type == YAML_MAPPING_START_EVENT ? read_matrix (reader, entry)
                                                        : read_value (reader, &entry->numbers);
}

static gboolean
blame (Key key, GError **error)
{
  g_prefix_error (error, "%s: ", keys[key].name);
  return FALSE;
}

static Key
find_key (const gchar *text)
{
  Key key = 0;

  while (key < N_KEYS && !is_spelling (text, keys[key].name) &&
      !is_spelling (text, keys[key].aliases[0]) && !is_spelling (text, keys[key].aliases[1]))
    key++;
  return key;
}

/* The keys at the top of all documents: OpenCV starts a new one when it appends. */
static gboolean
read_entries (Reader *reader)
{
  while (advance (reader)) {
    const yaml_event_type_t type = reader->event.type;
    const Key key = find_key (scalar (reader));

    if (type == YAML_STREAM_END_EVENT)
      return TRUE;
    if (reader->depth == 0 || (reader->depth == 1 && type == YAML_MAPPING_START_EVENT))
      continue;
    if (reader->depth == 1 && type == YAML_SEQUENCE_START_EVENT)
      return REFUSE_HERE (reader, "%s", "there is a list where the keys should be");
    if (key < N_KEYS && !read_entry (reader, key))
      return blame (key, reader->error);
    if (key == N_KEYS &&
        !(read_value (reader, NULL) && advance (reader) && read_value (reader, NULL)))
      return FALSE;
  }
  return FALSE;
}

static CuvLensModel
model_named (const gchar *word)
{
  if (is_spelling (word, "plumb_bob") || is_spelling (word, "rational_polynomial"))
    return CUV_LENS_STANDARD;
  return is_spelling (word, "equidistant") || is_spelling (word, "fisheye") ? CUV_LENS_FISHEYE
                                                                            : CUV_LENS_NONE;
}

/* OpenCV's tutorial has a flag, and ROS a name. */
static gboolean
get_model (const Entry *entries, CuvLensModel *model, GError **error)
{
  const Entry *flag = &entries[FISHEYE];
  const gboolean on = is_spelling (flag->word, "1") || is_spelling (flag->word, "true") ||
      flag->numbers.value[0] != 0;

  *model = model_named (entries[entries[MODEL].line ? MODEL : CAMERA_MODEL].word);
  if (entries[MODEL].line && *model == CUV_LENS_NONE)
    return GST_CUDA_VISION_REFUSE (error,
        "distortion_model: \"%s\" is not plumb_bob, rational_polynomial or equidistant",
        entries[MODEL].word);
  if (!flag->line)
    return TRUE;
  if (!on && !flag->numbers.count && !is_spelling (flag->word, "0") &&
      !is_spelling (flag->word, "false"))
    return GST_CUDA_VISION_REFUSE (
        error, "fisheye_model: \"%s\" is not 0, 1, false or true", flag->word);
  if (*model == (on ? CUV_LENS_STANDARD : CUV_LENS_FISHEYE))
    return GST_CUDA_VISION_REFUSE (error, "fisheye_model contradicts distortion_model");
  *model = on ? CUV_LENS_FISHEYE : CUV_LENS_STANDARD;
  return TRUE;
}

static gboolean
get_side (const Entry *entry, gint *side, GError **error)
{
  const gdouble value = entry->numbers.value[0];

  *side = (gint) CLAMP (value, 1, 1e6);
  return (entry->numbers.count == 1 && *side == value) ||
      GST_CUDA_VISION_REFUSE (
          error, "line %d: expected a whole number from 1 to 1000000", entry->line);
}

/* This shows a number that was lost in editing, or split by a decimal comma. */
static gboolean
check_shape (const Entry *entry, gboolean rational, GError **error)
{
  gdouble size = 1;

  for (gint i = 0; i < entry->shape.count; i++)
    size *= entry->shape.value[i];
  /* Older versions of ROS say 5 for the rational model too. */
  return !entry->shape.count || size == entry->numbers.count || (rational && size == 5) ||
      GST_CUDA_VISION_REFUSE (error,
          "line %d: data has %d numbers, but rows and cols make %.0f; look for a missing number or a decimal comma",
          entry->line, entry->numbers.count, size);
}

static gboolean
interpret (const Entry *entries, GstCudaVisionCalibration *result, GError **error)
{
  for (Key key = 0; key <= HEIGHT; key++)
    if (!entries[key].line)
      return GST_CUDA_VISION_REFUSE (error, "the key %s is missing%s", keys[key].name,
          key >= WIDTH ? "; add the size of the pictures that the calibration was made from" : "");

  result->camera = entries[CAMERA].numbers;
  result->distortion = entries[DISTORTION].numbers;
  if (!get_model (entries, &result->model, error))
    return FALSE;
  if (!get_side (&entries[WIDTH], &result->width, error))
    return blame (WIDTH, error);
  if (!get_side (&entries[HEIGHT], &result->height, error))
    return blame (HEIGHT, error);
  if (!check_shape (&entries[CAMERA], FALSE, error) ||
      !gst_cuda_vision_check_camera (&result->camera, error))
    return blame (CAMERA, error);

  const gboolean rational =
      is_spelling (entries[MODEL].word, "rational_polynomial") && result->distortion.count >= 8;
  return (check_shape (&entries[DISTORTION], rational, error) &&
             gst_cuda_vision_check_distortion (&result->distortion, result->model, error)) ||
      blame (DISTORTION, error);
}

gboolean
gst_cuda_vision_parse_calibration (
    gchar *text, gsize length, GstCudaVisionCalibration *calibration, GError **error)
{
  Reader reader = { .error = error };

  if (strstr (text, "<opencv_storage>") || g_str_has_prefix (text, "<?xml"))
    return GST_CUDA_VISION_REFUSE (
        error, "this is XML; OpenCV writes YAML if the file's name ends in .yml");
  if (!yaml_parser_initialize (&reader.parser))
    return GST_CUDA_VISION_FAIL (error, RESOURCE, NO_SPACE_LEFT, "out of memory");
  yaml_parser_set_input_string (&reader.parser, (const guchar *) text, mend (text, length));

  const gboolean ok = read_entries (&reader) && interpret (reader.entries, calibration, error);
  yaml_event_delete (&reader.event);
  yaml_parser_delete (&reader.parser);
  return ok;
}

gpointer
gst_cuda_vision_read_calibration (const gchar *path, GError **error)
{
  g_autofree gchar *text = NULL;
  GstCudaVisionCalibration calibration;
  gsize length;

  if (gst_cuda_vision_read_file (path, MAX_LENGTH, &text, &length, error) &&
      gst_cuda_vision_parse_calibration (text, length, &calibration, error))
    return g_memdup2 (&calibration, sizeof calibration);
  g_prefix_error (error, "\"%s\": ", path);
  return NULL;
}
