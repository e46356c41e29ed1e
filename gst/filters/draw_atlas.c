#include "filters/draw_atlas.h"

#define MAX_FRAME_MB 256
#define SPARE_BYTES (4 << 20)
/* Which also bounds the number of sprites. */
#define ALIGNMENT 256

static guint
hash_key (gconstpointer data)
{
  const GstCudaDrawKey *key = data;

  return (key->id * 31 + key->part.x) * 31 + key->part.y;
}

static gboolean
same_key (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (GstCudaDrawKey)) == 0;
}

void
gst_cuda_draw_atlas_clear (GstCudaDrawAtlas *self)
{
  g_clear_pointer (&self->bytes, g_byte_array_unref);
  g_clear_pointer (&self->sprites, g_hash_table_unref);
  *self = (GstCudaDrawAtlas){ 0 };
}

void
gst_cuda_draw_atlas_begin_frame (GstCudaDrawAtlas *self)
{
  if (self->bytes && self->bytes->len > 2 * self->in_use + SPARE_BYTES)
    gst_cuda_draw_atlas_clear (self);
  if (!self->bytes) {
    self->bytes = g_byte_array_new ();
    self->sprites = g_hash_table_new_full (hash_key, same_key, g_free, NULL);
  }
  self->frame++;
  self->in_use = 0;
}

const GstCudaDrawSprite *
gst_cuda_draw_atlas_find (GstCudaDrawAtlas *self, const GstCudaDrawKey *key)
{
  GstCudaDrawSprite *sprite = g_hash_table_lookup (self->sprites, key);

  if (sprite && sprite->frame != self->frame) {
    sprite->frame = self->frame;
    self->in_use += sprite->size;
  }
  return sprite;
}

const GstCudaDrawSprite *
gst_cuda_draw_atlas_add (GstCudaDrawAtlas *self, CuvRunner *runner, const GstCudaDrawKey *key,
    gint width, gint height, GstCudaDrawRenderFunc render, gconstpointer data)
{
  const gboolean colored = key->kind == GST_CUDA_DRAW_OVERLAY;
  const cairo_format_t format = colored ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_A8;
  const gint stride = cairo_format_stride_for_width (format, width);
  const gsize size = ((gsize) stride * height / ALIGNMENT + 1) * ALIGNMENT;
  const guint offset = self->bytes->len;

  if (self->in_use + size > (gsize) MAX_FRAME_MB << 20) {
    cuv_fail (runner, "The labels and overlays of one frame need more than %d MB", MAX_FRAME_MB);
    return NULL;
  }
  g_byte_array_set_size (self->bytes, offset + size);
  memset (self->bytes->data + offset, 0, size);

  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      self->bytes->data + offset, format, width, height, stride);
  cairo_t *cairo = cairo_create (surface);
  render (cairo, data);
  const cairo_status_t status = cairo_status (cairo);
  cairo_destroy (cairo);
  cairo_surface_destroy (surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    cuv_fail (runner, "Cairo cannot draw %s: %s", colored ? "an overlay" : "a label",
        cairo_status_to_string (status));
    return NULL;
  }

  const GstCudaDrawSprite sprite = { *key, width, height, offset, colored ? stride / 4 : stride,
    size, 0 };
  g_hash_table_add (self->sprites, g_memdup2 (&sprite, sizeof sprite));
  return gst_cuda_draw_atlas_find (self, key);
}
