/* The base class of elements with one input and one output. A subclass binds its properties to
 * fields, and is handed planes that are mapped on the right device and cut to the region. */
#pragma once

#include <gst/base/gstbasetransform.h>

#include "base/backend.h"
#include "base/negotiation.h"
#include "base/settings.h"
#include "results/results.h"
#include "text/lists.h"

#define GST_TYPE_CUDA_VISION_FILTER (gst_cuda_vision_filter_get_type ())
#define GST_CUDA_VISION_FILTER(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CUDA_VISION_FILTER, GstCudaVisionFilter))
#define GST_CUDA_VISION_FILTER_GET_CLASS(object) \
  (G_TYPE_INSTANCE_GET_CLASS (object, GST_TYPE_CUDA_VISION_FILTER, GstCudaVisionFilterClass))

typedef struct {
  GstBaseTransform parent;

  /* For subclasses to read. The first configure step comes before the caps. */
  gboolean negotiated;
  GstVideoInfo in_info, out_info;
  CuvRect region; /* The roi, cut to the frame. */
  gint bit_depth;
  /* The configure step sets this if the picture would come out unchanged. */
  gboolean neutral;

  /*< private >*/
  const GstCudaVisionLists *roi;
  GstCudaVisionSettings *settings;
  GstCudaVisionBackend backend;
  GstCudaVisionDownstream downstream;
  GstCudaVisionResults results;
} GstCudaVisionFilter;

/* All of these are optional. The last three fail with a message in the runner. */
typedef struct {
  GstBaseTransformClass parent_class;

  /* For an element that changes the format: widens writable caps to what the other pad could
   * carry, and picks the output for an input, leaving the kind of memory open. */
  void (*widen_caps) (GstCaps *caps);
  GstCaps *(*choose_output) (const GstVideoInfo *in, GstCaps *caps);

  /* Runs at the start, and again whenever a property or the caps have changed. */
  gboolean (*configure) (GstCudaVisionFilter *self, GError **error);
  bool (*process) (
      GstCudaVisionFilter *self, CuvRunner *runner, const CuvImage *src, const CuvImage *dst);
  /* Adds its fields to result. */
  bool (*measure) (
      GstCudaVisionFilter *self, CuvRunner *runner, const CuvImage *src, GstStructure *result);
} GstCudaVisionFilterClass;

GType gst_cuda_vision_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionFilter, gst_object_unref)

/* Call this last in class_init. It adds the pads, for comma-separated lists of formats, and those
 * of the shared properties that apply to the class. */
void gst_cuda_vision_filter_class_add_pads (
    GstCudaVisionFilterClass *klass, const gchar *sink_formats, const gchar *src_formats);
