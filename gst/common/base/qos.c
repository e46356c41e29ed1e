#include "common/base/qos.h"

gboolean
gst_cuda_vision_qos_is_late (GstEvent *event)
{
  GstClockTimeDiff lateness = 0;

  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS)
    gst_event_parse_qos (event, NULL, NULL, &lateness, NULL);
  return lateness > 0;
}

gboolean
gst_cuda_vision_upstream_is_live (GstPad *sink_pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean live = FALSE;

  if (gst_pad_peer_query (sink_pad, query))
    gst_query_parse_latency (query, &live, NULL, NULL);
  return live;
}
