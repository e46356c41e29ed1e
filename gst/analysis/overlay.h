/* The base class of measuring elements that can draw their results. It has the `overlay` property
 * and the process step. A subclass adds marks while it measures, in frame coordinates. They are cut
 * to the region, and stay on the frames that the interval skips. */
#pragma once

#include "common/base/filter.h"
#include "draw/draw.h"

#define GST_TYPE_CUDA_VISION_OVERLAY (gst_cuda_vision_overlay_get_type ())
#define GST_CUDA_VISION_OVERLAY(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CUDA_VISION_OVERLAY, GstCudaVisionOverlay))

/* In the order of drawing. On gray video all but the first are white. */
typedef enum {
  GST_CUDA_VISION_INK_BLACK,
  GST_CUDA_VISION_INK_WHITE,
  GST_CUDA_VISION_INK_RED,
  GST_CUDA_VISION_INK_GREEN,
  GST_CUDA_VISION_INK_BLUE,
  GST_CUDA_VISION_INKS
} GstCudaVisionInk;

typedef struct {
  GstCudaVisionFilter parent;
  gboolean enabled;

  /*< private >*/
  GArray *marks[GST_CUDA_VISION_INKS];
} GstCudaVisionOverlay;

/* A subclass with configure or reset steps of its own chains up. */
typedef GstCudaVisionFilterClass GstCudaVisionOverlayClass;

GType gst_cuda_vision_overlay_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCudaVisionOverlay, gst_object_unref)

/* Removes all marks, and returns whether new ones are wanted. */
gboolean gst_cuda_vision_overlay_erase (GstCudaVisionOverlay *self);

/* The width of a thin line, which grows with the frame. */
gint gst_cuda_vision_overlay_unit (const GstCudaVisionOverlay *self);

void gst_cuda_vision_overlay_add (
    GstCudaVisionOverlay *self, GstCudaVisionInk ink, CuvRect rect, guint32 cells);

/* These two have a black shadow, so that they show on any picture. */
void gst_cuda_vision_overlay_add_cross (
    GstCudaVisionOverlay *self, GstCudaVisionInk ink, gint x, gint y);
void gst_cuda_vision_overlay_add_box (
    GstCudaVisionOverlay *self, GstCudaVisionInk ink, CuvRect rect);
