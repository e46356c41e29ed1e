/* cudalevels: dark and flat frames, gains, a window of levels, gamma and false colour.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudalevels low=30 high=200 gamma=1.5 ! fakesink
 */
#include "common/text/numbers.h"
#include "filters/levels_caps.h"
#include "filters/levels_files.h"
#include "levels/colormap.h"
#include "levels/palettes.h"

#define RANGES_OWN (-1)
#define LAST_INDEX 255

G_DECLARE_FINAL_TYPE (GstCudaLevels, gst_cuda_levels, GST, CUDA_LEVELS, GstCudaVisionFilter)

struct _GstCudaLevels {
  GstCudaVisionFilter parent;
  GstCudaLevelsFiles files;
  const GstCudaVisionTriple *gains;
  gdouble low, high, gamma;
  CuvColors colors;

  gboolean asked_for_colors; /* At the last configure step. */
  CuvLevels levels;
  CuvColormap colormap;
  CuvLevelsState levels_state;
  CuvColormapState colormap_state;
  CuvBuffer indices;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudalevels, GstCudaLevels, gst_cuda_levels, GST_TYPE_CUDA_VISION_FILTER)

static void
widen_caps (GstCudaVisionFilter *filter, GstPadDirection direction, GstCaps *caps)
{
  CuvColors colors;

  g_object_get (filter, "colormap", &colors, NULL);
  if (colors != CUV_COLORS_NONE)
    gst_cuda_levels_widen_caps (direction, caps);
}

static GstCaps *
choose_output (GstCudaVisionFilter *filter, const GstVideoInfo *in, GstCaps *candidates)
{
  return GST_CUDA_LEVELS (filter)->colors != CUV_COLORS_NONE
      ? gst_cuda_levels_choose_output (in, candidates)
      : gst_caps_ref (candidates);
}

/* Turning the colour map on or off while playing needs other caps. */
static gboolean
follow_colors (GstCudaLevels *self, GError **error)
{
  GstCudaVisionFilter *filter = &self->parent;
  const gboolean wanted = self->colors != CUV_COLORS_NONE;

  if (filter->negotiated && wanted != self->asked_for_colors) {
    g_autoptr (GstCaps) allowed = gst_cuda_vision_filter_allowed_output (filter);

    if (gst_caps_is_empty (allowed))
      return GST_CUDA_VISION_REFUSE (error, "colormap: downstream does not accept %s",
          wanted ? "RGB or NV12" : "the input's format");
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  }
  self->asked_for_colors = wanted;
  return TRUE;
}

static gboolean
set_gains (const GstCudaLevels *self, CuvCurveSettings *settings, GError **error)
{
  const GstVideoInfo *info = &self->parent.in_info;
  const gboolean rgb = self->parent.negotiated && GST_VIDEO_INFO_IS_RGB (info);

  for (gint c = 0; c < 3; c++) {
    const gdouble gain = self->gains ? self->gains->value[c] : 1;

    if (gain < 0 || gain > CUV_MAX_GAIN)
      return GST_CUDA_VISION_REFUSE (error, "gains: %g is not from 0 to %g", gain, CUV_MAX_GAIN);
    if (self->parent.negotiated && !rgb && c > 0 && gain != settings->gains[0])
      return GST_CUDA_VISION_REFUSE (error,
          "gains: %s takes one gain; for three, convert to RGB first", GST_VIDEO_INFO_NAME (info));
    settings->gains[rgb ? gst_cuda_vision_place_in_memory (info, c) : c] = gain;
  }
  return TRUE;
}

static gboolean
set_window (const GstCudaLevels *self, CuvCurveSettings *settings, GError **error)
{
  const GstCudaVisionFilter *filter = &self->parent;
  const gint full = (1 << filter->depth) - 1;

  if ((self->low < 0 && self->low != RANGES_OWN) || (self->high < 0 && self->high != RANGES_OWN))
    return GST_CUDA_VISION_REFUSE (error, "%s: it is negative; only -1 has a meaning",
        self->low < 0 && self->low != RANGES_OWN ? "low" : "high");
  settings->low = self->low < 0 ? settings->out_black : self->low;
  settings->high = self->high < 0 ? settings->out_white : self->high;
  if (filter->negotiated && self->low > full)
    return GST_CUDA_VISION_REFUSE (
        error, "low: %g is above %d, the highest value at %d bits", self->low, full, filter->depth);
  if (settings->low >= settings->high &&
      (filter->negotiated || (self->low >= 0 && self->high >= 0)))
    return GST_CUDA_VISION_REFUSE (error, "%s: low (%g%s) must be less than high (%g%s)",
        self->low < 0 ? "high" : "low", settings->low, self->low < 0 ? ", the stream's black" : "",
        settings->high, self->high < 0 ? ", the stream's white" : "");
  return TRUE;
}

static gboolean
has_files (const GstCudaLevels *self)
{
  return self->files.dark.still || self->files.flat.still;
}

static gboolean
is_neutral (const CuvCurveSettings *settings)
{
  return settings->gains[0] == 1 && settings->gains[1] == 1 && settings->gains[2] == 1 &&
      settings->low == settings->out_black && settings->high == settings->out_white &&
      settings->gamma == 1;
}

/* The colour map's own curve has one channel and no frames. For more, levels run before it. */
static gboolean
needs_two_steps (const GstCudaLevels *self)
{
  return has_files (self) || GST_VIDEO_INFO_IS_RGB (&self->parent.in_info);
}

static guint32
output_color (const GstVideoInfo *out, guint32 rgb)
{
  const gdouble color[3] = { rgb >> 16, rgb >> 8 & 0xff, rgb & 0xff };
  guint32 bytes = 0xff000000;
  gint values[4];

  gst_cuda_vision_code_values (out, 8, color, values);
  for (gint c = 0; c < 3; c++)
    bytes |= (guint32) values[c] << 8 * gst_cuda_vision_place_in_memory (out, c);
  return bytes;
}

static void
plan_colormap (GstCudaLevels *self, CuvCurveSettings *settings)
{
  static const CuvCurveSettings unchanged = {
    .out_white = LAST_INDEX, .high = LAST_INDEX, .gamma = 1, .gains = { 1, 1, 1 }
  };
  const GstVideoInfo *out = &self->parent.out_info;
  CuvColormap *colormap = &self->colormap;

  settings->out_black = 0;
  settings->out_white = LAST_INDEX;
  cuv_curve_plan (&colormap->curve, needs_two_steps (self) ? &unchanged : settings);
  for (gint i = 0; i <= LAST_INDEX; i++)
    colormap->palette.colors[i] = output_color (out, cuv_palette_color (self->colors, i));
  colormap->outside = output_color (out, 0);
  colormap->yuv = GST_VIDEO_INFO_IS_YUV (out);
  colormap->x = self->parent.region.x;
  colormap->y = self->parent.region.y;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaLevels *self = GST_CUDA_LEVELS (filter);
  CuvCurveSettings settings = { .gamma = self->gamma };

  if (!filter->negotiated)
    return set_gains (self, &settings, error) && set_window (self, &settings, error) &&
        follow_colors (self, error);

  const CuvColor color = gst_cuda_vision_color (&filter->in_info, filter->bit_depth);
  self->levels.sites = cuv_sites (&color, filter->region);
  settings.black = settings.out_black = self->levels.sites.black;
  settings.out_white = gst_cuda_vision_white (&filter->in_info, filter->bit_depth);
  if (!set_gains (self, &settings, error) || !set_window (self, &settings, error) ||
      !gst_cuda_levels_files_configure (&self->files, filter, &settings, error) ||
      !follow_colors (self, error))
    return FALSE;

  /* The caps decide, because they can be a frame behind or ahead of the property. */
  filter->converts = filter->in_info.finfo != filter->out_info.finfo ||
      (self->colors != CUV_COLORS_NONE && gst_cuda_levels_can_color (&filter->out_info));
  filter->passthrough = !filter->converts && !has_files (self) && is_neutral (&settings);
  if (filter->converts)
    plan_colormap (self, &settings);
  self->levels.yuv = color.model == CUV_MODEL_YUV && !filter->converts;
  cuv_curve_plan (&self->levels.curve, &settings);
  return TRUE;
}

static CuvImage
cut_to_region (const GstCudaLevels *self, const CuvImage *frame)
{
  const gint *halved = self->levels.sites.halved;
  const CuvRect region = self->parent.region,
                chroma = cuv_halve_rect (region, halved[0], halved[1]);
  CuvImage part = *frame;

  for (gint i = 0; i < part.n_planes; i++)
    part.plane[i] = cuv_crop (part.plane[i], i ? chroma : region);
  return part;
}

static bool
run_levels (GstCudaLevels *self, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  return gst_cuda_levels_files_planes (&self->files, &self->parent, runner, &self->levels) &&
      CUV_RUN (cuv_levels, runner, &self->levels_state, &self->levels, src, dst);
}

/* The luma of the levels from 0 to LAST_INDEX. */
static bool
make_indices (GstCudaLevels *self, CuvRunner *runner, CuvImage src, CuvPlane *indices)
{
  if (!GST_VIDEO_INFO_IS_RGB (&self->parent.in_info))
    src.n_planes = 1;

  const gint pitch = GST_ROUND_UP_16 (cuv_row_bytes (src.plane));
  const gsize size = (gsize) pitch * src.plane[0].height;
  guint8 *data = cuv_reserve (runner, &self->indices, src.n_planes * size);
  CuvImage levels = src;

  if (!data)
    return false;
  for (gint i = 0; i < src.n_planes; i++) {
    levels.plane[i].data = data + i * size;
    levels.plane[i].pitch = pitch;
  }
  *indices = levels.plane[0];
  return run_levels (self, runner, &src, &levels) &&
      (!GST_VIDEO_INFO_IS_RGB (&self->parent.in_info) ||
          gst_cuda_vision_filter_luma (&self->parent, runner, &levels, indices));
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaLevels *self = GST_CUDA_LEVELS (filter);
  const CuvImage from = cut_to_region (self, src);
  CuvPlane plane = from.plane[0];

  if (!filter->converts) {
    const CuvImage to = cut_to_region (self, dst);

    return run_levels (self, runner, &from, &to);
  }
  return (!needs_two_steps (self) || make_indices (self, runner, from, &plane)) &&
      CUV_RUN (cuv_colormap, runner, &self->colormap_state, &self->colormap, &plane, dst);
}

static void
stop (GstCudaVisionFilter *filter)
{
  gst_cuda_levels_files_stop (&GST_CUDA_LEVELS (filter)->files);
}

static void
gst_cuda_levels_init (GstCudaLevels *self)
{
}

static void
gst_cuda_levels_class_init (GstCudaLevelsClass *klass)
{
  static const GEnumValue colormaps[] = {
    { CUV_COLORS_NONE, "Keep the format", "none" },
    { CUV_COLORS_GRAY, "Black to white", "gray" },
    { CUV_COLORS_INFERNO, "Black, purple, orange and yellow", "inferno" },
    { CUV_COLORS_VIRIDIS, "Purple, blue, green and yellow", "viridis" },
    { CUV_COLORS_TURBO, "A rainbow from blue to red", "turbo" },
    { 0 },
  };

  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaLevels, files.dark.still),
      gst_cuda_vision_read_still,
      g_param_spec_string ("dark-file", "Dark file", "An image taken without light, to subtract",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaLevels, files.flat.still),
      gst_cuda_vision_read_still,
      g_param_spec_string ("flat-file", "Flat file",
          "An image of an evenly lit surface, to divide by", NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaLevels, gains),
      gst_cuda_vision_parse_triple,
      g_param_spec_string ("gains", "Gains",
          "Multiplies the levels above black: one number, or \"r,g,b\" for RGB", "1",
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaLevels, low),
      g_param_spec_double ("low", "Low",
          "The code value that becomes black (-1: the range's black)", RANGES_OWN, G_MAXUINT16,
          RANGES_OWN, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaLevels, high),
      g_param_spec_double ("high", "High",
          "The code value that becomes white (-1: the range's white)", RANGES_OWN, G_MAXUINT16,
          RANGES_OWN, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaLevels, gamma),
      g_param_spec_double ("gamma", "Gamma",
          "Raises the levels to the power 1 / gamma, so that more than 1 brightens", CUV_MIN_GAMMA,
          CUV_MAX_GAMMA, 1, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaLevels, colors),
      g_param_spec_enum ("colormap", "Colour map", "Shows the luma in false colour, as RGB or NV12",
          g_enum_register_static ("GstCudaLevelsColormap", colormaps), CUV_COLORS_NONE,
          GST_CUDA_VISION_CONTROLLABLE));

  /* The base class's zeros around a roi would be green in NV12, so the colour map writes there. */
  klass->parent_class.uncut = TRUE;
  klass->parent_class.widen_caps = widen_caps;
  klass->parent_class.choose_output = choose_output;
  klass->parent_class.configure = configure;
  klass->parent_class.process = process;
  klass->parent_class.stop = stop;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA levels",
      "Filter/Effect/Video/Hardware",
      "Corrects by dark and flat frames, sets gain, levels and gamma, and shows false colour",
      GST_CUDA_VISION_AUTHOR);
}
