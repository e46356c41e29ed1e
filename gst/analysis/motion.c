/* cudamotion: finds what differs from the background of a fixed camera.
 *
 *   gst-launch-1.0 -m videotestsrc num-buffers=30 pattern=ball ! cudamotion ! fakesink
 */
#include "motion/motion.h"

#include <math.h>

#include "common/base/arrays.h"
#include "common/base/filter.h"
#include "common/video/coverage.h"
#include "gray/gray.h"

#define DEFAULT_LEARNING_TIME (10 * GST_SECOND)
#define DEFAULT_HOLD GST_SECOND
#define FRAMES_PER_LEAST_AREA 2000
#define OUTPUT_INPUT (CUV_MOTION_BACKGROUND + 1)

G_DECLARE_FINAL_TYPE (GstCudaMotion, gst_cuda_motion, GST, CUDA_MOTION, GstCudaVisionFilter)

struct _GstCudaMotion {
  GstCudaVisionFilter parent;
  gdouble threshold;
  guint64 learning_time, hold;
  gint min_area, output;
  const GstCudaVisionAreas *ignore;
  gboolean gate;

  CuvMotion params;
  CuvMotionState state;
  CuvCache ignored;
  CuvMotionList found;
  GstClockTime last_pts;
  GstClockTime unseen, quiet; /* Since the last frame that was analysed, and that had motion. */
};

GST_CUDA_VISION_DEFINE_ELEMENT (
    cudamotion, GstCudaMotion, gst_cuda_motion, GST_TYPE_CUDA_VISION_FILTER)

static gboolean
configure (GstCudaVisionFilter *filter, GError **error)
{
  GstCudaMotion *self = GST_CUDA_MOTION (filter);
  const GstVideoInfo *info = &filter->in_info;

  filter->passthrough = self->output == OUTPUT_INPUT;
  if (!filter->negotiated)
    return TRUE;

  const CuvColor color = gst_cuda_vision_color (info, filter->bit_depth);
  const CuvRect region = filter->region;
  const gint side = cuv_motion_side (region.width, region.height);
  self->params = (CuvMotion){
    .rgb = GST_VIDEO_INFO_IS_RGB (info),
    .black = color.limited ? 16 << (color.depth - 8) : 0,
    .threshold = self->threshold,
    .learning_time = (gdouble) self->learning_time / GST_SECOND,
    .min_area = self->min_area
        ? self->min_area
        : MAX (region.width * region.height / FRAMES_PER_LEAST_AREA, 9 * side * side),
  };
  return TRUE;
}

static void
reset (GstCudaVisionFilter *filter)
{
  GstCudaMotion *self = GST_CUDA_MOTION (filter);

  self->last_pts = GST_CLOCK_TIME_NONE;
  self->unseen = self->quiet = 0;
}

static void
prepare (GstCudaVisionFilter *filter, GstBuffer *input)
{
  GstCudaMotion *self = GST_CUDA_MOTION (filter);
  const GstClockTime pts = GST_BUFFER_PTS (input), last = self->last_pts;
  const gboolean timed = GST_CLOCK_TIME_IS_VALID (pts) && GST_CLOCK_TIME_IS_VALID (last);
  const GstClockTime passed = timed && pts != last ? MAX (pts, last) - MIN (pts, last)
                                                   : gst_cuda_vision_frame_time (&filter->in_info);

  self->last_pts = pts;
  self->unseen += passed;
  self->quiet += passed;
}

/* A cell is ignored if any of its pixels is. */
static void
mark_ignored (const GstCudaMotion *self, gint side, gint across, guint8 *cells)
{
  const GstCudaVisionFilter *filter = &self->parent;
  const CuvRect region = filter->region;
  const gint width = filter->in_info.width, height = filter->in_info.height;
  g_autofree guint8 *pixels = g_malloc0 ((gsize) width * height);
  CuvRect box;

  gst_cuda_vision_mark_polygons (
      self->ignore, &(CuvPlane){ pixels, width, width, height, 1, 1, 8, 0 });
  for (gint i = 0; i < self->ignore->count; i++)
    if (!gst_cuda_vision_area_corners (self->ignore, i) &&
        gst_cuda_vision_area_box (self->ignore, i, region, &box))
      for (gint y = box.y; y < box.y + box.height; y++)
        memset (pixels + y * width + box.x, 1, box.width);
  for (gint y = 0; y < region.height; y++)
    for (gint x = 0; x < region.width; x++)
      cells[y / side * across + x / side] |= pixels[(region.y + y) * width + region.x + x];
}

static const guint8 *
get_ignored (GstCudaMotion *self, CuvRunner *runner)
{
  const CuvRect *region = &self->parent.region;
  const gint side = cuv_motion_side (region->width, region->height),
             across = cuv_div_up (region->width, side);
  const gsize size = (gsize) across * cuv_div_up (region->height, side);
  const CuvKey key[] = { { region, sizeof *region }, GST_CUDA_VISION_AREAS_KEY (self->ignore) };
  guint8 *ignored = CUV_CACHE_OPEN (runner, &self->ignored, size, key);

  if (ignored && !self->ignored.valid) {
    g_autofree guint8 *cells = g_malloc0 (size);

    mark_ignored (self, side, across, cells);
    self->ignored.valid = cuv_upload (runner, ignored, cells, size, "for the ignored areas");
  }
  return self->ignored.valid ? ignored : NULL;
}

static bool
detect (GstCudaMotion *self, CuvRunner *runner, const CuvImage *src)
{
  self->params.elapsed = (gdouble) self->unseen / GST_SECOND;
  self->params.ignored = self->ignore ? get_ignored (self, runner) : NULL;
  if ((self->ignore && !self->params.ignored) ||
      !cuv_motion (runner, &self->state, &self->params, src, &self->found))
    return false;
  self->unseen = 0;
  /* Nothing is known of a first frame. It also has to reach the sink, for that to start. */
  if (self->found.count || !self->state.history.follows)
    self->quiet = 0;
  return true;
}

static CuvRect
box_of (const GstCudaMotion *self, gint i)
{
  const CuvRect box = self->found.boxes[i].box, *region = &self->parent.region;

  return (CuvRect){ region->x + box.x, region->y + box.y, box.width, box.height };
}

static bool
measure (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, GstStructure *result)
{
  static const gchar *const fields[] = { "x", "y", "width", "height", "area" };
  GstCudaMotion *self = GST_CUDA_MOTION (filter);
  gdouble columns[G_N_ELEMENTS (fields)][CUV_MOTION_MAX_BOXES], changed = 0;

  if (!detect (self, runner, src))
    return false;

  const gint count = self->found.count;
  for (gint i = 0; i < count; i++) {
    const CuvRect box = box_of (self, i);
    const gint row[] = { box.x, box.y, box.width, box.height, self->found.boxes[i].area };

    for (gsize f = 0; f < G_N_ELEMENTS (fields); f++)
      columns[f][i] = row[f];
    changed += self->found.boxes[i].area;
  }
  gst_structure_set (result, "moving", G_TYPE_BOOLEAN, count > 0, "changed-fraction", G_TYPE_DOUBLE,
      fmin (changed / (filter->region.width * filter->region.height), 1), "count", G_TYPE_INT,
      count, NULL);
  for (gsize f = 0; f < G_N_ELEMENTS (fields); f++)
    gst_cuda_vision_set_array (result, fields[f], G_TYPE_INT, columns[f], count);
  return true;
}

static bool
process (GstCudaVisionFilter *filter, CuvRunner *runner, const CuvImage *src, const CuvImage *dst)
{
  GstCudaMotion *self = GST_CUDA_MOTION (filter);

  return (filter->measured || detect (self, runner, src)) &&
      cuv_motion_view (runner, &self->state, &self->params, self->output, src, dst) &&
      (self->output != CUV_MOTION_MASK || CUV_RUN (cuv_gray, runner, self->params.rgb, src, dst));
}

static void
annotate (GstCudaVisionFilter *filter, GstBuffer *buffer)
{
  const GstCudaMotion *self = GST_CUDA_MOTION (filter);

  for (gint i = 0; i < self->found.count; i++) {
    const GstCudaVisionRegion region = { g_quark_from_static_string ("motion"), box_of (self, i),
      NAN };

    gst_cuda_vision_add_region (buffer, &region, self->found.count)->id = i;
  }
}

/* Frames that the interval skips count as the last one that was analysed. */
static gboolean
withholds (GstCudaVisionFilter *filter)
{
  const GstCudaMotion *self = GST_CUDA_MOTION (filter);

  return self->gate && !self->found.count && self->quiet > self->hold;
}

static void
gst_cuda_motion_init (GstCudaMotion *self)
{
  reset (&self->parent);
}

static void
gst_cuda_motion_class_init (GstCudaMotionClass *klass)
{
  static const GEnumValue outputs[] = {
    { OUTPUT_INPUT, "The input, unchanged", "input" },
    { CUV_MOTION_MASK, "What has changed, white on black", "mask" },
    { CUV_MOTION_BACKGROUND, "The background that has been learnt", "background" },
    { 0 },
  };

  gst_cuda_vision_install (klass, offsetof (GstCudaMotion, threshold),
      g_param_spec_double ("threshold", "Threshold",
          "The change that counts, in code values (0: from each pixel's own noise)", 0, G_MAXUINT16,
          0, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMotion, learning_time),
      g_param_spec_uint64 ("learning-time", "Learning time",
          "Nanoseconds after which an object that has stopped becomes background",
          100 * GST_MSECOND, 86400 * GST_SECOND, DEFAULT_LEARNING_TIME,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMotion, min_area),
      g_param_spec_int ("min-area", "Minimum area",
          "Fewest changed pixels in an object (0: a two-thousandth of the frame)", 0, G_MAXINT, 0,
          GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install_parsed (klass, offsetof (GstCudaMotion, ignore),
      gst_cuda_vision_parse_areas,
      g_param_spec_string ("ignore", "Ignore",
          "Areas to leave out, separated by ; and each \"x,y,width,height\" or a polygon's corners",
          NULL, GST_CUDA_VISION_LIVE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMotion, output),
      g_param_spec_enum ("output", "Output", "What to output",
          g_enum_register_static ("GstCudaMotionOutput", outputs), OUTPUT_INPUT,
          GST_CUDA_VISION_FIXED));
  gst_cuda_vision_install (klass, offsetof (GstCudaMotion, gate),
      g_param_spec_boolean ("gate", "Gate", "Turn frames into gap events while nothing moves",
          FALSE, GST_CUDA_VISION_CONTROLLABLE));
  gst_cuda_vision_install (klass, offsetof (GstCudaMotion, hold),
      g_param_spec_uint64 ("hold", "Hold", "Nanoseconds for which the gate stays open after motion",
          0, G_MAXUINT64, DEFAULT_HOLD, GST_CUDA_VISION_CONTROLLABLE));

  klass->parent_class.configure = configure;
  klass->parent_class.reset = reset;
  klass->parent_class.prepare = prepare;
  klass->parent_class.measure = measure;
  klass->parent_class.process = process;
  klass->parent_class.annotate = annotate;
  klass->parent_class.withholds = withholds;
  gst_cuda_vision_filter_class_add_pads (
      &klass->parent_class, GST_CUDA_VISION_FORMATS, GST_CUDA_VISION_FORMATS);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "CUDA motion detector",
      "Filter/Analyzer/Video/Hardware",
      "Reports what differs from a fixed camera's background, and marks it as regions",
      GST_CUDA_VISION_AUTHOR);
}
