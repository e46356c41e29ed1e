/* Properties of areas over seeded random text: any spelling reads back, damaged text is refused or
 * sound, and a polygon covers the pixels of which it holds a part, and no others. */
#include <locale.h>
#include <math.h>

#include "common/video/coverage.h"
#include "random.h"

#define WIDTH 24
#define HEIGHT 17
#define MOST_AREAS 4
#define MOST_CORNERS 7

typedef struct {
  gint count, first[MOST_AREAS + 1];
  gdouble numbers[MOST_AREAS * 2 * MOST_CORNERS];
} Areas;

static Areas
random_areas (gint count, gint fewest_corners)
{
  Areas areas = { .count = count };

  for (gint i = 0; i < count; i++) {
    const gint length = 2 * PICK (fewest_corners, MOST_CORNERS);

    areas.first[i + 1] = areas.first[i] + length;
    for (gint at = 0; at < length; at++)
      areas.numbers[areas.first[i] + at] = at > 3 || PICK (0, 1)
          ? g_test_rand_double_range (length == 4 ? 0.01 : -6, 30)
          : 1 + at + 4 * PICK (0, 5);
  }
  return areas;
}

static GString *
spell (const Areas *areas)
{
  /* The start, what is inside a pair and between pairs, and the end. The last two are polygons. */
  static const gchar *const spellings[][4] = { { "", ",", ",", "" }, { " ", ", ", ", ", "\n" },
    { "", " ", "  ", "" }, { "[", ", ", ", ", "]" }, { "(", ", ", ", ", ")" },
    { "[(", ", ", "), (", ")]" }, { "[[", " ", "]\n [", "]]" } };
  GString *text = g_string_new (NULL);
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];

  for (gint i = 0; i < areas->count; i++) {
    const gint length = areas->first[i + 1] - areas->first[i];
    const gchar *const *spelling = spellings[PICK (0, length == 4 ? 4 : 6)];

    for (gint at = 0; at < length; at++)
      g_string_append_printf (text, "%s%s", spelling[at ? 2 - at % 2 : 0],
          g_ascii_dtostr (number, sizeof number, areas->numbers[areas->first[i] + at]));
    g_string_append_printf (
        text, "%s%s", spelling[3], i + 1 < areas->count || PICK (0, 1) ? ";" : "");
  }
  return text;
}

static GstCudaVisionAreas *
must_parse (const Areas *areas)
{
  g_autoptr (GString) text = spell (areas);
  g_autoptr (GError) error = NULL;
  GstCudaVisionAreas *parsed = gst_cuda_vision_parse_areas (text->str, &error);

  if (!parsed)
    g_error ("%s in\n%s", error->message, text->str);
  return parsed;
}

static void
areas_read_back (void)
{
  for (gint i = 0; i < CASES; i++) {
    const Areas want = random_areas (PICK (1, MOST_AREAS), 2);
    g_autofree GstCudaVisionAreas *got = must_parse (&want);

    g_assert_cmpmem (
        got->first, sizeof (gint) * (got->count + 1), want.first, sizeof (gint) * (want.count + 1));
    g_assert_cmpmem (got->numbers, sizeof (gdouble) * got->first[got->count], want.numbers,
        sizeof (gdouble) * want.first[want.count]);
  }
}

/* The mask is as large as the frame and no larger, for a sanitizer's sake. */
static guint8 *
mask_of (const GstCudaVisionAreas *areas)
{
  guint8 *mask = g_malloc0 (WIDTH * HEIGHT);

  gst_cuda_vision_mark_polygons (areas, &(CuvPlane){ mask, WIDTH, WIDTH, HEIGHT, 1, 1, 8, 0 });
  return mask;
}

static void
damaged_areas_are_refused_or_sound (void)
{
  gint refused = 0;

  for (gint i = 0; i < 2 * CASES; i++) {
    const Areas areas = random_areas (PICK (1, MOST_AREAS), 2);
    g_autoptr (GString) text = spell (&areas);
    g_autoptr (GError) error = NULL;
    CuvRect box;

    damage (text);
    g_autofree GstCudaVisionAreas *got = gst_cuda_vision_parse_areas (text->str, &error);
    g_assert_true (got ? !error : g_str_has_prefix (error->message, "area "));
    refused += !got;
    if (got)
      g_free (mask_of (got));
    for (gint at = 0; got && at < got->count; at++) {
      const gint length = got->first[at + 1] - got->first[at];

      g_assert_true (length >= 4 && length % 2 == 0);
      if (gst_cuda_vision_area_box (got, at, (CuvRect){ 0, 0, WIDTH, HEIGHT }, &box))
        g_assert_true (
            box.x >= 0 && box.y >= 0 && box.x + box.width <= WIDTH && box.y + box.height <= HEIGHT);
    }
  }
  g_assert_true (refused > CASES / 4 && refused < 7 * CASES / 4);
}

/* The side of the line from a to b on which a point lies. */
static gdouble
side_of (const gdouble *a, const gdouble *b, gdouble x, gdouble y)
{
  return (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
}

/* By other means than the plugin's: separating axes for the edges, and angles for the inside. */
static gboolean
touches (const gdouble *xy, gint corners, gint x, gint y, gdouble half)
{
  gdouble angle = 0;

  for (gint i = 0; i < corners; i++) {
    const gdouble *a = xy + 2 * i, *b = xy + 2 * ((i + 1) % corners);
    const gdouble dx = fabs (b[0] - a[0]), dy = fabs (b[1] - a[1]);

    if (fabs ((a[0] + b[0]) / 2 - x) < half + dx / 2 &&
        fabs ((a[1] + b[1]) / 2 - y) < half + dy / 2 &&
        fabs (side_of (a, b, x, y)) <= half * (dx + dy))
      return TRUE;
    angle += atan2 (side_of (a, b, x, y), (a[0] - x) * (b[0] - x) + (a[1] - y) * (b[1] - y));
  }
  return fabs (angle) > G_PI;
}

static void
a_polygon_covers_the_pixels_that_it_touches (void)
{
  for (gint i = 0; i < CASES; i++) {
    const Areas polygon = random_areas (1, 3);
    g_autofree GstCudaVisionAreas *areas = must_parse (&polygon);
    g_autofree guint8 *mask = mask_of (areas);
    CuvRect box;

    gst_cuda_vision_area_box (areas, 0, (CuvRect){ 0, 0, WIDTH, HEIGHT }, &box);
    for (gint y = 0; y < HEIGHT; y++) {
      for (gint x = 0; x < WIDTH; x++) {
        const gboolean marked = mask[y * WIDTH + x];

        /* An edge through the very corner of a pixel may count either way. */
        if (marked !=
            touches (polygon.numbers, polygon.first[1] / 2, x, y, marked ? 0.500001 : 0.499999))
          g_error ("Pixel %d,%d is %d for %s", x, y, marked, spell (&polygon)->str);
        g_assert_true (!marked ||
            (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height));
      }
    }
  }
}

static void
too_much_is_refused (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree gchar *blanks = g_strnfill (1 << 20, ' ');
  g_autoptr (GError) many = NULL;
  g_autoptr (GError) large = NULL;

  for (gint i = 0; i < GST_CUDA_VISION_MAX_AREAS; i++)
    g_string_append (text, "1,2,3,4;");
  g_autofree GstCudaVisionAreas *most = gst_cuda_vision_parse_areas (text->str, NULL);
  g_assert_cmpint (most->count, ==, GST_CUDA_VISION_MAX_AREAS);
  g_assert_null (gst_cuda_vision_parse_areas (g_string_append (text, "1,2,3,4")->str, &many));
  g_assert_cmpstr (many->message, ==, "there are more than 1024 areas");
  g_assert_null (gst_cuda_vision_parse_areas (blanks, &large));
  g_assert_cmpstr (large->message, ==, "the text is longer than 256 KB");
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");
  g_test_init (&argc, &argv, NULL);
  ADD (areas_read_back);
  ADD (damaged_areas_are_refused_or_sound);
  ADD (a_polygon_covers_the_pixels_that_it_touches);
  ADD (too_much_is_refused);
  return g_test_run ();
}
