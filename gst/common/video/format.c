#include "common/video/format.h"

#include "common/support/errors.h"
#include "common/video/bayer.h"
#include "copy/copy.h"
#include "luma/luma.h"

gboolean
gst_cuda_vision_info_from_caps (GstVideoInfo *info, const GstCaps *caps)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gchar *colorimetry = gst_structure_get_string (structure, "colorimetry");
  const gchar *site = gst_structure_get_string (structure, "chroma-site");
  GstVideoColorimetry tagged = { 0 };
  GstVideoInfo usual;

  if (!gst_cuda_vision_layout_from_caps (info, caps))
    return FALSE;

  /* GStreamer may drop both tags if there is no matrix, as in much full-range H.264. */
  gst_video_info_set_format (&usual, GST_VIDEO_INFO_FORMAT (info), info->width, info->height);
  if (colorimetry)
    gst_video_colorimetry_from_string (&tagged, colorimetry);
  info->colorimetry.range = tagged.range ? tagged.range : usual.colorimetry.range;
  info->chroma_site = site ? gst_video_chroma_site_from_string (site) : usual.chroma_site;
  return TRUE;
}

GstVideoInfo
gst_cuda_vision_info_at_size (const GstVideoInfo *info, gint width, gint height)
{
  GstVideoInfo resized;

  gst_video_info_set_format (&resized, GST_VIDEO_INFO_FORMAT (info), width, height);
  resized.finfo = info->finfo;
  resized.colorimetry = info->colorimetry;
  resized.chroma_site = info->chroma_site;
  return resized;
}

GstClockTime
gst_cuda_vision_frame_time (const GstVideoInfo *info)
{
  return info->fps_n ? gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n)
                     : 40 * GST_MSECOND;
}

gint
gst_cuda_vision_depth (const GstVideoInfo *info, gint bit_depth)
{
  return GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_GRAY16_LE
      ? bit_depth
      : (gint) GST_VIDEO_INFO_COMP_DEPTH (info, 0);
}

CuvColor
gst_cuda_vision_color (const GstVideoInfo *info, gint bit_depth)
{
  CuvColor color = {
    .model = GST_VIDEO_INFO_IS_YUV (info) ? CUV_MODEL_YUV
        : GST_VIDEO_INFO_IS_RGB (info)    ? CUV_MODEL_RGB
                                          : CUV_MODEL_GRAY,
    .limited = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
    .depth = gst_cuda_vision_depth (info, bit_depth),
    .halved = { info->finfo->w_sub[1], info->finfo->h_sub[1] },
    .cosited = { info->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED,
        info->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED },
  };

  if (color.model == CUV_MODEL_YUV)
    gst_video_color_matrix_get_Kr_Kb (info->colorimetry.matrix, &color.kr, &color.kb);
  return color;
}

void
gst_cuda_vision_code_values (
    const GstVideoInfo *info, gint bit_depth, const gdouble rgb[3], gint values[4])
{
  const CuvColor from = { .model = CUV_MODEL_RGB, .depth = 8 },
                 to = gst_cuda_vision_color (info, bit_depth);
  CuvConvert convert;

  cuv_convert_plan (&convert, &from, &to, false);
  values[3] = (1 << to.depth) - 1;
  for (gint c = 0; c < 3; c++)
    values[c] = cuv_convert_color (&convert, c, rgb, to.depth);
}

gint
gst_cuda_vision_white (const GstVideoInfo *info, gint bit_depth)
{
  const CuvColor color = gst_cuda_vision_color (info, bit_depth);

  return color.limited ? 235 << (color.depth - 8) : (1 << color.depth) - 1;
}

gint
gst_cuda_vision_place_in_memory (const GstVideoInfo *info, gint component)
{
  return GST_VIDEO_INFO_N_PLANES (info) == 1 ? (gint) GST_VIDEO_INFO_COMP_POFFSET (info, component)
                                             : component;
}

CuvRect
gst_cuda_vision_pixels_of_sample (
    const GstVideoInfo *info, gint component, const CuvRect *region, gint x, gint y)
{
  const gint width = 1 << info->finfo->w_sub[component],
             height = 1 << info->finfo->h_sub[component];

  return (
      CuvRect){ (region->x / width + x) * width, (region->y / height + y) * height, width, height };
}

static CuvPlane
describe_plane (const GstVideoFrame *frame, gint index, const CuvRect *rect, gint bit_depth)
{
  const GstVideoFormatInfo *format = frame->info.finfo;
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (format, index, components);
  const gint first = components[0], bytes = cuv_div_up ((gint) format->depth[first], 8);
  /* YUY2's last pixel takes its chroma from a whole pair. */
  const gboolean pairs = format->n_planes == 1 && format->w_sub[1];
  const gint right = pairs ? GST_ROUND_UP_2 (rect->x + rect->width) : rect->x + rect->width;
  const gint x = rect->x >> format->w_sub[first], y = rect->y >> format->h_sub[first];
  const CuvPlane plane = {
    .data = frame->data[index],
    .pitch = frame->info.stride[index],
    .channels = format->pixel_stride[first] / bytes,
    .bytes = bytes,
    .depth = gst_cuda_vision_depth (&frame->info, bit_depth),
    .shift = (gint) format->shift[first],
  };

  return cuv_crop (plane,
      (CuvRect){ x, y, GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (format, first, right) - x,
          GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT (format, first, rect->y + rect->height) - y });
}

CuvImage
gst_cuda_vision_planes (const GstVideoFrame *frame, const CuvRect *rect, gint bit_depth)
{
  const CuvRect whole = { 0, 0, frame->info.width, frame->info.height };
  CuvImage image = { .n_planes = (gint) GST_VIDEO_FRAME_N_PLANES (frame) };

  for (gint i = 0; i < image.n_planes; i++)
    image.plane[i] = describe_plane (frame, i, rect ? rect : &whole, bit_depth);
  return image;
}

CuvImage
gst_cuda_vision_planes_at (
    gpointer data, const GstVideoInfo *info, const CuvRect *rect, gint bit_depth)
{
  GstVideoFrame frame = { .info = *info };

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    frame.data[i] = (guint8 *) data + info->offset[i];
  return gst_cuda_vision_planes (&frame, rect, bit_depth);
}

bool
gst_cuda_vision_fill_around (
    CuvRunner *runner, const GstVideoFrame *in, const GstVideoFrame *out, const CuvRect *rect)
{
  if (rect && rect->width == out->info.width && rect->height == out->info.height)
    return true;

  const CuvImage src = gst_cuda_vision_planes (in ? in : out, NULL, 16),
                 dst = gst_cuda_vision_planes (out, NULL, 16);
  return in ? CUV_RUN (cuv_copy, runner, &src, &dst) : CUV_RUN (cuv_clear, runner, &dst);
}

CuvImage
gst_cuda_vision_components (const GstVideoInfo *info, const CuvImage *planes)
{
  CuvImage image = { .n_planes = (gint) GST_VIDEO_INFO_N_COMPONENTS (info) };

  for (gint i = 0; i < image.n_planes; i++) {
    CuvPlane *plane = &image.plane[i];

    *plane = planes->plane[GST_VIDEO_INFO_COMP_PLANE (info, i)];
    /* GStreamer counts the offset of P010's and P016's V in samples, and all others in bytes. */
    plane->data += GST_ROUND_UP_N (GST_VIDEO_INFO_COMP_POFFSET (info, i), plane->bytes);
    plane->channels = GST_VIDEO_INFO_COMP_PSTRIDE (info, i) / plane->bytes;
    if (planes->n_planes == 1)
      plane->width =
          GST_VIDEO_FORMAT_INFO_SCALE_WIDTH (info->finfo, i, MIN (plane->width, info->width));
  }
  return image;
}

bool
gst_cuda_vision_luma (CuvRunner *runner, CuvBuffer *buffer, const GstVideoInfo *info,
    const CuvImage *planes, CuvPlane *luma)
{
  const CuvImage components = gst_cuda_vision_components (info, planes);

  *luma = components.plane[0];
  return !GST_VIDEO_INFO_IS_RGB (info) || cuv_make_luma (runner, buffer, &components, luma);
}

static gboolean
planes_fit (const GstVideoFrame *frame)
{
  const CuvImage image = gst_cuda_vision_planes (frame, NULL, 16);

  for (gint i = 0; i < image.n_planes; i++) {
    const CuvPlane *plane = &image.plane[i];
    const GstMapInfo *map = &frame->map[frame->meta ? i : 0];
    const gssize first = plane->data - map->data, last = first + (plane->height - 1) * plane->pitch;

    if (ABS (plane->pitch) < cuv_row_bytes (plane) || MIN (first, last) < 0 ||
        MAX (first, last) + cuv_row_bytes (plane) > (gssize) map->size)
      return FALSE;
  }
  return TRUE;
}

GstVideoCropMeta *
gst_cuda_vision_get_crop (GstBuffer *buffer, const GstVideoInfo *info)
{
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);
  const GstVideoMeta *whole = crop ? gst_buffer_get_video_meta (buffer) : NULL;

  return whole && (gint) crop->width == info->width && (gint) crop->height == info->height &&
          (whole->width > crop->width || whole->height > crop->height)
      ? crop
      : NULL;
}

void
gst_cuda_vision_drop_crop (GstBuffer *copy, GstBuffer *source, const GstVideoInfo *info)
{
  GstMeta *meta = gst_buffer_get_meta (copy, GST_VIDEO_CROP_META_API_TYPE);

  if (meta && gst_cuda_vision_get_crop (source, info))
    gst_buffer_remove_meta (copy, meta);
}

/* videocrop can pair a new offset with its old size for one frame, so the offset is clamped. */
static void
move_to_crop (GstVideoFrame *frame, const GstVideoCropMeta *crop)
{
  const CuvRect rect = { (gint) MIN (crop->x, (guint) frame->info.width - crop->width),
    (gint) MIN (crop->y, (guint) frame->info.height - crop->height), 1, 1 };
  const CuvImage corner = gst_cuda_vision_planes (frame, &rect, 16);

  for (gint i = 0; i < corner.n_planes; i++)
    frame->data[i] = corner.plane[i].data;
}

gboolean
gst_cuda_vision_frame_map (GstVideoFrame *frame, const GstVideoInfo *info, GstBuffer *buffer,
    GstMapFlags flags, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_cuda_vision_get_crop (buffer, info);
  const gsize size = gst_buffer_get_size (buffer);
  GstVideoInfo stored = *info;
  GstVideoFormatInfo encoded;

  /* A camera's meta has no better name for a Bayer frame. */
  if (meta && meta->format == GST_VIDEO_FORMAT_ENCODED && meta->n_planes == 1 &&
      GST_VIDEO_INFO_IS_GRAY (info)) {
    encoded = *info->finfo;
    encoded.format = meta->format;
    stored.finfo = &encoded;
  }
  if (meta &&
      (meta->format != GST_VIDEO_INFO_FORMAT (&stored) || (gint) meta->width < info->width ||
          (gint) meta->height < info->height))
    return GST_CUDA_VISION_FAIL (error, STREAM, FORMAT,
        "A buffer holds %s %ux%u, but its caps say %s %dx%d",
        gst_video_format_to_string (meta->format), meta->width, meta->height,
        GST_VIDEO_INFO_NAME (info), info->width, info->height);

  if (gst_video_frame_map (frame, &stored, buffer, flags | GST_VIDEO_FRAME_MAP_FLAG_NO_REF)) {
    if (stored.finfo != info->finfo)
      frame->info.finfo = info->finfo;
    if (crop)
      move_to_crop (frame, crop);
    /* The meta may describe a larger, padded picture. */
    frame->info.width = info->width;
    frame->info.height = info->height;
    if (planes_fit (frame))
      return TRUE;
    gst_video_frame_unmap (frame);
  } else if (size >= info->size) {
    return GST_CUDA_VISION_FAIL (error, RESOURCE, FAILED, "A frame's memory could not be mapped");
  }
  return GST_CUDA_VISION_FAIL (error, STREAM, FORMAT,
      "A buffer of %" G_GSIZE_FORMAT " bytes is too short for a %s frame of %dx%d", size,
      GST_VIDEO_INFO_NAME (info), info->width, info->height);
}

gboolean
gst_cuda_vision_has_default_layout (GstBuffer *buffer, const GstVideoInfo *info)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  for (guint i = 0; meta && i < meta->n_planes; i++)
    if (meta->offset[i] != info->offset[i] || meta->stride[i] != info->stride[i])
      return FALSE;
  return gst_buffer_get_size (buffer) == info->size;
}
