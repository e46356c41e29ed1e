/* cudaalign: finds how a frame has moved, and moves it back.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=10 horizontal-speed=2 ! cudaalign ! fakesink
 */
#include "copy/copy.h"
#include "geometry/align_reference.h"
#include "geometry/warping.h"

#define DEFAULT_MAX_SHIFT 0.25
#define DEFAULT_MAX_ANGLE 15
#define DEFAULT_MAX_SCALE 1.15
#define DEFAULT_MIN_SCORE 0.5
#define DEFAULT_SMOOTHING 0.9
#define DEGREE (G_PI / 180)

typedef enum {
  MODE_REFERENCE,
  MODE_STABILIZE,
} Mode;

G_DECLARE_FINAL_TYPE (GstCudaAlign, gst_cuda_align, GST, CUDA_ALIGN, GstCudaVisionFilter)

struct _GstCudaAlign {
  GstCudaVisionFilter parent;
  Mode mode;
  GstCudaAlignReference reference;
  CuvAlign params;
  gdouble max_angle, min_score, smoothing, zoom;
  gboolean match_brightness, apply;
  CuvWarp warp;

  CuvPath path;
  /* Of the last frame. */
  CuvAlignment found;
  gboolean aligned;
  CuvPose shown; /* Where the output lies in the frame. */
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudaalign, GstCudaAlign, gst_cuda_align, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaAlign *self = GST_CUDA_ALIGN (filter);
  const GstVideoInfo *info = &filter->in_info;
  const CuvRect region = filter->region;

  filter->passthrough = !self->apply;
  if (filter->negotiated) {
    self->params.canvas = (CuvCanvas){ info->width, info->height,
      CLAMP ((gdouble) info->par_n / info->par_d, 0.25, 4) };
    self->params.depth = filter->depth;
    self->params.region = region;
    self->params.max_angle = self->max_angle * DEGREE;
    self->warp.border = CUV_BORDER_REPLICATE;
    gst_cuda_vision_warp_set_format (&self->warp, info, filter->bit_depth, NULL);
    if (!cuv_align_is_possible (&self->params))
      return GST_CUDA_VISION_REFUSE (error,
          "max-shift: the search for %dx%d pixels in a %dx%d frame is too large; lower max-shift or "
          "max-angle",
          region.width, region.height, info->width, info->height);
  }
  return gst_cuda_align_reference_configure (
      &self->reference, filter, self->mode == MODE_REFERENCE, error);
}

static void
stop (GstCudaVisionFilter *filter)
{
  gst_cuda_align_reference_stop (&GST_CUDA_ALIGN (filter)->reference);
}

static void
capture_reference (GstCudaAlign *self)
{
  GST_OBJECT_LOCK (self);
  self->reference.capture_asked = TRUE;
  GST_OBJECT_UNLOCK (self);
}

static bool
estimate (GstCudaAlign *self, CuvRunner *runner, const CuvImage *src)
{
  GstCudaVisionFilter *filter = &self->parent;
  CuvAlignment *found = &self->found;
  gboolean follows = FALSE;

  if (!(self->mode == MODE_STABILIZE ? gst_cuda_align_to_last_frame (&self->reference, filter,
                                           runner, &self->params, src, found, &follows)
                                     : gst_cuda_align_to_reference (&self->reference, filter,
                                           runner, &self->params, src, found)))
    return false;

  self->aligned = found->score >= self->min_score && found->score > 0;
  if (!self->aligned)
    *found = (CuvAlignment){ CUV_UNMOVED, found->score, .gain = 1 };
  if (!self->aligned || !follows)
    self->path = CUV_NEW_PATH;
  self->shown = self->mode == MODE_STABILIZE
      ? cuv_steady (&self->path, found->pose, self->smoothing, &self->params.canvas)
      : found->pose;
  self->shown.scale /= self->zoom;
  cuv_pose_matrix (self->shown, &self->params.canvas, self->warp.to_source);
  return true;
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaAlign *self = GST_CUDA_ALIGN (filter);
  const CuvAlignment *found = &self->found;

  if (!estimate (self, runner, src))
    return false;
  /* clang-format off */
  gst_structure_set (result,
      "aligned", G_TYPE_BOOLEAN, self->aligned,
      "ambiguous", G_TYPE_BOOLEAN, (gboolean) found->ambiguous,
      "score", G_TYPE_DOUBLE, found->score,
      "coverage", G_TYPE_DOUBLE, cuv_pose_coverage (self->shown, &self->params.canvas),
      "x", G_TYPE_DOUBLE, found->pose.x,
      "y", G_TYPE_DOUBLE, found->pose.y,
      "angle", G_TYPE_DOUBLE, found->pose.angle / DEGREE,
      "scale", G_TYPE_DOUBLE, found->pose.scale,
      "gain", G_TYPE_DOUBLE, found->gain,
      "offset", G_TYPE_DOUBLE, found->offset, NULL);
  /* clang-format on */
  return true;
}

/* Chroma follows the gain, so that colours keep their saturation. */
static void
set_brightness (GstCudaAlign *self)
{
  const gdouble gain = self->found.gain, neutral = 1 << (self->parent.depth - 1);
  const gboolean yuv = GST_VIDEO_INFO_IS_YUV (&self->parent.in_info);

  self->warp.gain = (float) gain;
  for (gint i = 0; i < CUV_MAX_PLANES; i++)
    self->warp.offset[i] = (float) (yuv && i > 0 ? neutral * (1 - gain) : self->found.offset);
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaAlign *self = GST_CUDA_ALIGN (filter);

  if (!filter->measured && !estimate (self, runner, src))
    return false;
  if (!self->aligned && self->zoom == 1)
    return CUV_RUN (cuv_copy, runner, src, dst);

  self->warp.backdrop = self->zoom == 1 ? self->reference.planes : (CuvImage){ 0 };
  self->warp.relights = self->match_brightness && self->mode == MODE_REFERENCE;
  set_brightness (self);
  return CUV_RUN (cuv_warp, runner, &self->warp, src, dst);
}

static gboolean
move_box (GstCudaVisionFilter *filter, CuvRect *box)
{
  const gint width = filter->in_info.width, height = filter->in_info.height;

  return gst_cuda_vision_cut_box (box, (CuvRect){ 0, 0, width, height }) &&
      cuv_warp_box (&GST_CUDA_ALIGN (filter)->warp, width, height, box);
}

static void
gst_cuda_align_init (GstCudaAlign *self)
{
}

static void
install_search (GstCudaAlignClass *klass)
{
  static const GEnumValue models[] = {
    { CUV_ALIGN_TRANSLATION, "A shift", "translation" },
    { CUV_ALIGN_RIGID, "A shift and a rotation", "rigid" },
    { CUV_ALIGN_SIMILARITY, "A shift, a rotation and a change of scale", "similarity" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, params.model),
      g_param_spec_enum ("model", "Model", "How the picture can move",
          g_enum_register_static ("GstCudaAlignModel", models), CUV_ALIGN_RIGID,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, params.max_shift),
      g_param_spec_double ("max-shift", "Maximum shift",
          "How far to search, as a share of the frame's width and height", 0, 1, DEFAULT_MAX_SHIFT,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, max_angle),
      g_param_spec_double ("max-angle", "Maximum angle", "How far to search, in degrees either way",
          0, 180, DEFAULT_MAX_ANGLE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, params.max_scale),
      g_param_spec_double ("max-scale", "Maximum scale",
          "With model=similarity: how far to search, as a factor either way", 1, 2,
          DEFAULT_MAX_SCALE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, min_score),
      g_param_spec_double ("min-score", "Minimum score",
          "Below this correlation a frame is not aligned, and passes unmoved", 0, 1,
          DEFAULT_MIN_SCORE, GST_CUDA_VISION_CONTROLLABLE));
}

static void
install_output (GstCudaAlignClass *klass)
{
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, apply),
      g_param_spec_boolean ("apply", "Apply", "Move the frame back. Otherwise only measure", TRUE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, match_brightness),
      g_param_spec_boolean ("match-brightness", "Match brightness",
          "Also give the frame the reference's gain and offset", FALSE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, smoothing),
      g_param_spec_double ("smoothing", "Smoothing",
          "With mode=stabilize: how slowly the picture follows the camera (0: at once; 1: not at all)",
          0, 1, DEFAULT_SMOOTHING, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, zoom),
      g_param_spec_double ("zoom", "Zoom",
          "Enlarges the output, to hide a steadied picture's edges", 1, 4, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, warp.method),
      g_param_spec_enum ("method", "Method", "How to interpolate between pixels",
          gst_cuda_vision_warp_method_get_type (), CUV_WARP_LINEAR, GST_CUDA_VISION_CONTROLLABLE));
}

static void
gst_cuda_align_class_init (GstCudaAlignClass *klass)
{
  static const GEnumValue modes[] = {
    { MODE_REFERENCE, "Move each frame onto a reference", "reference" },
    { MODE_STABILIZE, "Remove shake, and follow a pan", "stabilize" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaAlign, mode),
      g_param_spec_enum ("mode", "Mode", "What to align a frame with",
          g_enum_register_static ("GstCudaAlignMode", modes), MODE_REFERENCE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaAlign, reference.file),
      gst_cuda_vision_read_still,
      g_param_spec_string ("reference-file", "Reference file",
          "Image file of the reference, in place of the first frame", NULL, GST_CUDA_VISION_LIVE));
  install_search (klass);
  install_output (klass);
  /* Takes the next frame as the reference. */
  g_signal_new_class_handler ("capture-reference", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (capture_reference), NULL, NULL, NULL,
      G_TYPE_NONE, 0);

  klass->parent_class.uncut = TRUE;
  klass->parent_class.any_layout = TRUE;
  klass->parent_class.move_box = move_box;
  klass->parent_class.configure = configure;
  klass->parent_class.stop = stop;
  klass->parent_class.measure = measure;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA alignment",
      "Filter/Effect/Analyzer/Video/Hardware",
      "Moves each frame onto a reference, or steadies a shaking camera", GST_CUDA_VISION_AUTHOR);
}
