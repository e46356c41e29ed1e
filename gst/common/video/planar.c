#include "common/video/planar.h"

static gboolean
needs_copy (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_RGBA64_LE;
}

static gboolean
needs_reordering (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_COMP_PLANE (info, 0) != 0;
}

/* GStreamer has no deep format with planes in this order. Each lasts as long as its own formats. */
static const GstVideoFormatInfo *
planar_format (const GstVideoInfo *stream)
{
  static GMutex lock;
  static GSList *made;
  const GstVideoFormatInfo *own = stream->finfo;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);

  for (const GSList *link = made; link; link = link->next)
    if (((GstVideoFormatInfo *) link->data)->name == own->name)
      return link->data;

  /* The format's number stays that of the layout, which gst_video_info_set_format goes by. */
  GstVideoFormatInfo *format =
      g_memdup2 (needs_copy (stream) ? gst_video_format_get_info (GST_VIDEO_FORMAT_Y444_16LE) : own,
          sizeof *own);
  format->name = own->name;
  format->flags = own->flags & ~GST_VIDEO_FORMAT_FLAG_ALPHA;
  for (guint i = 0; i < format->n_planes; i++)
    format->plane[i] = i;
  made = g_slist_prepend (made, format);
  return format;
}

GstVideoInfo
gst_cuda_vision_planar_info (const GstVideoInfo *stream)
{
  GstVideoInfo info = *stream;

  if (needs_copy (stream) || needs_reordering (stream))
    info.finfo = planar_format (stream);
  return info;
}

static CuvImage
components_of (const GstVideoFrame *frame)
{
  const CuvImage planes = gst_cuda_vision_planes (frame, NULL, 16);

  return gst_cuda_vision_components (&frame->info, &planes);
}

static bool
copy_components (CuvRunner *runner, const CuvImage *from, const CuvImage *to)
{
  const CuvColor color = { .model = CUV_MODEL_RGB, .depth = from->plane[0].depth };
  CuvConvert identity;

  cuv_convert_plan (&identity, &color, &color, false);
  return CUV_RUN (cuv_convert, runner, &identity, from, to);
}

bool
gst_cuda_vision_unpack (CuvRunner *runner, CuvBuffer *buffer, const GstVideoFrame *frame,
    gboolean read, GstVideoFrame *planar)
{
  const GstVideoInfo *stream = &frame->info;

  *planar = *frame;
  planar->info = gst_cuda_vision_planar_info (stream);
  for (gint i = 0; needs_reordering (stream) && i < 3; i++) {
    planar->data[i] = GST_VIDEO_FRAME_COMP_DATA (frame, i);
    planar->info.stride[i] = GST_VIDEO_FRAME_COMP_STRIDE (frame, i);
  }
  if (!needs_copy (stream))
    return true;

  const gint pitch = GST_ROUND_UP_16 (2 * stream->width);
  const gsize plane_size = (gsize) pitch * stream->height;
  guint8 *data = cuv_reserve (runner, buffer, 3 * plane_size);
  if (!data)
    return false;
  for (gint i = 0; i < 3; i++) {
    planar->data[i] = data + i * plane_size;
    planar->info.stride[i] = pitch;
  }

  const CuvImage from = components_of (frame), to = components_of (planar);
  return !read || copy_components (runner, &from, &to);
}

bool
gst_cuda_vision_pack (CuvRunner *runner, const GstVideoFrame *planar, const GstVideoFrame *in,
    const GstVideoFrame *frame)
{
  if (!needs_copy (&frame->info))
    return true;

  CuvImage from = components_of (planar);
  const CuvImage to = components_of (frame);
  from.plane[from.n_planes++] = components_of (in).plane[3];
  return copy_components (runner, &from, &to);
}
