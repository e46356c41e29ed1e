#include "common/base/route.h"

#include <gst/video/video.h>

#include "common/base/producer.h"
#include "common/support/element.h"
#include "common/video/caps.h"

/* Following pads. The pipeline may change meanwhile, which leads to a new negotiation anyway. */

static void
add_pad (const GValue *value, gpointer pads)
{
  g_ptr_array_add (pads, g_value_dup_object (value));
}

/* The pads on the element's other side. A selector names only its active one as linked. */
static GPtrArray *
pads_across (GstPad *pad, GstElement *element)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  if (!element)
    return pads;

  GST_OBJECT_LOCK (element);
  const gboolean in_pairs = element->numsinkpads > 1 && element->numsrcpads > 1;
  GST_OBJECT_UNLOCK (element);

  GstIterator *iterator = in_pairs ? gst_pad_iterate_internal_links (pad)
      : GST_PAD_IS_SINK (pad)      ? gst_element_iterate_src_pads (element)
                                   : gst_element_iterate_sink_pads (element);
  if (iterator) {
    gst_iterator_foreach (iterator, add_pad, pads);
    gst_iterator_free (iterator);
  }
  return pads;
}

/* A pad on the way, with its element and what that does to the choice of memory. */
typedef struct {
  GstPad *pad;
  GstElement *element; /* May be NULL. */
  const gchar *factory;
  GPtrArray *across;
  GstCaps *caps;
} Stop;

static void
stop_clear (Stop *stop)
{
  gst_clear_object (&stop->pad);
  gst_clear_object (&stop->element);
  g_clear_pointer (&stop->across, g_ptr_array_unref);
  gst_clear_caps (&stop->caps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stop, stop_clear)

#define IS(stop, ...) g_strv_contains ((const gchar *const[]){ __VA_ARGS__, NULL }, (stop)->factory)

/* Whether CUDA caps could go on from `pad`. Only the ends of the pipeline are queried, because any
 * other element would pass the query on to us. */
static gboolean
next_stop (GstPad *pad, Stop *stop)
{
  stop->pad = gst_cuda_vision_real_peer (pad);
  if (!stop->pad)
    return FALSE;

  stop->element = gst_pad_get_parent_element (stop->pad);
  GstElementFactory *factory = stop->element ? gst_element_get_factory (stop->element) : NULL;
  stop->factory = factory ? GST_OBJECT_NAME (factory) : "";
  stop->across = pads_across (stop->pad, stop->element);
  stop->caps = gst_pad_get_pad_template_caps (stop->pad);

  if (IS (stop, "capsfilter")) {
    gst_caps_unref (stop->caps);
    g_object_get (stop->element, "caps", &stop->caps, NULL);
  } else if (!stop->across->len && gst_caps_is_any (stop->caps)) {
    gst_caps_take (&stop->caps, gst_pad_query_caps (stop->pad, NULL));
  }
  return gst_cuda_vision_caps_allow_cuda (stop->caps);
}

static gboolean
names_cuda (const Stop *stop)
{
  g_autoptr (GstCaps) named = gst_cuda_vision_caps_select (stop->caps, TRUE);

  return !IS (stop, "capsfilter") && !gst_caps_is_empty (named);
}

static gboolean
is_ours (const Stop *stop)
{
  GstElementFactory *factory = stop->element ? gst_element_get_factory (stop->element) : NULL;

  return factory &&
      !g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "cudavision");
}

/* Properties that make an idle element start to work. Neither of these two tells upstream, so we
 * do. */

#define WATCH "cudavision-watch"
#define CHANGED "cudavision-changed"

static void
note_change (GObject *element)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (element), "sink");

  g_object_set_data (element, CHANGED, element);
  g_signal_handlers_disconnect_by_func (element, note_change, NULL);
  g_object_set_data (element, WATCH, NULL);
  gst_pad_push_event (pad, gst_event_new_reconfigure ());
}

static void
watch (const Stop *stop, const gchar *signal)
{
  if (g_object_replace_data (G_OBJECT (stop->element), WATCH, NULL, stop->element, NULL, NULL))
    g_signal_connect (stop->element, signal, G_CALLBACK (note_change), NULL);
}

/* deinterlace reports a new mode only from its next frame on, so any change counts until it stops.
 */
static gboolean
deinterlaces (const Stop *stop, GstPad *origin)
{
  const gint disabled = 2;
  gint mode;

  watch (stop, "notify::mode");
  if (!gst_pad_has_current_caps (stop->pad))
    g_object_set_data (G_OBJECT (stop->element), CHANGED, NULL);
  g_object_get (stop->element, "mode", &mode, NULL);
  return g_object_get_data (G_OBJECT (stop->element), CHANGED) ||
      (mode != disabled && gst_cuda_vision_sends_fields (origin));
}

/* aspectratiocrop sets the margins of its videocrop only when the caps arrive. */
static gboolean
crops (const Stop *stop)
{
  g_autoptr (GstObject) bin = gst_object_get_parent (GST_OBJECT (stop->element));
  gint left, right, top, bottom;

  watch (stop, "notify");
  g_object_get (
      stop->element, "left", &left, "right", &right, "top", &top, "bottom", &bottom, NULL);
  return left || right || top || bottom ||
      (bin && g_str_equal (G_OBJECT_TYPE_NAME (bin), "GstAspectRatioCrop"));
}

/* The walks. They go no deeper than a caps query does. NOLINTBEGIN(misc-no-recursion) */

/* Returns whether all that comes after `pad` reads GstVideoCropMeta, and says so when it is asked.
 * videocrop can crop CUDA memory only by that meta. */
static gboolean
walk_down (GstCudaVisionRoute *route, GstPad *origin, GstPad *pad)
{
  g_auto (Stop) stop = { 0 };

  if (!next_stop (pad, &stop))
    return TRUE;
  if (gst_cuda_vision_caps_are_cuda (stop.caps)) {
    route->required = TRUE;
    return TRUE;
  }
  if (names_cuda (&stop)) {
    route->foreign_reader |= !is_ours (&stop);
    /* That passes CUDA memory on, if it can. */
    if (!IS (&stop, "cudadownload"))
      return is_ours (&stop);
  } else if (!stop.across->len) {
    if (!IS (&stop, "fakesink"))
      route->harm = "a sink would get padded rows";
    return FALSE;
  }

  /* Selectors leave the allocation query of a closed branch unanswered. */
  gboolean reads_crop =
      !IS (&stop, "cudadownload", "input-selector", "output-selector", "funnel", "concat", "valve");
  for (guint i = 0; i < stop.across->len; i++)
    reads_crop &= walk_down (route, origin, stop.across->pdata[i]);

  /* videocrop would split the pairs of packed YUV in another way than we can. */
  if (gst_caps_is_any (stop.caps) || IS (&stop, "capsfilter", "cudadownload") ||
      (IS (&stop, "videocrop") && reads_crop && !gst_cuda_vision_sends_packed_yuv (origin)))
    return reads_crop;

  route->converter = TRUE;
  if (IS (&stop, "videocrop") && crops (&stop))
    route->harm = "videocrop cannot crop it there";
  if (IS (&stop, "deinterlace") && deinterlaces (&stop, origin))
    route->harm = "deinterlace would pass it unchanged";
  return reads_crop;
}

static void
walk_up (GstCudaVisionRoute *route, GstPad *pad, const GstCaps *accepted)
{
  g_auto (Stop) stop = { 0 };

  if (!next_stop (pad, &stop))
    return;
  route->required |= gst_cuda_vision_caps_are_cuda (stop.caps);
  if (!names_cuda (&stop)) {
    for (guint i = 0; i < stop.across->len; i++)
      walk_up (route, stop.across->pdata[i], accepted);
    return;
  }

  walk_down (route, stop.pad, stop.pad);
  if (accepted && route->converter && GST_IS_VIDEO_DECODER (stop.element) &&
      !gst_cuda_vision_decoder_suits (stop.pad, accepted))
    route->harm = "the decoder's frames must be scaled or converted first";
}

/* The search ends at the first element that may be the overlay's maker. */
gboolean
gst_cuda_vision_route_spoils_overlays (GstPad *sink_pad)
{
  g_auto (Stop) stop = { 0 };

  next_stop (sink_pad, &stop);
  if (!stop.pad)
    return FALSE;

  gboolean spoils = IS (&stop, "videocrop", "deinterlace");
  if (gst_caps_is_any (stop.caps) || (GST_IS_BASE_TRANSFORM (stop.element) && !is_ours (&stop)))
    for (guint i = 0; i < stop.across->len; i++)
      spoils |= gst_cuda_vision_route_spoils_overlays (stop.across->pdata[i]);
  return spoils;
}

/* NOLINTEND(misc-no-recursion) */

GstCudaVisionRoute
gst_cuda_vision_route_from (GstPad *src_pad)
{
  GstCudaVisionRoute route = { 0 };

  walk_down (&route, src_pad, src_pad);
  return route;
}

GstCudaVisionRoute
gst_cuda_vision_route_to (GstPad *sink_pad, const GstCaps *accepted)
{
  GstCudaVisionRoute route = { 0 };

  walk_up (&route, sink_pad, accepted);
  return route;
}
