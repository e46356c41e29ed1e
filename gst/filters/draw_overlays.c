#include "filters/draw_overlays.h"

#include "common/video/format.h"
#include "common/video/regions.h"

#define PREMULTIPLIED GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA

/* With the rectangle's own flags, GStreamer converts nothing. */
static GstBuffer *
pixels_of (GstVideoOverlayRectangle *rectangle)
{
  return gst_video_overlay_rectangle_get_pixels_unscaled_raw (
      rectangle, gst_video_overlay_rectangle_get_flags (rectangle));
}

static CuvRect
place_of (GstVideoOverlayRectangle *rectangle)
{
  gint x, y;
  guint width, height;

  gst_video_overlay_rectangle_get_render_rectangle (rectangle, &x, &y, &width, &height);
  return (CuvRect){ x, y, (gint) MIN (width, G_MAXINT), (gint) MIN (height, G_MAXINT) };
}

static gboolean
is_copy (GstVideoOverlayRectangle *a, GstVideoOverlayRectangle *b)
{
  const CuvRect here = place_of (a), there = place_of (b);

  return pixels_of (a) == pixels_of (b) && memcmp (&here, &there, sizeof here) == 0;
}

void
gst_cuda_draw_read_overlays (GstBuffer *buffer, GPtrArray *rectangles)
{
  gpointer state = NULL;

  g_ptr_array_set_size (rectangles, 0);
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
    GstVideoOverlayComposition *composition = ((GstVideoOverlayCompositionMeta *) meta)->overlay;
    const guint earlier = rectangles->len;

    for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (composition); i++) {
      GstVideoOverlayRectangle *rectangle =
          gst_video_overlay_composition_get_rectangle (composition, i);

      /* In older GStreamer, a second text overlay starts its meta with a copy of the first's. */
      if (i >= earlier || !is_copy (rectangle, rectangles->pdata[i]))
        g_ptr_array_add (rectangles, rectangle);
    }
  }
}

typedef struct {
  const GstCudaDrawKey *key;
  GstVideoFrame frame;
  gdouble opacity;
} Source;

static void
render (cairo_t *cairo, gconstpointer data)
{
  const Source *source = data;
  const GstVideoInfo *info = &source->frame.info;
  const gdouble across = (gdouble) info->width / source->key->width,
                down = (gdouble) info->height / source->key->height;
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      source->frame.data[0], CAIRO_FORMAT_ARGB32, info->width, info->height, info->stride[0]);
  cairo_matrix_t to_source;

  cairo_matrix_init_scale (&to_source, across, down);
  cairo_matrix_translate (&to_source, source->key->part.x, source->key->part.y);
  cairo_set_source_surface (cairo, surface, 0, 0);
  cairo_pattern_set_matrix (cairo_get_source (cairo), &to_source);
  cairo_pattern_set_extend (cairo_get_source (cairo), CAIRO_EXTEND_PAD);
  cairo_paint_with_alpha (cairo, source->opacity);
  cairo_surface_destroy (surface);
}

static const GstCudaDrawSprite *
add_sprite (GstCudaDrawAtlas *atlas, CuvRunner *runner, const GstCudaDrawKey *key,
    GstVideoOverlayRectangle *rectangle)
{
  GstBuffer *pixels = pixels_of (rectangle);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (pixels);
  /* GStreamer cannot convert a rectangle that has a global alpha. */
  GstVideoOverlayRectangle *plain = gst_video_overlay_rectangle_new_raw (pixels, 0, 0, meta->width,
      meta->height, gst_video_overlay_rectangle_get_flags (rectangle) & PREMULTIPLIED);
  Source source = { key, .opacity = gst_video_overlay_rectangle_get_global_alpha (rectangle) };
  const GstCudaDrawSprite *sprite = NULL;
  g_autoptr (GError) error = NULL;
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, meta->width, meta->height);
  if (gst_cuda_vision_frame_map (&source.frame, &info,
          gst_video_overlay_rectangle_get_pixels_unscaled_argb (plain, PREMULTIPLIED), GST_MAP_READ,
          &error)) {
    sprite = gst_cuda_draw_atlas_add (
        atlas, runner, key, key->part.width, key->part.height, render, &source);
    gst_video_frame_unmap (&source.frame);
  } else {
    cuv_fail (runner, "An overlay cannot be read: %s", error->message);
  }
  gst_video_overlay_rectangle_unref (plain);
  return sprite;
}

bool
gst_cuda_draw_add_overlay (GstCudaDrawAtlas *atlas, CuvRunner *runner,
    GstVideoOverlayRectangle *rectangle, CuvRect within, GArray *layers)
{
  const CuvRect place = place_of (rectangle);
  CuvRect cut = place;

  if (!gst_cuda_vision_cut_box (&cut, within))
    return true;

  /* A rectangle keeps its seqnum when it is moved or resized. */
  const GstCudaDrawKey key = { GST_CUDA_DRAW_OVERLAY,
    gst_video_overlay_rectangle_get_seqnum (rectangle), place.width, place.height,
    { cut.x - place.x, cut.y - place.y, cut.width, cut.height } };
  const GstCudaDrawSprite *sprite = gst_cuda_draw_atlas_find (atlas, &key);
  if (!sprite && !(sprite = add_sprite (atlas, runner, &key, rectangle)))
    return false;

  CuvLayer layer = cuv_layer (CUV_LAYER_PICTURE, cut);
  layer.offset = sprite->offset;
  layer.pitch = sprite->pitch;
  g_array_append_val (layers, layer);
  return true;
}
