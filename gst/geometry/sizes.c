#include "geometry/sizes.h"

#include <math.h>

#include "common/video/format.h"

#define PAR "pixel-aspect-ratio"

static const gchar *const sides[] = { "width", "height" };

static void
open_side (GstStructure *structure, gint side)
{
  gst_structure_set (structure, sides[side], GST_TYPE_INT_RANGE, 1, CUV_MAX_SIDE, NULL);
}

void
gst_cuda_vision_open_size (GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    open_side (gst_caps_get_structure (caps, i), 0);
    open_side (gst_caps_get_structure (caps, i), 1);
    gst_structure_remove_field (gst_caps_get_structure (caps, i), PAR);
  }
}

/* These two fix a field as near to the wish as it allows, and return its value. */

static gint
pick_side (GstStructure *structure, gint side, gdouble wish)
{
  gint value = (gint) CLAMP (rint (wish), 1, CUV_MAX_SIDE);

  gst_structure_fixate_field_nearest_int (structure, sides[side], value);
  gst_structure_fixate_field (structure, sides[side]);
  gst_structure_get_int (structure, sides[side], &value);
  return value;
}

static gdouble
pick_par (GstStructure *structure, gint n, gint d)
{
  if (!gst_structure_has_field (structure, PAR))
    gst_structure_set (structure, PAR, GST_TYPE_FRACTION, n, d, NULL);
  gst_structure_fixate_field_nearest_fraction (structure, PAR, n, d);
  gst_structure_fixate_field (structure, PAR);
  gst_structure_get_fraction (structure, PAR, &n, &d);
  return (gdouble) n / d;
}

/* The pixel shape with which the picture looks as before at this size. */
static void
pick_stretched_par (const GstCudaVisionSizing *sizing, GstStructure *structure, const gint size[2])
{
  gint n, d;

  if (!gst_util_fraction_multiply (
          sizing->par_n, sizing->par_d, sizing->width * size[1], sizing->height * size[0], &n, &d))
    n = d = 1;
  pick_par (structure, n, d);
}

/* Returns how many of the sides that were asked for are not possible. */
static gint
fixate (const GstCudaVisionSizing *sizing, GstStructure *structure)
{
  gint size[2] = { 0 }, misses = 0;

  for (gint side = 0; side < 2; side++) {
    if (sizing->asked[side])
      misses += pick_side (structure, side, sizing->asked[side]) != sizing->asked[side];
    gst_structure_get_int (structure, sides[side], &size[side]);
  }

  g_autoptr (GstStructure) trial = gst_structure_copy (structure);
  const gdouble shape = (gdouble) sizing->width * sizing->par_n / sizing->par_d / sizing->height /
      pick_par (trial, sizing->par_n, sizing->par_d);
  gboolean keeps_shape = !size[0] || !size[1];

  /* With neither side known the picture keeps its height, unless the width has a limit. */
  const gint height = pick_side (trial, 1, sizing->height);
  size[0] = pick_side (structure, 0, shape * height);
  const gboolean width_suits = fabs (size[0] - shape * height) <= 0.5;
  size[1] = pick_side (structure, 1, width_suits ? height : size[0] / shape);
  /* A step in the caps, as for even sides, is no reason for odd pixels. */
  keeps_shape &= fabs (size[0] - shape * size[1]) <= 2 * MAX (shape, 1);

  if (sizing->stretches && !keeps_shape)
    pick_stretched_par (sizing, structure, size);
  else
    pick_par (structure, sizing->par_n, sizing->par_d);
  return misses;
}

/* Whether a fixed structure has the picture's own size. */
static gboolean
keeps_size (const GstCudaVisionSizing *sizing, const GstStructure *structure)
{
  gint width = 0, height = 0;

  gst_structure_get (structure, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  return width == sizing->width && height == sizing->height;
}

GstCaps *
gst_cuda_vision_choose_size (const GstCudaVisionSizing *sizing, const GstCaps *caps)
{
  g_autoptr (GstCaps) best = NULL;
  gint least = G_MAXINT;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (caps, i);
    GstStructure *structure = gst_caps_get_structure (one, 0);
    const gint misses = fixate (sizing, structure),
               cost = 2 * misses + !keeps_size (sizing, structure);

    if (cost < least) {
      least = cost;
      gst_caps_replace (&best, one);
    }
  }
  if (!best)
    return gst_caps_new_empty ();

  /* The kind of memory stays open. */
  g_autoptr (GstCaps) any_memory = gst_caps_copy (best);
  gst_caps_set_features_simple (any_memory, gst_caps_features_new_any ());
  return gst_caps_intersect_full ((GstCaps *) caps, any_memory, GST_CAPS_INTERSECT_FIRST);
}

GstCaps *
gst_cuda_vision_keep_colors (const GstVideoInfo *in, GstCaps *caps, GstPad *src_pad)
{
  g_autoptr (GstCaps) fixed =
      gst_caps_is_empty (caps) ? NULL : gst_caps_fixate (gst_caps_copy (caps));
  GstVideoInfo out;

  if (!GST_VIDEO_INFO_IS_YUV (in) || !fixed || !gst_cuda_vision_info_from_caps (&out, fixed))
    return caps;

  g_autoptr (GstCaps) tagged = gst_caps_copy (caps);
  g_autofree gchar *colorimetry = gst_video_colorimetry_to_string (&in->colorimetry);
  g_autofree gchar *site = gst_video_chroma_site_to_string (in->chroma_site);
  if (colorimetry && !gst_video_colorimetry_is_equal (&in->colorimetry, &out.colorimetry))
    gst_caps_set_simple (tagged, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  if (site && in->chroma_site != out.chroma_site)
    gst_caps_set_simple (tagged, "chroma-site", G_TYPE_STRING, site, NULL);

  g_autoptr (GstCaps) accepted = gst_pad_peer_query_caps (src_pad, tagged);
  if (!gst_caps_is_empty (accepted))
    gst_caps_take (&caps, gst_caps_intersect_full (tagged, accepted, GST_CAPS_INTERSECT_FIRST));
  return caps;
}

/* The first side that is not as asked, or -1. */
static gint
missed_side (const GstCudaVisionSizing *sizing, const GstVideoInfo *out)
{
  if (sizing->asked[0] && sizing->asked[0] != out->width)
    return 0;
  return sizing->asked[1] && sizing->asked[1] != out->height ? 1 : -1;
}

gboolean
gst_cuda_vision_follow_size (GstCudaVisionFilter *filter, const GstCudaVisionSizing *sizing,
    GstCudaVisionSizing *current, GError **error)
{
  const GstVideoInfo *out = &filter->out_info;
  GstVideoInfo best = *out;

  if (missed_side (sizing, out) < 0 && memcmp (sizing, current, sizeof *sizing) == 0)
    return TRUE;

  g_autoptr (GstCaps) allowed = gst_cuda_vision_filter_allowed_output (filter);
  g_autoptr (GstCaps) chosen = gst_cuda_vision_choose_size (sizing, allowed);
  /* There is none while the pad is being linked anew, which ends in a negotiation anyway. */
  if (gst_caps_is_empty (chosen))
    return TRUE;
  chosen = gst_caps_fixate (chosen);
  gst_video_info_from_caps (&best, chosen);

  const gint side = missed_side (sizing, &best);
  if (side >= 0)
    return GST_CUDA_VISION_REFUSE (error,
        "%s: downstream does not accept %d; the nearest size is %dx%d", sides[side],
        sizing->asked[side], best.width, best.height);

  *current = *sizing;
  if (best.width != out->width || best.height != out->height ||
      gst_util_fraction_compare (best.par_n, best.par_d, out->par_n, out->par_d))
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (filter));
  return TRUE;
}
