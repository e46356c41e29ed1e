/* The base class of an element that compares a stream with a reference. To its first input it is a
 * filter: frames, times, events and metas pass on. A subclass is handed the planes of both, as one
 * of GstCudaVisionFilter is handed those of one. */
#pragma once

#include "common/base/qos.h"
#include "common/base/shared.h"
#include "common/video/still.h"
#include "comparison/adapting.h"
#include "comparison/dropping.h"
#include "comparison/matching.h"
#include "comparison/reference_pad.h"

#define GST_TYPE_CUDA_VISION_AGGREGATOR (gst_cuda_vision_aggregator_get_type ())
#define GST_CUDA_VISION_AGGREGATOR(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CUDA_VISION_AGGREGATOR, GstCudaVisionAggregator))
#define GST_CUDA_VISION_AGGREGATOR_GET_CLASS(object) \
  (G_TYPE_INSTANCE_GET_CLASS (                       \
      object, GST_TYPE_CUDA_VISION_AGGREGATOR, GstCudaVisionAggregatorClass))

typedef struct {
  GstAggregator parent;

  /* For subclasses to read. */
  GstVideoInfo info; /* Of the planes that the steps get. */
  GstVideoInfo measured_info; /* The same for `measure`, whose planes may be adapted. */
  CuvRect region; /* The roi, cut to the frame. */
  gint bit_depth;
  /* The subclass sets this if the picture comes out unchanged. */
  gboolean passthrough;

  /*< private >*/
  GstCudaVisionShared shared;
  GstCudaVisionRefPad reference;
  GstCudaVisionQos qos;
  GstCudaVisionDepthCheck reference_check;
  GstCudaVisionAdapter adapter;
  gboolean retimed;
  gint64 reference_offset;
  guint64 reference_tail;
  CuvBuffer cells; /* Of a thumbnail. */

  const GstCudaVisionStill *still; /* From reference-file. */
  gboolean has_still; /* The last good configuration had one. */
  GstCudaVisionStillCache still_cache;

  struct GstCudaVisionAggregatorStream {
    GstCaps *caps; /* Of the first input. */
    GstVideoInfo info; /* As they say. */
    gboolean negotiated;
    gboolean has_frame; /* One has come. */
    gboolean segment_sent;
    guint32 segment_seqnum;
    gint64 link_deadline; /* In monotonic time, while a frame waits for the pad to be linked. */
    guint64 measured, unpaired, dropped;

    struct GstCudaVisionContent {
      GstCudaVisionMatcher *matcher; /* While frames are paired by content. */
      /* The latest of each input, if there has been one since the last flush. */
      GstCudaVisionThumbnail frame;
      GstCudaVisionCandidate reference;
      gboolean has_frame, has_reference;
      gboolean pending; /* That frame is undecided. */
      gboolean in_tail; /* The first input has ended. */
      guint64 references, tail;
      guint64 partner, partner_time; /* Since the first reference. */
      gint64 start, duration; /* Of the reference. */
    } content;
  } stream;
} GstCudaVisionAggregator;

/* a is the frame and b its reference. measure and process fail with a message in the runner. */
typedef struct {
  GstAggregatorClass parent_class;

  /* Runs at the start, and again whenever a property or the caps have changed. */
  void (*configure) (GstCudaVisionAggregator *self);
  /* Adds its fields to result, on the frames that the interval picks. */
  bool (*measure) (GstCudaVisionAggregator *self, CuvRunner *runner, const CuvImage *a,
      const CuvImage *b, GstStructure *result);
  bool (*process) (GstCudaVisionAggregator *self, CuvRunner *runner, const CuvImage *a,
      const CuvImage *b, const CuvImage *dst);
  /* Adds its fields to the summary, if there is one, and begins the next. */
  void (*summarize) (GstCudaVisionAggregator *self, GstStructure *summary);
} GstCudaVisionAggregatorClass;

GType gst_cuda_vision_aggregator_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionAggregator, gst_object_unref)
