/* The text of cudadraw's labels, as masks from Pango. */
#pragma once

#include <pango/pangocairo.h>

#include "filters/draw_atlas.h"

/* Start from zeros. */
typedef struct {
  PangoFontDescription *font;
  PangoLayout *layout; /* Made for the first label, because finding the fonts takes time. */
} GstCudaDrawText;

/* A piece of text in the atlas. */
typedef struct {
  gint width, height, pitch;
  guint32 offset;
} GstCudaDrawWord;

void gst_cuda_draw_text_clear (GstCudaDrawText *self);

/* A font without a size gets one that suits the picture's height. A change empties the atlas. */
gboolean gst_cuda_draw_text_set_font (GstCudaDrawText *self, GstCudaDrawAtlas *atlas,
    const gchar *name, gint picture_height, GError **error);

/* These leave the word alone if there is nothing to say, and fail with a message in the runner. */
bool gst_cuda_draw_text_of_type (GstCudaDrawText *self, GstCudaDrawAtlas *atlas, CuvRunner *runner,
    GQuark type, GstCudaDrawWord *word);
bool gst_cuda_draw_text_of_confidence (GstCudaDrawText *self, GstCudaDrawAtlas *atlas,
    CuvRunner *runner, gdouble confidence, GstCudaDrawWord *word);
