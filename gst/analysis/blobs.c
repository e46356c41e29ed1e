/* cudablobs: finds the connected parts of the luma that are above or below a threshold.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=3 pattern=ball ! cudablobs threshold=128 ! fakesink
 */
#include "blobs/blobs.h"

#include <math.h>

#include "common/base/arrays.h"
#include "common/base/filter.h"
#include "gray/gray.h"

#define DEFAULT_CONNECTIVITY 8
#define DEFAULT_MAX_BLOBS 256
#define DEFAULT_LABEL "blob"

typedef enum {
  OUTPUT_INPUT,
  OUTPUT_MASK
} Output;

G_DECLARE_FINAL_TYPE (GstCudaBlobs, gst_cuda_blobs, GST, CUDA_BLOBS, GstCudaVisionFilter)

struct _GstCudaBlobs {
  GstCudaVisionFilter parent;
  CuvBlobs params;
  const gchar *label;
  Output output;

  CuvBlobsState state;
  CuvBlobList found;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudablobs, GstCudaBlobs, gst_cuda_blobs, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  const GstCudaBlobs *self = GST_CUDA_BLOBS (filter);
  const CuvBlobs *params = &self->params;

  if (params->connectivity != 4 && params->connectivity != 8)
    return GST_CUDA_VISION_REFUSE (error, "connectivity: %d is not 4 or 8", params->connectivity);
  if (params->max_area && params->max_area < params->min_area)
    return GST_CUDA_VISION_REFUSE (
        error, "max-area: %d is less than min-area, %d", params->max_area, params->min_area);
  if (!self->label || !*self->label || !g_utf8_validate (self->label, -1, NULL))
    return GST_CUDA_VISION_REFUSE (error, "label: it is empty, or not UTF-8");
  if (filter->negotiated && params->threshold >= 1 << filter->depth)
    return GST_CUDA_VISION_REFUSE (error, "threshold: %d is above %d, the highest value at %d bits",
        params->threshold, (1 << filter->depth) - 1, filter->depth);
  filter->passthrough = self->output == OUTPUT_INPUT;
  return TRUE;
}

static bool
find (GstCudaBlobs *self, CuvRunner *runner, const CuvImage *src)
{
  CuvPlane luma;

  return gst_cuda_vision_filter_luma (&self->parent, runner, src, &luma) &&
      CUV_RUN (cuv_blobs, runner, &self->state, &self->params, &luma, &self->found);
}

static CuvRect
box_of (const GstCudaVisionFilter *filter, const CuvBlob *blob)
{
  return (CuvRect){ filter->region.x + blob->left, filter->region.y + blob->top,
    blob->right - blob->left + 1, blob->bottom - blob->top + 1 };
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  static const struct {
    const gchar *name;
    GType type;
  } fields[] = { { "x", G_TYPE_INT }, { "y", G_TYPE_INT }, { "width", G_TYPE_INT },
    { "height", G_TYPE_INT }, { "area", G_TYPE_INT }, { "center-x", G_TYPE_DOUBLE },
    { "center-y", G_TYPE_DOUBLE }, { "mean", G_TYPE_DOUBLE }, { "max", G_TYPE_INT } };
  GstCudaBlobs *self = GST_CUDA_BLOBS (filter);

  if (!find (self, runner, src))
    return false;

  const gint count = self->found.count;
  g_autofree gdouble *columns = g_new (gdouble, G_N_ELEMENTS (fields) * count + 1);
  for (gint i = 0; i < count; i++) {
    const CuvBlob *blob = &self->found.blobs[i];
    const CuvRect box = box_of (filter, blob);
    const gdouble area = blob->area;
    const gdouble row[G_N_ELEMENTS (fields)] = { box.x, box.y, box.width, box.height, area,
      filter->region.x + (gdouble) blob->sum_x / area,
      filter->region.y + (gdouble) blob->sum_y / area, (gdouble) blob->sum / area, blob->max };

    for (gsize f = 0; f < G_N_ELEMENTS (fields); f++)
      columns[f * count + i] = row[f];
  }
  gst_structure_set (result, "threshold", G_TYPE_INT, self->found.threshold, "total", G_TYPE_INT,
      self->found.total, "count", G_TYPE_INT, count, NULL);
  for (gsize f = 0; f < G_N_ELEMENTS (fields); f++)
    gst_cuda_vision_set_array (result, fields[f].name, fields[f].type, columns + f * count, count);
  return true;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaBlobs *self = GST_CUDA_BLOBS (filter);

  return (filter->measured || find (self, runner, src)) &&
      CUV_RUN (cuv_blobs_mask, runner, &self->state, &dst->plane[0]) &&
      CUV_RUN (cuv_gray, runner, GST_VIDEO_INFO_IS_RGB (&filter->in_info), src, dst);
}

static void
annotate (GstCudaVisionFilter *filter, GstBuffer *buffer)
{
  const GstCudaBlobs *self = GST_CUDA_BLOBS (filter);
  GstCudaVisionRegion region = { .type = g_quark_from_string (self->label), .confidence = NAN };

  for (gint i = 0; i < self->found.count; i++) {
    region.box = box_of (filter, &self->found.blobs[i]);
    gst_cuda_vision_add_region (buffer, &region, self->found.count)->id = i;
  }
}

static void
gst_cuda_blobs_init (GstCudaBlobs *self)
{
}

static void
gst_cuda_blobs_class_init (GstCudaBlobsClass *klass)
{
  static const GEnumValue polarities[] = {
    { CUV_POLARITY_BRIGHT, "The pixels above the threshold", "bright" },
    { CUV_POLARITY_DARK, "The pixels up to the threshold", "dark" },
    { 0 },
  };
  static const GEnumValue outputs[] = {
    { OUTPUT_INPUT, "The input, unchanged", "input" },
    { OUTPUT_MASK, "The blobs within the limits of area, white on black", "mask" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, params.threshold),
      g_param_spec_int ("threshold", "Threshold", "A code value of the luma (-1: Otsu's threshold)",
          CUV_BLOBS_OTSU, G_MAXUINT16, CUV_BLOBS_OTSU, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, params.polarity),
      g_param_spec_enum ("polarity", "Polarity", "Which pixels make up blobs",
          g_enum_register_static ("GstCudaBlobsPolarity", polarities), CUV_POLARITY_BRIGHT,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, params.connectivity),
      g_param_spec_int ("connectivity", "Connectivity",
          "Number of neighbours of a pixel: 8, or 4 without the diagonals", 4, 8,
          DEFAULT_CONNECTIVITY, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, params.min_area),
      g_param_spec_int ("min-area", "Minimum area", "Fewest pixels in a blob", 0, G_MAXINT, 1,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, params.max_area),
      g_param_spec_int ("max-area", "Maximum area", "Most pixels in a blob (0: no limit)", 0,
          G_MAXINT, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, params.max_blobs),
      g_param_spec_int ("max-blobs", "Maximum blobs", "Maximum number of blobs to list", 1,
          CUV_BLOBS_MAX_COUNT, DEFAULT_MAX_BLOBS, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, label),
      g_param_spec_string (
          "label", "Label", "Type of the regions", DEFAULT_LABEL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaBlobs, output),
      g_param_spec_enum ("output", "Output", "What to output",
          g_enum_register_static ("GstCudaBlobsOutput", outputs), OUTPUT_INPUT,
          GST_CUDA_VISION_FIXED));

  klass->parent_class.configure = configure;
  klass->parent_class.measure = measure;
  klass->parent_class.process = process;
  klass->parent_class.annotate = annotate;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA blob analysis",
      "Filter/Analyzer/Video/Hardware",
      "Reports the connected bright or dark parts of the image, and marks them as regions",
      GST_CUDA_VISION_AUTHOR);
}
