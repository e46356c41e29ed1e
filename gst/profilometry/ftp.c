/* cudaftp: Fourier transform profilometry. One picture of fringes goes in, one height map comes
 * out.
 *
 *   gst-launch-1.0 fringesrc num-buffers=30 ! cudaftp height-location=h%05d.npy ! fakesink
 */
#include "common/base/arrays.h"
#include "profilometry/files.h"
#include "profilometry/ftp_parts.h"

#define MIN_PERIOD 2

GST_CUDA_VISION_DEFINE_ELEMENT (cudaftp, GstCudaFtp, gst_cuda_ftp, GST_TYPE_CUDA_VISION_FILTER)

static const gchar *
format_of (CuvViewKind output)
{
  if (output == CUV_VIEW_COLOR || output == CUV_VIEW_RELIEF || output == CUV_VIEW_OVERVIEW)
    return "RGBA";
  return output == CUV_VIEW_HEIGHT || output == CUV_VIEW_REFERENCE ? "GRAY16_LE" : "GRAY8";
}

static void
widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  CuvViewKind output;

  g_object_get (filter, "output", &output, NULL);
  g_autoptr (GstStructure) made =
      gst_structure_new ("video/x-raw", "format", G_TYPE_STRING, format_of (output), NULL);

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
  self->fringes.linearize = self->planes.location != NULL;
  if (self->planes.location && self->fringes.ideal)
    return GST_CUDA_VISION_REFUSE (error,
        "ideal-reference: calibration-location needs an image of the plane as the reference");
  if (self->planes.location && self->pixel_size == 0 && self->height_location &&
      g_str_has_suffix (self->height_location->text, ".ply"))
    return GST_CUDA_VISION_REFUSE (
        error, "height-location: with calibration-location, a point cloud needs pixel-size");
  if (!gst_cuda_vision_raised_planes_configure (
          &self->planes, filter->negotiated ? &filter->in_info : NULL, error) ||
      (filter->negotiated && !configure_for_stream (self, error)))
    return FALSE;

  if (self->claimed != self->height_location)
    gst_cuda_vision_series_release (&self->claim);
  self->claimed = self->height_location;
  return TRUE;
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
  gst_cuda_vision_raised_planes_clear (&GST_CUDA_FTP (filter)->planes);
  GST_CUDA_FTP (filter)->last_problem = NULL;
  gst_cuda_vision_series_release (&GST_CUDA_FTP (filter)->claim);
}

static const gchar *
find_problem (const GstCudaFtp *self)
{
  if (self->survey.all.count)
    return NULL;
  if (!self->reference.ftp.has_reference)
    return self->reference.problem;
  if (self->planes.problem)
    return self->planes.problem;
  return self->surface.min_confidence > 0
      ? "the frame has no fringes like the reference's, or none above min-confidence"
      : "the frame has no fringes like the reference's, or they are too faint";
}

static bool
find_heights (GstCudaFtp *self, CuvRunner *runner, const CuvImage *src, CuvMaps maps)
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
  if (!maps.heights || !maps.confidence ||
      !gst_cuda_vision_filter_luma (filter, runner, &frame, &luma) ||
      !gst_cuda_vision_ref_image_update (&self->reference, runner, stream, &luma) ||
      !gst_cuda_vision_raised_planes_update (
          &self->planes, runner, &self->reference, stream, maps, &self->surface))
    return false;

  luma = cuv_crop (luma, region);
  if (!cuv_ftp_measure (runner, ftp, &self->surface, &luma,
          gst_cuda_vision_white (stream, filter->bit_depth), maps, &self->survey))
    return false;

  const gboolean metric = self->planes.location || cuv_is_metric (&self->surface);
  self->problem = find_problem (self);
  if (self->metric != metric)
    self->found_scale = (CuvScale){ 0 };
  self->metric = metric;
  /* Programs read heights back from that output, so it must hold them all. */
  cuv_follow_heights (
      &self->found_scale, &self->surface, &self->survey, self->output != CUV_VIEW_HEIGHT);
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
  return ftp->has_reference ? 1 / hypot (ftp->tuning.carrier.x, ftp->tuning.carrier.y) : NAN;
}

static gdouble
pixel_size_of (const GstCudaFtp *self)
{
  if (self->pixel_size > 0)
    return self->pixel_size;
  return self->metric ? self->surface.plane_period / period_of (&self->reference.ftp) : 1;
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
    .pixel_size = pixel_size_of (self),
    .distance = self->metric && self->surface.distance > 0 ? self->surface.distance : INFINITY,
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
  const CuvHeights *summary = &self->survey.all;
  CuvMaps maps;

  maps.heights = gst_cuda_vision_filter_add_array (filter, result, "height-map", map_size (filter));
  maps.confidence =
      gst_cuda_vision_filter_add_array (filter, result, "confidence-map", map_size (filter));
  if (!find_heights (self, runner, src, maps))
    return false;

  const CuvScale scale = scale_of (self);
  /* clang-format off */
  gst_structure_set (result,
      "unit", G_TYPE_STRING, self->metric ? "mm" : "rad",
      "period", G_TYPE_DOUBLE, period_of (ftp),
      "angle", G_TYPE_DOUBLE,
          ftp->has_reference ? atan2 (ftp->tuning.carrier.y, ftp->tuning.carrier.x) * 180 / G_PI : NAN,
      "gamma", G_TYPE_DOUBLE, ftp->tuning.exponent > 0 ? 1.0 / ftp->tuning.exponent : NAN,
      "reference-frames", G_TYPE_INT, self->reference.averaged,
      "valid-fraction", G_TYPE_DOUBLE, (gdouble) summary->count / (region.width * region.height),
      "height-min", G_TYPE_DOUBLE, summary->count ? summary->min : NAN,
      "height-max", G_TYPE_DOUBLE, summary->count ? summary->max : NAN,
      "height-mean", G_TYPE_DOUBLE, summary->count ? cuv_sum_value (summary->sum) / summary->count : NAN,
      "output-min", G_TYPE_DOUBLE, scale.low != scale.high ? scale.low : NAN,
      "output-max", G_TYPE_DOUBLE, scale.low != scale.high ? scale.high : NAN, NULL);
  /* clang-format on */
  gst_cuda_vision_set_array_rect (result, region);
  if (self->problem)
    gst_structure_set (result, "problem", G_TYPE_STRING, self->problem, NULL);
  return !self->height_location || save (self, runner, maps.heights, result);
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaFtp *self = GST_CUDA_FTP (filter);
  CuvViewing viewing = { .kind = self->output };

  /* A frame that the interval skips still needs its picture. */
  if (!filter->measured) {
    float *maps = cuv_reserve (runner, &self->maps, 2 * map_size (filter));

    if (!maps ||
        !find_heights (
            self, runner, src, (CuvMaps){ maps, maps + map_size (filter) / sizeof *maps }))
      return false;
  }
  viewing.scale = scale_of (self);
  gst_cuda_vision_ref_image_show (&self->reference, &viewing);
  return cuv_ftp_view (runner, &self->reference.ftp, &viewing, &dst->plane[0]);
}

/* Warns when a problem begins, not for every frame that has it. */
static void
annotate (GstCudaVisionFilter *filter, GstBuffer *output)
{
  GstCudaFtp *self = GST_CUDA_FTP (filter);

  if (self->reference.refusal)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", self->reference.refusal), (NULL));
  if (self->planes.warning)
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS, ("%s", self->planes.warning), (NULL));
  if (self->problem && g_strcmp0 (self->problem, self->last_problem) != 0)
    GST_ELEMENT_WARNING (self, STREAM, FAILED, ("No height is valid: %s", self->problem), (NULL));
  self->reference.refusal = self->planes.warning = NULL;
  self->last_problem = self->problem;
}

static void
capture_reference (GstCudaFtp *self)
{
  g_atomic_int_set (&self->reference.capture, TRUE);
}

static void
finalize (GObject *object)
{
  gst_cuda_vision_raised_planes_clear (&GST_CUDA_FTP (object)->planes);
  G_OBJECT_CLASS (gst_cuda_ftp_parent_class)->finalize (object);
}

static void
gst_cuda_ftp_init (GstCudaFtp *self)
{
}

static void
gst_cuda_ftp_class_init (GstCudaFtpClass *klass)
{
  gst_cuda_ftp_install_properties (klass);
  g_signal_new_class_handler ("capture-reference", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (capture_reference), NULL, NULL, NULL,
      G_TYPE_NONE, 0);

  G_OBJECT_CLASS (klass)->finalize = finalize;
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
