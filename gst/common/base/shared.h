/* What every element embeds, whichever GStreamer class it derives from. */
#pragma once

#include "common/base/backend.h"
#include "common/base/depth.h"
#include "common/base/negotiation.h"
#include "common/base/results.h"
#include "common/support/settings.h"
#include "common/text/lists.h"

typedef struct {
  GstElement *element;
  const GstCudaVisionLists *roi;
  GstCudaVisionSettings *settings;
  GstCudaVisionBackend backend;
  GstCudaVisionDownstream downstream;
  gboolean regretted; /* The memory of the input, at the last allocation query. */
  GstCudaVisionResults results;
  GstCudaVisionDepthCheck depth_check;
} GstCudaVisionShared;

/* The offsets are those of the GstCudaVisionShared, and of a gint, in the instance. */
void gst_cuda_vision_install_roi (gpointer klass, gsize offset);
void gst_cuda_vision_install_bit_depth (gpointer klass, gsize offset);

/* For the configure step of an element whose window has a middle. */
gboolean gst_cuda_vision_check_odd_size (gint size, GError **error);

/* Posts and frees the error, if there is one. Returns whether all was well. */
gboolean gst_cuda_vision_report (gpointer element, GError **error);

/* For GObjectClass.constructed. */
void gst_cuda_vision_shared_init (
    GstCudaVisionShared *self, gpointer element, GstCudaVisionConfigureFunc configure);

/* These post their errors. A start that fails needs no stop. */
gboolean gst_cuda_vision_shared_start (GstCudaVisionShared *self);
void gst_cuda_vision_shared_stop (GstCudaVisionShared *self);
/* At the end of the stream. Nothing else would report a fault in frames that no one reads. */
void gst_cuda_vision_shared_finish (GstCudaVisionShared *self);
gboolean gst_cuda_vision_shared_decide_allocation (
    GstCudaVisionShared *self, GstPad *src_pad, GstQuery *query);
gboolean gst_cuda_vision_shared_propose_allocation (
    GstCudaVisionShared *self, GstPad *sink_pad, GstQuery *query, guint held_buffers);

/* `side` is "Input" or "Output". */
void gst_cuda_vision_shared_log_caps (
    GstCudaVisionShared *self, const gchar *side, const GstCaps *caps);

/* The same pictures as caps, in the kinds of memory that the backend has. */
GstCaps *gst_cuda_vision_shared_caps (GstCudaVisionShared *self, const GstCaps *caps);
/* After a query on a sink pad has been answered: narrows the answer for the neighbours, and says
 * why if no caps were found for lack of a GPU. */
void gst_cuda_vision_shared_finish_query (
    GstCudaVisionShared *self, GstQuery *query, GstPad *sink_pad, GstPad *src_pad);

/* Before each frame: runs the controllers, and follows the frame to its CUDA context. Returns
 * whether that was a move, which outdates the pools. See cuv_move_out. */
gboolean gst_cuda_vision_shared_begin_frame (
    GstCudaVisionShared *self, const GstSegment *segment, GstBuffer *buffer, GError **error);
