/* The inspection line, on raw frames of a part that has moved and has one defect. */
#include <glib/gstdio.h>
#include <math.h>

#include "benchmark.h"

#define DEVELOP                                                                              \
  "cudadebayer name=first pattern=rggb ! cudawarp camera-matrix=\"%d 0 %d; 0 %d %d; 0 0 1\"" \
  " distortion=\"-0.02 0 0 0\" border=replicate"
#define INSPECT                                                \
  "%s ! cudaalign reference-file=%s match-brightness=true"     \
  " ! cudacompare reference-file=%s slack=1 output=difference" \
  " ! cudablobs threshold=20 min-area=6"
#define FIRST_PARTS 8
#define DEFECT_SIDE 8

/* Waves that never repeat, with soft edges between light and dark. */
static gdouble
part_at (gdouble x, gdouble y)
{
  return 120 +
      70 * tanh (2 * (sin (x / 17 + 2 * sin (y / 53)) + sin (y / 23 + 3 * sin (x / 71 + 1))));
}

static GstBuffer *
draw_part (const GstVideoInfo *info, gboolean moved)
{
  const gdouble angle = moved ? 0.02 : 0, along = cos (angle), across = sin (angle);
  const gint middle_x = info->width / 2, middle_y = info->height / 2;
  guint8 *samples = g_malloc0 (info->size);
  guint32 noise = 1 + moved;

  for (gint y = 0; y < info->height; y++) {
    for (gint x = 0; x < info->width; x++) {
      const gdouble u = x - middle_x - 7.3 * moved, v = y - middle_y + 4.6 * moved;
      const gboolean is_defect =
          moved && (guint) (x - middle_x) < DEFECT_SIDE && (guint) (y - middle_y) < DEFECT_SIDE;
      const gdouble level = part_at (along * u + across * v, along * v - across * u);

      noise = noise * 1664525 + 1013904223;
      samples[y * info->stride[0] + x] =
          is_defect ? 255 : (guint8) (level * (moved ? 0.9 : 1) + (noise >> 30));
    }
  }
  return gst_buffer_new_wrapped (samples, info->size);
}

static GstBuffer *
draw_golden (const GstVideoInfo *info)
{
  return draw_part (info, FALSE);
}

static GstBuffer *
draw_moved (const GstVideoInfo *info)
{
  return draw_part (info, TRUE);
}

static void
watch_output (Stream *stream, GstPadProbeCallback callback, gpointer data)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (stream->pipeline), "sink");

  gst_pad_add_probe (sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, callback, data, NULL);
}

static GstPadProbeReturn
save_as_ppm (GstPad *pad, GstPadProbeInfo *probe, gpointer path)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GString) file = g_string_new (NULL);
  GstVideoFrame frame;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps) ||
      !gst_video_frame_map (&frame, &info, probe->data, GST_MAP_READ))
    fail ("The golden picture could not be mapped");
  g_string_printf (file, "P6 %d %d 255\n", info.width, info.height);
  for (gint y = 0; y < info.height; y++)
    g_string_append_len (file, (gchar *) frame.data[0] + y * frame.info.stride[0], 3 * info.width);
  gst_video_frame_unmap (&frame);
  if (!g_file_set_contents (path, file->str, (gssize) file->len, NULL))
    fail ("The golden picture could not be saved");
  return GST_PAD_PROBE_REMOVE;
}

static GstPadProbeReturn
count_defects (GstPad *pad, GstPadProbeInfo *probe, gpointer count)
{
  g_atomic_int_set ((gint *) count,
      gst_buffer_get_n_meta (probe->data, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
  return GST_PAD_PROBE_OK;
}

static Feed *
new_raw_feed (GstBuffer *(*draw) (const GstVideoInfo *) )
{
  Feed *feed = feed_new_raw ("video/x-raw", 2448, 2048);

  gst_caps_set_simple (feed->caps, "format", G_TYPE_STRING, "GRAY8", NULL);
  feed->draw = draw;
  return feed;
}

static void
save_golden (const gchar *develop, gchar *path)
{
  g_autoptr (Feed) feed = new_raw_feed (draw_golden);
  g_autoptr (Stream) stream = stream_new (feed, "%s ! video/x-raw,format=RGB", develop);

  watch_output (stream, save_as_ppm, path);
  feed_draw (feed, stream->pad, 0);
  stream_reach (stream, 1);
}

/* The memory includes the kernels and the four source frames. The line's own frames flush the
 * cache.
 */
void
case_inspection (void)
{
  const gint width = 2448 / options.shrink, height = 2048 / options.shrink;
  const gdouble empty = used_megabytes ();
  g_autofree gchar *develop = g_strdup_printf (DEVELOP, width, width / 2, width, height / 2);
  g_autofree gchar *golden = NULL;
  const gint file = g_file_open_tmp ("golden-XXXXXX.ppm", &golden, NULL);
  gint defects = 0;

  if (file < 0 || !g_close (file, NULL))
    fail ("There is no temporary folder for the golden picture");
  save_golden (develop, golden);

  g_autofree gchar *path = g_strdup_printf ("\"%s\"", golden);
  g_autoptr (Feed) feed = new_raw_feed (draw_moved);
  g_autoptr (Stream) stream = stream_new (feed, INSPECT, develop, path, path);
  g_unlink (golden);
  watch_output (stream, count_defects, &defects);
  feed_draw (feed, stream->pad, 0);
  stream_reach (stream, FIRST_PARTS);
  report ("width", G_TYPE_INT, width, "height", G_TYPE_INT, height, "rate", G_TYPE_DOUBLE,
      rate_of_all (&stream, 1, options.seconds), NULL);
  report ("chain_mb", G_TYPE_DOUBLE, used_megabytes () - empty, NULL);
  if (g_atomic_int_get (&defects) != 1)
    fail ("The line found %d defects, and the part has one", g_atomic_int_get (&defects));
}
