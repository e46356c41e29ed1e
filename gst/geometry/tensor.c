/* cudatensor: adds a network's input to each frame: the frame or its regions, as normalised RGB.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 ! cudatensor tensor-location=t%d.npy ! fakesink
 */
#include "tensor/tensor.h"

#include <math.h>

#include "common/base/arrays.h"
#include "common/base/filter.h"
#include "common/base/meta.h"
#include "common/support/series.h"
#include "geometry/methods.h"

#define DEFAULT_SIDE 640
#define DEFAULT_MAX_REGIONS 64
#define MAX_MARGIN 10
#define MAX_BYTES (G_GUINT64_CONSTANT (2) << 30)

G_DECLARE_FINAL_TYPE (GstCudaTensor, gst_cuda_tensor, GST, CUDA_TENSOR, GstCudaVisionFilter)

struct _GstCudaTensor {
  GstCudaVisionFilter parent;
  GstCudaVisionScaling scaling;
  gdouble crop_fraction, margin;
  gint max_regions;
  const GstCudaVisionTriple *mean, *std;
  const GstCudaVisionSeries *location;

  CuvTensor params;
  CuvTensorState state;
  gint shape[4]; /* Of the last tensor. */
  gint most_entries; /* So far, rounded up. */
  CuvBuffer placements, host_copy;
  GstCudaVisionSeriesClaim claim;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudatensor, GstCudaTensor, gst_cuda_tensor, GST_TYPE_CUDA_VISION_FILTER)

static const GEnumValue layouts[] = {
  { CUV_LAYOUT_NCHW, "One plane for each channel", "nchw" },
  { CUV_LAYOUT_NHWC, "Interleaved channels", "nhwc" },
  { 0 },
};

/* In the order of their sizes. */
static const GEnumValue types[] = {
  { CUV_TYPE_UINT8, "The resized bytes, without mean and std", "uint8" },
  { CUV_TYPE_FLOAT16, "Half-precision floats", "float16" },
  { CUV_TYPE_FLOAT32, "Single-precision floats", "float32" },
  { 0 },
};

static gboolean
take_numbers (const GstCudaTensor *self, const gchar *property, const GstCudaVisionTriple *numbers,
    gfloat neutral, gfloat values[3], GError **error)
{
  if (numbers && numbers->count > cuv_tensor_channels (&self->params))
    return GST_CUDA_VISION_REFUSE (
        error, "%s: there are 3 numbers; order=gray needs one", property);
  for (gint c = 0; c < 3; c++) {
    if (numbers && fabs (numbers->value[c]) > G_MAXFLOAT)
      return GST_CUDA_VISION_REFUSE (error, "%s: a number is too large for a float", property);
    values[c] = numbers ? (gfloat) numbers->value[c] : neutral;
    if (self->params.type == CUV_TYPE_UINT8 && values[c] != neutral)
      return GST_CUDA_VISION_REFUSE (
          error, "%s: type=uint8 is not normalised; use float16 or float32", property);
  }
  return TRUE;
}

static gboolean
check_size (const GstCudaTensor *self, GError **error)
{
  const CuvTensor *params = &self->params;
  const gint entries = self->parent.region_types ? self->max_regions : 1;
  const guint64 bytes = (guint64) entries * cuv_tensor_entry_size (params);

  return bytes <= MAX_BYTES ||
      GST_CUDA_VISION_REFUSE (error,
          "%s: a tensor of %d x %d x %d x %d numbers would take %" G_GUINT64_FORMAT
          " MB; the limit is 2 GB",
          entries > 1 ? "width, height and max-regions" : "width and height", entries,
          cuv_tensor_channels (params), params->size[1], params->size[0], bytes >> 20);
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaTensor *self = GST_CUDA_TENSOR (filter);
  CuvTensor *params = &self->params;

  if (!take_numbers (self, "mean", self->mean, 0, params->mean, error) ||
      !take_numbers (self, "std", self->std, 1, params->std, error) || !check_size (self, error))
    return FALSE;
  for (gint c = 0; c < 3; c++) {
    if (params->std[c] == 0)
      return GST_CUDA_VISION_REFUSE (
          error, "std: it must not be 0, because values are divided by it");
    params->fill[c] = self->scaling.fill ? self->scaling.fill->value[c] : 0;
  }
  params->method = self->scaling.method;
  self->most_entries = MIN (self->most_entries, filter->region_types ? self->max_regions : 1);
  if (filter->negotiated)
    params->color = gst_cuda_vision_color (&filter->in_info, filter->bit_depth);
  return TRUE;
}

static void
stop (GstCudaVisionFilter *filter)
{
  gst_cuda_vision_series_release (&GST_CUDA_TENSOR (filter)->claim);
  GST_CUDA_TENSOR (filter)->most_entries = 0;
}

static CuvPlacement
place (const GstCudaTensor *self, gint entry)
{
  const GstCudaVisionFilter *filter = &self->parent;
  const CuvRect box = filter->region_types
      ? gst_cuda_vision_grow_box (g_array_index (filter->regions, GstCudaVisionRegion, entry).box,
            self->margin, filter->region)
      : filter->region;

  return (CuvPlacement){ box,
    cuv_fit (self->scaling.fit, self->crop_fraction, box.width, box.height, self->params.size) };
}

static void
describe (const GstCudaTensor *self, const CuvPlacement *placements, GstStructure *result)
{
  static const gchar *const fields[] = { "x", "y", "width", "height", "pad-x", "pad-y", "scale-x",
    "scale-y" };
  const gint count = self->shape[0], n_fields = G_N_ELEMENTS (fields);
  g_autofree gdouble *table = g_new (gdouble, n_fields * count + 1);

  gst_structure_set (result, "count", G_TYPE_INT, count, "type", G_TYPE_STRING,
      types[self->params.type / 2].value_nick, "layout", G_TYPE_STRING,
      layouts[self->params.layout].value_nick, NULL);
  gst_cuda_vision_set_array (result, "shape", G_TYPE_INT,
      (gdouble[]){ count, self->shape[1], self->shape[2], self->shape[3] }, 4);
  for (gint i = 0; i < count; i++) {
    const CuvRect from = placements[i].from, to = placements[i].to;
    const gdouble row[] = { from.x, from.y, from.width, from.height, to.x, to.y,
      (gdouble) to.width / from.width, (gdouble) to.height / from.height };

    for (gint field = 0; field < n_fields; field++)
      table[field * count + i] = row[field];
  }
  for (gint field = 0; field < n_fields; field++)
    gst_cuda_vision_set_array (result, fields[field],
        g_str_has_prefix (fields[field], "scale") ? G_TYPE_DOUBLE : G_TYPE_INT,
        table + field * count, count);
}

static bool
save (GstCudaTensor *self, CuvRunner *runner, gconstpointer tensor, gsize size,
    const GstStructure *result)
{
  static const gchar *const npy_types[] = { "|u1", "<f2", "<f4" };
  gpointer copy = cuv_reserve_host (runner, &self->host_copy, MAX (size, 1));
  const gint *shape = self->shape;
  const GstCudaVisionNpy array = { npy_types[self->params.type / 2], 4,
    { shape[0], shape[1], shape[2], shape[3] }, copy, size };
  g_autoptr (GError) error = NULL;
  guint64 frame = 0;

  gst_structure_get_uint64 (result, "frame", &frame);
  return copy && (!size || cuv_download (runner, copy, tensor, size, "for tensor-location")) &&
      (gst_cuda_vision_series_write (
           self->location, &self->claim, frame, gst_cuda_vision_write_npy, &array, &error) ||
          cuv_fail (runner, "tensor-location: %s", error->message));
}

static void
set_shape (GstCudaTensor *self, gint count)
{
  const CuvTensor *params = &self->params;
  const gboolean planar = params->layout == CUV_LAYOUT_NCHW;

  self->shape[0] = count;
  self->shape[planar ? 1 : 3] = cuv_tensor_channels (params);
  self->shape[1 + planar] = params->size[1];
  self->shape[2 + planar] = params->size[0];
}

static gpointer
add_tensor (GstCudaTensor *self, GstStructure *result, gint count)
{
  const gsize entry = cuv_tensor_entry_size (&self->params);

  while (self->most_entries < count)
    self->most_entries = MIN (MAX (2 * self->most_entries, 1), self->max_regions);
  return gst_cuda_vision_filter_add_array_with_room (
      &self->parent, result, "tensor", count * entry, self->most_entries * entry);
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  GstCudaTensor *self = GST_CUDA_TENSOR (filter);
  const gint count =
      filter->region_types ? MIN ((gint) filter->regions->len, self->max_regions) : 1;
  const gsize size = count * cuv_tensor_entry_size (&self->params);
  const CuvImage components = gst_cuda_vision_components (&filter->in_info, src);
  CuvPlacement *placements =
      cuv_reserve_host (runner, &self->placements, sizeof *placements * self->max_regions);
  gpointer tensor = NULL;

  if (!placements)
    return false;
  for (gint i = 0; i < count; i++)
    placements[i] = place (self, i);
  set_shape (self, count);
  describe (self, placements, result);

  self->params.interlaced = filter->interlaced;
  if (count &&
      (!(tensor = add_tensor (self, result, count)) ||
          !cuv_tensor (
              runner, &self->state, &self->params, &components, placements, count, tensor)))
    return false;
  return !self->location || save (self, runner, tensor, size, result);
}

static void
annotate (GstCudaVisionFilter *filter, GstBuffer *buffer)
{
  const GstCudaTensor *self = GST_CUDA_TENSOR (filter);
  g_autofree gchar *name = gst_element_get_name (filter);

  gst_cuda_vision_meta_add_tensor (buffer, name, self->params.type, self->shape);
}

static gpointer
parse_location (const gchar *text, GError **error)
{
  if (g_str_has_suffix (text, ".npy"))
    return gst_cuda_vision_parse_series (text, error);
  (void) GST_CUDA_VISION_REFUSE (error, "the name must end in .npy");
  return NULL;
}

static void
gst_cuda_tensor_init (GstCudaTensor *self)
{
}

static void
gst_cuda_tensor_class_init (GstCudaTensorClass *klass)
{
  static const GEnumValue orders[] = {
    { CUV_ORDER_RGB, "Red, green, blue", "rgb" },
    { CUV_ORDER_BGR, "Blue, green, red", "bgr" },
    { CUV_ORDER_GRAY, "One channel, the luma", "gray" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, params.size[0]),
      g_param_spec_int ("width", "Width", "The width of an entry", 1, CUV_MAX_SIDE, DEFAULT_SIDE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, params.size[1]),
      g_param_spec_int ("height", "Height", "The height of an entry", 1, CUV_MAX_SIDE, DEFAULT_SIDE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_scaling_install (
      klass, offsetof (GstCudaTensor, scaling), CUV_RESIZE_LINEAR, CUV_FIT_LETTERBOX, "114");
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, crop_fraction),
      g_param_spec_double ("crop-fraction", "Crop fraction",
          "With fit=crop, the share of the shorter side to keep", CUV_MIN_CROP_FRACTION, 1, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, params.order),
      g_param_spec_enum ("order", "Order", "The channels and their order",
          g_enum_register_static ("GstCudaTensorOrder", orders), CUV_ORDER_RGB,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, params.layout),
      g_param_spec_enum ("layout", "Layout", "The order of the axes",
          g_enum_register_static ("GstCudaTensorLayout", layouts), CUV_LAYOUT_NCHW,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, params.type),
      g_param_spec_enum ("type", "Type", "The type of the numbers",
          g_enum_register_static ("GstCudaTensorType", types), CUV_TYPE_FLOAT32,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaTensor, mean),
      gst_cuda_vision_parse_triple,
      g_param_spec_string ("mean", "Mean",
          "Subtracted from values of 0 to 1: one number, or one for each channel in order", "0",
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaTensor, std),
      gst_cuda_vision_parse_triple,
      g_param_spec_string ("std", "Standard deviation",
          "Divides the values after that: one number, or one for each channel in order", "1",
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_filter_class_use_regions (&klass->parent_class, NULL,
      "Make one entry for each region of these types, separated by commas, or * for all (default: one for the frame)");
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, max_regions),
      g_param_spec_int ("max-regions", "Maximum regions", "Use only this many regions, the first",
          1, CUV_RESIZE_MAX_ENTRIES, DEFAULT_MAX_REGIONS, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaTensor, margin),
      g_param_spec_double ("margin", "Margin",
          "Move each edge of a region outwards by this share of its width or height", 0, MAX_MARGIN,
          0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaTensor, location), parse_location,
      g_param_spec_string ("tensor-location", "Tensor location",
          "A .npy file for each result; a placeholder such as %05d becomes the frame's number",
          NULL, GST_CUDA_VISION_FIXED));

  klass->parent_class.uncut = TRUE;
  klass->parent_class.any_layout = TRUE;
  klass->parent_class.configure = configure;
  klass->parent_class.stop = stop;
  klass->parent_class.measure = measure;
  klass->parent_class.annotate = annotate;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA tensor",
      "Filter/Analyzer/Video/Hardware",
      "Adds the frame or its regions, resized and normalised, as a neural network's input",
      GST_CUDA_VISION_AUTHOR);
}
