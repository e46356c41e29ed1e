/* Prints, one fact a line, the parts of the interface that only C can see. facts.py runs it.
 *
 *   interface element NAME | results PIPELINE | library PATH
 */
#include <cudavision.h>
#include <gmodule.h>
#include <gst/video/video.h>
#include <stdio.h>

/* What GStreamer's own classes have differs between its versions. */
static gboolean
is_ours (GType type, GstElement *element)
{
  return type == G_OBJECT_TYPE (element) || g_str_has_prefix (g_type_name (type), "GstCudaVision");
}

static void
print_value (const GValue *value)
{
  if (G_VALUE_HOLDS_ENUM (value)) {
    printf ("%d", g_value_get_enum (value));
  } else if (G_VALUE_HOLDS_FLAGS (value)) {
    printf ("%u", g_value_get_flags (value));
  } else if (G_VALUE_HOLDS_DOUBLE (value)) {
    printf ("%.15g", g_value_get_double (value));
  } else if (GST_VALUE_HOLDS_INT_RANGE (value)) {
    printf ("%d..%d", gst_value_get_int_range_min (value), gst_value_get_int_range_max (value));
  } else if (GST_VALUE_HOLDS_FRACTION_RANGE (value)) {
    g_autofree gchar *min = gst_value_serialize (gst_value_get_fraction_range_min (value));
    g_autofree gchar *max = gst_value_serialize (gst_value_get_fraction_range_max (value));
    printf ("%s..%s", min, max);
  } else {
    g_autofree gchar *text = gst_value_serialize (value);
    printf ("%s", text ? text : "NULL");
  }
}

#define PRINT_RANGE(KIND, format)                                         \
  if (G_IS_PARAM_SPEC_##KIND (pspec))                                     \
  printf ("|%" format "..%" format, G_PARAM_SPEC_##KIND (pspec)->minimum, \
      G_PARAM_SPEC_##KIND (pspec)->maximum)

static void
print_property (GstElement *element, GParamSpec *pspec)
{
  const GType type = pspec->value_type;
  const guint flags = pspec->flags;
  g_auto (GValue) value = G_VALUE_INIT;

  printf ("property %s %s", pspec->name, g_type_name (G_TYPE_FUNDAMENTAL (type)));
  if (!G_TYPE_IS_FUNDAMENTAL (type))
    printf (":%s", g_type_name (type));
  /* A new element's value, which for qos is not the one that GStreamer declares. */
  if (flags & G_PARAM_READABLE) {
    g_object_get_property (G_OBJECT (element), pspec->name, &value);
    printf ("|default=");
    print_value (&value);
    printf ("|readable");
  }
  if ((flags & G_PARAM_WRITABLE) && !(flags & G_PARAM_CONSTRUCT_ONLY))
    printf ("|writable");
  if (flags & GST_PARAM_CONTROLLABLE)
    printf ("|controllable");
  /* A state includes those below it, so allowing a higher one is an addition. */
  if (flags & (GST_PARAM_MUTABLE_READY | GST_PARAM_MUTABLE_PAUSED | GST_PARAM_MUTABLE_PLAYING))
    printf ("|in-ready");
  if (flags & (GST_PARAM_MUTABLE_PAUSED | GST_PARAM_MUTABLE_PLAYING))
    printf ("|in-paused");
  if (flags & GST_PARAM_MUTABLE_PLAYING)
    printf ("|in-playing");
  PRINT_RANGE (INT, "d");
  PRINT_RANGE (UINT, "u");
  PRINT_RANGE (INT64, G_GINT64_FORMAT);
  PRINT_RANGE (UINT64, G_GUINT64_FORMAT);
  PRINT_RANGE (FLOAT, ".7g");
  PRINT_RANGE (DOUBLE, ".15g");
  printf ("\n");

  if (G_IS_PARAM_SPEC_ENUM (pspec))
    for (const GEnumValue *v = G_PARAM_SPEC_ENUM (pspec)->enum_class->values; v->value_nick; v++)
      printf ("values %s %s=%d\n", pspec->name, v->value_nick, v->value);
  if (G_IS_PARAM_SPEC_FLAGS (pspec))
    for (const GFlagsValue *v = G_PARAM_SPEC_FLAGS (pspec)->flags_class->values; v->value_nick; v++)
      printf ("values %s %s=%u\n", pspec->name, v->value_nick, v->value);
}

static void
print_signals (GType type)
{
  guint count;
  g_autofree guint *ids = g_signal_list_ids (type, &count);

  for (guint i = 0; i < count; i++) {
    GSignalQuery query;

    g_signal_query (ids[i], &query);
    printf ("signal %s %s(", query.signal_name, g_type_name (query.return_type));
    for (guint p = 0; p < query.n_params; p++)
      printf (
          "%s%s", p ? "," : "", g_type_name (query.param_types[p] & ~G_SIGNAL_TYPE_STATIC_SCOPE));
    printf (")%s\n", query.signal_flags & G_SIGNAL_ACTION ? "|action" : "");
  }
}

static void
print_pad (GstPadTemplate *pad)
{
  static const gchar *const presences[] = { "always", "sometimes", "request" };
  g_autoptr (GstCaps) caps = gst_caps_normalize (gst_pad_template_get_caps (pad));

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    g_autofree gchar *features = gst_caps_features_to_string (gst_caps_get_features (caps, i));

    printf ("pad %s %s %s %s(%s)", pad->name_template, pad->direction == GST_PAD_SRC ? "out" : "in",
        presences[pad->presence], gst_structure_get_name (structure), features);
    for (gint f = 0; f < gst_structure_n_fields (structure); f++) {
      const gchar *field = gst_structure_nth_field_name (structure, f);

      printf (g_str_equal (field, "format") ? " " : " %s=", field);
      print_value (gst_structure_get_value (structure, field));
    }
    printf ("\n");
  }
}

static int
print_element (const gchar *name)
{
  g_autoptr (GstElement) element = gst_element_factory_make (name, NULL);
  guint count;

  if (!element) {
    g_printerr ("There is no element %s\n", name);
    return 1;
  }
  /* The base classes stand for the properties and signals that come with them. */
  for (GType type = G_OBJECT_TYPE (element); type != GST_TYPE_ELEMENT; type = g_type_parent (type))
    if (is_ours (type, element))
      print_signals (type);
    else
      printf ("base %s\n", g_type_name (type));

  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  for (guint i = 0; i < count; i++)
    if (is_ours (pspecs[i]->owner_type, element) || g_str_equal (pspecs[i]->name, "qos"))
      print_property (element, pspecs[i]);
  for (const GList *pad = gst_element_get_pad_template_list (element); pad; pad = pad->next)
    print_pad (pad->data);
  return 0;
}

static void
print_fields (const gchar *route, const GstStructure *result)
{
  gint width = 1, height = 1;

  gst_structure_get (
      result, "map-width", G_TYPE_INT, &width, "map-height", G_TYPE_INT, &height, NULL);
  for (gint i = 0; i < gst_structure_n_fields (result); i++) {
    const gchar *field = gst_structure_nth_field_name (result, i);
    const GValue *value = gst_structure_get_value (result, field);

    printf (
        "%s:%s %s %s", route, gst_structure_get_name (result), field, G_VALUE_TYPE_NAME (value));
    if (GST_VALUE_HOLDS_ARRAY (value) && gst_value_array_get_size (value) > 0)
      printf ("(%s)", G_VALUE_TYPE_NAME (gst_value_array_get_value (value, 0)));
    if (GST_VALUE_HOLDS_BUFFER (value))
      printf ("(%g-byte)",
          (gdouble) gst_buffer_get_size (gst_value_get_buffer (value)) / width / height);
    printf ("\n");
  }
}

static void
print_metas (GstBuffer *buffer)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, "GstCudaVisionMeta");
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta_id (buffer, 0);
  const GValue *result =
      meta ? gst_structure_get_value (gst_custom_meta_get_structure (meta), "subject") : NULL;

  if (result)
    print_fields ("meta", gst_value_get_structure (result));
  for (const GList *param = region ? region->params : NULL; param; param = param->next) {
    g_autofree gchar *route = g_strconcat ("region:", g_quark_to_string (region->roi_type), NULL);

    print_fields (route, param->data);
  }
}

/* The pipeline has an element named "subject", and a sink named "sink". */
static int
print_results (const gchar *description)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);

  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }

  g_autoptr (GstElement) subject = gst_bin_get_by_name (GST_BIN (pipeline), "subject");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstSample) sample = NULL;

  /* Without a template there are no matches, and so no regions. */
  if (g_signal_lookup ("capture-template", G_OBJECT_TYPE (subject)))
    g_signal_emit_by_name (subject, "capture-template", 0, 0, 16, 16);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gboolean ended = FALSE; !ended;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
        GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

    ended = GST_MESSAGE_TYPE (message) != GST_MESSAGE_ELEMENT;
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      gst_message_parse_error (message, &error, NULL);
    else if (GST_MESSAGE_SRC (message) == GST_OBJECT (subject))
      print_fields ("message", gst_message_get_structure (message));
  }
  g_object_get (sink, "last-sample", &sample, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  if (error)
    g_printerr ("%s\n", error->message);
  else
    print_metas (gst_sample_get_buffer (sample));
  return error != NULL;
}

/* C cannot list a header, so what a release adds to it needs a line in print_library to be
 * recorded. These print only what the header and the library still agree with. */
#define PRINT_FUNCTION(result, name, parameters)                             \
  if (__builtin_types_compatible_p (__typeof__ (name), result parameters) && \
      g_module_symbol (library, #name, &symbol))                             \
  puts ("function " #name " " #result " " #parameters)
#define PRINT_MEMBER(Struct, type, name)                                      \
  if (__builtin_types_compatible_p (__typeof__ (((Struct *) 0)->name), type)) \
  printf ("member " #Struct "." #name " " #type " at %zu\n", offsetof (Struct, name))

static int
print_library (const gchar *path)
{
  GModule *library = g_module_open (path, G_MODULE_BIND_LOCAL);
  gpointer symbol;

  if (!library) {
    g_printerr ("%s\n", g_module_error ());
    return 1;
  }
  PRINT_FUNCTION (GstContext *, gst_cuda_vision_context_new, (gpointer, gint, GError **) );
  PRINT_FUNCTION (
      GstCudaVisionFrame *, gst_cuda_vision_frame_acquire, (GstBuffer *, const GstCaps *) );
  PRINT_FUNCTION (void, gst_cuda_vision_frame_release, (GstCudaVisionFrame *) );
  /* The library allocates a frame, so its size may grow. */
  PRINT_MEMBER (GstCudaVisionFrame, gint32, device);
  PRINT_MEMBER (GstCudaVisionFrame, gint32, n_planes);
  PRINT_MEMBER (GstCudaVisionFrame, gpointer, context);
  PRINT_MEMBER (GstCudaVisionFrame, gpointer, data);
  PRINT_MEMBER (GstCudaVisionFrame, guint64, size);
  PRINT_MEMBER (GstCudaVisionFrame, guint64[4], offset);
  PRINT_MEMBER (GstCudaVisionFrame, gint32[4], pitch);
  PRINT_FUNCTION (GstCudaVisionArray *, gst_cuda_vision_array_acquire,
      (GstBuffer *, const gchar *, const gchar *, GError **) );
  PRINT_FUNCTION (void, gst_cuda_vision_array_release, (GstCudaVisionArray *) );
  PRINT_MEMBER (GstCudaVisionArray, gint32, device);
  PRINT_MEMBER (GstCudaVisionArray, gint32, n_dims);
  PRINT_MEMBER (GstCudaVisionArray, gpointer, context);
  PRINT_MEMBER (GstCudaVisionArray, gpointer, data);
  PRINT_MEMBER (GstCudaVisionArray, const gchar *, type);
  PRINT_MEMBER (GstCudaVisionArray, guint64, entry_size);
  PRINT_MEMBER (GstCudaVisionArray, gint64[4], shape);
  PRINT_MEMBER (GstCudaVisionArray, gint64[4], strides);
  return 0;
}

int
main (int argc, char **argv)
{
  gst_init (NULL, NULL);
  if (argc == 3 && g_str_equal (argv[1], "element"))
    return print_element (argv[2]);
  if (argc == 3 && g_str_equal (argv[1], "results"))
    return print_results (argv[2]);
  if (argc == 3 && g_str_equal (argv[1], "library"))
    return print_library (argv[2]);
  g_printerr ("Usage: interface element NAME | results PIPELINE | library PATH\n");
  return 1;
}
