/* Lines of figures and histograms, one below the other on black, from the region's top left. */
#pragma once

#include "analysis/overlay.h"

/* Start with the overlay, and zeros. */
typedef struct {
  GstCudaVisionOverlay *overlay;
  gint height, cursor; /* So far, and along the last line, in the overlay's units. */
} GstCudaVisionPanel;

void gst_cuda_vision_panel_new_line (GstCudaVisionPanel *self);
/* Adds to the line a label and a number, in a format that g_ascii_formatd takes. NaN is a dash. */
void gst_cuda_vision_panel_add_figure (
    GstCudaVisionPanel *self, const gchar *label, const gchar *format, gdouble value);
void gst_cuda_vision_panel_add_text (GstCudaVisionPanel *self, const gchar *text);

void gst_cuda_vision_panel_add_histogram (
    GstCudaVisionPanel *self, GstCudaVisionInk ink, const guint32 *counts, gint bins);
