#include "analysis/capture.h"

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
gst_cuda_vision_capture_still (
    CuvRunner *runner, const GstVideoInfo *stream, const CuvImage *planes, CuvRect rect)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_INFO_FORMAT (stream), rect.width, rect.height);
  info.colorimetry = stream->colorimetry;
  info.chroma_site = stream->chroma_site;
  gpointer kept = CUV_RUN (cuv_keep, runner, CUV_SLOT_STILL, info.size);
  if (!kept)
    return NULL;

  const CuvImage to = gst_cuda_vision_planes_at (kept, &info, NULL, 16);
  CuvImage from = *planes;
  for (gint i = 0; i < from.n_planes; i++)
    from.plane[i] = cuv_crop (from.plane[i],
        (CuvRect){ rect.x >> info.finfo->w_sub[i], rect.y >> info.finfo->h_sub[i],
            to.plane[i].width, to.plane[i].height });

  g_autofree GstCudaVisionStill *still = g_malloc (sizeof *still + info.size);
  still->info = info;
  /* The padding of the rows must not keep an earlier still's samples. */
  if (!CUV_RUN (cuv_upload, runner, kept, memset (still->data, 0, info.size), info.size) ||
      !CUV_RUN (cuv_copy, runner, &from, &to) ||
      !CUV_RUN (cuv_download, runner, still->data, kept, info.size))
    return NULL;
  saturate (gst_cuda_vision_planes_at (still->data, &info, NULL, from.plane[0].depth).plane[0]);
  return g_steal_pointer (&still);
}
