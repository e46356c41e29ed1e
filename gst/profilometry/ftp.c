/* cudaftp: Fourier transform profilometry. One picture of fringes goes in, one height map comes
 * out.
 *
 *   gst-launch-1.0 fringesrc num-buffers=30 ! cudaftp height-location=h%05d.npy ! fakesink
 */
#include "common/base/arrays.h"
#include "common/base/filter.h"
#include "ftp/view.h"
#include "profilometry/files.h"
#include "profilometry/reference_image.h"

#define DEFAULT_BANDWIDTH 0.9
#define DEFAULT_MIN_MODULATION 0.25
#define MIN_PERIOD 2
#define MAX_LENGTH 1e9

G_DECLARE_FINAL_TYPE (GstCudaFtp, gst_cuda_ftp, GST, CUDA_FTP, GstCudaVisionFilter)

struct _GstCudaFtp {
  GstCudaVisionFilter parent;
  const GstCudaVisionStill *reference_file;
  CuvFringes fringes;
  CuvSurface surface;
  const GstCudaVisionLists *point;
  CuvViewKind output;
  CuvScale fixed_scale;
  const GstCudaVisionSeries *height_location;

  GstCudaVisionRefImage reference;
  CuvScale found_scale;
  gboolean metric; /* found_scale is in mm. */
  const gchar *problem, *last_problem; /* Why no pixel is valid. */
  CuvBuffer heights; /* Of a frame that has no result to hold them. */
  CuvBuffer host_heights; /* On their way to a file. */
  GstCudaVisionSeriesClaim claim;
};

GST_CUDA_VISION_DEFINE_ELEMENT (cudaftp, GstCudaFtp, gst_cuda_ftp, GST_TYPE_CUDA_VISION_FILTER)

static void
widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  CuvViewKind output;

  g_object_get (filter, "output", &output, NULL);
  g_autoptr (GstStructure) made = gst_structure_new ("video/x-raw", "format", G_TYPE_STRING,
      output == CUV_VIEW_COLOR        ? "RGBA"
          : output == CUV_VIEW_HEIGHT ? "GRAY16_LE"
                                      : "GRAY8",
      NULL);

  for (guint i = gst_caps_get_size (caps); i-- > 0;) {
    GstStructure *structure = gst_caps_get_structure (caps, i);
    const gboolean takes_output = gst_structure_can_intersect (structure, made);

    gst_structure_remove_fields (structure, "format", "colorimetry", "chroma-site", NULL);
    if (direction == GST_PAD_SINK)
      gst_structure_set_value (structure, "format", gst_structure_get_value (made, "format"));
    else if (!takes_output)
      gst_caps_remove_structure (caps, i);
  }
}

static gboolean
configure_for_stream (GstCudaFtp *self, GError **error)
{
  const GstCudaVisionFilter *filter = &self->parent;
  const GstVideoInfo *stream = &filter->in_info;
  const GstCudaVisionStill *file = self->reference_file;
  const CuvRect region = filter->region;
  const gint *point = self->surface.zero_order == CUV_ZERO_POINT
      ? self->point->storage
      : (const gint[]){ region.x, region.y };
  const gint x = point[0] - region.x, y = point[1] - region.y;
  const GstCudaVisionRecipe recipe = { self->fringes, region, filter->bit_depth };

  if (!gst_cuda_vision_check_reference_size (file, stream, error))
    return FALSE;
  if (x < 0 || x >= region.width || y < 0 || y >= region.height)
    return GST_CUDA_VISION_REFUSE (error,
        "zero-order-point: %d,%d is outside the %dx%d pixels that are measured", point[0], point[1],
        region.width, region.height);
  if (!gst_cuda_vision_ref_image_check_file (&self->reference, &recipe, file, stream, error))
    return FALSE;

  self->surface.point_x = x;
  self->surface.point_y = y;
  gst_cuda_vision_ref_image_configure (&self->reference, &recipe, file, stream);
  return TRUE;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaFtp *self = GST_CUDA_FTP (filter);

  if (self->fringes.period != 0 && self->fringes.period < MIN_PERIOD)
    return GST_CUDA_VISION_REFUSE (error,
        "period: %g is under %d pixels, the smallest period that can be sampled",
        self->fringes.period, MIN_PERIOD);
  if (self->surface.zero_order == CUV_ZERO_POINT && !self->point)
    return GST_CUDA_VISION_REFUSE (error, "zero-order: point needs a zero-order-point");
  return !filter->negotiated || configure_for_stream (self, error);
}

static void
reset (GstCudaVisionFilter *filter)
{
  GST_CUDA_FTP (filter)->found_scale = (CuvScale){ 0 };
}

static void
stop (GstCudaVisionFilter *filter)
{
  gst_cuda_vision_ref_image_clear (&GST_CUDA_FTP (filter)->reference);
  GST_CUDA_FTP (filter)->last_problem = NULL;
  gst_cuda_vision_series_release (&GST_CUDA_FTP (filter)->claim);
}

static bool
find_heights (
    GstCudaFtp *self, CuvRunner *runner, const CuvImage *src, float *heights, CuvHeights *summary)
{
  GstCudaVisionFilter *filter = &self->parent;
  const GstVideoInfo *stream = &filter->in_info;
  const CuvRect region = filter->region;
  CuvFtpState *ftp = &self->reference.ftp;
  CuvImage frame = *src;
  CuvPlane luma;

  /* A reference is kept whole. No plane that luma comes from is subsampled. */
  for (gint i = 0; i < (GST_VIDEO_INFO_IS_RGB (stream) ? frame.n_planes : 1); i++)
    frame.plane[i] =
        cuv_crop (frame.plane[i], (CuvRect){ -region.x, -region.y, stream->width, stream->height });
  if (!heights || !gst_cuda_vision_filter_luma (filter, runner, &frame, &luma) ||
      !gst_cuda_vision_ref_image_update (&self->reference, runner, stream, &luma))
    return false;

  luma = cuv_crop (luma, region);
  if (!cuv_ftp_measure (runner, ftp, &self->surface, &luma,
          gst_cuda_vision_white (stream, filter->bit_depth), heights, summary))
    return false;

  self->problem = summary->count ? NULL
      : ftp->has_reference ? "the frame has no fringes like the reference's, or they are too faint"
                           : self->reference.problem;
  if (self->metric != cuv_is_metric (&self->surface))
    self->found_scale = (CuvScale){ 0 };
  self->metric = cuv_is_metric (&self->surface);
  cuv_follow_heights (&self->found_scale, &self->surface, summary);
  return true;
}

static CuvScale
scale_of (const GstCudaFtp *self)
{
  return self->fixed_scale.low != self->fixed_scale.high ? self->fixed_scale : self->found_scale;
}

static gsize
map_size (const GstCudaVisionFilter *filter)
{
  return sizeof (float) * filter->region.width * filter->region.height;
}

static gdouble
period_of (const CuvFtpState *ftp)
{
  return ftp->has_reference ? 1 / hypot (ftp->carrier.x, ftp->carrier.y) : NAN;
}

static bool
save (GstCudaFtp *self, CuvRunner *runner, const float *heights, const GstStructure *result)
{
  const GstCudaVisionFilter *filter = &self->parent;
  float *copy = cuv_reserve_host (runner, &self->host_heights, map_size (filter));
  const GstCudaVisionHeightMap map = {
    .heights = copy,
    .region = filter->region,
    .axis_x = (filter->in_info.width - 1) / 2.0,
    .axis_y = (filter->in_info.height - 1) / 2.0,
    .pixel_size = self->metric ? self->surface.plane_period / period_of (&self->reference.ftp) : 1,
    .distance = self->metric ? self->surface.distance : INFINITY,
  };
  g_autoptr (GError) error = NULL;
  guint64 frame = 0;

  gst_structure_get_uint64 (result, "frame", &frame);
  return copy && cuv_download (runner, copy, heights, map_size (filter), "for height-location") &&
      (gst_cuda_vision_write_map (self->height_location, &self->claim, frame, &map, &error) ||
          cuv_fail (runner, "height-location: %s", error->message));
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaFtp *self = GST_CUDA_FTP (filter);
  const CuvFtpState *ftp = &self->reference.ftp;
  const CuvRect region = filter->region;
  float *heights =
      gst_cuda_vision_filter_add_array (filter, result, "height-map", map_size (filter));
  CuvHeights summary;

  if (!find_heights (self, runner, src, heights, &summary))
    return false;

  const CuvScale scale = scale_of (self);
  /* clang-format off */
  gst_structure_set (result,
      "unit", G_TYPE_STRING, self->metric ? "mm" : "rad",
      "period", G_TYPE_DOUBLE, period_of (ftp),
      "angle", G_TYPE_DOUBLE,
          ftp->has_reference ? atan2 (ftp->carrier.y, ftp->carrier.x) * 180 / G_PI : NAN,
      "valid-fraction", G_TYPE_DOUBLE, (gdouble) summary.count / (region.width * region.height),
      "height-min", G_TYPE_DOUBLE, summary.count ? summary.min : NAN,
      "height-max", G_TYPE_DOUBLE, summary.count ? summary.max : NAN,
      "height-mean", G_TYPE_DOUBLE, summary.count ? summary.sum / summary.count : NAN,
      "output-min", G_TYPE_DOUBLE, scale.low != scale.high ? scale.low : NAN,
      "output-max", G_TYPE_DOUBLE, scale.low != scale.high ? scale.high : NAN, NULL);
  /* clang-format on */
  gst_cuda_vision_set_array_rect (result, region);
  if (self->problem)
    gst_structure_set (result, "problem", G_TYPE_STRING, self->problem, NULL);
  return !self->height_location || save (self, runner, heights, result);
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaFtp *self = GST_CUDA_FTP (filter);
  CuvHeights summary;

  /* A frame that the interval skips still needs its picture. */
  return (filter->measured ||
             find_heights (self, runner, src,
                 cuv_reserve (runner, &self->heights, map_size (filter)), &summary)) &&
      cuv_ftp_view (runner, &self->reference.ftp, self->output, scale_of (self), &dst->plane[0]);
}

/* Warns when a problem begins, not for every frame that has it. */
static void
annotate (GstCudaVisionFilter *filter, GstBuffer *output)
{
  GstCudaFtp *self = GST_CUDA_FTP (filter);

  if (self->reference.refusal)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", self->reference.refusal), (NULL));
  if (self->problem && g_strcmp0 (self->problem, self->last_problem) != 0)
    GST_ELEMENT_WARNING (self, STREAM, FAILED, ("No height is valid: %s", self->problem), (NULL));
  self->reference.refusal = NULL;
  self->last_problem = self->problem;
}

static void
capture_reference (GstCudaFtp *self)
{
  g_atomic_int_set (&self->reference.capture, TRUE);
}

static void
gst_cuda_ftp_init (GstCudaFtp *self)
{
}

static void
install_number (gpointer klass, gsize offset, const gchar *name, const gchar *nick,
    const gchar *blurb, gdouble min, gdouble max, gdouble initial)
{
  gst_cuda_vision_install (klass, offset,
      g_param_spec_double (name, nick, blurb, min, max, initial, GST_CUDA_VISION_CONTROLLABLE));
}

static void
install_phase_properties (gpointer klass)
{
  static const GEnumValue zero_orders[] = {
    { CUV_ZERO_COMMONEST, "The one that most pixels have, for objects on a background",
        "commonest" },
    { CUV_ZERO_MEAN, "The one that puts the mean nearest zero, for waves", "mean" },
    { CUV_ZERO_POINT, "The one at zero-order-point", "point" },
    { CUV_ZERO_PREVIOUS, "The one that continues the last frame", "previous" },
    { 0 },
  };

  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, reference_file),
      gst_cuda_vision_read_still,
      g_param_spec_string ("reference-file", "Reference file",
          "An image of the fringes on the flat plane (default: the first frame that has fringes)",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, fringes.ideal),
      g_param_spec_boolean ("ideal-reference", "Ideal reference",
          "Compare with perfectly straight and even fringes instead of an image", FALSE,
          GST_CUDA_VISION_CONTROLLABLE));
  install_number (klass, offsetof (GstCudaFtp, fringes.period), "period", "Period",
      "Pixels from one fringe to the next (0: find it and the angle in the reference)", 0,
      CUV_MAX_SIDE, 0);
  install_number (klass, offsetof (GstCudaFtp, fringes.angle), "angle", "Angle",
      "Direction across the fringes, in degrees clockwise from the x axis", -180, 180, 0);
  install_number (klass, offsetof (GstCudaFtp, fringes.bandwidth), "bandwidth", "Bandwidth",
      "Filter radius divided by the fringe frequency: lower is smoother", 0.05, 1,
      DEFAULT_BANDWIDTH);
  install_number (klass, offsetof (GstCudaFtp, surface.min_modulation), "min-modulation",
      "Minimum modulation",
      "Pixels with less than this fraction of the fringes' RMS amplitude are invalid", 0, 1,
      DEFAULT_MIN_MODULATION);
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, surface.unwrap),
      g_param_spec_boolean (
          "unwrap", "Unwrap", "Whether to unwrap the phase", TRUE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, surface.zero_order),
      g_param_spec_enum ("zero-order", "Zero order", "Which fringe order is zero",
          g_enum_register_static ("GstCudaFtpZeroOrder", zero_orders), CUV_ZERO_COMMONEST,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, point), gst_cuda_vision_parse_point,
      g_param_spec_string ("zero-order-point", "Zero order point",
          "\"x,y\" of a pixel that stays near the reference plane", NULL, GST_CUDA_VISION_LIVE));
}

static void
install_height_properties (gpointer klass)
{
  static const GEnumValue outputs[] = {
    { CUV_VIEW_COLOR, "Heights in colour, invalid pixels black (RGBA)", "color" },
    { CUV_VIEW_HEIGHT, "Heights from 1 to 65535, invalid pixels 0 (GRAY16_LE)", "height" },
    { CUV_VIEW_PHASE, "The wrapped phase (GRAY8)", "phase" },
    { CUV_VIEW_AMPLITUDE, "The fringes' amplitude (GRAY8)", "amplitude" },
    { CUV_VIEW_SPECTRUM, "The log spectrum, with the pass band marked (GRAY8)", "spectrum" },
    { 0 },
  };

  install_number (klass, offsetof (GstCudaFtp, surface.distance), "distance", "Distance",
      "From the camera to the reference plane, in mm (0: heights are radians)", 0, MAX_LENGTH, 0);
  install_number (klass, offsetof (GstCudaFtp, surface.baseline), "baseline", "Baseline",
      "From the camera to the projector in the direction of angle, in mm (0: heights are radians)",
      -MAX_LENGTH, MAX_LENGTH, 0);
  install_number (klass, offsetof (GstCudaFtp, surface.plane_period), "plane-period",
      "Plane period", "The fringes' period on the reference plane, in mm (0: heights are radians)",
      0, MAX_LENGTH, 0);
  gst_cuda_vision_install (klass, offsetof (GstCudaFtp, output),
      g_param_spec_enum ("output", "Output", "What the image shows",
          g_enum_register_static ("GstCudaFtpOutput", outputs), CUV_VIEW_COLOR,
          GST_CUDA_VISION_FIXED));
  install_number (klass, offsetof (GstCudaFtp, fixed_scale.low), "output-min", "Output minimum",
      "The height at the low end of the image's scale", -MAX_LENGTH, MAX_LENGTH, 0);
  install_number (klass, offsetof (GstCudaFtp, fixed_scale.high), "output-max", "Output maximum",
      "The height at the high end of the image's scale (equal to output-min: both follow the data)",
      -MAX_LENGTH, MAX_LENGTH, 0);
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaFtp, height_location),
      gst_cuda_vision_parse_map_name,
      g_param_spec_string ("height-location", "Height location",
          "The .npy or .ply file for each height map, such as h%05d.npy", NULL,
          GST_CUDA_VISION_FIXED));
}

static void
gst_cuda_ftp_class_init (GstCudaFtpClass *klass)
{
  install_phase_properties (klass);
  install_height_properties (klass);
  g_signal_new_class_handler ("capture-reference", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (capture_reference), NULL, NULL, NULL,
      G_TYPE_NONE, 0);

  klass->parent_class.widen_caps = widen_caps;
  klass->parent_class.configure = configure;
  klass->parent_class.reset = reset;
  klass->parent_class.stop = stop;
  klass->parent_class.measure = measure;
  klass->parent_class.process = process;
  klass->parent_class.annotate = annotate;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, "RGBA, " GST_CUDA_VISION_GRAY);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "CUDA Fourier transform profilometry", "Filter/Analyzer/Video/Hardware",
      "Measures a surface's height from one image of projected fringes", GST_CUDA_VISION_AUTHOR);
}
