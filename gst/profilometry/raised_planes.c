#include "profilometry/raised_planes.h"

#include "common/support/errors.h"
#include "common/text/numbers.h"

#define MAX_HEIGHT 1e9

static gint
count_of (const GstCudaVisionKernel *heights)
{
  return heights->width * heights->height;
}

static gint
count_raised (const GstCudaVisionKernel *heights)
{
  gint raised = 0;

  for (gint i = 0; i < count_of (heights); i++)
    raised += heights->weights[i] != 0;
  return raised;
}

gpointer
gst_cuda_vision_parse_plane_names (const gchar *text, GError **error)
{
  g_autofree GstCudaVisionSeries *names = gst_cuda_vision_parse_series (text, error);

  if (names && names->number_at < 0 &&
      !GST_CUDA_VISION_REFUSE (error, "the name needs a placeholder, as in plane%%d.png"))
    return NULL;
  return g_steal_pointer (&names);
}

static gboolean
check_heights (const GstCudaVisionKernel *heights, GError **error)
{
  if (count_of (heights) > CUV_MAX_CALIBRATION_PLANES)
    return GST_CUDA_VISION_REFUSE (error, "there are %d heights, and the most is %d",
        count_of (heights), CUV_MAX_CALIBRATION_PLANES);
  for (gint i = 0; i < count_of (heights); i++) {
    const gdouble height = heights->weights[i];

    if (fabs (height) > MAX_HEIGHT)
      return GST_CUDA_VISION_REFUSE (error, "%g mm is out of range", height);
    for (gint other = 0; other < i; other++)
      if (heights->weights[other] == height)
        return GST_CUDA_VISION_REFUSE (error, "two planes are at %g mm", height);
  }
  return count_raised (heights) >= 2 ||
      GST_CUDA_VISION_REFUSE (error, "give at least two heights besides 0, such as \"2,20,50\"");
}

gpointer
gst_cuda_vision_parse_plane_heights (const gchar *text, GError **error)
{
  g_autofree GstCudaVisionKernel *heights = gst_cuda_vision_parse_numbers (text, error);

  return heights && check_heights (heights, error) ? g_steal_pointer (&heights) : NULL;
}

static gboolean
read_stills (GstCudaVisionRaisedPlanes *self, GError **error)
{
  const gint count = count_of (self->heights);
  g_autoptr (GPtrArray) stills = g_ptr_array_new_with_free_func (g_free);
  g_autofree gchar *next = gst_cuda_vision_series_path (self->location, count);

  for (gint i = 0; i < count; i++) {
    g_autofree gchar *path = gst_cuda_vision_series_path (self->location, i);
    gpointer still = gst_cuda_vision_read_still (path, error);

    if (!still) {
      g_prefix_error (error, "calibration-location: the %d heights need pictures 0 to %d, but ",
          count, count - 1);
      return FALSE;
    }
    g_ptr_array_add (stills, still);
  }
  if (g_file_test (next, G_FILE_TEST_EXISTS))
    return GST_CUDA_VISION_REFUSE (error,
        "calibration-heights: there are %d heights, but more pictures: \"%s\" has none", count,
        next);
  self->stills = g_steal_pointer (&stills);
  return TRUE;
}

gboolean
gst_cuda_vision_raised_planes_configure (
    GstCudaVisionRaisedPlanes *self, const GstVideoInfo *stream, GError **error)
{
  /* A start that failed is not followed by a stop. */
  if (!stream)
    gst_cuda_vision_raised_planes_clear (self);
  if (!self->location && !self->heights)
    return TRUE;
  if (!self->location)
    return GST_CUDA_VISION_REFUSE (error, "calibration-heights: they need a calibration-location");
  if (!self->heights)
    return GST_CUDA_VISION_REFUSE (error, "calibration-location: it needs calibration-heights");
  if (!self->stills && !read_stills (self, error))
    return FALSE;

  for (guint i = 0; stream && i < self->stills->len; i++) {
    g_autofree gchar *path = gst_cuda_vision_series_path (self->location, i);
    g_autofree gchar *name = g_strdup_printf ("calibration-location: \"%s\"", path);

    if (!gst_cuda_vision_check_still_size (name, self->stills->pdata[i], stream, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_cuda_vision_raised_planes_clear (GstCudaVisionRaisedPlanes *self)
{
  g_clear_pointer (&self->stills, g_ptr_array_unref);
  self->problem = self->warning = NULL;
  self->responses.valid = false;
  self->has_fitted = FALSE;
}

/* The cause comes before the file's name, in case that is cut off. */
static const gchar *
describe (const GstCudaVisionRaisedPlanes *self, CuvPlanesVerdict verdict)
{
  static const gchar *const causes[] = {
    [CUV_PLANES_EMPTY] = "has no fringes like the reference's",
    [CUV_PLANES_UNMOVED] = "shows the same fringes as the reference or a nearer plane",
    [CUV_PLANES_OFF] = "contradicts the reference or the nearer planes",
    [CUV_PLANES_NO_RIG] = "and the nearer planes contradict each other",
  };
  g_autofree gchar *path = gst_cuda_vision_series_path (self->location, verdict.plane);
  g_autofree gchar *text = g_strdup_printf (
      "calibration-location: the plane at %g mm %s%s (\"%s\")",
      self->heights->weights[verdict.plane], causes[verdict.fault],
      verdict.fault >= CUV_PLANES_OFF
          ? ". Check the heights and the roi, and that the lowest plane shifts the fringes by under "
            "half a period"
          : "",
      path);

  return g_intern_string (text);
}

static bool
measure_plane (GstCudaVisionRaisedPlanes *self, CuvRunner *runner, GstCudaVisionRefImage *reference,
    const GstVideoInfo *stream, const CuvSurface *surface, CuvMaps maps, guint number)
{
  const GstCudaVisionRecipe *recipe = &reference->recipe;
  const CuvSurface radians = { .min_modulation = surface->min_modulation, .unwrap = true };
  CuvSurvey survey;
  CuvPlane luma;

  if (!gst_cuda_vision_still_luma (runner, &self->still_cache, self->stills->pdata[number], stream,
          recipe->bit_depth, &luma))
    return false;
  luma = cuv_crop (luma, recipe->region);

  const bool ok = cuv_ftp_measure (runner, &reference->ftp, &radians, &luma,
      gst_cuda_vision_white (stream, recipe->bit_depth), maps, &survey);
  cuv_history_drop (&reference->ftp.previous);
  return ok;
}

static bool
fit (GstCudaVisionRaisedPlanes *self, CuvRunner *runner, GstCudaVisionRefImage *reference,
    const GstVideoInfo *stream, const CuvSurface *surface, CuvMaps maps, CuvResponse *to)
{
  const CuvRect region = reference->recipe.region;
  const gsize pixels = (gsize) region.width * region.height;
  g_autofree gfloat *phases = g_new (gfloat, pixels * self->stills->len);
  g_autofree CuvResponse *responses = g_new (CuvResponse, pixels);
  const CuvPlanes planes = { region.width, region.height, count_of (self->heights),
    self->heights->weights, phases };

  for (guint i = 0; i < self->stills->len; i++)
    if (!measure_plane (self, runner, reference, stream, surface, maps, i) ||
        !cuv_download (runner, phases + i * pixels, maps.heights, sizeof (gfloat) * pixels,
            "to fit the calibration planes"))
      return false;

  const CuvPlanesVerdict verdict = cuv_fit_planes (&planes, responses);
  self->problem = verdict.fault ? describe (self, verdict) : NULL;
  if (verdict.fault && !self->has_fitted)
    return cuv_fail (runner, "%s", self->problem);
  /* With all bits set, a float is NaN. */
  if (verdict.fault)
    return cuv_fill (runner, to, 0xff, sizeof *to * pixels);
  self->range = verdict.range;
  if (!self->has_fitted && count_raised (self->heights) < 3)
    self->warning =
        "calibration-heights: two planes cannot check each other, so a wrong one would go "
        "unnoticed. Take a third";
  self->has_fitted = TRUE;
  return cuv_upload (runner, to, responses, sizeof *to * pixels, "for a new calibration");
}

bool
gst_cuda_vision_raised_planes_update (GstCudaVisionRaisedPlanes *self, CuvRunner *runner,
    GstCudaVisionRefImage *reference, const GstVideoInfo *stream, CuvMaps maps, CuvSurface *surface)
{
  const CuvRect region = reference->recipe.region;
  const CuvKey key[] = { { &reference->ftp.references, sizeof reference->ftp.references },
    { &surface->min_modulation, sizeof surface->min_modulation } };

  surface->responses = NULL;
  if (!self->stills || !reference->ftp.has_reference)
    return true;

  CuvResponse *responses = CUV_CACHE_OPEN (
      runner, &self->responses, sizeof *responses * region.width * region.height, key);
  if (responses && !self->responses.valid)
    self->responses.valid = fit (self, runner, reference, stream, surface, maps, responses);
  surface->responses = responses;
  surface->range = self->range;
  return responses && self->responses.valid;
}
