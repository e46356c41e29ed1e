#include "filters/draw_text.h"

#include <math.h>

#include "common/support/errors.h"

#define MAX_FONT_PIXELS 200
#define MIN_AUTOMATIC_PIXELS 11
#define LINES_IN_PICTURE 54
#define PIXELS_PER_POINT (96.0 / 72)
#define MAX_CHARACTERS 64
#define CONFIDENCES 101

void
gst_cuda_draw_text_clear (GstCudaDrawText *self)
{
  g_clear_pointer (&self->font, pango_font_description_free);
  g_clear_object (&self->layout);
}

gboolean
gst_cuda_draw_text_set_font (GstCudaDrawText *self, GstCudaDrawAtlas *atlas, const gchar *name,
    gint picture_height, GError **error)
{
  g_autofree gchar *valid = g_utf8_make_valid (name ? name : "", -1);
  g_autoptr (PangoFontDescription) font = pango_font_description_from_string (valid);
  gdouble pixels = pango_units_to_double (pango_font_description_get_size (font)) *
      (pango_font_description_get_size_is_absolute (font) ? 1 : PIXELS_PER_POINT);

  if (pixels == 0)
    pixels = CLAMP (picture_height / LINES_IN_PICTURE, MIN_AUTOMATIC_PIXELS, MAX_FONT_PIXELS);
  if (pixels < 1 || pixels > MAX_FONT_PIXELS)
    return GST_CUDA_VISION_REFUSE (
        error, "font: its size is %g pixels; it must be from 1 to %d", pixels, MAX_FONT_PIXELS);

  pango_font_description_set_absolute_size (font, pixels * PANGO_SCALE);
  if (!self->font || !pango_font_description_equal (font, self->font)) {
    pango_font_description_free (self->font);
    self->font = g_steal_pointer (&font);
    gst_cuda_draw_atlas_clear (atlas);
  }
  return TRUE;
}

/* The default font map belongs to a thread, and streaming threads come and go. */
static PangoLayout *
get_layout (GstCudaDrawText *self)
{
  if (!self->layout) {
    g_autoptr (PangoFontMap) fonts = pango_cairo_font_map_new ();
    PangoContext *context = pango_font_map_create_context (fonts);

    self->layout = pango_layout_new (context);
    pango_layout_set_single_paragraph_mode (self->layout, TRUE);
    g_object_unref (context);
  }
  pango_layout_set_font_description (self->layout, self->font);
  return self->layout;
}

static void
measure (PangoLayout *layout, gint max_height, gint *width, gint *height)
{
  pango_layout_get_pixel_size (layout, width, height);
  *width = CLAMP (*width, 1, CUV_MAX_SIDE);
  *height = CLAMP (*height, 1, max_height);
}

static void
render_layout (cairo_t *cairo, gconstpointer layout)
{
  pango_cairo_show_layout (cairo, (PangoLayout *) layout);
}

static void
set_type (PangoLayout *layout, const gchar *name)
{
  /* A character has at most 4 bytes. */
  g_autofree gchar *start = g_strndup (name, 4 * (MAX_CHARACTERS + 1));
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree gchar *valid = g_utf8_make_valid (start, -1);

  g_string_append (text, valid);
  if (g_utf8_strlen (valid, -1) > MAX_CHARACTERS) {
    g_string_truncate (text, g_utf8_offset_to_pointer (valid, MAX_CHARACTERS) - valid);
    g_string_append (text, "…");
  }
  pango_layout_set_text (layout, text->str, -1);
}

bool
gst_cuda_draw_text_of_type (GstCudaDrawText *self, GstCudaDrawAtlas *atlas, CuvRunner *runner,
    GQuark type, GstCudaDrawWord *word)
{
  const GstCudaDrawKey key = { .kind = GST_CUDA_DRAW_TYPE, .id = type };
  const GstCudaDrawSprite *sprite = gst_cuda_draw_atlas_find (atlas, &key);
  gint width, height;

  if (!sprite) {
    if (!type || !*g_quark_to_string (type))
      return true;

    PangoLayout *layout = get_layout (self);
    set_type (layout, g_quark_to_string (type));
    measure (layout, CUV_MAX_SIDE, &width, &height);
    sprite = gst_cuda_draw_atlas_add (atlas, runner, &key, width, height, render_layout, layout);
  }
  if (sprite)
    *word = (GstCudaDrawWord){ sprite->width, sprite->height, sprite->pitch, sprite->offset };
  return sprite != NULL;
}

/* All confidences are lines of one sprite, so a new value never costs an upload. */

#define MAX_LINE_HEIGHT (G_MAXINT16 / CONFIDENCES)

static void
set_confidence (PangoLayout *layout, gint hundredths)
{
  gchar text[16];

  g_snprintf (text, sizeof text, "%d.%02d", hundredths / 100, hundredths % 100);
  pango_layout_set_text (layout, text, -1);
}

static void
render_confidences (cairo_t *cairo, gconstpointer layout)
{
  const gint height = cairo_image_surface_get_height (cairo_get_target (cairo)) / CONFIDENCES;

  for (gint i = 0; i < CONFIDENCES; i++) {
    set_confidence ((PangoLayout *) layout, i);
    cairo_move_to (cairo, 0, i * height);
    render_layout (cairo, layout);
  }
}

bool
gst_cuda_draw_text_of_confidence (GstCudaDrawText *self, GstCudaDrawAtlas *atlas, CuvRunner *runner,
    gdouble confidence, GstCudaDrawWord *word)
{
  const GstCudaDrawKey key = { .kind = GST_CUDA_DRAW_CONFIDENCES };
  const gdouble hundredths = round (100 * confidence);

  if (!(hundredths >= 0 && hundredths < CONFIDENCES))
    return true;

  const GstCudaDrawSprite *sprite = gst_cuda_draw_atlas_find (atlas, &key);
  if (!sprite) {
    PangoLayout *layout = get_layout (self);
    gint widest = 0, width, height;

    for (gint i = 0; i < CONFIDENCES; i++) {
      set_confidence (layout, i);
      measure (layout, MAX_LINE_HEIGHT, &width, &height);
      widest = MAX (widest, width);
    }
    sprite = gst_cuda_draw_atlas_add (
        atlas, runner, &key, widest, CONFIDENCES * height, render_confidences, layout);
  }
  if (!sprite)
    return false;

  const gint height = sprite->height / CONFIDENCES;
  *word = (GstCudaDrawWord){ sprite->width, height, sprite->pitch,
    sprite->offset + (gint) hundredths * height * sprite->pitch };
  return true;
}
