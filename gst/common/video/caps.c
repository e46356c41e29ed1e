#include "common/video/caps.h"

#include "common/video/format.h"

/* Spelled out because a build without CUDA has no libgstcuda. */
#define CUDA_FEATURE "memory:CUDAMemory"

/* libgstcuda aborts if it is asked to allocate these. */
#if GST_CHECK_VERSION(1, 24, 0)
#define PLAIN_ONLY GST_CUDA_VISION_GRAY ", RGBA64_LE"
#else
#define PLAIN_ONLY                                                               \
  GST_CUDA_VISION_GRAY ", RGBA64_LE, P012_LE, I420_12LE, Y444_10LE, Y444_12LE, " \
                       "GBR_10LE, GBR_12LE"
#endif

#define SIDE_RANGE "(int) [ 1, " G_STRINGIFY (CUV_MAX_SIDE) " ]"
#define VIDEO_FIELDS                                                       \
  "format = (string) { %s }, width = " SIDE_RANGE ", height = " SIDE_RANGE \
  ", framerate = " GST_VIDEO_FPS_RANGE

GstCaps *
gst_cuda_vision_template_caps (const gchar *formats)
{
  g_autofree gchar *plain = g_strdup_printf ("video/x-raw, " VIDEO_FIELDS, formats);
  g_autofree gchar *cuda =
      g_strdup_printf ("video/x-raw(" CUDA_FEATURE "), " VIDEO_FIELDS, formats);
  g_autoptr (GstCaps) all = gst_caps_from_string (cuda);
  g_autoptr (GstCaps) impossible =
      gst_caps_from_string ("video/x-raw(" CUDA_FEATURE "), format = { " PLAIN_ONLY " }");
  GstCaps *caps = gst_caps_subtract (all, impossible);

  gst_caps_append (caps, gst_caps_from_string (plain));
  return caps;
}

static gboolean
names_cuda (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, CUDA_FEATURE);
}

gboolean
gst_cuda_vision_caps_are_cuda (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (!names_cuda (caps, i))
      return FALSE;
  return gst_caps_get_size (caps) > 0;
}

gboolean
gst_cuda_vision_caps_allow_cuda (const GstCaps *caps)
{
  static GstStaticCaps cuda = GST_STATIC_CAPS ("video/x-raw(" CUDA_FEATURE ")");
  g_autoptr (GstCaps) any_cuda = gst_static_caps_get (&cuda);

  return gst_caps_can_intersect (caps, any_cuda);
}

GstCaps *
gst_cuda_vision_caps_select (const GstCaps *caps, gboolean cuda)
{
  GstCaps *selected = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (names_cuda (caps, i) == cuda)
      gst_caps_append (selected, gst_caps_copy_nth (caps, i));
  return selected;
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
    if (cuda || !names_cuda (caps, i))
      plain = gst_caps_merge_structure (plain, gst_structure_copy (structure));
  }
  gst_caps_append (on_device, plain);
  return on_device;
}
