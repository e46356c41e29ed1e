/* The base class of elements with one input and one output. A subclass binds its properties to
 * fields, and is handed planes that are mapped on the right device and cut to the region. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "common/base/gaps.h"
#include "common/base/shared.h"
#include "common/support/element.h"
#include "common/video/bayer.h"
#include "common/video/regions.h"

#define GST_TYPE_CUDA_VISION_FILTER (gst_cuda_vision_filter_get_type ())
#define GST_CUDA_VISION_FILTER(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CUDA_VISION_FILTER, GstCudaVisionFilter))
#define GST_CUDA_VISION_FILTER_GET_CLASS(object) \
  (G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CUDA_VISION_FILTER, GstCudaVisionFilterClass))

typedef struct {
  GstBaseTransform parent;

  /* For subclasses to read. The first configure step comes before the caps. */
  gboolean negotiated;
  GstVideoInfo in_info, out_info; /* Of the planes that the steps get. */
  GstCudaVisionBayer bayer; /* The input's, whose in_info is gray. */
  CuvRect region; /* The roi, cut to the frame. */
  gint bit_depth;
  gint depth; /* The significant bits of the input's samples, or 8 before the caps. */
  const GstCudaVisionRegionTypes *region_types; /* The regions property. NULL is none. */
  /* The configure step sets this if the picture would come out unchanged. The prepare step may set
   * it anew for each frame. */
  gboolean passthrough;
  /* The output is black outside the roi, not the input. True for a class with widen_caps, unless
   * the configure step clears it. */
  gboolean converts;
  gboolean measured; /* For the process step: the measure step has run on this frame. */

  gboolean interlaced; /* Likewise: this frame has two fields. */
  GArray *regions; /* This frame's GstCudaVisionRegions of those types, cut to the roi. */

  /*< private >*/
  GstVideoInfo in_stream, out_stream; /* As the caps say. */
  GstCudaVisionShared shared;
  CuvRect last_region;
  GstCudaVisionGaps gaps;
  GSList *open_arrays;
  CuvBuffer luma;
} GstCudaVisionFilter;

/* All of these are optional. measure and process fail with a message in the runner. */
typedef struct {
  GstBaseTransformClass parent_class;
  gboolean whole_frames; /* There is no roi. */
  gboolean uncut; /* The steps get the whole frame, and keep to the roi themselves. */
  gboolean any_layout; /* The steps get frames as they are stored, not as in planar.h. */
  gboolean takes_bayer; /* Besides the sink formats. widen_caps must deal with such caps. */
  /* The element asks for GstVideoOverlayCompositionMeta, and its process step uses those up. */
  gboolean blends_overlays;
  gboolean history_outlasts_roi; /* A new roi does not restart a CuvHistory. */

  /* For an element that changes the format or the size. The first, on any thread, widens writable
   * caps of the pad with that direction to what the other could carry. The second picks the output
   * for an input, leaving the kind of memory open. */
  void (*widen_caps) (GstCudaVisionFilter *self, GstPadDirection direction, GstCaps *caps);
  GstCaps *(*choose_output) (GstCudaVisionFilter *self, const GstVideoInfo *in, GstCaps *caps);

  /* For an element that moves pixels. It writes the whole output, at any size, and the base class
   * then moves the regions with this. Other metas about size or orientation end here. */
  gboolean (*move_box) (GstCudaVisionFilter *self, CuvRect *box);

  /* Runs at the start, and again whenever a property or the caps have changed. */
  gboolean (*configure) (GstCudaVisionFilter *self, GError **error);
  /* The next frame does not follow the last: at a segment, at new caps, and at the stop. A
   * CuvHistory restarts without this, and also at a new roi. */
  void (*reset) (GstCudaVisionFilter *self);
  /* After that last reset. Buffers in the runner need no clean-up. */
  void (*stop) (GstCudaVisionFilter *self);

  /* The steps for a frame, in their order. prepare reads its time and metas, even if it is late and
   * dropped. measure adds its fields to result, and like annotate it runs only on the frames that
   * the interval picks. process runs unless the element is passthrough. */
  void (*prepare) (GstCudaVisionFilter *self, GstBuffer *input);
  bool (*measure) (
      GstCudaVisionFilter *self, CuvRunner *runner, const CuvImage *src, GstStructure *result);
  bool (*process) (
      GstCudaVisionFilter *self, CuvRunner *runner, const CuvImage *src, const CuvImage *dst);
  void (*annotate) (GstCudaVisionFilter *self, GstBuffer *writable_output);
  /* Last: whether the frame becomes a gap event. Its result is still reported. */
  gboolean (*withholds) (GstCudaVisionFilter *self);
} GstCudaVisionFilterClass;

GType gst_cuda_vision_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionFilter, gst_object_unref)

/* Call this last in class_init. It adds the pads, for comma-separated lists of formats, and those
 * of the shared properties that apply to the class. */
void gst_cuda_vision_filter_class_add_pads (
    GstCudaVisionFilterClass *klass, const gchar *sink_formats, const gchar *src_formats);

/* Adds the regions property, with a default of "*" or NULL. */
void gst_cuda_vision_filter_class_use_regions (
    GstCudaVisionFilterClass *klass, const gchar *default_types, const gchar *blurb);

/* In the streaming thread: runs the configure step, because something else than a property or the
 * caps has changed. Posts its error. */
void gst_cuda_vision_filter_configure (GstCudaVisionFilter *self);

/* For choose_output: what `region` will be for this input. */
CuvRect gst_cuda_vision_filter_region_in (const GstCudaVisionFilter *self, const GstVideoInfo *in);
/* For the configure step: the caps that choose_output would get now. */
GstCaps *gst_cuda_vision_filter_allowed_output (GstCudaVisionFilter *self);

/* The luma of a frame's planes. That of RGB is computed, and lasts until the next call. */
bool gst_cuda_vision_filter_luma (
    GstCudaVisionFilter *self, CuvRunner *runner, const CuvImage *src, CuvPlane *luma);

/* For the measure step: adds a whole-frame array of `size` bytes to result. Returns its address in
 * the runner's memory, which holds until the end of the frame, or NULL with a message there. */
gpointer gst_cuda_vision_filter_add_array (
    GstCudaVisionFilter *self, GstStructure *result, const gchar *field, gsize size);
/* For an array whose size changes from frame to frame. Nothing is allocated for it on the GPU while
 * `room`, which is at least its size, stays the same. */
gpointer gst_cuda_vision_filter_add_array_with_room (
    GstCudaVisionFilter *self, GstStructure *result, const gchar *field, gsize size, gsize room);
