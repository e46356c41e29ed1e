/* A stand-in for a detector, for tests. It shares no code with the plugin and maps no buffer.
 *
 *   ... ! addregions regions="person,8,8,20,40,0.9;car,0,0,9,9|" as=roi ! ...
 *   ... ! addregions location=arrived.jsonl ! ...
 *
 * `regions`, or the text of `file`, has "type,x,y,width,height[,confidence]" with ";" between
 * regions and "|" between frames. The last frame repeats. `as` is roi, object or both; before
 * GStreamer 1.24 there are no objects. `location` gets a line for each buffer as it arrives:
 * {"roi": [[type, x, y, width, height, confidence or null], ...], "object": [...]}. */
#include <gst/video/video.h>
#include <stdio.h>

#define HAVE_OBJECTS GST_CHECK_VERSION (1, 24, 0)
#if HAVE_OBJECTS
#include <gst/analytics/analytics.h>
#endif

enum {
  REGIONS = 1,
  FROM_FILE,
  AS,
  LOCATION,
  N_PROPERTIES
};

typedef struct {
  GstElement parent;
  GstPad *src;
  gchar *texts[N_PROPERTIES];
  gchar **frames, **next;
  FILE *arrived;
} AddRegions;
typedef GstElementClass AddRegionsClass;

GType add_regions_get_type (void);
G_DEFINE_TYPE (AddRegions, add_regions, GST_TYPE_ELEMENT)

static void
print_region (
    FILE *file, gint index, GQuark type, gint x, gint y, gint64 w, gint64 h, gdouble confidence)
{
  gchar number[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree gchar *name = g_strescape (type ? g_quark_to_string (type) : "", NULL);

  fprintf (file, "%s[\"%s\", %d, %d, %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT ", %s]",
      index ? ", " : "", name, x, y, w, h,
      confidence >= 0 ? g_ascii_dtostr (number, sizeof number, confidence) : "null");
}

static void
print_regions (FILE *file, GstBuffer *buffer)
{
  GstVideoRegionOfInterestMeta *roi;
  gpointer state = NULL;

  fputs ("{\"roi\": [", file);
  for (gint i = 0; (roi = (gpointer) gst_buffer_iterate_meta_filtered (
                        buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
       i++) {
    const GstStructure *detection = gst_video_region_of_interest_meta_get_param (roi, "detection");
    gdouble confidence = -1;

    if (detection)
      gst_structure_get_double (detection, "confidence", &confidence);
    print_region (file, i, roi->roi_type, (gint) roi->x, (gint) roi->y, roi->w, roi->h, confidence);
  }
  fputs ("], \"object\": [", file);
#if HAVE_OBJECTS
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd object;

  state = NULL;
  for (gint i = 0; meta &&
       gst_analytics_relation_meta_iterate (
           meta, &state, gst_analytics_od_mtd_get_mtd_type (), &object);
       i++) {
    gint x, y, w, h;
    gfloat confidence;

    gst_analytics_od_mtd_get_location (&object, &x, &y, &w, &h, &confidence);
    print_region (file, i, gst_analytics_od_mtd_get_obj_type (&object), x, y, w, h, confidence);
  }
#endif
  fputs ("]}\n", file);
  fflush (file);
}

static void
add_region (GstBuffer *buffer, const gchar *text, const gchar *as)
{
  g_auto (GStrv) fields = g_strsplit (text, ",", -1);
  gint box[4];

  if (g_strv_length (fields) < 5)
    g_error ("addregions: \"%s\" is not type,x,y,width,height", text);
  for (gint i = 0; i < 4; i++)
    box[i] = (gint) g_ascii_strtoll (fields[i + 1], NULL, 10);

  const GQuark type = *fields[0] ? g_quark_from_string (fields[0]) : 0;
  const gdouble confidence = fields[5] ? g_ascii_strtod (fields[5], NULL) : -1;
  if (!g_str_equal (as, "object")) {
    GstVideoRegionOfInterestMeta *roi = gst_buffer_add_video_region_of_interest_meta_id (
        buffer, type, box[0], box[1], box[2], box[3]);

    if (fields[5])
      gst_video_region_of_interest_meta_add_param (
          roi, gst_structure_new ("detection", "confidence", G_TYPE_DOUBLE, confidence, NULL));
  }
#if HAVE_OBJECTS
  if (!g_str_equal (as, "roi")) {
    GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);

    gst_analytics_relation_meta_add_od_mtd (
        meta ? meta : gst_buffer_add_analytics_relation_meta (buffer), type, box[0], box[1], box[2],
        box[3], (gfloat) confidence, &(GstAnalyticsODMtd){ 0 });
  }
#endif
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  AddRegions *self = (AddRegions *) parent;

  if (self->arrived)
    print_regions (self->arrived, buffer);
  if (self->next && *self->next) {
    g_auto (GStrv) regions = g_strsplit (*self->next, ";", -1);

    buffer = gst_buffer_make_writable (buffer);
    for (gchar **region = regions; *region; region++)
      add_region (buffer, *region, self->texts[AS] ? self->texts[AS] : "both");
    self->next += self->next[1] != NULL;
  }
  return gst_pad_push (self->src, buffer);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  AddRegions *self = (AddRegions *) object;
  g_autofree gchar *contents = NULL;

  g_free (self->texts[id]);
  const gchar *text = self->texts[id] = g_value_dup_string (value);
  if ((id == FROM_FILE && !g_file_get_contents (text, &contents, NULL, NULL)) ||
      (id == LOCATION && !(self->arrived = fopen (text, "w"))))
    g_error ("addregions: cannot open %s", text);
  if (id == REGIONS || id == FROM_FILE) {
    g_strfreev (self->frames);
    self->next = self->frames = g_strsplit (contents ? contents : text, "|", -1);
  }
}

static void
finalize (GObject *object)
{
  AddRegions *self = (AddRegions *) object;

  for (gint id = 0; id < N_PROPERTIES; id++)
    g_free (self->texts[id]);
  g_strfreev (self->frames);
  g_clear_pointer (&self->arrived, fclose);
  G_OBJECT_CLASS (add_regions_parent_class)->finalize (object);
}

static GstPad *
add_pad (AddRegions *self, const gchar *name)
{
  GstPad *pad = gst_pad_new_from_template (
      gst_element_class_get_pad_template (GST_ELEMENT_GET_CLASS (self), name), name);

  GST_PAD_SET_PROXY_CAPS (pad);
  GST_PAD_SET_PROXY_ALLOCATION (pad);
  gst_element_add_pad (GST_ELEMENT (self), pad);
  return pad;
}

static void
add_regions_init (AddRegions *self)
{
  gst_pad_set_chain_function (add_pad (self, "sink"), chain);
  self->src = add_pad (self, "src");
}

static void
add_regions_class_init (AddRegionsClass *klass)
{
  static const gchar *const names[] = { NULL, "regions", "file", "as", "location" };
  g_autoptr (GstCaps) any = gst_caps_new_any ();

  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  for (gint id = REGIONS; id < N_PROPERTIES; id++)
    g_object_class_install_property (G_OBJECT_CLASS (klass), id,
        g_param_spec_string (names[id], NULL, NULL, NULL, G_PARAM_WRITABLE));
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, any));
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, any));
  gst_element_class_set_static_metadata (
      klass, "Add regions", "Testing", "Adds and lists regions", "gst-cudavision");
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "addregions", GST_RANK_NONE, add_regions_get_type ());
}

#define PACKAGE "gst-cudavision"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, addregions, "A stand-in for a detector",
    plugin_init, "0", "MIT/X11", PACKAGE, PACKAGE)
