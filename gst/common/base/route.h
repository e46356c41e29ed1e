/* What CUDA caps would meet on their way from the element that makes the frames.
 *
 * A caps query cannot tell. Many stock elements accept any memory, and then fail on it, skip their
 * work, or save its padded rows. So the pads are followed instead. */
#pragma once

#include <gst/gst.h>

typedef struct {
  gboolean required; /* Some element on the way has no plain caps. */
  gboolean foreign_reader; /* An element of another plugin works on CUDA memory. */
  gboolean converter; /* An element passes CUDA memory only while it has nothing to do. */
  const gchar *harm; /* What would go wrong, or NULL. */
} GstCudaVisionRoute;

/* For the frames that leave this pad. */
GstCudaVisionRoute gst_cuda_vision_route_from (GstPad *src_pad);
/* For all frames that can reach this pad, on their other branches too. `accepted` is what the
 * pad takes, or NULL for anything. */
GstCudaVisionRoute gst_cuda_vision_route_to (GstPad *sink_pad, const GstCaps *accepted);

/* Whether frames come to this pad through an element that would fail or skip its work if an overlay
 * before it were attached as a meta. */
gboolean gst_cuda_vision_route_spoils_overlays (GstPad *sink_pad);
