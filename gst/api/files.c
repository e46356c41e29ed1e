/* Picture files for the tools, through the code that reads them for the elements. */
#include "common/pictures/pictures.h"
#include "common/support/errors.h"
#include "package.h"

gint
gst_cuda_vision_push_picture_file (
    GstElement *source, const gchar *path, gboolean yuv, GError **error)
{
  g_auto (GstCudaVisionPicture) picture = { 0 };
  GstFlowReturn flow;

  if (!gst_cuda_vision_read_picture (&picture, path, yuv, error) || picture.continues)
    return *error ? 0 : -1;

  /* Encoders and muxers need times. */
  picture.info.fps_n = 1;
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&picture.info);
  g_autoptr (GstBuffer) buffer =
      gst_buffer_new_wrapped (g_steal_pointer (&picture.data), picture.info.size);
  GST_BUFFER_PTS (buffer) = 0;
  GST_BUFFER_DURATION (buffer) = GST_SECOND;

  g_object_set (source, "caps", caps, NULL);
  g_signal_emit_by_name (source, "push-buffer", buffer, &flow);
  g_signal_emit_by_name (source, "end-of-stream", &flow);
  return 1;
}

gboolean
gst_cuda_vision_save_picture_file (
    GstElement *sink, const gchar *path, const gchar *kind, GError **error)
{
  g_autoptr (GstSample) sample = NULL;
  GstVideoInfo info;
  GstVideoFrame frame;

  g_object_get (sink, "last-sample", &sample, NULL);
  if (!sample || !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return GST_CUDA_VISION_FAIL (error, STREAM, FORMAT, "the frame cannot be read");

  const gboolean ok = gst_cuda_vision_write_picture (&frame, path, kind, error);
  gst_video_frame_unmap (&frame);
  return ok;
}
