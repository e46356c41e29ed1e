/* An aggregator's second input, and which of its frames goes with a frame of the first.
 *
 * GstAggregator treats its pads alike: it waits for each, and flushes only when all have. The
 * reference may be unlinked, a single picture or unable to seek, so we send the
 * events that it lacks. */
#pragma once

#include <gst/base/gstaggregator.h>
#include <gst/video/video.h>

#include "comparison/flow.h"

typedef enum {
  GST_CUDA_VISION_PAIRING_TIME,
  GST_CUDA_VISION_PAIRING_INDEX,
  GST_CUDA_VISION_PAIRING_CONTENT,
} GstCudaVisionPairing;

typedef enum {
  GST_CUDA_VISION_PAIRED, /* With `buffer`. */
  GST_CUDA_VISION_UNPAIRED,
  GST_CUDA_VISION_UNDECIDED, /* Ask again when the pad has more. */
} GstCudaVisionVerdict;

typedef struct {
  GstAggregator *aggregator;
  GstAggregatorPad *pad, *sink_pad;
  GstCudaVisionPairing pairing;

  /* GstAggregator's, which ours call. */
  GstPadChainFunction queue_buffer;
  GstPadActivateModeFunction activate_output;

  /* The aggregator's thread has these. */
  struct GstCudaVisionRefPadFrames {
    GstVideoInfo next_info; /* Of the frames still in the pad. */
    GstBuffer *buffer; /* The last one that was taken from it. */
    GstVideoInfo info;
    GstSegment segment;
    gboolean waiting; /* For its partner, which is still to come. */
    gboolean stalled; /* A live reference has missed its deadline, and sent nothing since. */
    guint64 unpaired;
  } frames;

  GstCudaVisionFlow flow;
} GstCudaVisionRefPad;

/* Adds both of the aggregator's sink pads, from its templates "sink" and "reference". */
void gst_cuda_vision_ref_pad_init (GstCudaVisionRefPad *self, GstAggregator *aggregator);
void gst_cuda_vision_ref_pad_clear (GstCudaVisionRefPad *self);
/* At the start and at the stop. */
void gst_cuda_vision_ref_pad_reset (GstCudaVisionRefPad *self);

/* These three take the event. They are GstAggregatorClass.sink_event_pre_queue for both pads,
 * sink_event for the reference, and src_event for seeks. */
GstFlowReturn gst_cuda_vision_ref_pad_queue_event (
    GstCudaVisionRefPad *self, GstAggregatorPad *pad, GstEvent *event);
gboolean gst_cuda_vision_ref_pad_event (GstCudaVisionRefPad *self, GstEvent *event);
gboolean gst_cuda_vision_ref_pad_seek (GstCudaVisionRefPad *self, GstEvent *event);

/* The first input has ended: stops waiting for the reference, and tells its source to stop. */
void gst_cuda_vision_ref_pad_dismiss (GstCudaVisionRefPad *self);

/* For a frame that is undecided while GstAggregator does not wait for the pad. Waits until
 * something has changed, and returns FALSE if the pad is still not linked at the deadline. */
gboolean gst_cuda_vision_ref_pad_await_stream (GstCudaVisionRefPad *self, gint64 link_deadline);

/* Whether the pad's next frame is from before a seek. A source that missed our flush sends on. */
gboolean gst_cuda_vision_ref_pad_is_stale (GstCudaVisionRefPad *self);

/* GstAggregator makes such a buffer of a gap event. */
gboolean gst_cuda_vision_is_gap (GstBuffer *buffer);

/* By the frame rate, or else by the buffer. */
GstClockTime gst_cuda_vision_frame_duration (GstBuffer *buffer, const GstVideoInfo *info);
/* The time by which a buffer of either pad is paired. FALSE if it has none. */
gboolean gst_cuda_vision_ref_pad_time (
    GstCudaVisionRefPad *self, GstAggregatorPad *pad, GstBuffer *buffer, gint64 *time);
/* Since the last call. */
gboolean gst_cuda_vision_ref_pad_was_flushed (GstCudaVisionRefPad *self);

/* The running time until which a live pipeline waits for this frame's partner. */
GstClockTime gst_cuda_vision_ref_pad_deadline (GstCudaVisionRefPad *self, GstBuffer *frame);
/* Looks for the partner of the first input's next frame, or of the last that a gap stands for. */
GstCudaVisionVerdict gst_cuda_vision_ref_pad_pair (
    GstCudaVisionRefPad *self, GstBuffer *buffer, const GstVideoInfo *info, gboolean timeout);
/* After a frame: gives `buffer` back to its pool, unless it may serve again. */
void gst_cuda_vision_ref_pad_release (GstCudaVisionRefPad *self);
