/* cudadraw: draws regions as labelled boxes, and blends the overlays that a frame carries.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! clockoverlay ! cudadraw ! fakesink
 */
#include "common/base/filter.h"
#include "common/text/numbers.h"
#include "filters/draw_overlays.h"
#include "filters/draw_text.h"

#define DEFAULT_LINE_WIDTH 2
#define DEFAULT_LABELS TRUE
#define DEFAULT_FONT "Sans"

G_DECLARE_FINAL_TYPE (GstCudaDraw, gst_cuda_draw, GST, CUDA_DRAW, GstCudaVisionFilter)

/* The code values of a box, and of text that can be read on it. */
typedef struct {
  gint box[4], text[4];
} Colors;

/* They differ in brightness too, for gray frames. */
static const guint32 palette[] = { 0xb05a10, 0x00e5ff, 0xa030ff, 0xffd600, 0x2060ff, 0x30e030,
  0xff20c0, 0xff8c00, 0x009e80, 0xffa0d0, 0xb0ff40, 0xff3030, 0x80b0ff, 0xc00050, 0x70ffc0,
  0x6a8f00, 0xd0a0ff };

struct _GstCudaDraw {
  GstCudaVisionFilter parent;
  gint line_width;
  gboolean labels;
  const gchar *font;
  const GstCudaVisionTriple *color;

  Colors colors[G_N_ELEMENTS (palette)];
  CuvCanvas canvas;
  CuvPaintState state;
  GstCudaDrawAtlas atlas;
  GstCudaDrawText text;
  GPtrArray *overlays; /* This frame's. */
  GArray *layers;
};

GST_CUDA_VISION_DEFINE_ELEMENT (cudadraw, GstCudaDraw, gst_cuda_draw, GST_TYPE_CUDA_VISION_FILTER)

static void
make_colors (const GstCudaVisionFilter *filter, const gdouble rgb[3], Colors *colors)
{
  const gdouble ink = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2] < 127.5 ? 255 : 0;

  gst_cuda_vision_code_values (&filter->in_info, filter->bit_depth, rgb, colors->box);
  gst_cuda_vision_code_values (
      &filter->in_info, filter->bit_depth, (gdouble[]){ ink, ink, ink }, colors->text);
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaDraw *self = GST_CUDA_DRAW (filter);

  if (!gst_cuda_draw_text_set_font (
          &self->text, &self->atlas, self->font, filter->region.height, error))
    return FALSE;
  if (!filter->negotiated)
    return TRUE;

  const CuvColor color = gst_cuda_vision_color (&filter->in_info, filter->bit_depth);
  cuv_convert_plan (
      &self->canvas.from_rgb, &(CuvColor){ .model = CUV_MODEL_RGB, .depth = 8 }, &color, false);
  memcpy (self->canvas.halved, color.halved, sizeof color.halved);
  self->canvas.bgr = GST_VIDEO_INFO_COMP_POFFSET (&filter->in_info, 0) > 0;

  for (gsize i = 0; i < G_N_ELEMENTS (palette); i++) {
    const gdouble own[] = { palette[i] >> 16, palette[i] >> 8 & 255, palette[i] & 255 };

    make_colors (filter, self->color ? self->color->value : own, &self->colors[i]);
  }
  return TRUE;
}

static void
prepare (GstCudaVisionFilter *filter, GstBuffer *input)
{
  GstCudaDraw *self = GST_CUDA_DRAW (filter);

  gst_cuda_draw_read_overlays (input, self->overlays);
  filter->passthrough = !filter->regions->len && !self->overlays->len;
}

/* By the name, because a quark differs from run to run. */
static const Colors *
colors_of (const GstCudaDraw *self, GQuark type)
{
  return &self->colors[type ? g_str_hash (g_quark_to_string (type)) % G_N_ELEMENTS (palette) : 0];
}

/* Adds the part of a box that is in the picture, which includes its corner if anything. */
static void
add_layer (
    GstCudaDraw *self, CuvRect box, const gint color[3], gint line, const GstCudaDrawWord *word)
{
  if (!gst_cuda_vision_cut_box (&box, self->parent.region))
    return;

  CuvLayer layer = cuv_layer (word ? CUV_LAYER_MASK : CUV_LAYER_OUTLINE, box);
  for (gint c = 0; c < 3; c++)
    layer.color[c] = color[c];
  layer.line = line;
  layer.offset = word ? word->offset : 0;
  layer.pitch = word ? word->pitch : 0;
  g_array_append_val (self->layers, layer);
}

/* The label stands on the box if there is room, and otherwise hangs inside it. */
static bool
add_label (GstCudaDraw *self, CuvRunner *runner, const GstCudaVisionRegion *region)
{
  const CuvRect within = self->parent.region, box = region->box;
  const Colors *colors = colors_of (self, region->type);
  GstCudaDrawWord words[2] = { 0 };

  if (!gst_cuda_draw_text_of_type (&self->text, &self->atlas, runner, region->type, &words[0]) ||
      !gst_cuda_draw_text_of_confidence (
          &self->text, &self->atlas, runner, region->confidence, &words[1]))
    return false;

  const gint height = MAX (words[0].height, words[1].height), space = height / 4;
  const gint width =
      words[0].width + words[1].width + (words[0].width && words[1].width ? 3 : 2) * space;
  const gint top = box.y - height >= within.y
      ? box.y - height
      : MAX (MIN (box.y, within.y + within.height - height), within.y);
  gint left = MAX (MIN (box.x, within.x + within.width - width), within.x);

  add_layer (self, (CuvRect){ left, top, width, height }, colors->box, CUV_MAX_SIDE, NULL);
  for (const GstCudaDrawWord *word = words; word < words + 2; word++) {
    add_layer (self,
        (CuvRect){ left + space, top + (height - word->height) / 2, word->width, word->height },
        colors->text, 0, word);
    left += word->width ? space + word->width : 0;
  }
  return true;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaDraw *self = GST_CUDA_DRAW (filter);
  const GstCudaVisionRegion *regions = (const GstCudaVisionRegion *) filter->regions->data;

  gst_cuda_draw_atlas_begin_frame (&self->atlas);
  g_array_set_size (self->layers, 0);
  for (guint i = 0; self->line_width && i < filter->regions->len; i++)
    add_layer (
        self, regions[i].box, colors_of (self, regions[i].type)->box, self->line_width, NULL);
  for (guint i = 0; self->labels && i < filter->regions->len; i++)
    if (!add_label (self, runner, &regions[i]))
      return false;
  for (guint i = 0; i < self->overlays->len; i++)
    if (!gst_cuda_draw_add_overlay (
            &self->atlas, runner, self->overlays->pdata[i], filter->region, self->layers))
      return false;

  const CuvPaint paint = { self->canvas, (const CuvLayer *) self->layers->data,
    (gint) self->layers->len, self->atlas.bytes->data, self->atlas.bytes->len,
    self->atlas.unchanged };
  const bool ok = CUV_RUN (cuv_paint, runner, &self->state, &paint, src, dst);
  self->atlas.unchanged = ok ? paint.size : 0;
  return ok;
}

static void
stop (GstCudaVisionFilter *filter)
{
  gst_cuda_draw_atlas_clear (&GST_CUDA_DRAW (filter)->atlas);
  gst_cuda_draw_text_clear (&GST_CUDA_DRAW (filter)->text);
}

static void
finalize (GObject *object)
{
  /* A start that fails has configured, but is not stopped. */
  stop (GST_CUDA_VISION_FILTER (object));
  g_ptr_array_unref (GST_CUDA_DRAW (object)->overlays);
  g_array_unref (GST_CUDA_DRAW (object)->layers);
  G_OBJECT_CLASS (gst_cuda_draw_parent_class)->finalize (object);
}

static void
gst_cuda_draw_init (GstCudaDraw *self)
{
  self->overlays = g_ptr_array_new ();
  self->layers = g_array_new (FALSE, FALSE, sizeof (CuvLayer));
}

static void
gst_cuda_draw_class_init (GstCudaDrawClass *klass)
{
  GstCudaVisionFilterClass *filter_class = &klass->parent_class;

  gst_cuda_vision_install (klass, offsetof (GstCudaDraw, line_width),
      g_param_spec_int ("line-width", "Line width",
          "Width of a box's line in pixels, inwards from its edge (0: no boxes)", 0, CUV_MAX_SIDE,
          DEFAULT_LINE_WIDTH, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDraw, labels),
      g_param_spec_boolean ("labels", "Labels", "Write each region's type and confidence",
          DEFAULT_LABELS, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaDraw, font),
      g_param_spec_string ("font", "Font",
          "Pango font of the labels, such as \"Sans Bold 16px\" (without a size: to suit the frame)",
          DEFAULT_FONT, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaDraw, color), gst_cuda_vision_parse_color,
      g_param_spec_string ("color", "Colour",
          "\"r,g,b\" or a gray level, from 0 to 255 (default: one colour for each type)", NULL,
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_filter_class_use_regions (
      filter_class, "*", "The types of region to draw, separated by commas (*: all)");

  G_OBJECT_CLASS (klass)->finalize = finalize;
  filter_class->uncut = TRUE;
  filter_class->blends_overlays = TRUE;
  filter_class->configure = configure;
  filter_class->prepare = prepare;
  filter_class->process = process;
  filter_class->stop = stop;
  gst_cuda_vision_filter_class_add_pads (
      filter_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA drawing",
      "Filter/Editor/Video/Hardware",
      "Draws regions as labelled boxes, and blends the overlays that a frame carries",
      GST_CUDA_VISION_AUTHOR);
}
