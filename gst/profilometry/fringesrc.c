/* fringesrc: fringes for a projector, or a camera's view of them on a known, moving surface.
 *
 *   gst-launch-1.0 fringesrc num-buffers=100 scene=waves noise=2 ! cudaftp ! fakesink
 */
#include <gst/base/gstpushsrc.h>

#include "common/support/element.h"
#include "common/support/settings.h"
#include "common/video/format.h"
#include "scene/scene.h"

#define DEFAULT_PERIOD 12
#define DEFAULT_AMPLITUDE 3
#define SIDES "[ 1, " G_STRINGIFY (CUV_MAX_SIDE) " ]"
#define CAPS                                                                               \
  "video/x-raw, format = { " GST_CUDA_VISION_GRAY " }, width = " SIDES ", height = " SIDES \
  ", framerate = [ 1/2147483647, 2147483647/1 ]"

G_DECLARE_FINAL_TYPE (GstFringeSrc, gst_fringe_src, GST, FRINGE_SRC, GstPushSrc)

struct _GstFringeSrc {
  GstPushSrc parent;
  GstCudaVisionSettings *settings;
  CuvScene scene;

  GstVideoInfo info;
  GstClockTime origin; /* Of the last seek or caps. Times count from it, so they do not drift. */
  guint64 frames; /* Since then. */
};

GST_CUDA_VISION_DEFINE_ELEMENT (fringesrc, GstFringeSrc, gst_fringe_src, GST_TYPE_PUSH_SRC)
#define SELF(object) GST_FRINGE_SRC (object)

static gboolean
configure (GstElement *element, GError **error)
{
  const gdouble period = SELF (element)->scene.period;

  return period >= 2 ||
      GST_CUDA_VISION_REFUSE (
          error, "period: %g is under 2 pixels, the smallest period that can be sampled", period);
}

static gboolean
stop (GstBaseSrc *src)
{
  gst_cuda_vision_settings_stop (SELF (src)->settings);
  return TRUE;
}

static gboolean
start (GstBaseSrc *src)
{
  g_autoptr (GError) error = NULL;

  SELF (src)->origin = SELF (src)->frames = 0;
  if (gst_cuda_vision_settings_start (SELF (src)->settings, &error))
    return TRUE;
  GST_CUDA_VISION_POST (src, ERROR, error);
  stop (src);
  return FALSE;
}

static GstCaps *
fixate (GstBaseSrc *src, GstCaps *caps)
{
  caps = gst_caps_make_writable (gst_caps_truncate (caps));

  GstStructure *structure = gst_caps_get_structure (caps, 0);
  gst_structure_fixate_field_string (structure, "format", "GRAY8");
  gst_structure_fixate_field_nearest_int (structure, "width", 640);
  gst_structure_fixate_field_nearest_int (structure, "height", 480);
  gst_structure_fixate_field_nearest_fraction (structure, "framerate", 30, 1);
  if (gst_structure_has_field (structure, "pixel-aspect-ratio"))
    gst_structure_fixate_field_nearest_fraction (structure, "pixel-aspect-ratio", 1, 1);
  return gst_caps_fixate (caps);
}

static GstClockTime
next_time (const GstFringeSrc *self)
{
  return self->origin +
      (self->frames ? gst_util_uint64_scale (
                          self->frames, self->info.fps_d * GST_SECOND, self->info.fps_n)
                    : 0);
}

static gboolean
set_caps (GstBaseSrc *src, GstCaps *caps)
{
  GstFringeSrc *self = SELF (src);

  self->origin = next_time (self);
  self->frames = 0;
  if (!gst_video_info_from_caps (&self->info, caps))
    return FALSE;
  gst_base_src_set_blocksize (src, self->info.size);
  return TRUE;
}

static gboolean
is_seekable (GstBaseSrc *src)
{
  return TRUE;
}

static gboolean
do_seek (GstBaseSrc *src, GstSegment *segment)
{
  if (segment->rate < 0)
    return FALSE;
  segment->time = segment->start;
  SELF (src)->origin = segment->position;
  SELF (src)->frames = 0;
  return TRUE;
}

static GstFlowReturn
fill (GstPushSrc *src, GstBuffer *buffer)
{
  GstFringeSrc *self = SELF (src);
  const GstClockTime time = next_time (self);
  g_autoptr (GError) error = NULL;
  GstVideoFrame frame;

  gst_object_sync_values (GST_OBJECT (self), time);
  if (!gst_cuda_vision_settings_update (self->settings, FALSE, &error) ||
      !gst_cuda_vision_frame_map (&frame, &self->info, buffer, GST_MAP_WRITE, &error)) {
    GST_CUDA_VISION_POST (self, ERROR, error);
    return GST_FLOW_ERROR;
  }

  const CuvImage image = gst_cuda_vision_planes (&frame, NULL, 16);
  /* For the padding of rows, which a filesink would save. */
  memset (frame.map[0].data, 0, frame.map[0].size);
  cuv_draw_scene (&self->scene, time, &image.plane[0]);
  gst_video_frame_unmap (&frame);

  self->frames++;
  GST_BUFFER_PTS (buffer) = time;
  GST_BUFFER_DURATION (buffer) = next_time (self) - time;
  return GST_FLOW_OK;
}

static void
constructed (GObject *object)
{
  G_OBJECT_CLASS (gst_fringe_src_parent_class)->constructed (object);
  SELF (object)->settings = gst_cuda_vision_settings_attach (GST_ELEMENT (object), configure);
}

static void
gst_fringe_src_init (GstFringeSrc *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

static void
gst_fringe_src_class_init (GstFringeSrcClass *klass)
{
  static GstStaticPadTemplate template =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
  static const GEnumValue scenes[] = {
    { CUV_SCENE_FLAT, "Straight fringes, for a projector", "flat" },
    { CUV_SCENE_PEAKS, "Hills and hollows that turn", "peaks" },
    { CUV_SCENE_WAVES, "Travelling waves", "waves" },
    { CUV_SCENE_HEMISPHERE, "A dome that circles", "hemisphere" },
    { CUV_SCENE_STEP, "A box that circles", "step" },
    { 0 },
  };
  GstBaseSrcClass *src_class = GST_BASE_SRC_CLASS (klass);

  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.kind),
      g_param_spec_enum ("scene", "Scene", "The surface that the fringes fall on",
          g_enum_register_static ("GstFringeSrcScene", scenes), CUV_SCENE_PEAKS,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.period),
      g_param_spec_double ("period", "Period", "Pixels from one fringe to the next, 2 or more", 0,
          CUV_MAX_SIDE, DEFAULT_PERIOD, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.angle),
      g_param_spec_double ("angle", "Angle",
          "Direction across the fringes, in degrees clockwise from the x axis", -180, 180, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.amplitude),
      g_param_spec_double ("amplitude", "Amplitude", "The phase at the surface's top, in radians",
          -1000, 1000, DEFAULT_AMPLITUDE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.noise),
      g_param_spec_double ("noise", "Noise", "The deviation of Gaussian noise, in 8-bit levels", 0,
          255, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.gamma),
      g_param_spec_double ("gamma", "Gamma",
          "The power to which a projector raises the levels, which adds harmonics", 0.1, 10, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstFringeSrc, scene.shading),
      g_param_spec_double ("shading", "Shading",
          "The part of the light that is lost far from the centre", 0, 1, 0,
          GST_CUDA_VISION_CONTROLLABLE));

  G_OBJECT_CLASS (klass)->constructed = constructed;
  src_class->start = start;
  src_class->stop = stop;
  src_class->fixate = fixate;
  src_class->set_caps = set_caps;
  src_class->is_seekable = is_seekable;
  src_class->do_seek = do_seek;
  GST_PUSH_SRC_CLASS (klass)->fill = fill;
  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &template);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Fringe source", "Source/Video",
      "Makes fringes for a projector, or a view of them on a known surface",
      GST_CUDA_VISION_AUTHOR);
}
