#include "common/base/negotiation.h"

#include "common/base/producer.h"
#include "common/base/route.h"
#include "common/support/element.h"
#include "common/video/bayer.h"

/* Spelled out because a build without CUDA has no libgstcuda. */
#define CUDA_MEMORY_TYPE "gst.cuda.memory"

/* Why the output should have plain caps, or NULL. They cost no transfer until the CPU maps a frame.
 */
static const gchar *
reason_for_plain (const GstCudaVisionDownstream *downstream, GstPad *src_pad, const GstCaps *caps)
{
  /* Asked with a filter, a sink that takes anything would echo our own CUDA caps. */
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (src_pad, NULL);
  g_autoptr (GstCaps) named = gst_cuda_vision_caps_select (peer, TRUE);
  const GstCudaVisionRoute route = gst_cuda_vision_route_from (src_pad);

  if (route.harm && (route.foreign_reader || !gst_caps_is_empty (named)))
    return route.harm;
  if (downstream->needs_plain)
    return "a branch downstream ignores GstVideoMeta";
  if (gst_caps_is_empty (named))
    return "downstream does not ask for CUDA memory";
  if (!gst_caps_can_intersect (named, caps))
    return "this format or backend has no CUDA memory";
  if (route.converter && !route.foreign_reader)
    return "an element downstream may start to work on the CPU";
  return NULL;
}

GstCaps *
gst_cuda_vision_choose_memory (
    const GstCudaVisionDownstream *downstream, GstPad *src_pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) plain = gst_cuda_vision_caps_select (caps, FALSE);
  const gchar *reason =
      gst_caps_is_empty (plain) ? NULL : reason_for_plain (downstream, src_pad, caps);

  GST_CUDA_VISION_LOG (INFO, GST_PAD_PARENT (src_pad), "Choosing %s for the output: %s",
      reason ? "plain caps" : "CUDA memory", reason ? reason : "downstream asks for it");
  return gst_cuda_vision_caps_select (caps, !reason);
}

/* If we do not take its inputs' format, a compositor picks the deepest that we do take. */
static void
narrow_formats (GstPad *sink_pad, GstQuery *query)
{
  GstCaps *caps;

  if (!gst_cuda_vision_follows_8_bit_mixer (sink_pad))
    return;
  gst_query_parse_caps_result (query, &caps);
  g_autoptr (GstCaps) usual = gst_cuda_vision_caps_usual (caps);
  if (!gst_caps_is_empty (usual))
    gst_query_set_caps_result (query, usual);
}

static void
narrow_overlays (GstPad *sink_pad, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_caps_result (query, &caps);
  g_autoptr (GstCaps) blended = gst_cuda_vision_caps_without_overlays (caps);
  if (gst_caps_get_size (blended) < gst_caps_get_size (caps) &&
      gst_cuda_vision_route_spoils_overlays (sink_pad))
    gst_query_set_caps_result (query, blended);
}

static void
narrow_memory (GstPad *sink_pad, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_caps_result (query, &caps);
  g_autoptr (GstCaps) plain = gst_cuda_vision_caps_select (caps, FALSE);
  /* A question about CUDA caps alone is about frames that are on their way already. */
  if (gst_caps_is_empty (plain) || !gst_cuda_vision_caps_allow_cuda (caps))
    return;

  const GstCudaVisionRoute route = gst_cuda_vision_route_to (sink_pad, caps);
  if (route.harm && !route.required) {
    GST_CUDA_VISION_LOG (
        INFO, GST_PAD_PARENT (sink_pad), "Not asking for CUDA memory: %s", route.harm);
    gst_query_set_caps_result (query, plain);
  }
}

void
gst_cuda_vision_narrow_input (GstPad *sink_pad, GstQuery *query)
{
  narrow_formats (sink_pad, query);
  narrow_overlays (sink_pad, query);
  narrow_memory (sink_pad, query);
}

gboolean
gst_cuda_vision_regrets_input (GstPad *sink_pad, const GstCaps *caps)
{

  if (!gst_cuda_vision_caps_are_cuda (caps))
    return FALSE;

  const GstCudaVisionRoute route = gst_cuda_vision_route_to (sink_pad, NULL);
  return route.harm && !route.required;
}

static gboolean
peer_takes_plain (GstPad *src_pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) plain = gst_caps_copy (caps);

  gst_caps_set_features (plain, 0, NULL);
  return gst_pad_peer_query_accept_caps (src_pad, plain);
}

static void
add_pool (GstQuery *query, GstBufferPool *pool)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstAllocator *allocator = NULL;
  guint size, min;

  gst_buffer_pool_config_get_params (config, NULL, &size, &min, NULL);
  gst_query_add_allocation_pool (query, pool, size, min, 0);
  /* Base classes overwrite a pool's allocator with the query's. */
  if (gst_buffer_pool_config_get_allocator (config, &allocator, NULL) && allocator)
    gst_query_add_allocation_param (query, allocator, NULL);
  gst_structure_free (config);
  gst_object_unref (pool);
}

gboolean
gst_cuda_vision_decide_allocation (GstCudaVisionDownstream *downstream, GstPad *src_pad,
    GstCudaVisionDevice *device, GstQuery *query, GError **error)
{
  g_autoptr (GstBufferPool) offered = NULL;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  downstream->held_buffers = 0;
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, NULL, &downstream->held_buffers, NULL);
  downstream->cuda_caps = gst_cuda_vision_caps_are_cuda (caps);
  downstream->reads_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);

  /* A tee with a filesink branch. The pad negotiates again before the first buffer. */
  if (downstream->cuda_caps && !downstream->reads_video_meta && !downstream->needs_plain &&
      peer_takes_plain (src_pad, caps)) {
    downstream->needs_plain = TRUE;
    gst_pad_mark_reconfigure (src_pad);
  }

  GstBufferPool *pool = gst_cuda_vision_device_new_pool (device, caps, offered, 0, error);
  if (!pool)
    return FALSE;
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);
  add_pool (query, pool);
  return TRUE;
}

gboolean
gst_cuda_vision_propose_allocation (
    GstCudaVisionDevice *device, GstQuery *query, guint held_buffers, GError **error)
{
  GstCaps *caps;

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_parse_allocation (query, &caps, NULL);
  /* Bayer gets no pool: rgb2bayer writes through a map for reading, which would upload nothing. */
  if (!caps || gst_cuda_vision_bayer_from_caps (caps).depth)
    return TRUE;
  /* Without it videocrop fails on CUDA memory. */
  if (gst_cuda_vision_caps_are_cuda (caps))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);

  /* With two, upstream fills one buffer while the GPU reads the other. */
  GstBufferPool *pool =
      gst_cuda_vision_device_new_pool (device, caps, NULL, MAX (held_buffers, 2), error);
  if (pool)
    add_pool (query, pool);
  return pool != NULL;
}

gboolean
gst_cuda_vision_can_forward (const GstCudaVisionDownstream *downstream, GstCudaVisionDevice *device,
    GstBuffer *buffer, const GstVideoInfo *info)
{
  const gboolean cuda_memory = gst_buffer_n_memory (buffer) > 0 &&
      gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), CUDA_MEMORY_TYPE);

  if (gst_cuda_vision_get_crop (buffer, info))
    return FALSE;
  if (downstream->cuda_caps)
    return cuda_memory && gst_cuda_vision_device_can_read (device, buffer);
  return !cuda_memory &&
      (downstream->reads_video_meta || gst_cuda_vision_has_default_layout (buffer, info));
}
