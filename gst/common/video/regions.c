#include "common/video/regions.h"

#include <math.h>

#include "common/support/errors.h"
#include "common/video/analytics.h"

#define FOR_EACH_ROI(meta, buffer)                                                   \
  for (GstVideoRegionOfInterestMeta * (meta), *state = NULL;                         \
       ((meta) = (GstVideoRegionOfInterestMeta *) gst_buffer_iterate_meta_filtered ( \
            buffer, (gpointer *) &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)

gpointer
gst_cuda_vision_parse_region_types (const gchar *text, GError **error)
{
  g_auto (GStrv) names = g_strsplit (text, ",", -1);
  g_autofree GstCudaVisionRegionTypes *list =
      g_malloc0 (sizeof *list + g_strv_length (names) * sizeof (GQuark));

  for (gchar **name = names; *name; name++) {
    /* As a name, such a slip would match nothing, and leave faces in the open. */
    if (strchr (*name, ';') || strspn (g_strstrip (*name), "[({<'\"")) {
      (void) GST_CUDA_VISION_REFUSE (error,
          "\"%.40s\" is not a type; separate names with commas, without quotes or brackets", *name);
      return NULL;
    }
    if (g_str_equal (*name, "*"))
      list->all = TRUE;
    else if (**name)
      list->types[list->count++] = g_quark_from_string (*name);
  }
  if (list->all || list->count)
    return g_steal_pointer (&list);
  (void) GST_CUDA_VISION_REFUSE (error, "there is no type; give names separated by commas, or *");
  return NULL;
}

gboolean
gst_cuda_vision_cut_box (CuvRect *box, CuvRect within)
{
  const gint left = MAX (box->x, within.x), top = MAX (box->y, within.y);
  const gint64 right = MIN ((gint64) box->x + box->width, within.x + within.width),
               bottom = MIN ((gint64) box->y + box->height, within.y + within.height);

  if (right <= left || bottom <= top)
    return FALSE;
  *box = (CuvRect){ left, top, (gint) (right - left), (gint) (bottom - top) };
  return TRUE;
}

/* 0.1 times 30 is a little more than 3 in binary. */
static gint
share_of (gint side, gdouble margin)
{
  return (gint) MIN (ceil (side * margin - 1e-9), CUV_MAX_SIDE);
}

CuvRect
gst_cuda_vision_grow_box (CuvRect box, gdouble margin, CuvRect within)
{
  const gint across = share_of (box.width, margin), down = share_of (box.height, margin);

  box = (CuvRect){ box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down };
  gst_cuda_vision_cut_box (&box, within);
  return box;
}

/* The fields are unsigned, but detectors put negative origins in them. */
static CuvRect
box_of (const GstVideoRegionOfInterestMeta *meta)
{
  return (CuvRect){ (gint) meta->x, (gint) meta->y, (gint) MIN (meta->w, G_MAXINT),
    (gint) MIN (meta->h, G_MAXINT) };
}

static gdouble
confidence_of (const GstVideoRegionOfInterestMeta *meta)
{
  gdouble confidence = NAN;

  for (const GList *link = meta->params; link && isnan (confidence); link = link->next)
    gst_structure_get_double (link->data, "confidence", &confidence);
  return confidence;
}

static guint
hash_region (gconstpointer data)
{
  const GstCudaVisionRegion *region = data;
  const guint numbers[] = { region->box.x, region->box.y, region->box.width, region->box.height };
  guint hash = region->type;

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    hash = hash * 16411 + numbers[i];
  return hash;
}

static gboolean
same_region (gconstpointer first, gconstpointer second)
{
  const GstCudaVisionRegion *a = first, *b = second;

  return a->type == b->type && memcmp (&a->box, &b->box, sizeof a->box) == 0;
}

static gboolean
is_wanted (const GstCudaVisionRegionTypes *list, GQuark type)
{
  for (gint i = 0; i < list->count; i++)
    if (list->types[i] == type)
      return TRUE;
  return list->all;
}

/* Keeps the wanted regions from `first` on, without those that also stand before it. */
static void
select_regions (GArray *regions, guint first, const GstCudaVisionRegionTypes *types, CuvRect within)
{
  GstCudaVisionRegion *all = (GstCudaVisionRegion *) regions->data;
  g_autoptr (GHashTable) earlier =
      first && first < regions->len ? g_hash_table_new (hash_region, same_region) : NULL;
  guint kept = first;

  for (guint i = 0; earlier && i < first; i++)
    g_hash_table_add (earlier, &all[i]);
  for (guint i = first; i < regions->len; i++) {
    if (!is_wanted (types, all[i].type) || !gst_cuda_vision_cut_box (&all[i].box, within))
      continue;

    GstCudaVisionRegion *twin = earlier ? g_hash_table_lookup (earlier, &all[i]) : NULL;
    if (!twin)
      all[kept++] = all[i];
    else if (isnan (twin->confidence))
      twin->confidence = all[i].confidence;
  }
  g_array_set_size (regions, kept);
}

void
gst_cuda_vision_read_regions (
    GstBuffer *buffer, const GstCudaVisionRegionTypes *types, CuvRect within, GArray *regions)
{
  g_array_set_size (regions, 0);
  FOR_EACH_ROI (meta, buffer) {
    const GstCudaVisionRegion region = { meta->roi_type, box_of (meta), confidence_of (meta) };

    g_array_append_val (regions, region);
  }
  select_regions (regions, 0, types, within);

  const guint first_object = regions->len;
  gst_cuda_vision_read_objects (buffer, regions);
  select_regions (regions, first_object, types, within);
}

static GstVideoRegionOfInterestMeta *
add_roi (GstBuffer *buffer, GQuark type, CuvRect box)
{
  return gst_buffer_add_video_region_of_interest_meta_id (
      buffer, type, box.x, box.y, box.width, box.height);
}

GstVideoRegionOfInterestMeta *
gst_cuda_vision_add_region (GstBuffer *buffer, const GstCudaVisionRegion *region, gint expected)
{
  GstVideoRegionOfInterestMeta *meta = add_roi (buffer, region->type, region->box);

  if (!isnan (region->confidence))
    gst_video_region_of_interest_meta_add_param (meta,
        gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, region->confidence, NULL));
  gst_cuda_vision_add_object (buffer, region, expected);
  return meta;
}

void
gst_cuda_vision_move_regions (
    GstBuffer *to, GstBuffer *from, GstCudaVisionMoveFunc move, gpointer data)
{
  FOR_EACH_ROI (meta, from) {
    CuvRect box = box_of (meta);

    if (!move (data, &box))
      continue;

    GstVideoRegionOfInterestMeta *moved = add_roi (to, meta->roi_type, box);
    moved->id = meta->id;
    moved->parent_id = meta->parent_id;
    for (const GList *link = meta->params; link; link = link->next)
      gst_video_region_of_interest_meta_add_param (moved, gst_structure_copy (link->data));
  }
  gst_cuda_vision_move_objects (to, from, move, data);
}
