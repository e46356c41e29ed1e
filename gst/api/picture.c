/* A frame's picture as an array. */
#include "common/support/errors.h"
#include "package.h"

#define REFUSE(error, ...) GST_CUDA_VISION_FAIL (error, STREAM, FORMAT, __VA_ARGS__)

/* Rows of pixels, and the samples of a pixel if there are several. Returns whether the format's
 * samples are whole bytes or words. */
static gboolean
describe_plane (
    const GstCudaVisionTapped *frame, guint plane, GstCudaVisionArray *array, gsize *offset)
{
  const GstVideoInfo *info = &frame->info;
  const GstVideoFormatInfo *format = info->finfo;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (frame->buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (frame->buffer);
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (format, plane, components);
  const gint first = components[0], size = format->bits > 8 ? 2 : 1;
  if (first < 0 || format->bits > 16 || (size == 2 && !GST_VIDEO_FORMAT_INFO_IS_LE (format)) ||
      (format->flags & (GST_VIDEO_FORMAT_FLAG_COMPLEX | GST_VIDEO_FORMAT_FLAG_TILED)) ||
      format->depth[first] < 8 ||
      (components[1] >= 0 && format->depth[first] % 8 &&
          format->poffset[first] == format->poffset[components[1]]))
    return FALSE;

  const gint pitch = meta ? meta->stride[plane] : info->stride[plane],
             step = format->pixel_stride[first];
  *array = (GstCudaVisionArray){ .n_dims = step > size ? 3 : 2,
    .type = size == 2 ? "uint16" : "uint8",
    .entry_size = size,
    .shape = { GST_VIDEO_INFO_COMP_HEIGHT (info, first), GST_VIDEO_INFO_COMP_WIDTH (info, first),
        step / size },
    .strides = { pitch / size, step / size, 1 } };
  *offset = meta ? meta->offset[plane] : info->offset[plane];
  /* An element in `then` may have told videocrop that it need not copy. */
  if (crop && meta && crop->x + info->width <= meta->width &&
      crop->y + info->height <= meta->height)
    *offset += (gsize) (crop->y >> format->h_sub[first]) * pitch +
        (gsize) (crop->x >> format->w_sub[first]) * step;
  return pitch % size == 0;
}

/* Puts the planes in front of the first one's rows, if they are alike and evenly spaced. */
static gboolean
stack_planes (const GstCudaVisionTapped *frame, GstCudaVisionArray *array, gsize offset)
{
  const guint count = GST_VIDEO_INFO_N_PLANES (&frame->info);
  gsize spacing = 0;

  for (guint i = 1; i < count; i++) {
    GstCudaVisionArray other;
    gsize at;

    if (!describe_plane (frame, i, &other, &at) || at <= offset ||
        memcmp (other.shape, array->shape, sizeof other.shape) != 0 ||
        other.strides[0] != array->strides[0] || (i > 1 && at != offset + i * spacing))
      return FALSE;
    spacing = (at - offset) / i;
  }
  if (count > 1) {
    memmove (array->shape + 1, array->shape, 3 * sizeof *array->shape);
    memmove (array->strides + 1, array->strides, 3 * sizeof *array->strides);
    array->shape[0] = count;
    array->strides[0] = (gint64) (spacing / array->entry_size);
    array->n_dims++;
  }
  return TRUE;
}

static gboolean
describe (const GstCudaVisionTapped *frame, gint plane, GstCudaVisionArray *array, gsize *offset,
    GError **error)
{
  const gint count = frame->info.finfo ? (gint) GST_VIDEO_INFO_N_PLANES (&frame->info) : 0;

  if (!count)
    return REFUSE (error, "The frame is not raw video");
  if (plane >= count)
    return REFUSE (error, "%s has %d plane(s), numbered from 0", frame->format, count);
  if (!describe_plane (frame, MAX (plane, 0), array, offset))
    return REFUSE (error, "The samples of %s do not form an array", frame->format);
  if (plane < 0 && !stack_planes (frame, array, *offset))
    return REFUSE (error,
        "%s is not one array: take each plane, or end with cudanv12convert and RGB or gray caps",
        frame->format);

  gint64 last = 0;
  for (gint i = 0; i < array->n_dims; i++)
    last += (array->shape[i] - 1) * array->strides[i];
  return *offset + (last + 1) * array->entry_size <= gst_buffer_get_size (frame->buffer) ||
      REFUSE (error, "The buffer is too small for its caps");
}

GstCudaVisionView *
gst_cuda_vision_tapped_picture (GstCudaVisionTapped *frame, gint plane, GError **error)
{
  GstCudaVisionArray layout = { 0 };
  gsize offset = 0;
  GstCudaVisionView *view = describe (frame, plane, &layout, &offset, error)
      ? gst_cuda_vision_view_new (frame->buffer, &layout, offset, error)
      : NULL;

  /* A reference to the buffer itself would make add_region copy it, and its pool lose the memory.
   */
  if (view) {
    view->owner = g_atomic_rc_box_acquire (frame);
    view->release_owner = gst_cuda_vision_tapped_unref;
  }
  return view;
}
