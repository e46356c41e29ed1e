#include "rig.h"

#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

const gchar *backend;
static GstContext *context;
static gchar *template_path;

typedef struct {
  const gchar *backend;
  GTestDataFunc test;
  gpointer data[];
} Case;

void
drop_shared_context (void)
{
  g_clear_pointer (&context, gst_context_unref);
}

static void
run_case (gconstpointer data)
{
  const Case *test = data;

  backend = test->backend;
  test->test (test->data);
  drop_shared_context ();
  g_assert_true (!template_path || g_unlink (template_path) == 0);
  g_clear_pointer (&template_path, g_free);
}

void
add_data_test (const gchar *backend_name, const gchar *name, GTestDataFunc test, gconstpointer data,
    gsize size)
{
  /* GLib would free only those that run, and LeakSanitizer report the others. */
  static GSList *cases;
  g_autofree gchar *path = g_strdup_printf ("/%s/%s", backend_name, name);
  Case *copy = g_malloc (sizeof *copy + size);

  *copy = (Case){ backend_name, test };
  memcpy (copy->data, data, size);
  cases = g_slist_prepend (cases, copy);
  g_test_add_data_func (path, copy, run_case);
}

static void
call (gconstpointer test)
{
  (*(const GTestFunc *) test) ();
}

void
add_test (const gchar *backend_name, const gchar *name, GTestFunc test)
{
  add_data_test (backend_name, name, call, &test, sizeof test);
}

GstContext *
shared_context (void)
{
  if (!context) {
    g_autoptr (GstElement) maker = gst_parse_launch ("cudamedian backend=cuda", NULL);
    g_autoptr (GstBus) bus = gst_bus_new ();

    gst_element_set_bus (maker, bus);
    g_assert_cmpint (gst_element_set_state (maker, GST_STATE_PAUSED), ==, GST_STATE_CHANGE_SUCCESS);
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_HAVE_CONTEXT);
    gst_message_parse_have_context (message, &context);
    gst_bus_set_flushing (bus, TRUE);
    gst_element_set_state (maker, GST_STATE_NULL);
  }
  return context;
}

static const gchar *
template_file (void)
{
  if (!template_path) {
    g_autoptr (GstBuffer) picture = frame_at (RAW ("GRAY8", 8, 8), 0);

    template_path = save_picture ("pngenc", RAW ("GRAY8", 8, 8), picture);
  }
  return template_path;
}

GstElement *
parse (const gchar *description, gboolean as_pipeline)
{
  g_autofree gchar *property = g_strconcat ("backend=", backend, NULL);
  g_autoptr (GString) line = g_string_new (description);
  GError *error = NULL;

  g_string_replace (line, "@", property, 0);
  if (strstr (description, "$TEMPLATE"))
    g_string_replace (line, "$TEMPLATE", template_file (), 0);
  GstElement *bin = as_pipeline ? gst_parse_launch (line->str, &error)
                                : gst_parse_bin_from_description (line->str, TRUE, &error);
  g_assert_no_error (error);
  if (strstr (line->str, "backend=cuda"))
    gst_element_set_context (bin, shared_context ());
  return gst_object_ref_sink (bin);
}

Rig *
rig_new (const gchar *description, const gchar *in_caps, const gchar *out_caps)
{
  g_autoptr (GstElement) bin = parse (description, FALSE);
  Rig *rig = g_new0 (Rig, 1);

  rig->bus = gst_bus_new ();
  gst_element_set_bus (bin, rig->bus);
  rig->element = gst_bin_get_by_name (GST_BIN (bin), "it");
  rig->harness = gst_harness_new_with_element (bin, "sink", "src");
  if (out_caps)
    gst_harness_set_sink_caps_str (rig->harness, out_caps);
  gst_harness_set_src_caps_str (rig->harness, in_caps);
  return rig;
}

void
rig_add_reference (Rig *rig, const gchar *caps)
{
  rig->reference = gst_harness_new_with_element (rig->element, "reference", NULL);
  gst_harness_set_src_caps_str (rig->reference, caps);
}

void
rig_flush (Rig *rig)
{
  GstEvent *start = gst_event_new_flush_start (), *stop = gst_event_new_flush_stop (TRUE);
  GstSegment segment;

  gst_event_set_seqnum (stop, gst_event_get_seqnum (start));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  g_assert_true (gst_harness_push_event (rig->harness, start));
  g_assert_true (gst_harness_push_event (rig->harness, stop));
  g_assert_true (gst_harness_push_event (rig->harness, gst_event_new_segment (&segment)));
}

gchar *
pop_problem (GstBus *bus, GstClockTime timeout, GstMessageType *type)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (bus, timeout, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  g_autoptr (GError) error = NULL;

  if (!message)
    return NULL;
  *type = GST_MESSAGE_TYPE (message);
  (*type == GST_MESSAGE_ERROR ? gst_message_parse_error : gst_message_parse_warning) (
      message, &error, NULL);
  return g_strdup (error->message);
}

static void
expect_no_problem (Rig *rig)
{
  GstMessageType type;
  g_autofree gchar *problem = pop_problem (rig->bus, 0, &type);

  g_assert_cmpstr (problem, ==, NULL);
}

void
rig_expect (Rig *rig, GstMessageType type, const gchar *text)
{
  GstMessageType found = GST_MESSAGE_UNKNOWN;
  g_autofree gchar *problem = pop_problem (rig->bus, PATIENCE, &found);

  g_assert_cmpint (found, ==, type);
  if (!strstr (problem, text))
    g_error ("\"%s\" does not contain \"%s\"", problem, text);
}

void
rig_expect_failure (Rig *rig, const gchar *text)
{
  rig_expect (rig, GST_MESSAGE_ERROR, text);
  gst_bus_set_flushing (rig->bus, TRUE);
}

void
rig_free (Rig *rig)
{
  expect_no_problem (rig);
  gst_bus_set_flushing (rig->bus, TRUE);
  g_clear_pointer (&rig->reference, gst_harness_teardown);
  gst_harness_teardown (rig->harness);
  gst_clear_object (&rig->element);
  gst_object_unref (rig->bus);
  g_free (rig);
}

GstBuffer *
rig_process (Rig *rig, GstBuffer *buffer)
{
  const GstFlowReturn flow = gst_harness_push (rig->harness, gst_buffer_ref (buffer));

  if (flow != GST_FLOW_OK)
    expect_no_problem (rig);
  g_assert_cmpint (flow, ==, GST_FLOW_OK);
  return gst_harness_pull (rig->harness);
}

GstBuffer *
process_once (const gchar *description, const gchar *caps, GstBuffer *buffer)
{
  g_autoptr (Rig) rig = rig_new (description, caps, NULL);

  return rig_process (rig, buffer);
}

const GstStructure *
result_of (GstBuffer *buffer, const gchar *element)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstCudaVisionMeta");
  const GValue *result =
      meta ? gst_structure_get_value (gst_custom_meta_get_structure (meta), element) : NULL;

  return result ? gst_value_get_structure (result) : NULL;
}

GstVideoInfo
info_of (const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, parsed));
  return info;
}

static guint8 *
sample_at (const GstVideoFrame *frame, guint component, gint x, gint y)
{
  return GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      (gssize) x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);
}

static GstBuffer *
draw (const gchar *caps, guint32 seed, gboolean fringes)
{
  const GstVideoInfo info = info_of (caps);
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (info.size), info.size);
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  GstVideoFrame frame;

  g_assert_true (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++) {
    const guint depth = info.finfo->depth[c];

    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, c); y++) {
      for (gint x = 0; x < GST_VIDEO_INFO_COMP_WIDTH (&info, c); x++) {
        const guint32 random = g_rand_int (rand);
        const guint32 level = fringes
            ? random / 8 + (guint32) (0x1p30 * (1.7 + cos (2 * G_PI * x / FRINGE_PERIOD + seed)))
            : random;
        const guint32 value = GUINT32_TO_LE (level >> (32 - depth) << info.finfo->shift[c]);

        memcpy (sample_at (&frame, c, x, y), &value, (depth + 7) / 8);
      }
    }
  }
  gst_video_frame_unmap (&frame);
  return buffer;
}

GstBuffer *
noise (const gchar *caps, guint32 seed)
{
  return draw (caps, seed, FALSE);
}

GstBuffer *
frame_at (const gchar *caps, guint number)
{
  GstBuffer *buffer = draw (caps, number, TRUE);

  GST_BUFFER_PTS (buffer) = number * FRAME_TIME;
  GST_BUFFER_DURATION (buffer) = FRAME_TIME;
  return buffer;
}

gchar *
save_picture (const gchar *encoder, const gchar *caps, GstBuffer *picture)
{
  GstHarness *harness = gst_harness_new (encoder);
  gchar *path = NULL;
  GstMapInfo map;

  gst_harness_set_src_caps_str (harness, caps);
  g_autoptr (GstBuffer) encoded = gst_harness_push_and_pull (harness, gst_buffer_ref (picture));
  gst_harness_teardown (harness);
  close (g_file_open_tmp (NULL, &path, NULL));
  g_assert_true (gst_buffer_map (encoded, &map, GST_MAP_READ));
  g_assert_true (g_file_set_contents (path, (gchar *) map.data, (gssize) map.size, NULL));
  gst_buffer_unmap (encoded, &map);
  return path;
}

gboolean
same_picture (const gchar *caps, GstBuffer *a, GstBuffer *b)
{
  const GstVideoInfo info = info_of (caps);
  GstVideoFrame first, second;
  gboolean same = TRUE;

  g_assert_true (gst_video_frame_map (&first, &info, a, GST_MAP_READ));
  g_assert_true (gst_video_frame_map (&second, &info, b, GST_MAP_READ));
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS (&info); c++)
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (&info, c); y++)
      for (gint x = 0; same && x < GST_VIDEO_INFO_COMP_WIDTH (&info, c); x++)
        same = !memcmp (sample_at (&first, c, x, y), sample_at (&second, c, x, y),
            (info.finfo->depth[c] + 7) / 8);
  gst_video_frame_unmap (&first);
  gst_video_frame_unmap (&second);
  return same;
}

gboolean
rig_same_output (Rig *rig, GstBuffer *a, GstBuffer *b)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  g_autofree gchar *text = gst_caps_to_string (caps);

  return same_picture (text, a, b);
}
