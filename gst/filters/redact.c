/* cudaredact: hides the regions that a detector has found, and fixed areas.
 *
 *   gst-launch-1.0 videotestsrc num-buffers=100 ! cudaredact areas=40,30,200,120 ! fakesink
 */
#include "redact/redact.h"
#include "common/base/filter.h"
#include "common/text/numbers.h"
#include "common/video/coverage.h"
#include "core/cache.h"
#include "filters/held.h"

#define DEFAULT_MARGIN 0.1
#define MAX_MARGIN 10

G_DECLARE_FINAL_TYPE (GstCudaRedact, gst_cuda_redact, GST, CUDA_REDACT, GstCudaVisionFilter)

struct _GstCudaRedact {
  GstCudaVisionFilter parent;
  CuvRedact params;
  const GstCudaVisionAreas *areas;
  const GstCudaVisionTriple *fill;
  gdouble margin;
  guint64 hold;

  GArray *boxes; /* CuvRedactBoxes: those of the areas, and then this frame's. */
  guint n_fixed;
  gboolean has_polygons;
  GArray *held;
  CuvRect held_roi;
  GstClockTime now;
  CuvCache mask;
  CuvRedactState state;
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudaredact, GstCudaRedact, gst_cuda_redact, GST_TYPE_CUDA_VISION_FILTER)

static void
reset (GstCudaVisionFilter *filter)
{
  g_array_set_size (GST_CUDA_REDACT (filter)->held, 0);
}

static void
set_format (GstCudaRedact *self, const GstVideoInfo *info)
{
  gint values[4];

  gst_cuda_vision_code_values (
      info, self->parent.bit_depth, self->fill ? self->fill->value : (gdouble[3]){ 0 }, values);
  for (gint c = 0; c < MIN ((gint) GST_VIDEO_INFO_N_COMPONENTS (info), 3); c++)
    self->params.fill[gst_cuda_vision_place_in_memory (info, c)] = values[c];
  self->params.halved[0] = info->finfo->w_sub[1];
  self->params.halved[1] = info->finfo->h_sub[1];
}

static void
set_areas (GstCudaRedact *self)
{
  g_array_set_size (self->boxes, 0);
  self->has_polygons = FALSE;
  for (gint i = 0; self->areas && i < self->areas->count; i++) {
    CuvRedactBox box = { .masked = gst_cuda_vision_area_corners (self->areas, i) > 0 };

    if (gst_cuda_vision_area_box (self->areas, i, self->parent.region, &box.rect)) {
      g_array_append_val (self->boxes, box);
      self->has_polygons |= box.masked;
    }
  }
  self->n_fixed = self->boxes->len;
}

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaRedact *self = GST_CUDA_REDACT (filter);

  if (self->params.size == 1)
    return GST_CUDA_VISION_REFUSE (error, "size: 1 would hide nothing; give 0, or at least 2");
  if (!filter->negotiated)
    return TRUE;
  if (memcmp (&self->held_roi, &filter->region, sizeof filter->region) != 0)
    reset (filter);
  self->held_roi = filter->region;
  set_format (self, &filter->in_info);
  set_areas (self);
  return TRUE;
}

static void
prepare (GstCudaVisionFilter *filter, GstBuffer *input)
{
  GstCudaRedact *self = GST_CUDA_REDACT (filter);

  self->now = GST_BUFFER_PTS_IS_VALID (input)
      ? GST_BUFFER_PTS (input)
      : self->now + gst_cuda_vision_frame_time (&filter->in_info);
  gst_cuda_vision_hold (self->held, filter->regions, self->now, self->hold);
  g_array_set_size (self->boxes, self->n_fixed);
  for (guint i = 0; i < self->held->len; i++) {
    const CuvRect seen = g_array_index (self->held, GstCudaVisionHeld, i).box;
    const CuvRedactBox box = { gst_cuda_vision_grow_box (seen, self->margin, filter->region),
      false };

    g_array_append_val (self->boxes, box);
  }
  filter->passthrough = self->boxes->len == 0;
}

/* The pixels of the polygons, in the runner's memory. */
static const guint8 *
get_mask (GstCudaRedact *self, CuvRunner *runner, gint width, gint height)
{
  const GstCudaVisionAreas *areas = self->areas;
  const gsize size = (gsize) width * height;
  const CuvKey key[] = { { &width, sizeof width }, GST_CUDA_VISION_AREAS_KEY (areas) };
  guint8 *mask = CUV_CACHE_OPEN (runner, &self->mask, size, key);

  if (mask && !self->mask.valid) {
    g_autofree guint8 *marks = g_malloc0 (size);

    gst_cuda_vision_mark_polygons (areas, &(CuvPlane){ marks, width, width, height, 1, 1, 8, 0 });
    self->mask.valid = cuv_upload (runner, mask, marks, size, "for the polygons");
  }
  return self->mask.valid ? mask : NULL;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaRedact *self = GST_CUDA_REDACT (filter);
  CuvRedact params = self->params;

  params.boxes = (const CuvRedactBox *) self->boxes->data;
  params.n_boxes = (gint) self->boxes->len;
  if (self->has_polygons)
    params.mask = get_mask (self, runner, src->plane[0].width, src->plane[0].height);
  return (params.mask || !self->has_polygons) &&
      CUV_RUN (cuv_redact, runner, &self->state, &params, src, dst);
}

static void
finalize (GObject *object)
{
  g_array_unref (GST_CUDA_REDACT (object)->boxes);
  g_array_unref (GST_CUDA_REDACT (object)->held);
  G_OBJECT_CLASS (gst_cuda_redact_parent_class)->finalize (object);
}

static void
gst_cuda_redact_init (GstCudaRedact *self)
{
  self->boxes = g_array_new (FALSE, FALSE, sizeof (CuvRedactBox));
  self->held = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionHeld));
}

static void
gst_cuda_redact_class_init (GstCudaRedactClass *klass)
{
  static const GEnumValue methods[] = {
    { CUV_REDACT_PIXELATE, "Blocks of one colour each", "pixelate" },
    { CUV_REDACT_BLUR, "The same blocks, flowing into each other", "blur" },
    { CUV_REDACT_FILL, "The colour of the fill property", "fill" },
    { 0 },
  };

  gst_cuda_vision_filter_class_use_regions (&klass->parent_class, "*",
      "Types of the regions to hide, separated by commas (*: all, empty: none)");
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaRedact, areas),
      gst_cuda_vision_parse_areas,
      g_param_spec_string ("areas", "Areas",
          "Fixed areas to hide, separated by ; and each \"x,y,width,height\" or a polygon's corners",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaRedact, params.method),
      g_param_spec_enum ("method", "Method", "What takes the place of the picture",
          g_enum_register_static ("GstCudaRedactMethod", methods), CUV_REDACT_PIXELATE,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaRedact, params.size),
      g_param_spec_int ("size", "Size",
          "Size of a block or the blur in pixels (0: an eighth of each box's longer side, at least 8)",
          0, CUV_MAX_SIDE, 0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaRedact, fill),
      gst_cuda_vision_parse_color,
      g_param_spec_string ("fill", "Fill",
          "Colour for method=fill: \"r,g,b\" or one gray level, from 0 to 255", "0",
          GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaRedact, margin),
      g_param_spec_double ("margin", "Margin",
          "Moves each edge of a region outwards by this share of its width or height", 0,
          MAX_MARGIN, DEFAULT_MARGIN, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaRedact, hold),
      g_param_spec_uint64 ("hold", "Hold",
          "How long a region stays hidden after its frame, in nanoseconds", 0, G_MAXUINT64, 0,
          GST_CUDA_VISION_CONTROLLABLE));

  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->parent_class.uncut = TRUE;
  klass->parent_class.configure = configure;
  klass->parent_class.reset = reset;
  klass->parent_class.prepare = prepare;
  klass->parent_class.process = process;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA redaction",
      "Filter/Effect/Video/Hardware", "Pixelates, blurs or fills detected regions and fixed areas",
      GST_CUDA_VISION_AUTHOR);
}
