/* Which kind of memory a pad carries, and where its buffers come from. */
#pragma once

#include "common/device/device.h"
#include "common/video/caps.h"

/* What is known of the elements after a source pad. */
typedef struct {
  gboolean cuda_caps;
  gboolean reads_video_meta;
  gboolean needs_plain; /* They named CUDA memory, but one of them would misread its pitch. */
  guint held_buffers;
} GstCudaVisionDownstream;

/* Narrows the caps that a source pad could have to one kind of memory. */
GstCaps *gst_cuda_vision_choose_memory (
    const GstCudaVisionDownstream *downstream, GstPad *src_pad, const GstCaps *caps);

/* Takes out of the answer to a caps query what upstream should not pick: CUDA memory or attached
 * overlays that would harm an element that the frames also pass, and more bits than the frames
 * have. */
void gst_cuda_vision_narrow_input (GstPad *sink_pad, GstQuery *query);
/* Whether caps that have arrived show such harm, as when a decoder is the first to say
 * "interlaced". */
gboolean gst_cuda_vision_regrets_input (GstPad *sink_pad, const GstCaps *caps);

/* Puts a pool for the output into downstream's answer, and notes what that answer says. */
gboolean gst_cuda_vision_decide_allocation (GstCudaVisionDownstream *downstream, GstPad *src_pad,
    GstCudaVisionDevice *device, GstQuery *query, GError **error);
/* Offers upstream buffers that the device reads without a further copy. */
gboolean gst_cuda_vision_propose_allocation (
    GstCudaVisionDevice *device, GstQuery *query, guint held_buffers, GError **error);

/* Whether downstream can read this buffer's memory and layout as they are. */
gboolean gst_cuda_vision_can_forward (const GstCudaVisionDownstream *downstream,
    GstCudaVisionDevice *device, GstBuffer *buffer, const GstVideoInfo *info);
