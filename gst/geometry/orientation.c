#include "geometry/orientation.h"

CuvTurn
gst_cuda_vision_turn (GstVideoOrientationMethod method)
{
  static const CuvTurn turns[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { false, { false, false } },
    [GST_VIDEO_ORIENTATION_90R] = { true, { true, false } },
    [GST_VIDEO_ORIENTATION_180] = { false, { true, true } },
    [GST_VIDEO_ORIENTATION_90L] = { true, { false, true } },
    [GST_VIDEO_ORIENTATION_HORIZ] = { false, { true, false } },
    [GST_VIDEO_ORIENTATION_VERT] = { false, { false, true } },
    [GST_VIDEO_ORIENTATION_UL_LR] = { true, { false, false } },
    [GST_VIDEO_ORIENTATION_UR_LL] = { true, { true, true } },
  };

  return turns[method];
}

gboolean
gst_cuda_vision_read_orientation (GstEvent *event, GstVideoOrientationMethod *method)
{
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  return gst_video_orientation_from_tag (tags, method);
}

GstEvent *
gst_cuda_vision_mark_upright (GstEvent *event)
{
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);

  GstEvent *upright = gst_event_new_tag (tags);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}
