#include "common/video/analytics.h"

#if GST_CHECK_VERSION(1, 24, 0)
#include <gst/analytics/analytics.h>
#include <math.h>

#define NO_CONFIDENCE (-1.0f)
#define BYTES_PER_OBJECT 64
#define GONE G_MAXUINT
/* The meta has a byte for each pair of objects. Further regions are only in the other kind. */
#define MOST_OBJECTS 8192

/* An upright box around an object that may be rotated. */
static GstCudaVisionRegion
region_of (GstAnalyticsODMtd *object)
{
  CuvRect box = { 0 };
  gfloat confidence = NO_CONFIDENCE;

  gst_analytics_od_mtd_get_location (object, &box.x, &box.y, &box.width, &box.height, &confidence);
  return (GstCudaVisionRegion){ gst_analytics_od_mtd_get_obj_type (object), box,
    confidence < 0 ? NAN : confidence };
}

void
gst_cuda_vision_read_objects (GstBuffer *buffer, GArray *regions)
{
  GstMeta *meta;
  GstAnalyticsODMtd object;

  for (gpointer next = NULL; (meta = gst_buffer_iterate_meta_filtered (
                                  buffer, &next, GST_ANALYTICS_RELATION_META_API_TYPE));) {
    for (gpointer state = NULL; gst_analytics_relation_meta_iterate (
             (gpointer) meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object);) {
      const GstCudaVisionRegion region = region_of (&object);

      g_array_append_val (regions, region);
    }
  }
}

/* The meta grows in steps of its first size, and copies a square matrix each time. So an empty one,
 * which a pool has left on the buffer, is replaced. */
static GstAnalyticsRelationMeta *
meta_with_room (GstBuffer *buffer, gsize count)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsRelationMetaInitParams room = { MAX (count, 16), MAX (count, 16) * BYTES_PER_OBJECT };

  if (meta &&
      (gst_analytics_relation_get_length (meta) ||
          GST_META_FLAG_IS_SET (meta, GST_META_FLAG_LOCKED)))
    return meta;
  if (meta)
    gst_buffer_remove_meta (buffer, (GstMeta *) meta);
  return gst_buffer_add_analytics_relation_meta_full (buffer, &room);
}

static gboolean
add_object (
    GstAnalyticsRelationMeta *meta, const GstCudaVisionRegion *region, GstAnalyticsODMtd *object)
{
  return gst_analytics_relation_meta_add_od_mtd (meta, region->type, region->box.x, region->box.y,
      region->box.width, region->box.height,
      isnan (region->confidence) ? NO_CONFIDENCE : (gfloat) region->confidence, object);
}

void
gst_cuda_vision_add_object (GstBuffer *buffer, const GstCudaVisionRegion *region, gint expected)
{
  GstAnalyticsRelationMeta *meta = meta_with_room (buffer, MIN (expected, MOST_OBJECTS));

  if (gst_analytics_relation_get_length (meta) < MOST_OBJECTS)
    add_object (meta, region, &(GstAnalyticsODMtd){ 0 });
}

/* Returns the copy's id, or GONE. */
static guint
move_entry (
    GstAnalyticsRelationMeta *to, GstAnalyticsMtd *entry, GstCudaVisionMoveFunc move, gpointer data)
{
  const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (entry);
  GstAnalyticsMtd copy;

  if (type == gst_analytics_od_mtd_get_mtd_type ()) {
    GstCudaVisionRegion region = region_of (entry);

    return move (data, &region.box) && add_object (to, &region, &copy) ? copy.id : GONE;
  }
  if (type != gst_analytics_cls_mtd_get_mtd_type () &&
      type != gst_analytics_tracking_mtd_get_mtd_type ())
    return GONE;

  /* These two are plain numbers. A type is the address of its implementation. */
  const gsize size = gst_analytics_mtd_get_size (entry);
  memcpy (gst_analytics_relation_meta_add_mtd (to, GSIZE_TO_POINTER (type), size, &copy),
      gst_analytics_relation_meta_get_mtd_data (entry->meta, entry->id), size);
  return copy.id;
}

void
gst_cuda_vision_move_objects (
    GstBuffer *to, GstBuffer *from, GstCudaVisionMoveFunc move, gpointer data)
{
  GstAnalyticsRelationMeta *source = gst_buffer_get_analytics_relation_meta (from);
  const guint count = source ? gst_analytics_relation_get_length (source) : 0;

  if (!count)
    return;

  GstAnalyticsRelationMeta *meta = meta_with_room (to, count);
  g_autofree guint *ids = g_new (guint, count);
  GstAnalyticsMtd entry;

  for (guint i = 0; i < count; i++)
    ids[i] = gst_analytics_relation_meta_get_mtd (source, i, GST_ANALYTICS_MTD_TYPE_ANY, &entry)
        ? move_entry (meta, &entry, move, data)
        : GONE;
  for (guint i = 0; i < count; i++) {
    for (gpointer state = NULL; ids[i] != GONE &&
         gst_analytics_relation_meta_get_direct_related (
             source, i, GST_ANALYTICS_REL_TYPE_ANY, GST_ANALYTICS_MTD_TYPE_ANY, &state, &entry);)
      if (ids[entry.id] != GONE)
        gst_analytics_relation_meta_set_relation (meta,
            gst_analytics_relation_meta_get_relation (source, i, entry.id), ids[i], ids[entry.id]);
  }
}

#else

void
gst_cuda_vision_read_objects (GstBuffer *buffer, GArray *regions)
{
}

void
gst_cuda_vision_add_object (GstBuffer *buffer, const GstCudaVisionRegion *region, gint expected)
{
}

void
gst_cuda_vision_move_objects (
    GstBuffer *to, GstBuffer *from, GstCudaVisionMoveFunc move, gpointer data)
{
}

#endif
