/* From GStreamer's video formats to the planes that kernels see. */
#pragma once

#include <gst/video/video.h>

#include "convert/convert.h"

/* Parts of the format lists that elements give gst_cuda_vision_filter_class_add_pads. */
#define GST_CUDA_VISION_YUV8 "NV12, I420, Y42B, Y444"
#define GST_CUDA_VISION_DEEP_YUV "P010_10LE, P016_LE, I420_10LE"
#define GST_CUDA_VISION_RARE_YUV \
  "P012_LE, I420_12LE, I422_10LE, I422_12LE, Y444_10LE, Y444_12LE, Y444_16LE"
#define GST_CUDA_VISION_RGB "RGB, BGR, RGBA, BGRA, RGBx, BGRx, RGBP"
#if GST_CHECK_VERSION(1, 24, 0)
#define GST_CUDA_VISION_RARE_RGB "GBR, GBR_10LE, GBR_12LE, GBR_16LE, RGBA64_LE"
#else
#define GST_CUDA_VISION_RARE_RGB "GBR, GBR_10LE, GBR_12LE, RGBA64_LE"
#endif
#define GST_CUDA_VISION_GRAY "GRAY8, GRAY16_LE"
#define GST_CUDA_VISION_FORMATS                                                \
  GST_CUDA_VISION_YUV8 ", " GST_CUDA_VISION_DEEP_YUV ", " GST_CUDA_VISION_RGB  \
                       ", " GST_CUDA_VISION_GRAY ", " GST_CUDA_VISION_RARE_YUV \
                       ", " GST_CUDA_VISION_RARE_RGB

/* gst_video_info_from_caps, but the range and the chroma site are always known, and Bayer is gray.
 */
gboolean gst_cuda_vision_info_from_caps (GstVideoInfo *info, const GstCaps *caps);

/* The same kind of picture at another size, in the default layout. */
GstVideoInfo gst_cuda_vision_info_at_size (const GstVideoInfo *info, gint width, gint height);

/* The time from one frame to the next, or a usual one if the rate is not known. */
GstClockTime gst_cuda_vision_frame_time (const GstVideoInfo *info);

/* The significant bits of a sample, given the bit-depth property. */
gint gst_cuda_vision_depth (const GstVideoInfo *info, gint bit_depth);

/* What the code values mean. */
CuvColor gst_cuda_vision_color (const GstVideoInfo *info, gint bit_depth);

/* The code values of the stream's components for a colour from 0 to 255. Alpha is opaque. */
void gst_cuda_vision_code_values (
    const GstVideoInfo *info, gint bit_depth, const gdouble rgb[3], gint values[4]);

/* The code value from which a stream's luma is saturated. */
gint gst_cuda_vision_white (const GstVideoInfo *info, gint bit_depth);

/* Where a component comes among the channels of all planes, in the order of memory. */
gint gst_cuda_vision_place_in_memory (const GstVideoInfo *info, gint component);

/* The pixels of the frame that the sample (x, y) of a component of the region covers. */
CuvRect gst_cuda_vision_pixels_of_sample (
    const GstVideoInfo *info, gint component, const CuvRect *region, gint x, gint y);

/* gst_video_frame_map for a buffer that may not be what its caps say. If a GstVideoCropMeta has the
 * size of the caps, the frame is that rectangle. */
gboolean gst_cuda_vision_frame_map (GstVideoFrame *frame, const GstVideoInfo *info,
    GstBuffer *buffer, GstMapFlags flags, GError **error);

/* That meta, if it selects the picture from a larger one. Otherwise NULL. */
GstVideoCropMeta *gst_cuda_vision_get_crop (GstBuffer *buffer, const GstVideoInfo *info);
/* Removes it from the buffer to which the picture and the metas of `source` have been copied. */
void gst_cuda_vision_drop_crop (GstBuffer *copy, GstBuffer *source, const GstVideoInfo *info);

/* Whether a reader that ignores GstVideoMeta would see this buffer's picture, and nothing else. */
gboolean gst_cuda_vision_has_default_layout (GstBuffer *buffer, const GstVideoInfo *info);

/* The samples of a mapped frame that a rectangle inside it touches, or all of them for NULL. */
CuvImage gst_cuda_vision_planes (const GstVideoFrame *frame, const CuvRect *rect, gint bit_depth);

/* The same for a picture at `data`, in the layout that info describes. */
CuvImage gst_cuda_vision_planes_at (
    gpointer data, const GstVideoInfo *info, const CuvRect *rect, gint bit_depth);

/* Fills what lies outside rect, or all of the frame for NULL, from `in`, or with zeros for NULL. It
 * may write inside rect too. */
bool gst_cuda_vision_fill_around (
    CuvRunner *runner, const GstVideoFrame *in, const GstVideoFrame *out, const CuvRect *rect);

/* Planes as one plane per component, in the order Y U V or R G B A. */
CuvImage gst_cuda_vision_components (const GstVideoInfo *info, const CuvImage *planes);

/* The luma of these planes. That of RGB is computed, into the buffer. */
bool gst_cuda_vision_luma (CuvRunner *runner, CuvBuffer *buffer, const GstVideoInfo *info,
    const CuvImage *planes, CuvPlane *luma);
