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

void
gst_cuda_vision_orientation_clear (GstCudaVisionOrientation *self)
{
  gst_clear_event (&self->tag);
  self->tagged = GST_VIDEO_ORIENTATION_IDENTITY;
}

gboolean
gst_cuda_vision_orientation_watch (GstCudaVisionOrientation *self, GstEvent *event)
{
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START && self->tag) {
    gst_cuda_vision_orientation_clear (self);
    return TRUE;
  }
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return FALSE;
  gst_event_parse_tag (event, &tags);
  if (!gst_video_orientation_from_tag (tags, &self->tagged))
    return FALSE;
  gst_event_replace (&self->tag, event);
  return TRUE;
}

GstEvent *
gst_cuda_vision_orientation_tag (GstCudaVisionOrientation *self, gboolean upright)
{
  GstTagList *tags;

  self->said_upright = upright;
  gst_event_parse_tag (self->tag, &tags);
  tags = gst_tag_list_copy (tags);
  if (upright)
    gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);

  GstEvent *event = gst_event_new_tag (tags);
  gst_event_set_seqnum (event, gst_event_get_seqnum (self->tag));
  return event;
}
