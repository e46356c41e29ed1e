#include "analysis/overlay.h"

#include "copy/copy.h"

#define CROSS 0x427c84u

G_DEFINE_ABSTRACT_TYPE (GstCudaVisionOverlay, gst_cuda_vision_overlay, GST_TYPE_CUDA_VISION_FILTER)

gboolean
gst_cuda_vision_overlay_erase (GstCudaVisionOverlay *self)
{
  for (gint ink = 0; ink < GST_CUDA_VISION_INKS; ink++)
    g_array_set_size (self->marks[ink], 0);
  return self->enabled;
}

gint
gst_cuda_vision_overlay_unit (const GstCudaVisionOverlay *self)
{
  return MAX (1, MIN (self->parent.in_info.width / 800, self->parent.in_info.height / 450));
}

void
gst_cuda_vision_overlay_add (
    GstCudaVisionOverlay *self, GstCudaVisionInk ink, CuvRect rect, guint32 cells)
{
  const CuvMark mark = { (gint16) rect.x, (gint16) rect.y, (gint16) rect.width,
    (gint16) rect.height, cells };

  if (cells && rect.width > 0 && rect.height > 0)
    g_array_append_val (self->marks[ink], mark);
}

static void
add_with_shadow (GstCudaVisionOverlay *self, GstCudaVisionInk ink, CuvRect rect, guint32 cells)
{
  gst_cuda_vision_overlay_add (self, ink, rect, cells);
  rect.x += gst_cuda_vision_overlay_unit (self);
  rect.y += gst_cuda_vision_overlay_unit (self);
  gst_cuda_vision_overlay_add (self, GST_CUDA_VISION_INK_BLACK, rect, cells);
}

void
gst_cuda_vision_overlay_add_cross (GstCudaVisionOverlay *self, GstCudaVisionInk ink, gint x, gint y)
{
  const gint arm = 2 + 2 * gst_cuda_vision_overlay_unit (self);

  add_with_shadow (self, ink, (CuvRect){ x - arm, y - arm, 2 * arm + 1, 2 * arm + 1 }, CROSS);
}

void
gst_cuda_vision_overlay_add_box (GstCudaVisionOverlay *self, GstCudaVisionInk ink, CuvRect rect)
{
  const gint line = MIN (2 * gst_cuda_vision_overlay_unit (self), MIN (rect.width, rect.height));
  const CuvRect sides[] = {
    { rect.x, rect.y, rect.width, line },
    { rect.x, rect.y + rect.height - line, rect.width, line },
    { rect.x, rect.y, line, rect.height },
    { rect.x + rect.width - line, rect.y, line, rect.height },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (sides); i++)
    add_with_shadow (self, ink, sides[i], CUV_MARK_SOLID);
}

static CuvPen
make_pen (const GstCudaVisionFilter *filter, gint ink)
{
  static const gdouble colors[GST_CUDA_VISION_INKS][3] = { { 0, 0, 0 }, { 255, 255, 255 },
    { 255, 48, 48 }, { 0, 255, 0 }, { 80, 144, 255 } };
  const CuvColor to = gst_cuda_vision_color (&filter->in_info, filter->bit_depth);
  gint values[4];

  gst_cuda_vision_code_values (&filter->in_info, filter->bit_depth,
      colors[to.model == CUV_MODEL_GRAY ? MIN (ink, GST_CUDA_VISION_INK_WHITE) : ink], values);
  return (CuvPen){ { values[0], values[1], values[2] }, filter->region.x, filter->region.y,
    { to.halved[0], to.halved[1] } };
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  const CuvImage components = gst_cuda_vision_components (&filter->in_info, dst);
  bool ok = CUV_RUN (cuv_copy, runner, src, dst);

  for (gint ink = 0; ok && ink < GST_CUDA_VISION_INKS; ink++) {
    const GArray *marks = GST_CUDA_VISION_OVERLAY (filter)->marks[ink];
    const CuvPen pen = make_pen (filter, ink);

    ok = !marks->len ||
        CUV_RUN (cuv_draw, runner, &pen, &g_array_index (marks, CuvMark, 0), (gint) marks->len,
            &components);
  }
  return ok;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  filter->passthrough = !GST_CUDA_VISION_OVERLAY (filter)->enabled;
  return TRUE;
}

static void
reset (GstCudaVisionFilter *filter)
{
  gst_cuda_vision_overlay_erase (GST_CUDA_VISION_OVERLAY (filter));
}

static void
finalize (GObject *object)
{
  for (gint ink = 0; ink < GST_CUDA_VISION_INKS; ink++)
    g_array_unref (GST_CUDA_VISION_OVERLAY (object)->marks[ink]);
  G_OBJECT_CLASS (gst_cuda_vision_overlay_parent_class)->finalize (object);
}

static void
gst_cuda_vision_overlay_init (GstCudaVisionOverlay *self)
{
  for (gint ink = 0; ink < GST_CUDA_VISION_INKS; ink++)
    self->marks[ink] = g_array_new (FALSE, FALSE, sizeof (CuvMark));
}

static void
gst_cuda_vision_overlay_class_init (GstCudaVisionOverlayClass *klass)
{
  gst_cuda_vision_install (klass, offsetof (GstCudaVisionOverlay, enabled),
      g_param_spec_boolean ("overlay", "Overlay", "Draw the results into the image", FALSE,
          GST_CUDA_VISION_CONTROLLABLE));
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->configure = configure;
  klass->reset = reset;
  klass->process = process;
  gst_type_mark_as_plugin_api (GST_TYPE_CUDA_VISION_OVERLAY, 0);
}
