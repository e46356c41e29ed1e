#include "comparison/adapting.h"

#include "widen/widen.h"

gboolean
gst_cuda_vision_adapts (const GstCudaVisionAdapter *self, guint flag, const GstVideoInfo *frame,
    const GstVideoInfo *reference)
{
  return (self->flags & flag) && GST_VIDEO_INFO_IS_YUV (frame) && GST_VIDEO_INFO_IS_YUV (reference);
}

/* The format stands for the layout. Planes have their own depth. */
static GstVideoFormat
layout_of (const CuvColor *color)
{
  static const GstVideoFormat layouts[][2] = {
    { GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_Y444_10LE },
    { GST_VIDEO_FORMAT_Y42B, GST_VIDEO_FORMAT_I422_10LE },
    { GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_I420_10LE },
  };

  return layouts[color->halved[0] + color->halved[1]][color->depth > 8];
}

static bool
widen (CuvRunner *runner, const CuvColor *from, const CuvColor *to, const CuvRect *region,
    const CuvImage *src, CuvImage *dst)
{
  for (gint c = 0; c < dst->n_planes; c++) {
    CuvWiden plan = cuv_widen_plan (from, to, c);

    plan.phase[0] = plan.doubled[0] & region->x;
    plan.phase[1] = plan.doubled[1] & region->y;
    dst->plane[c].depth = to->depth;
    if (!CUV_RUN (cuv_widen, runner, &plan, &src->plane[c], &dst->plane[c]))
      return false;
  }
  return true;
}

bool
gst_cuda_vision_adapt (GstCudaVisionAdapter *self, CuvRunner *runner,
    const GstVideoInfo *const infos[2], const CuvRect *region, gint bit_depth, CuvImage images[2],
    GstVideoInfo *common)
{
  CuvColor from[] = { gst_cuda_vision_color (infos[0], bit_depth),
    gst_cuda_vision_color (infos[1], bit_depth) };
  CuvColor to = from[1];

  if (!gst_cuda_vision_adapts (self, GST_CUDA_VISION_ADAPT_RANGE, infos[0], infos[1]))
    from[0].limited = to.limited;
  if (gst_cuda_vision_adapts (self, GST_CUDA_VISION_ADAPT_FORMAT, infos[0], infos[1]))
    to.depth = MIN (MAX (from[0].depth, from[1].depth), bit_depth);
  if (infos[0]->finfo == infos[1]->finfo && from[0].limited == to.limited &&
      from[0].depth == to.depth)
    return true;

  to.halved[0] &= from[0].halved[0];
  to.halved[1] &= from[0].halved[1];
  gst_video_info_set_format (common, layout_of (&to), infos[0]->width, infos[0]->height);
  for (gint i = 0; i < 2; i++) {
    const CuvImage src = gst_cuda_vision_components (infos[i], &images[i]);
    gpointer data = cuv_reserve (runner, &self->copies[i], common->size);

    if (!data)
      return false;
    images[i] = gst_cuda_vision_planes_at (data, common, region, bit_depth);
    if (!widen (runner, &from[i], &to, region, &src, &images[i]))
      return false;
  }
  return true;
}
