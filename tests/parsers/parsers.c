/* Properties of the parsers over seeded random text: any spelling reads back as it was written, a
 * fault is refused at its line, and damaged text gives an error or a result within the limits. */
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>

#include "common/support/errors.h"
#include "common/text/kernel.h"
#include "common/text/lists.h"
#include "random.h"

typedef struct {
  const gchar *start, *row_start, *between, *row_end, *between_rows, *end;
} Spelling;

/* Those with a line for each row come first, and start the first row on line 2. */
#define ROW_PER_LINE 6
static const Spelling spellings[] = {
  { "\n", "", " ", "", "\n", "" },
  { "\xef\xbb\xbf\r\n", "", "\t", "", "\r\n", "\r\n\t\t\r\n" },
  { "# weights; [1, 2]\n", "", ", ", "", "\n", "\n" },
  { "k = np.array([\n", "[", ", ", "]", ",\n    ", "])" },
  { "[\n", "[ ", "  ", "]", "\n ", "]" },
  { "h = [ % mine\n", "", " ", "", ";\n", "];" },
  { "[", "[", ",", "]", ",", "]" },
  { "[", "", ", ", "", "; ", "]" },
};

typedef struct {
  gint width, height;
  gdouble weights[12 * 12];
} Kernel;

static Kernel
random_kernel (void)
{
  Kernel kernel = { PICK (1, 12), PICK (1, 12), { 0 } };

  for (gint i = 0; i < kernel.width * kernel.height; i++)
    kernel.weights[i] =
        PICK (0, 1) ? PICK (-9, 9) : ldexp (g_test_rand_double_range (-1, 1), PICK (-40, 20));
  return kernel;
}

/* `extra` is added as one more number to row `faulty`. */
static GString *
spell (const Kernel *kernel, const Spelling *spelling, gint faulty, const gchar *extra)
{
  GString *text = g_string_new (spelling->start);
  const gchar *format = PICK (0, 1) ? "%.17g" : "%.18e";
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gint j = 0; j < kernel->height; j++) {
    g_string_append_printf (text, "%s%s", j ? spelling->between_rows : "", spelling->row_start);
    for (gint i = 0; i < kernel->width; i++)
      g_string_append_printf (text, "%s%s", i ? spelling->between : "",
          g_ascii_formatd (number, sizeof number, format, kernel->weights[j * kernel->width + i]));
    if (j == faulty)
      g_string_append_printf (text, "%s%s", spelling->between, extra);
    g_string_append (text, spelling->row_end);
  }
  return g_string_append (text, spelling->end);
}

/* From the text itself, or from a file that holds it. */
static GstCudaVisionKernel *
read_kernel (const gchar *text, gboolean from_file, GError **error)
{
  g_autofree gchar *path = NULL;

  if (!from_file)
    return gst_cuda_vision_parse_kernel (text, error);
  g_assert_true (g_close (g_file_open_tmp (NULL, &path, NULL), NULL));
  g_assert_true (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  GstCudaVisionKernel *kernel = gst_cuda_vision_read_kernel (path, error);
  g_assert_cmpint (g_remove (path), ==, 0);
  return kernel;
}

static void
kernels_read_back (void)
{
  for (gint i = 0; i < CASES; i++) {
    const Kernel want = random_kernel ();
    g_autoptr (GString) text = spell (&want, &ONE_OF (spellings), -1, NULL);
    g_autoptr (GError) error = NULL;
    g_autofree GstCudaVisionKernel *got = read_kernel (text->str, i % 2, &error);

    if (!got)
      g_error ("%s in\n%s", error->message, text->str);
    g_assert_cmpint (got->width, ==, want.width);
    g_assert_cmpmem (got->weights, sizeof (gdouble) * got->width * got->height, want.weights,
        sizeof (gdouble) * want.width * want.height);
  }
}

static void
a_fault_is_refused_at_its_line (void)
{
  static const gchar *const faults[][2] = { { "7", "a row has" }, { "nan", "not a finite" },
    { "-inf", "not a finite" }, { "x", "not a number" }, { "0,5", "decimal commas" } };

  for (gint i = 0; i < CASES; i++) {
    const Kernel kernel = random_kernel ();

    if (kernel.height == 1)
      continue;
    const gint row = PICK (1, kernel.height - 1);
    const gchar *const *fault = ONE_OF (faults);
    g_autoptr (GString) text =
        spell (&kernel, &spellings[PICK (0, ROW_PER_LINE - 1)], row, fault[0]);
    g_autofree gchar *pattern = g_strdup_printf ("*line %d: *%s*", row + 2, fault[1]);
    g_autoptr (GError) error = NULL;

    g_assert_null (read_kernel (text->str, i % 2, &error));
    if (!g_pattern_match_simple (pattern, error->message))
      g_error ("%s in\n%s", error->message, text->str);
  }
}

/* As a spreadsheet saves it in much of Europe. */
static void
semicolon_files_are_never_another_shape (void)
{
  for (gint i = 0; i < CASES; i++) {
    const Kernel want = random_kernel ();
    const Spelling spelling = { "", "", PICK (0, 1) ? ";" : "; ", "", "\r\n", "\r\n" };
    g_autoptr (GString) text = spell (&want, &spelling, -1, NULL);
    g_autoptr (GError) error = NULL;
    g_autofree GstCudaVisionKernel *got =
        read_kernel (g_strdelimit (text->str, ".", i % 2 ? ',' : '.'), TRUE, &error);

    if (got ? got->width != want.width || got->height != want.height
            : !strstr (error->message, "a ;") && !strstr (error->message, "decimal commas"))
      g_error ("%s in\n%s", got ? "another shape" : error->message, text->str);
  }
}

static void
damaged_kernels_are_refused_or_sound (void)
{
  gint refused = 0;

  for (gint i = 0; i < 5 * CASES; i++) {
    const Kernel kernel = random_kernel ();
    g_autoptr (GString) text = spell (&kernel, &ONE_OF (spellings), -1, NULL);
    g_autoptr (GError) error = NULL;

    damage (text);
    g_autofree GstCudaVisionKernel *got = read_kernel (text->str, FALSE, &error);
    g_assert_true ((got == NULL) == (error != NULL));
    refused += !got;
    for (gint at = 0; got && at < MAX (got->width * got->height, 1); at++)
      g_assert_true (got->width > 0 && got->height > 0 && isfinite (got->weights[at]));
  }
  g_assert_true (refused > CASES && refused < 4 * CASES);
}

static GString *
spell_list (GString *text, const gint *values, gint count)
{
  static const gchar *const commas[] = { ",", ", ", " , ", ",\t" };

  for (gint i = 0; i < count; i++)
    g_string_append_printf (text, "%s%d", i ? ONE_OF (commas) : "", values[i]);
  return text;
}

static void
regions_are_the_pixels_inside_both_rectangles (void)
{
  for (gint i = 0; i < CASES; i++) {
    const gint width = PICK (1, 20), height = PICK (1, 20), huge = i % 10 ? 30 : 1000000000;
    const gint roi[] = { PICK (-10, 25), PICK (-10, 25), PICK (1, huge), PICK (1, huge) };
    g_autoptr (GString) text = spell_list (g_string_new (NULL), roi, 4);
    g_autofree GstCudaVisionLists *parsed = gst_cuda_vision_parse_roi (text->str, NULL);
    CuvRect got;

    g_assert_nonnull (parsed);
    const gboolean any = gst_cuda_vision_cut_roi (parsed, width, height, &got, NULL);
    gint inside = 0;
    for (gint y = MAX (roi[1], 0); y < height && y - roi[1] < roi[3]; y++)
      for (gint x = MAX (roi[0], 0); x < width && x - roi[0] < roi[2]; x++, inside++)
        g_assert_true (x >= got.x && x < got.x + got.width && y >= got.y && y < got.y + got.height);
    g_assert_cmpint (inside, ==, any ? got.width * got.height : 0);
  }
}

static void
lists_read_back_and_damaged_ones_still_rise (void)
{
  for (gint i = 0; i < 5 * CASES; i++) {
    const gint n_lists = PICK (1, GST_CUDA_VISION_MAX_LISTS), length = PICK (2, 9);
    gint values[GST_CUDA_VISION_MAX_LISTS][9];
    g_autoptr (GString) text = g_string_new (NULL);
    g_autoptr (GError) error = NULL;

    for (gint list = 0; list < n_lists; list++) {
      for (gint at = 0; at < length; at++)
        values[list][at] = at ? values[list][at - 1] + PICK (1, 9000) : PICK (-5, 5);
      spell_list (g_string_append (text, list ? "; " : ""), values[list], length);
    }
    g_autofree GstCudaVisionLists *got = gst_cuda_vision_parse_levels (text->str, NULL);
    g_assert_true (got && got->n_lists == n_lists);
    for (gint list = 0; list < n_lists; list++)
      g_assert_cmpmem (got->list[list].values, sizeof (gint) * got->list[list].length, values[list],
          sizeof (gint) * length);

    damage (text);
    g_autofree GstCudaVisionLists *damaged = gst_cuda_vision_parse_levels (text->str, &error);
    g_assert_true ((damaged == NULL) == (error != NULL));
    for (gint list = 0; damaged && list < damaged->n_lists; list++)
      for (gint at = 1; at < MAX (damaged->list[list].length, 2); at++)
        g_assert_cmpint (damaged->list[list].values[at - 1], <, damaged->list[list].values[at]);
  }
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  g_test_init (&argc, &argv, NULL);
  ADD (kernels_read_back);
  ADD (a_fault_is_refused_at_its_line);
  ADD (semicolon_files_are_never_another_shape);
  ADD (damaged_kernels_are_refused_or_sound);
  ADD (regions_are_the_pixels_inside_both_rectangles);
  ADD (lists_read_back_and_damaged_ones_still_rise);
  return g_test_run ();
}
