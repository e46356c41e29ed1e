/* What the files of GstCudaVisionAggregator share. */
#pragma once

#include "comparison/aggregator.h"

#define PARENT_CLASS GST_AGGREGATOR_CLASS (g_type_class_peek_static (GST_TYPE_AGGREGATOR))
#define SELF(object) GST_CUDA_VISION_AGGREGATOR (object)
#define CLASS(self) GST_CUDA_VISION_AGGREGATOR_GET_CLASS (self)
#define SINK_PAD(self) GST_PAD ((self)->reference.sink_pad)
#define REFERENCE_PAD(self) GST_PAD ((self)->reference.pad)

/* Each file sets its own virtual functions. */
void gst_cuda_vision_aggregator_install_caps (GstAggregatorClass *klass);
void gst_cuda_vision_aggregator_install_events (GstAggregatorClass *klass);
void gst_cuda_vision_aggregator_install_frames (GstAggregatorClass *klass);

/* Takes the first input's caps event. */
gboolean gst_cuda_vision_aggregator_set_caps (GstCudaVisionAggregator *self, GstEvent *event);
/* Adds the numbers of unpaired frames. */
void gst_cuda_vision_aggregator_add_counts (GstCudaVisionAggregator *self, GstStructure *structure);
/* Posts the summary. */
void gst_cuda_vision_aggregator_end_stream (GstCudaVisionAggregator *self);

/* For pairing=content. Like gst_cuda_vision_ref_pad_pair, but it may replace the buffer by a copy.
 */
GstCudaVisionVerdict gst_cuda_vision_aggregator_match (
    GstCudaVisionAggregator *self, GstBuffer **buffer, gboolean timeout, GError **error);
/* At the end of the first input. Each returns whether there is more of the reference to count. */
gboolean gst_cuda_vision_aggregator_begin_tail (GstCudaVisionAggregator *self);
gboolean gst_cuda_vision_aggregator_count_tail (GstCudaVisionAggregator *self, GError **error);
/* Lets go of the references, and adds its fields to the summary, if there is one. */
void gst_cuda_vision_aggregator_end_matching (GstCudaVisionAggregator *self, GstStructure *summary);
