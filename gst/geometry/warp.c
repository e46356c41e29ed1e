/* cudawarp: undoes a lens and applies an affine or perspective map, in one sampling.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudawarp matrix="1 0.2 -24; 0 1 0" ! fakesink
 */
#include "common/base/filter.h"
#include "geometry/sizes.h"
#include "geometry/warp_settings.h"
#include "geometry/warping.h"

G_DECLARE_FINAL_TYPE (GstCudaWarp, gst_cuda_warp, GST, CUDA_WARP, GstCudaVisionFilter)

struct _GstCudaWarp {
  GstCudaVisionFilter parent;
  gint width, height;
  GstCudaWarpSettings settings;
  CuvWarpMethod method;
  CuvBorder border;
  const GstCudaVisionTriple *fill;

  GstCudaVisionSizing sizing; /* That the output's caps suit. */
  CuvWarp params; /* Written under the object lock. */
};

GST_CUDA_VISION_DEFINE_ELEMENT (cudawarp, GstCudaWarp, gst_cuda_warp, GST_TYPE_CUDA_VISION_FILTER)

static GstCudaVisionSizing
sizing_of (const GstCudaWarp *self, const GstVideoInfo *in)
{
  return (GstCudaVisionSizing){ in->width, in->height, in->par_n, in->par_d,
    { self->width ? self->width : in->width, self->height ? self->height : in->height }, FALSE };
}

/* A source that can make any size should make the one that downstream wants. */
static void
widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  if (direction == GST_PAD_SRC) {
    GstCaps *any_size = gst_caps_copy (caps);

    gst_cuda_vision_open_size (any_size);
    gst_caps_append (caps, any_size);
  } else {
    gst_cuda_vision_open_size (caps);
  }
}

static GstCaps *
choose_output (GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps *caps)
{
  GstCudaWarp *self = GST_CUDA_WARP (filter);

  self->sizing = sizing_of (self, in);
  return gst_cuda_vision_keep_colors (
      in, gst_cuda_vision_choose_size (&self->sizing, caps), GST_BASE_TRANSFORM_SRC_PAD (self));
}

static gboolean
moves_nothing (const CuvWarp *params)
{
  gboolean same = params->lens.model == CUV_LENS_NONE;

  for (gint i = 0; i < 9; i++)
    same &= params->to_source[i] == (i % 4 ? 0 : params->to_source[8]);
  return same;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaWarp *self = GST_CUDA_WARP (filter);
  const GstVideoInfo *in = &filter->in_info, *out = &filter->out_info;
  CuvWarp params = { .method = self->method, .border = self->border };

  if (!gst_cuda_warp_settings_check (&self->settings, error))
    return FALSE;
  if (!filter->negotiated)
    return TRUE;

  const GstCudaVisionSizing sizing = sizing_of (self, in);
  if (!gst_cuda_warp_settings_apply (
          &self->settings, (gint[]){ in->width, in->height }, sizing.asked, &params, error) ||
      !gst_cuda_vision_follow_size (filter, &sizing, &self->sizing, error))
    return FALSE;
  gst_cuda_vision_warp_set_format (&params, in, filter->bit_depth, self->fill);

  GST_OBJECT_LOCK (self);
  self->params = params;
  GST_OBJECT_UNLOCK (self);
  filter->passthrough =
      moves_nothing (&params) && out->width == in->width && out->height == in->height;
  return TRUE;
}

static gboolean
move_box (GstCudaVisionFilter *filter, CuvRect *box)
{
  return gst_cuda_vision_cut_box (box, filter->region) &&
      cuv_warp_box (
          &GST_CUDA_WARP (filter)->params, filter->out_info.width, filter->out_info.height, box);
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  return CUV_RUN (cuv_warp, runner, &GST_CUDA_WARP (filter)->params, src, dst);
}

/* A pointer's position goes back to the input's coordinates. For it, pixel i covers i to i + 1. */
static gboolean
src_event (GstBaseTransform *trans, GstEvent *event)
{
  gdouble x, y;

  GST_OBJECT_LOCK (trans);
  const CuvWarp params = GST_CUDA_WARP (trans)->params;
  GST_OBJECT_UNLOCK (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION && !moves_nothing (&params) &&
      gst_navigation_event_get_coordinates (event, &x, &y)) {
    x -= 0.5;
    y -= 0.5;
    cuv_warp_source_point (&params, &x, &y);
    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (event, x + 0.5, y + 0.5);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_cuda_warp_parent_class)->src_event (trans, event);
}

static void
gst_cuda_warp_init (GstCudaWarp *self)
{
}

static void
gst_cuda_warp_class_init (GstCudaWarpClass *klass)
{
  static const GEnumValue borders[] = {
    { CUV_BORDER_ZERO, "The colour of the fill property", "constant" },
    { CUV_BORDER_REPLICATE, "Repeat the edge: aa|abcd|dd", "replicate" },
    { CUV_BORDER_REFLECT101, "Mirror about the edge: cb|abcd|cb", "reflect101" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaWarp, width),
      g_param_spec_int ("width", "Width", "The output's width (0: the input's)", 0, CUV_MAX_SIDE, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaWarp, height),
      g_param_spec_int ("height", "Height", "The output's height (0: the input's)", 0, CUV_MAX_SIDE,
          0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_warp_settings_install (klass, offsetof (GstCudaWarp, settings));
  gst_cuda_vision_install (klass, offsetof (GstCudaWarp, method),
      g_param_spec_enum ("method", "Method", "How to interpolate between pixels",
          gst_cuda_vision_warp_method_get_type (), CUV_WARP_LINEAR, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaWarp, border),
      g_param_spec_enum ("border", "Border", "What lies outside the input",
          g_enum_register_static ("GstCudaWarpBorder", borders), CUV_BORDER_ZERO,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaWarp, fill), gst_cuda_vision_parse_color,
      g_param_spec_string ("fill", "Fill",
          "The colour of a constant border: \"r,g,b\" or one gray level, from 0 to 255", "0",
          GST_CUDA_VISION_LIVE));

  GST_BASE_TRANSFORM_CLASS (klass)->src_event = src_event;
  klass->parent_class.whole_frames = TRUE;
  klass->parent_class.any_layout = TRUE;
  klass->parent_class.widen_caps = widen_caps;
  klass->parent_class.choose_output = choose_output;
  klass->parent_class.move_box = move_box;
  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA warp",
      "Filter/Effect/Video/Hardware",
      "Undoes lens distortion, and applies affine and perspective maps", GST_CUDA_VISION_AUTHOR);
}
