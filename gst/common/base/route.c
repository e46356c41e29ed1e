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

/* A new mode may force deinterlace to work. It takes that mode at its next frame, and does not tell
 * upstream, so we do. */

#define WATCHED "cudavision-watched"
#define CHANGED "cudavision-changed"

static void
note_mode (GObject *deinterlace)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (GST_ELEMENT (deinterlace), "sink");

  g_object_set_data (deinterlace, CHANGED, deinterlace);
  gst_pad_push_event (pad, gst_event_new_reconfigure ());
}

static gboolean
mode_has_changed (const Stop *stop)
{
  GObject *deinterlace = G_OBJECT (stop->element);

  if (g_object_replace_data (deinterlace, WATCHED, NULL, deinterlace, NULL, NULL))
    g_signal_connect (deinterlace, "notify::mode", G_CALLBACK (note_mode), NULL);
  return g_object_get_data (deinterlace, CHANGED) != NULL;
}

/* The walks. They go no deeper than a caps query does. NOLINTBEGIN(misc-no-recursion) */

#define CROP_FAILS "videocrop cannot crop it there"

/* On CUDA memory videocrop only adds a meta, and only if the allocation query says that all readers
 * know it. Ours do. */
static void
walk_down (GstCudaVisionRoute *route, GstPad *origin, GstPad *pad, gboolean cropped)
{
  g_auto (Stop) stop = { 0 };

  if (!next_stop (pad, &stop))
    return;
  if (gst_cuda_vision_caps_are_cuda (stop.caps)) {
    route->required = TRUE;
    return;
  }
  if (names_cuda (&stop) && is_ours (&stop))
    return;

  if (names_cuda (&stop)) {
    route->foreign_reader = TRUE;
    if (cropped)
      route->harm = CROP_FAILS;
    /* That passes CUDA memory on, if it can. */
    if (!IS (&stop, "cudadownload"))
      return;
  } else if (!stop.across->len) {
    if (cropped || !IS (&stop, "fakesink"))
      route->harm = cropped ? CROP_FAILS : "a sink would get padded rows";
  } else if (IS (&stop, "videocrop")) {
    cropped = TRUE;
    /* It would split their pairs in another way than we can. */
    if (gst_cuda_vision_sends_packed_yuv (origin))
      route->harm = CROP_FAILS;
  } else if (IS (&stop, "input-selector", "output-selector", "funnel", "concat", "valve")) {
    /* These leave the allocation query of a closed branch unanswered. */
    if (cropped)
      route->harm = CROP_FAILS;
  } else if (!gst_caps_is_any (stop.caps) && !IS (&stop, "capsfilter")) {
    route->converter = TRUE;
    if (IS (&stop, "deinterlace") &&
        (mode_has_changed (&stop) || gst_cuda_vision_sends_fields (origin)))
      route->harm = "deinterlace would pass it unchanged";
  }

  for (guint i = 0; i < stop.across->len; i++)
    walk_down (route, origin, stop.across->pdata[i], cropped);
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

  walk_down (route, stop.pad, stop.pad, FALSE);
  if (accepted && route->converter && GST_IS_VIDEO_DECODER (stop.element) &&
      !gst_cuda_vision_decoder_suits (stop.pad, accepted))
    route->harm = "the decoder's frames must be scaled or converted first";
}

/* NOLINTEND(misc-no-recursion) */

GstCudaVisionRoute
gst_cuda_vision_route_from (GstPad *src_pad)
{
  GstCudaVisionRoute route = { 0 };

  walk_down (&route, src_pad, src_pad, FALSE);
  return route;
}

GstCudaVisionRoute
gst_cuda_vision_route_to (GstPad *sink_pad, const GstCaps *accepted)
{
  GstCudaVisionRoute route = { 0 };

  walk_up (&route, sink_pad, accepted);
  return route;
}
