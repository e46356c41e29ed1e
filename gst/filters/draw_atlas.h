/* cudadraw's cache of sprites: one run of bytes that only grows, so that a frame uploads only what
 * is new, in one piece. It starts again when most of it is out of use. */
#pragma once

#include <cairo.h>
#include <glib.h>

#include "paint/paint.h"

typedef enum {
  GST_CUDA_DRAW_TYPE,
  GST_CUDA_DRAW_CONFIDENCES,
  GST_CUDA_DRAW_OVERLAY,
} GstCudaDrawSpriteKind;

/* All that a sprite is made from. */
typedef struct {
  GstCudaDrawSpriteKind kind;
  guint id;
  guint width, height;
  CuvRect part;
} GstCudaDrawKey;

typedef struct {
  GstCudaDrawKey key;
  gint width, height;
  guint32 offset;
  gint pitch; /* In pixels. */

  /*< private >*/
  gsize size;
  guint64 frame; /* The last that used it. */
} GstCudaDrawSprite;

/* Start from zeros. */
typedef struct {
  GByteArray *bytes;
  gsize unchanged; /* For CuvPaint. The owner sets it when it has painted. */

  /*< private >*/
  GHashTable *sprites;
  guint64 frame;
  gsize in_use;
} GstCudaDrawAtlas;

void gst_cuda_draw_atlas_clear (GstCudaDrawAtlas *self);
/* Sprites that were found or added last until the next call of this. */
void gst_cuda_draw_atlas_begin_frame (GstCudaDrawAtlas *self);

/* Or NULL. */
const GstCudaDrawSprite *gst_cuda_draw_atlas_find (
    GstCudaDrawAtlas *self, const GstCudaDrawKey *key);

/* Adds a transparent sprite, which `render` then draws. NULL with a message in the runner if that
 * fails, or if the frame's sprites would be too large. */
typedef void (*GstCudaDrawRenderFunc) (cairo_t *cairo, gconstpointer data);
const GstCudaDrawSprite *gst_cuda_draw_atlas_add (GstCudaDrawAtlas *self, CuvRunner *runner,
    const GstCudaDrawKey *key, gint width, gint height, GstCudaDrawRenderFunc render,
    gconstpointer data);
