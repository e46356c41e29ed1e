/* Reading, adding and moving regions, on metas that GStreamer's own functions make and read. */
#include <math.h>

#include "common/video/regions.h"
#include "rig.h"

#if GST_CHECK_VERSION(1, 24, 0)
#include <gst/analytics/analytics.h>
#endif

#define CAPS RAW ("GRAY8", 64, 48)
#define FRAME ((CuvRect){ 0, 0, 64, 48 })

static void
expect_regions (GstBuffer *buffer, const gchar *types, CuvRect within, const gchar *want)
{
  g_autofree GstCudaVisionRegionTypes *list = gst_cuda_vision_parse_region_types (types, NULL);
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionRegion));
  g_autoptr (GString) got = g_string_new (NULL);

  gst_cuda_vision_read_regions (buffer, list, within, regions);
  for (guint i = 0; i < regions->len; i++) {
    const GstCudaVisionRegion *region = &g_array_index (regions, GstCudaVisionRegion, i);

    g_string_append_printf (got, "%s%s %d,%d,%d,%d", i ? "; " : "",
        region->type ? g_quark_to_string (region->type) : "?", region->box.x, region->box.y,
        region->box.width, region->box.height);
    if (!isnan (region->confidence))
      g_string_append_printf (got, " %.0f%%", 100 * region->confidence);
  }
  g_assert_cmpstr (got->str, ==, want);
}

#define add_roi gst_buffer_add_video_region_of_interest_meta

static void
regions_are_cut_and_empty_ones_skipped (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  add_roi (buffer, "negative", -3, -4, 10, 10);
  add_roi (buffer, "huge", 60, 40, G_MAXUINT, G_MAXUINT);
  add_roi (buffer, "around", -1000, -1000, G_MAXINT, G_MAXINT);
  add_roi (buffer, "flat", 5, 5, 9, 0);
  add_roi (buffer, "thin", 5, 5, 0, 9);
  add_roi (buffer, "left", -9, 0, 9, 9);
  add_roi (buffer, "below", 0, 48, 9, 9);
  add_roi (buffer, "far", G_MAXINT, G_MAXINT, G_MAXINT, G_MAXINT);
  add_roi (buffer, NULL, 1, 2, 3, 4);
  expect_regions (
      buffer, "*", FRAME, "negative 0,0,7,6; huge 60,40,4,8; around 0,0,64,48; ? 1,2,3,4");
  expect_regions (buffer, "*", (CuvRect){ 5, 5, 9, 9 }, "negative 5,5,2,1; around 5,5,9,9");
}

static void
region_types_are_whole_names (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GError) error = NULL;

  add_roi (buffer, "traffic light", 1, 1, 1, 1);
  add_roi (buffer, "light", 2, 2, 2, 2);
  add_roi (buffer, "car", 3, 3, 3, 3);
  expect_regions (buffer, " car , traffic light,", FRAME, "traffic light 1,1,1,1; car 3,3,3,3");
  expect_regions (buffer, "traffic,Car,ca*", FRAME, "");
  expect_regions (buffer, "bus,*", FRAME, "traffic light 1,1,1,1; light 2,2,2,2; car 3,3,3,3");
  g_assert_null (gst_cuda_vision_parse_region_types (" , ", &error));
  g_assert_nonnull (strstr (error->message, "there is no type"));
}

static gboolean
halve_the_left (gpointer data, CuvRect *box)
{
  *box = (CuvRect){ box->x / 2, box->y / 2, box->width / 2, box->height / 2 };
  return box->x < 16;
}

static void
added_regions_read_back_once_and_move (void)
{
  const GstCudaVisionRegion regions[] = { { g_quark_from_string ("a"), { 2, 4, 6, 8 }, 0.25 },
    { g_quark_from_string ("b"), { 40, 4, 6, 8 }, NAN },
    { g_quark_from_string ("c"), { 10, 10, 2, 2 }, 0 } };
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GstBuffer) moved = gst_buffer_new ();

  for (gint i = 0; i < 3; i++)
    gst_cuda_vision_add_region (buffer, &regions[i], 3)->id = 7 + i;
  expect_regions (buffer, "*", FRAME, "a 2,4,6,8 25%; b 40,4,6,8; c 10,10,2,2 0%");
  gst_cuda_vision_move_regions (moved, buffer, halve_the_left, NULL);
  expect_regions (moved, "*", FRAME, "a 1,2,3,4 25%; c 5,5,1,1 0%");
  g_assert_cmpint (gst_buffer_get_video_region_of_interest_meta_id (moved, 9)->x, ==, 5);
}

#if GST_CHECK_VERSION(1, 24, 0)

static GstAnalyticsODMtd
add_object (GstBuffer *buffer, const gchar *type, CuvRect box, gfloat confidence)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd object;

  g_assert_true (gst_analytics_relation_meta_add_od_mtd (
      meta ? meta : gst_buffer_add_analytics_relation_meta (buffer), g_quark_from_string (type),
      box.x, box.y, box.width, box.height, confidence, &object));
  return object;
}

static void
a_box_in_both_metas_counts_once (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  add_roi (buffer, "both", -2, 3, 9, 9);
  add_roi (buffer, "roi", 20, 20, 5, 5);
  add_object (buffer, "other type", (CuvRect){ 20, 20, 5, 5 }, 0.75f);
  add_object (buffer, "both", (CuvRect){ -2, 3, 9, 9 }, 0.5f);
  add_object (buffer, "roi", (CuvRect){ 20, 20, 5, 6 }, -1);
  add_object (buffer, "huge", (CuvRect){ 60, -5, G_MAXINT, G_MAXINT }, 1);
  add_object (buffer, "inside out", (CuvRect){ 20, 20, -5, -5 }, 1);
  expect_regions (buffer, "*", FRAME,
      "both 0,3,7,9 50%; roi 20,20,5,5; other type 20,20,5,5 75%; roi 20,20,5,6; huge 60,0,4,48 100%");
  expect_regions (buffer, "other type", FRAME, "other type 20,20,5,5 75%");
}

static void
a_moved_object_keeps_its_class (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GstBuffer) moved = gst_buffer_new ();
  const GQuark breed = g_quark_from_string ("collie");
  GstAnalyticsMtd entry, related;

  add_object (buffer, "gone", (CuvRect){ 40, 0, 8, 8 }, 1);
  const GstAnalyticsODMtd dog = add_object (buffer, "dog", (CuvRect){ 8, 8, 8, 8 }, 1);
  gst_analytics_relation_meta_add_one_cls_mtd (dog.meta, 0.5f, breed, &entry);
  gst_analytics_relation_meta_set_relation (
      dog.meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, dog.id, entry.id);
  gst_cuda_vision_move_regions (moved, buffer, halve_the_left, NULL);

  expect_regions (moved, "*", FRAME, "dog 4,4,4,4 100%");
  g_assert_true (gst_analytics_relation_meta_get_direct_related (
      gst_buffer_get_analytics_relation_meta (moved), 0, GST_ANALYTICS_REL_TYPE_RELATE_TO,
      gst_analytics_cls_mtd_get_mtd_type (), NULL, &related));
  g_assert_cmpuint (gst_analytics_cls_mtd_get_quark (&related, 0), ==, breed);
}

#endif

#if GST_CHECK_VERSION(1, 26, 0)

static void
a_rotated_object_gives_the_box_around_it (void)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionRegion));

  gst_analytics_relation_meta_add_oriented_od_mtd (gst_buffer_add_analytics_relation_meta (buffer),
      0, 20, 20, 20, 4, (gfloat) G_PI_2, 1, &(GstAnalyticsODMtd){ 0 });
  gst_cuda_vision_read_regions (buffer, &(GstCudaVisionRegionTypes){ .all = TRUE }, FRAME, regions);

  const CuvRect box = g_array_index (regions, GstCudaVisionRegion, 0).box;
  g_assert_true (box.width <= 6 && box.height >= 19);
}

#endif

static gboolean
remove_rois (GstBuffer *buffer, GstMeta **meta, gpointer data)
{
  if ((*meta)->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

/* Over several frames, because a pool may leave metas on its buffers. */
static void
a_match_is_a_region_in_both_metas (void)
{
  g_autoptr (Rig) rig = rig_new ("cudamatch @ name=it overlay=true", CAPS, NULL);

  for (gint i = 0; i < 6; i++) {
    g_autoptr (GstBuffer) input = noise (CAPS, i);
    g_autofree gchar *want = g_strdup_printf ("match %d,9,12,10 100%%", 20 + i);

    g_signal_emit_by_name (rig->element, "capture-template", 20 + i, 9, 12, 10);
    gst_util_set_object_arg (
        G_OBJECT (rig->element), "metric", i % 2 ? "sqdiff-normed" : "ccoeff-normed");
    g_autoptr (GstBuffer) output = gst_buffer_make_writable (rig_process (rig, input));
    expect_regions (output, "match", FRAME, want);
    g_assert_nonnull (gst_buffer_get_video_region_of_interest_meta_id (output, 0));
    gst_buffer_foreach_meta (output, remove_rois, NULL);
    expect_regions (output, "match", FRAME, GST_CHECK_VERSION (1, 24, 0) ? want : "");
  }
}

void
add_region_tests (void)
{
  ADD_CPU_TEST (regions_are_cut_and_empty_ones_skipped);
  ADD_CPU_TEST (region_types_are_whole_names);
  ADD_CPU_TEST (added_regions_read_back_once_and_move);
  ADD_CPU_TEST (a_match_is_a_region_in_both_metas);
#if GST_CHECK_VERSION(1, 24, 0)
  ADD_CPU_TEST (a_box_in_both_metas_counts_once);
  ADD_CPU_TEST (a_moved_object_keeps_its_class);
#endif
#if GST_CHECK_VERSION(1, 26, 0)
  ADD_CPU_TEST (a_rotated_object_gives_the_box_around_it);
#endif
}
