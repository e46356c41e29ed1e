/* What the threads of an aggregator's two inputs, of its output and of a seek know about the
 * reference's stream, and their waits for each other. */
#pragma once

#include <gst/gst.h>

typedef struct {
  gint arrivals; /* Since the last flush, up to 2. */
  gboolean moving; /* The stream has more than one frame. */
  gboolean got_eos, ended; /* The end has arrived; all before it has been taken too. */
  gboolean unwanted; /* The first input has ended. */
  gboolean flushed; /* Since the last pairing. */
  gboolean sought; /* Either input has been flushed. */
  gboolean seeking;
  gboolean own_flush; /* We have begun a flush of the pad, in place of its source. */
  gboolean latency_left_out; /* Of an answer. A stream's first frame has it asked for again. */
  guint32 seek_seqnum, flush_seqnum;
} GstCudaVisionFlowState;

typedef struct {
  /*< private >*/
  GMutex lock;
  GCond changed;
  GstCudaVisionFlowState state;
  gboolean woken;
  gint interruptions;
} GstCudaVisionFlow;

void gst_cuda_vision_flow_init (GstCudaVisionFlow *self);
void gst_cuda_vision_flow_clear (GstCudaVisionFlow *self);

GstCudaVisionFlowState gst_cuda_vision_flow_get (GstCudaVisionFlow *self);
/* Around a change of the state. Call nothing of GstAggregator's in between. */
GstCudaVisionFlowState *gst_cuda_vision_flow_lock (GstCudaVisionFlow *self);
void gst_cuda_vision_flow_unlock (GstCudaVisionFlow *self);
/* With the lock: waits for a change or a wake. FALSE at the deadline, in monotonic time. */
gboolean gst_cuda_vision_flow_wait (GstCudaVisionFlow *self, gint64 deadline);

/* For the output's thread, when it has nothing to do but GstAggregator would not wait. Returns at
 * the deadline, or when there has been a wake since the last return. */
void gst_cuda_vision_flow_idle (GstCudaVisionFlow *self, gint64 deadline);
void gst_cuda_vision_flow_wake (GstCudaVisionFlow *self);
/* Around a call that may wait for the output's thread, which stays awake meanwhile. */
void gst_cuda_vision_flow_begin_interruption (GstCudaVisionFlow *self);
void gst_cuda_vision_flow_end_interruption (GstCudaVisionFlow *self);
