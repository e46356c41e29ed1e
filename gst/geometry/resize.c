/* cudaresize: crops, turns and scales, with the bytes that OpenCV and Pillow give.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudaresize width=640 method=lanczos ! fakesink
 */
#include "common/base/filter.h"
#include "geometry/methods.h"
#include "geometry/orientation.h"
#include "geometry/sizes.h"
#include "geometry/warping.h"

G_DECLARE_FINAL_TYPE (GstCudaResize, gst_cuda_resize, GST, CUDA_RESIZE, GstCudaVisionFilter)

struct _GstCudaResize {
  GstCudaVisionFilter parent;
  gint width, height;
  GstCudaVisionScaling scaling;
  GstVideoOrientationMethod direction;

  GstCudaVisionOrientation orientation;
  GstCudaVisionSizing sizing; /* That the output's caps suit. */
  CuvResizeFrame params; /* Written under the object lock. */
  CuvResizeFrameState state;
};

static void
add_direction (GType type)
{
  g_type_add_interface_static (type, GST_TYPE_VIDEO_DIRECTION, &(GInterfaceInfo){ 0 });
}

GST_CUDA_VISION_DEFINE_ELEMENT_WITH_CODE (cudaresize, GstCudaResize, gst_cuda_resize,
    GST_TYPE_CUDA_VISION_FILTER, add_direction (g_define_type_id))

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_cuda_resize_parent_class)

static gboolean
follows_tag (const GstCudaResize *self)
{
  return self->direction == GST_VIDEO_ORIENTATION_AUTO;
}

static CuvTurn
turn_of (const GstCudaResize *self)
{
  return gst_cuda_vision_turn (follows_tag (self) ? self->orientation.tagged : self->direction);
}

static GstCudaVisionSizing
sizing_of (const GstCudaResize *self, const GstVideoInfo *in, CuvRect crop)
{
  const gboolean stretches = self->scaling.fit == CUV_FIT_STRETCH;

  return turn_of (self).transposed ? (GstCudaVisionSizing){ crop.height, crop.width, in->par_d,
    in->par_n, { self->width, self->height }, stretches }
                                   : (GstCudaVisionSizing){ crop.width, crop.height, in->par_n,
                                       in->par_d, { self->width, self->height }, stretches };
}

static void
widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  gst_cuda_vision_open_size (caps);
}

static GstCaps *
choose_output (GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps *caps)
{
  GstCudaResize *self = GST_CUDA_RESIZE (filter);

  self->sizing = sizing_of (self, in, gst_cuda_vision_filter_region_in (filter, in));
  return gst_cuda_vision_keep_colors (
      in, gst_cuda_vision_choose_size (&self->sizing, caps), GST_BASE_TRANSFORM_SRC_PAD (self));
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaResize *self = GST_CUDA_RESIZE (filter);
  const GstVideoInfo *in = &filter->in_info, *out = &filter->out_info;

  if (self->direction == GST_VIDEO_ORIENTATION_CUSTOM)
    return GST_CUDA_VISION_REFUSE (error, "video-direction: custom is not supported");
  if (!filter->negotiated)
    return TRUE;

  const GstCudaVisionSizing sizing = sizing_of (self, in, filter->region);
  if (!gst_cuda_vision_follow_size (filter, &sizing, &self->sizing, error))
    return FALSE;

  const CuvColor color = gst_cuda_vision_color (in, filter->bit_depth);
  const gdouble pixel_shape =
      (gdouble) sizing.par_n * out->par_d / ((gdouble) sizing.par_d * out->par_n);
  const CuvTurn turn = turn_of (self);
  const CuvRect whole = { 0, 0, in->width, in->height };

  GST_OBJECT_LOCK (self);
  self->params = (CuvResizeFrame){ self->scaling.method, filter->region, turn,
    cuv_fit (self->scaling.fit, 1, sizing.width * pixel_shape, sizing.height,
        (gint[]){ out->width, out->height }),
    { color.halved[0], color.halved[1] }, { color.cosited[0], color.cosited[1] }, { { 0 } } };
  gst_cuda_vision_fill_samples (in, filter->bit_depth, self->scaling.fill, self->params.fill);
  GST_OBJECT_UNLOCK (self);
  filter->passthrough = !turn.transposed && !turn.mirrored[0] && !turn.mirrored[1] &&
      out->width == in->width && out->height == in->height &&
      memcmp (&filter->region, &whole, sizeof whole) == 0 &&
      memcmp (&self->params.to, &whole, sizeof whole) == 0;
  return TRUE;
}

static gboolean
move_box (GstCudaVisionFilter *filter, CuvRect *box)
{
  if (!gst_cuda_vision_cut_box (box, filter->region))
    return FALSE;
  *box = cuv_resize_box (&GST_CUDA_RESIZE (filter)->params, *box);
  return gst_cuda_vision_cut_box (
      box, (CuvRect){ 0, 0, filter->out_info.width, filter->out_info.height });
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaResize *self = GST_CUDA_RESIZE (filter);

  return cuv_resize_frame (runner, &self->state, &self->params, src, dst);
}

static void
prepare (GstCudaVisionFilter *filter, GstBuffer *input)
{
  GstCudaResize *self = GST_CUDA_RESIZE (filter);

  if (self->orientation.tag && self->orientation.said_upright != follows_tag (self))
    gst_pad_push_event (GST_BASE_TRANSFORM_SRC_PAD (self),
        gst_cuda_vision_orientation_tag (&self->orientation, follows_tag (self)));
}

static void
stop (GstCudaVisionFilter *filter)
{
  gst_cuda_vision_orientation_clear (&GST_CUDA_RESIZE (filter)->orientation);
}

static gboolean
sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstCudaResize *self = GST_CUDA_RESIZE (trans);

  if (gst_cuda_vision_orientation_watch (&self->orientation, event))
    gst_cuda_vision_filter_configure (&self->parent);
  if (event == self->orientation.tag)
    gst_event_take (
        &event, gst_cuda_vision_orientation_tag (&self->orientation, follows_tag (self)));
  return PARENT_CLASS->sink_event (trans, event);
}

/* A pointer's position goes back to the input's coordinates. */
static gboolean
src_event (GstBaseTransform *trans, GstEvent *event)
{
  gdouble x, y;

  GST_OBJECT_LOCK (trans);
  const CuvResizeFrame params = GST_CUDA_RESIZE (trans)->params;
  GST_OBJECT_UNLOCK (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION && params.to.width &&
      gst_navigation_event_get_coordinates (event, &x, &y)) {
    cuv_resize_source_point (&params, &x, &y);
    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (event, x, y);
  }
  return PARENT_CLASS->src_event (trans, event);
}

static void
gst_cuda_resize_init (GstCudaResize *self)
{
}

static void
gst_cuda_resize_class_init (GstCudaResizeClass *klass)
{
  gst_cuda_vision_install (klass, offsetof (GstCudaResize, width),
      g_param_spec_int ("width", "Width", "The output's width (0: from downstream, or the shape)",
          0, CUV_MAX_SIDE, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaResize, height),
      g_param_spec_int ("height", "Height",
          "The output's height (0: from downstream, or the shape)", 0, CUV_MAX_SIDE, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_scaling_install (
      klass, offsetof (GstCudaResize, scaling), CUV_RESIZE_BICUBIC, CUV_FIT_STRETCH, "0");
  gst_cuda_vision_install (klass, offsetof (GstCudaResize, direction),
      g_param_spec_enum ("video-direction", "Video direction",
          "How to turn or mirror the picture (auto: as the stream's orientation tag says)",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY,
          GST_CUDA_VISION_CONTROLLABLE));

  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sink_event;
  GST_BASE_TRANSFORM_CLASS (klass)->src_event = src_event;
  klass->parent_class.uncut = TRUE;
  klass->parent_class.any_layout = TRUE;
  klass->parent_class.widen_caps = widen_caps;
  klass->parent_class.choose_output = choose_output;
  klass->parent_class.move_box = move_box;
  klass->parent_class.configure = configure;
  klass->parent_class.stop = stop;
  klass->parent_class.prepare = prepare;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA resize",
      "Filter/Converter/Video/Scaler/Hardware",
      "Crops, turns and scales video with OpenCV's and Pillow's filters", GST_CUDA_VISION_AUTHOR);
}
