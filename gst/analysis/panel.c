#include "analysis/panel.h"

#include <math.h>

#include "analysis/font.h"

/* In the overlay's units. */
#define MARGIN 4
#define WIDTH 276 /* Holds the figures of a 16-bit channel. */
#define LINE_HEIGHT 9
#define CHART_HEIGHT 28
#define MAX_BARS 256

static void
add (const GstCudaVisionPanel *self, GstCudaVisionInk ink, CuvRect rect, guint32 cells)
{
  const CuvRect *region = &self->overlay->parent.region;
  const gint unit = gst_cuda_vision_overlay_unit (self->overlay);

  gst_cuda_vision_overlay_add (self->overlay, ink,
      (CuvRect){ region->x + rect.x * unit, region->y + rect.y * unit, rect.width * unit,
          rect.height * unit },
      cells);
}

static void
extend (GstCudaVisionPanel *self, gint height)
{
  add (self, GST_CUDA_VISION_INK_BLACK, (CuvRect){ 0, self->height, WIDTH + 2 * MARGIN, height },
      CUV_MARK_SOLID);
  self->height += height;
  self->cursor = MARGIN;
}

void
gst_cuda_vision_panel_new_line (GstCudaVisionPanel *self)
{
  extend (self, LINE_HEIGHT);
}

void
gst_cuda_vision_panel_add_text (GstCudaVisionPanel *self, const gchar *text)
{
  const gint top = self->height - (LINE_HEIGHT + CUV_MARK_CELLS) / 2;

  for (; *text; text++, self->cursor += CUV_MARK_CELLS + 1)
    add (self, GST_CUDA_VISION_INK_WHITE,
        (CuvRect){ self->cursor, top, CUV_MARK_CELLS, CUV_MARK_CELLS },
        gst_cuda_vision_glyph (*text));
}

void
gst_cuda_vision_panel_add_figure (
    GstCudaVisionPanel *self, const gchar *label, const gchar *format, gdouble value)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE] = "-";

  if (!isnan (value))
    g_ascii_formatd (number, sizeof number, format, value);
  gst_cuda_vision_panel_add_text (self, label);
  gst_cuda_vision_panel_add_text (self, number);
}

void
gst_cuda_vision_panel_add_histogram (
    GstCudaVisionPanel *self, GstCudaVisionInk ink, const guint32 *counts, gint bins)
{
  const gint bars = MIN (bins, MAX_BARS), base = self->height + CHART_HEIGHT;
  gdouble means[MAX_BARS] = { 0 }, tallest = 0;

  for (gint bar = 0; bar < bars; bar++) {
    const gint first = bar * bins / bars, end = (bar + 1) * bins / bars;

    for (gint bin = first; bin < end; bin++)
      means[bar] += (gdouble) counts[bin] / (end - first);
    tallest = MAX (tallest, means[bar]);
  }

  extend (self, CHART_HEIGHT + 2);
  for (gint bar = 0; tallest > 0 && bar < bars; bar++) {
    const gint left = bar * MAX_BARS / bars,
               height = (gint) ceil (means[bar] / tallest * CHART_HEIGHT);

    add (self, ink,
        (CuvRect){ MARGIN + left, base - height, (bar + 1) * MAX_BARS / bars - left, height },
        CUV_MARK_SOLID);
  }
}
