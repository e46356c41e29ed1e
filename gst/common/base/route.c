#include "common/base/route.h"

#include <gst/video/video.h>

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
      g_strcmp0 (gst_plugin_feature_get_plugin_name (GST_PLUGIN_FEATURE (factory)), "cudavision") ==
      0;
}

/* What a producer is about to send. Its own caps are still the old ones, or none. */

static GstCaps *
input_caps (GstPad *src_pad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (src_pad);
  g_autoptr (GPtrArray) inputs = pads_across (src_pad, element);
  /* A sink pad stores its caps only after the element has negotiated. */
  g_autoptr (GstPad) peer = inputs->len ? gst_pad_get_peer (inputs->pdata[0]) : NULL;

  return peer ? gst_pad_get_current_caps (peer) : NULL;
}

static const gchar *
text_of (const GstCaps *caps, const gchar *field, const gchar *otherwise)
{
  const gchar *text =
      caps ? gst_structure_get_string (gst_caps_get_structure (caps, 0), field) : NULL;

  return text ? text : otherwise;
}

static gboolean
sends_fields (GstPad *src_pad)
{
  g_autoptr (GstCaps) in = input_caps (src_pad);
  g_autoptr (GstCaps) out = gst_pad_get_current_caps (src_pad);
  const gchar *mode =
      text_of (in, "interlace-mode", text_of (out, "interlace-mode", "progressive"));

  return !g_str_equal (mode, "progressive") ||
      g_str_equal (text_of (in, "coded-picture-structure", ""), "field");
}

/* Its pixels come in pairs, which a crop could split. */
static gboolean
sends_packed_yuv (GstPad *src_pad)
{
  g_autoptr (GstCaps) in = input_caps (src_pad);

  return g_strv_contains (
      (const gchar *const[]){ "YUY2", "UYVY", NULL }, text_of (in, "format", ""));
}

/* nvcodec's decoders take CUDA memory if it is on offer for any size or format at all. */
static gboolean
decoder_suits (GstPad *src_pad, const GstCaps *accepted)
{
  g_autoptr (GstCaps) in = input_caps (src_pad);
  g_autoptr (GstCaps) picture = gst_caps_from_string ("video/x-raw(ANY)");
  g_autoptr (GstCaps) on_device = gst_cuda_vision_caps_select (accepted, TRUE);
  const GstStructure *coded = in ? gst_caps_get_structure (in, 0) : NULL;
  guint depth;

  for (const gchar *const *field =
           (const gchar *const[]){ "width", "height", "pixel-aspect-ratio", NULL };
       coded && *field; field++)
    if (gst_structure_has_field (coded, *field))
      gst_caps_set_value (picture, *field, gst_structure_get_value (coded, *field));
  if (coded && gst_structure_get_uint (coded, "bit-depth-luma", &depth)) {
    const gchar *format = g_str_equal (text_of (in, "chroma-format", ""), "4:4:4")
        ? (depth > 8 ? "Y444_16LE" : "Y444")
        : depth > 10 ? (GST_CHECK_VERSION (1, 24, 0) ? "P012_LE" : "P016_LE")
        : depth > 8  ? "P010_10LE"
                     : "NV12";

    gst_caps_set_simple (picture, "format", G_TYPE_STRING, format, NULL);
  }
  return gst_caps_can_intersect (picture, on_device);
}

/* The walks. */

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
    if (sends_packed_yuv (origin))
      route->harm = CROP_FAILS;
  } else if (IS (&stop, "input-selector", "output-selector", "funnel", "concat", "valve")) {
    /* These leave the allocation query of a closed branch unanswered. */
    if (cropped)
      route->harm = CROP_FAILS;
  } else if (!gst_caps_is_any (stop.caps) && !IS (&stop, "capsfilter")) {
    route->converter = TRUE;
    if (IS (&stop, "deinterlace") && sends_fields (origin))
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
  if (route->converter && GST_IS_VIDEO_DECODER (stop.element) &&
      !decoder_suits (stop.pad, accepted))
    route->harm = "the decoder's frames must be scaled or converted first";
}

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
