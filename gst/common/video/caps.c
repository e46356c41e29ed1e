#include "common/video/caps.h"

#include "common/video/bayer.h"
#include "common/video/format.h"

/* Spelled out because a build without CUDA has no libgstcuda. */
#define CUDA_FEATURE "memory:CUDAMemory"
#define OVERLAY_FEATURE GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION

/* libgstcuda aborts if it is asked to allocate these. */
#if GST_CHECK_VERSION(1, 24, 0)
#define PLAIN_ONLY GST_CUDA_VISION_GRAY ", RGBA64_LE"
#else
#define PLAIN_ONLY                                                               \
  GST_CUDA_VISION_GRAY ", RGBA64_LE, P012_LE, I420_12LE, Y444_10LE, Y444_12LE, " \
                       "GBR_10LE, GBR_12LE"
#endif

#define RARE GST_CUDA_VISION_RARE_YUV ", " GST_CUDA_VISION_RARE_RGB
#define SIDE_RANGE "(int) [ 1, " G_STRINGIFY (CUV_MAX_SIDE) " ]"
#define VIDEO_FIELDS                                                       \
  "format = (string) { %s }, width = " SIDE_RANGE ", height = " SIDE_RANGE \
  ", framerate = " GST_VIDEO_FPS_RANGE

/* Takes the caps, which have one kind of memory. */
static GstCaps *
without (GstCaps *caps, const gchar *formats)
{
  g_autofree gchar *text = g_strdup_printf ("video/x-raw, format = { %s }", formats);
  g_autoptr (GstCaps) unwanted = gst_caps_from_string (text);

  gst_caps_set_features_simple (unwanted, gst_caps_features_copy (gst_caps_get_features (caps, 0)));
  gst_caps_take (&caps, gst_caps_subtract (caps, unwanted));
  return caps;
}

GstCaps *
gst_cuda_vision_caps_usual (const GstCaps *caps)
{
  GstCaps *usual = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    gst_caps_append (usual, without (gst_caps_copy_nth (caps, i), RARE));
  return usual;
}

/* Takes the caps. A source that can make anything picks its own first format in our first
 * structure, and GStreamer lists the deepest first. */
static GstCaps *
rare_last (GstCaps *caps)
{
  g_autoptr (GstCaps) all = caps;
  GstCaps *usual = gst_cuda_vision_caps_usual (all);

  gst_caps_append (usual, gst_caps_subtract (all, usual));
  return usual;
}

GstCaps *
gst_cuda_vision_template_caps (const gchar *formats)
{
  g_autofree gchar *plain = g_strdup_printf ("video/x-raw, " VIDEO_FIELDS, formats);
  g_autofree gchar *cuda =
      g_strdup_printf ("video/x-raw(" CUDA_FEATURE "), " VIDEO_FIELDS, formats);
  GstCaps *caps = rare_last (without (gst_caps_from_string (cuda), PLAIN_ONLY));

  gst_caps_append (caps, rare_last (gst_caps_from_string (plain)));
  return caps;
}

GstCaps *
gst_cuda_vision_bayer_template_caps (void)
{
  g_autofree gchar *formats = gst_cuda_vision_bayer_formats ();
  g_autofree gchar *text = g_strdup_printf (GST_CUDA_VISION_BAYER_TYPE ", " VIDEO_FIELDS, formats);

  return gst_caps_from_string (text);
}

static gboolean
names (const GstCaps *caps, guint index, const gchar *feature)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) && gst_caps_features_contains (features, feature);
}

gboolean
gst_cuda_vision_caps_are_cuda (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (!names (caps, i, CUDA_FEATURE))
      return FALSE;
  return gst_caps_get_size (caps) > 0;
}

gboolean
gst_cuda_vision_caps_allow_cuda (const GstCaps *caps)
{
  static GstStaticCaps cuda = GST_STATIC_CAPS (
      "video/x-raw(" CUDA_FEATURE "); video/x-raw(" CUDA_FEATURE ", " OVERLAY_FEATURE ")");
  g_autoptr (GstCaps) any_cuda = gst_static_caps_get (&cuda);

  return gst_caps_can_intersect (caps, any_cuda);
}

static GstCaps *
select_by (const GstCaps *caps, const gchar *feature, gboolean named)
{
  GstCaps *selected = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (names (caps, i, feature) == named)
      gst_caps_append (selected, gst_caps_copy_nth (caps, i));
  return selected;
}

GstCaps *
gst_cuda_vision_caps_select (const GstCaps *caps, gboolean cuda)
{
  return select_by (caps, CUDA_FEATURE, cuda);
}

GstCaps *
gst_cuda_vision_caps_any_memory (const GstCaps *caps, gboolean cuda)
{
  GstCaps *on_device = gst_caps_new_empty (), *plain = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);

    if (cuda)
      on_device = gst_caps_merge_structure_full (
          on_device, gst_structure_copy (structure), gst_caps_features_from_string (CUDA_FEATURE));
    if (cuda || !names (caps, i, CUDA_FEATURE))
      plain = gst_caps_merge_structure (plain, gst_structure_copy (structure));
  }
  gst_caps_append (on_device, plain);
  return on_device;
}

void
gst_cuda_vision_caps_add_overlays (GstCaps *caps)
{
  GstCaps *more = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (more); i++)
    gst_caps_features_add (gst_caps_get_features (more, i), OVERLAY_FEATURE);
  gst_caps_append (caps, more);
}

GstCaps *
gst_cuda_vision_caps_without_overlays (const GstCaps *caps)
{
  return select_by (caps, OVERLAY_FEATURE, FALSE);
}

gboolean
gst_cuda_vision_caps_prefer (GstCaps **caps, const gchar *field, const gchar *value)
{
  g_autoptr (GstCaps) filter =
      gst_caps_new_simple ("video/x-raw", field, G_TYPE_STRING, value, NULL);

  gst_caps_set_features_simple (filter, gst_caps_features_new_any ());
  return gst_caps_can_intersect (*caps, filter) &&
      gst_caps_take (caps, gst_caps_intersect_full (*caps, filter, GST_CAPS_INTERSECT_FIRST));
}

GstCaps *
gst_cuda_vision_caps_for_new_colors (
    GstCaps *candidates, const gchar *const *formats, const GstVideoInfo *in)
{
  GstCaps *caps = gst_caps_ref (candidates);
  const gchar *const *format = formats;
  GstVideoInfo out;

  while (*format && !gst_cuda_vision_caps_prefer (&caps, "format", *format))
    format++;
  if (!*format)
    return caps;

  gst_video_info_set_format (&out, gst_video_format_from_string (*format), in->width, in->height);
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&out.colorimetry);
  gst_cuda_vision_caps_prefer (&caps, "colorimetry", colorimetry);
  if (GST_VIDEO_INFO_IS_YUV (&out))
    gst_cuda_vision_caps_prefer (&caps, "chroma-site", "jpeg");
  return caps;
}
