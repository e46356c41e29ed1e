#include "common/video/capture.h"

#include "copy/copy.h"

/* One sample above the stream's bit-depth would make the still count as 16 bits deep. */
static void
saturate (CuvPlane plane)
{
  for (gint y = 0; y < plane.height; y++)
    for (gint x = 0; x < plane.width; x++)
      cuv_store (&plane, cuv_row (&plane, y), x, cuv_load (&plane, cuv_row (&plane, y), x));
}

GstCudaVisionStill *
gst_cuda_vision_capture_still (CuvRunner *runner, const GstVideoInfo *stream,
    const CuvImage *planes, CuvRect rect, const gchar *cause)
{
  const GstVideoInfo info = gst_cuda_vision_info_at_size (stream, rect.width, rect.height);
  gpointer cut_out = cuv_scratch (runner, info.size);
  if (!cut_out)
    return NULL;

  const CuvImage to = gst_cuda_vision_planes_at (cut_out, &info, NULL, 16);
  CuvImage from = *planes;
  for (gint i = 0; i < from.n_planes; i++)
    from.plane[i] = cuv_crop (from.plane[i],
        (CuvRect){ rect.x >> info.finfo->w_sub[i], rect.y >> info.finfo->h_sub[i],
            to.plane[i].width, to.plane[i].height });

  g_autofree GstCudaVisionStill *still = gst_cuda_vision_still_new (&info);
  /* The padding of the rows counts too, when the still's depth is judged. */
  if (!cuv_fill (runner, cut_out, 0, info.size) || !CUV_RUN (cuv_copy, runner, &from, &to) ||
      !cuv_download (runner, still->data, cut_out, info.size, cause))
    return NULL;
  saturate (gst_cuda_vision_planes_at (still->data, &info, NULL, from.plane[0].depth).plane[0]);
  return g_steal_pointer (&still);
}
