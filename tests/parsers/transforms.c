/* Properties of matrices, points, lenses and calibration files over seeded random text: any
 * spelling reads back, and damaged text is refused or sound. */
#include <locale.h>
#include <math.h>

#include "common/text/calibration.h"
#include "random.h"
#include "warp/matrix.h"

#define BETWEEN g_test_rand_double_range

typedef GstCudaVisionNumbers Numbers;

static Numbers
random_transform (void)
{
  const gboolean tilted = PICK (0, 1);

  return (Numbers){ tilted ? 9 : 6,
    { BETWEEN (1, 2), BETWEEN (-0.5, 0.5), PICK (-50, 50), BETWEEN (-0.5, 0.5), BETWEEN (1, 2),
        BETWEEN (-50, 50), tilted * BETWEEN (0, 1e-3), 0, 1 } };
}

/* Points on an ellipse are convex. */
static Numbers
random_corners (void)
{
  Numbers corners = { .count = 8 };

  for (gint i = 0; i < 4; i++) {
    const gdouble angle = (i + BETWEEN (0.1, 0.9)) * G_PI / 2;

    corners.value[2 * i] = 300 - 400 * cos (angle);
    corners.value[2 * i + 1] = 200 - 250 * sin (angle);
  }
  return corners;
}

static Numbers
random_camera (void)
{
  return (Numbers){ 9,
    { BETWEEN (1, 5000), 0, BETWEEN (0, 2000), 0, BETWEEN (1, 5000), PICK (0, 2000), 0, 0, 1 } };
}

static Numbers
random_distortion (void)
{
  static const gint counts[] = { 4, 5, 8, 12, 14 };
  Numbers distortion = { .count = ONE_OF (counts) };

  for (gint i = 0; i < MIN (distortion.count, 8); i++)
    distortion.value[i] = BETWEEN (-1, 1) * pow (10, PICK (-7, 1));
  return distortion;
}

/* A spelling is the start, what is inside a row and between rows, and the end. */
static void
append_numbers (GString *text, const Numbers *numbers, gint columns, const gchar *const spelling[4])
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gint i = 0; i < numbers->count; i++)
    g_string_append_printf (text, "%s%s", spelling[i ? 1 + (i % columns == 0) : 0],
        g_ascii_formatd (
            number, sizeof number, PICK (0, 1) ? "%.17g" : "%.16e", numbers->value[i]));
  g_string_append (text, spelling[3]);
}

static GString *
spell (const Numbers *numbers, gint columns)
{
  static const gchar *const spellings[][4] = { { "", ",", ",", "" }, { "", " ", "; ", "" },
    { " ", "\t", "\r\n", "\n" }, { "[", ", ", ";\n ", "]" }, { "(", ", ", ", ", ")" },
    { "[(", ", ", "), (", ")]" }, { "[[", " ", "]\n [", "]]" },
    { "M = np.float32([[", ", ", "], [", "]])" } };
  GString *text = g_string_new (NULL);

  append_numbers (text, numbers, columns, ONE_OF (spellings));
  return text;
}

static const struct {
  Numbers (*make) (void);
  gpointer (*parse) (const gchar *text, GError **error);
  gint columns;
} kinds[] = {
  { random_transform, gst_cuda_vision_parse_transform, 3 },
  { random_corners, gst_cuda_vision_parse_corners, 2 },
  { random_camera, gst_cuda_vision_parse_camera, 3 },
  { random_distortion, gst_cuda_vision_parse_distortion, 1 },
};

static void
expect_values (const Numbers *got, const Numbers *want)
{
  g_assert_cmpmem (got->value, sizeof got->value, want->value, sizeof want->value);
}

static void
expect_finite (const Numbers *numbers)
{
  g_assert_true (numbers->count >= 4 && numbers->count <= GST_CUDA_VISION_MAX_NUMBERS);
  for (gint i = 0; i < numbers->count; i++)
    g_assert_true (isfinite (numbers->value[i]));
}

static void
properties_read_back (void)
{
  for (gint i = 0; i < CASES; i++) {
    const Numbers want = kinds[i % 4].make ();
    g_autoptr (GString) text = spell (&want, kinds[i % 4].columns);
    g_autoptr (GError) error = NULL;
    g_autofree Numbers *got = kinds[i % 4].parse (text->str, &error);

    if (!got)
      g_error ("%s in\n%s", error->message, text->str);
    expect_values (got, &want);
  }
}

static void
damaged_properties_are_refused_or_sound (void)
{
  gint refused = 0;

  for (gint i = 0; i < 2 * CASES; i++) {
    const Numbers numbers = kinds[i % 4].make ();
    g_autoptr (GString) text = spell (&numbers, kinds[i % 4].columns);
    g_autoptr (GError) error = NULL;

    damage (text);
    g_autofree Numbers *got = kinds[i % 4].parse (text->str, &error);
    g_assert_true (!got != !error);
    refused += !got;
    if (got)
      expect_finite (got);
  }
  g_assert_true (refused > CASES / 4 && refused < 7 * CASES / 4);
}

static void
dependent_rows_and_crossed_corners_are_refused (void)
{
  for (gint i = 0; i < CASES; i++) {
    Numbers matrix = random_transform (), corners = random_corners ();
    const gdouble factor = BETWEEN (-3, 3);
    const gint first = 2 * PICK (0, 3), second = (first + 2) % 8;
    const Numbers in_order = corners;

    for (gint at = 0; at < 3; at++)
      matrix.value[3 + at] = factor * matrix.value[at];
    memcpy (corners.value + first, in_order.value + second, 2 * sizeof (gdouble));
    memcpy (corners.value + second, in_order.value + first, 2 * sizeof (gdouble));

    g_autoptr (GString) singular = spell (&matrix, 3);
    g_autoptr (GString) crossed = spell (&corners, 2);
    g_assert_null (gst_cuda_vision_parse_transform (singular->str, NULL));
    g_assert_null (gst_cuda_vision_parse_corners (crossed->str, NULL));
  }
}

static GstCudaVisionCalibration
random_calibration (void)
{
  GstCudaVisionCalibration calibration = { PICK (1, 9000), PICK (1, 9000),
    PICK (CUV_LENS_NONE, CUV_LENS_FISHEYE), random_camera (), random_distortion () };

  if (calibration.model == CUV_LENS_FISHEYE)
    calibration.distortion = (Numbers){ 4, { BETWEEN (-1, 1), BETWEEN (-1, 1), 0, 1e-5 } };
  return calibration;
}

static void
append_matrix (GString *text, const gchar *key, const Numbers *numbers, gint columns)
{
  static const gchar *const lists[][4] = { { " [", ", ", ", ", "]\n" },
    { " [ ", ",", ", # a row\n      ", " ]\n" }, { "\n  - ", "\n  - ", "\n  - ", "\n" },
    { " [[", ", ", "], [", "]]\n" } };
  const gint style = PICK (0, 3);

  g_string_append_printf (text, "%s:", key);
  if (style == 1)
    g_string_append_printf (
        text, " !!opencv-nd-matrix\n  sizes: [ %d ]\n  dt: d\n  data:", numbers->count);
  if (style > 1)
    g_string_append_printf (text,
        "%s\n  rows: %d\n  cols: %d\n  data:", style == 2 ? " !!opencv-matrix" : "",
        numbers->count / columns, columns);
  append_numbers (text, numbers, columns, ONE_OF (lists));
}

/* The keys come in any order, among others. `left_out` is one of the first four, or -1. */
static GString *
spell_file (const GstCudaVisionCalibration *calibration, gint left_out)
{
  static const gchar *const heads[] = { "", "%YAML:1.0\n", "%YAML:1.0\n---\n", "%YAML 1.2\n---\n",
    "\xef\xbb\xbf%YAML:1.0\r\n---\r\n", "# Lens 2\n%YAML:1.0\n---\n" };
  static const gchar *const others[] = { "", "\n# image_width: 7\n", "time: \"one o\\'clock\"\n",
    "right:\n  image_width: 3\n  camera_matrix: [1, {data: 2}]\n", "...\n---\n" };
  static const gchar *const models[][2] = { { "", "camera_model: pinhole\n" },
    { "distortion_model: plumb_bob\n", "fisheye_model: 0\n" },
    { "distortion_model: \"equidistant\"\n", "fisheye_model: true\n" } };
  GString *text = g_string_new (ONE_OF (heads));

  for (gint i = 0, key = PICK (0, 4), step = PICK (1, 4); i < 5; i++, key = (key + step) % 5) {
    if (key == left_out)
      continue;
    if (key == 0)
      append_matrix (
          text, PICK (0, 1) ? "camera_matrix" : "Camera_Matrix", &calibration->camera, 3);
    else if (key == 1)
      append_matrix (text, PICK (0, 1) ? "distortion_coefficients" : "distCoeffs",
          &calibration->distortion, 1);
    else if (key == 2)
      g_string_append_printf (text, "image_width: %d\n", calibration->width);
    else if (key == 3)
      g_string_append_printf (text, "image_height : %d # pixels\n", calibration->height);
    else
      g_string_append_printf (text, "flags: 0\n%s", ONE_OF (models[calibration->model]));
    g_string_append (text, ONE_OF (others));
  }
  return text;
}

static void
calibrations_read_back (void)
{
  for (gint i = 0; i < CASES; i++) {
    const GstCudaVisionCalibration want = random_calibration ();
    g_autoptr (GString) text = spell_file (&want, -1);
    g_autoptr (GError) error = NULL;
    GstCudaVisionCalibration got;

    if (!gst_cuda_vision_parse_calibration (text->str, text->len, &got, &error))
      g_error ("%s in\n%s", error->message, text->str);
    g_assert_true (got.width == want.width && got.height == want.height && got.model == want.model);
    expect_values (&got.camera, &want.camera);
    expect_values (&got.distortion, &want.distortion);
  }
}

static void
a_missing_key_is_named (void)
{
  static const gchar *const names[] = { "camera_matrix", "distortion_coefficients", "image_width",
    "image_height" };

  for (gint i = 0; i < CASES / 10; i++) {
    GstCudaVisionCalibration calibration = random_calibration ();
    g_autoptr (GString) text = spell_file (&calibration, i % 4);
    g_autofree gchar *message = g_strdup_printf ("the key %s is missing", names[i % 4]);
    g_autoptr (GError) error = NULL;

    g_assert_false (gst_cuda_vision_parse_calibration (text->str, text->len, &calibration, &error));
    g_assert_true (g_str_has_prefix (error->message, message));
  }
}

static void
damaged_calibrations_are_refused_or_sound (void)
{
  gint refused = 0;

  for (gint i = 0; i < CASES; i++) {
    GstCudaVisionCalibration got = random_calibration ();
    g_autoptr (GString) text = spell_file (&got, -1);
    g_autoptr (GError) error = NULL;
    gdouble inverse[9];

    damage (text);
    if (PICK (0, 9) == 0)
      g_string_truncate (text, PICK (0, (gint) text->len));

    const gboolean ok = gst_cuda_vision_parse_calibration (text->str, text->len, &got, &error);
    g_assert_true (ok == !error);
    refused += !ok;
    if (ok) {
      expect_finite (&got.distortion);
      g_assert_true (
          got.width > 0 && got.height > 0 && cuv_matrix_invert (got.camera.value, inverse));
    }
  }
  g_assert_true (refused > CASES / 8 && refused < 7 * CASES / 8);
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  g_test_init (&argc, &argv, NULL);
  ADD (properties_read_back);
  ADD (damaged_properties_are_refused_or_sound);
  ADD (dependent_rows_and_crossed_corners_are_refused);
  ADD (calibrations_read_back);
  ADD (a_missing_key_is_named);
  ADD (damaged_calibrations_are_refused_or_sound);
  return g_test_run ();
}
