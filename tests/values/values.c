/* Values of every type, from a property to its field and from a result to JSON. No element has all
 * of these types. */
#include <math.h>

#include "common/support/json.h"
#include "common/support/settings.h"

#define GUARD 0x5a

/* The type, its name in GLib, its minimum and a value that fills it. */
#define FOR_EACH_NUMBER(X)                      \
  X (gint8, char, G_MININT8, -100)              \
  X (guint8, uchar, 0, 200)                     \
  X (gint, int, G_MININT, -2000000000)          \
  X (guint, uint, 0, 4000000000u)               \
  X (glong, long, G_MINLONG, G_MINLONG + 1)     \
  X (gulong, ulong, 0, G_MAXULONG - 1)          \
  X (gint64, int64, G_MININT64, G_MININT64 + 1) \
  X (guint64, uint64, 0, G_MAXUINT64 - 1)       \
  X (gfloat, float, -1, 0.25f)                  \
  X (gdouble, double, -1, 0.1)

#define DECLARE(Type, name, low, wanted) \
  struct {                               \
    Type value;                          \
    guint8 guard;                        \
  } of_##name;

typedef struct {
  GstElement parent;
  FOR_EACH_NUMBER (DECLARE)
  const GstCaps *caps;
} Holder;
typedef GstElementClass HolderClass;

GType holder_get_type (void);
G_DEFINE_TYPE (Holder, holder, GST_TYPE_ELEMENT)

static void
holder_init (Holder *self)
{
#define SET_GUARD(Type, name, low, wanted) self->of_##name.guard = GUARD;
  FOR_EACH_NUMBER (SET_GUARD)
}

static void
holder_class_init (HolderClass *klass)
{
#define INSTALL(Type, name, low, wanted)                        \
  gst_cuda_vision_install (klass, offsetof (Holder, of_##name), \
      g_param_spec_##name (#name, NULL, NULL, low, MAX (wanted, 0), 0, GST_CUDA_VISION_LIVE));
  FOR_EACH_NUMBER (INSTALL)
  gst_cuda_vision_install (klass, offsetof (Holder, caps),
      g_param_spec_boxed ("caps", NULL, NULL, GST_TYPE_CAPS, GST_CUDA_VISION_LIVE));
}

static gboolean
accept_all (GstElement *element, GError **error)
{
  return TRUE;
}

static void
a_property_of_any_type_fills_its_field_alone (void)
{
  g_autoptr (GstElement) element = gst_object_ref_sink (g_object_new (holder_get_type (), NULL));
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("video/x-raw");
  GstCudaVisionSettings *settings = gst_cuda_vision_settings_attach (element, accept_all);
  const Holder *self = (Holder *) element;

  g_assert_true (gst_cuda_vision_settings_start (settings, NULL));
#define SET(Type, name, low, wanted) g_object_set (element, #name, (Type) (wanted), NULL);
  FOR_EACH_NUMBER (SET)
  g_object_set (element, "caps", caps, NULL);
  g_assert_true (gst_cuda_vision_settings_update (settings, FALSE, NULL));

#define EXPECT(Type, name, low, wanted) \
  g_assert_true (self->of_##name.value == (wanted) && self->of_##name.guard == GUARD);
  FOR_EACH_NUMBER (EXPECT)
  g_assert_true (self->caps == caps);
}

static void
expect_refusal (GParamSpec *pspec)
{
  if (g_test_subprocess ())
    gst_cuda_vision_install (g_type_class_ref (holder_get_type ()), sizeof (Holder), pspec);
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("*cannot be bound to a field*");
  g_param_spec_unref (g_param_spec_ref_sink (pspec));
}

static void
a_type_that_fits_no_field_is_refused (void)
{
  expect_refusal (
      gst_param_spec_fraction ("rate", NULL, NULL, 0, 1, 9, 1, 1, 1, GST_CUDA_VISION_LIVE));
}

static void
a_read_only_number_is_refused (void)
{
  expect_refusal (g_param_spec_uint ("count", NULL, NULL, 0, 9, 0, G_PARAM_READABLE));
}

static void
json_has_every_type (void)
{
  /* clang-format off */
  g_autoptr (GstStructure) result = gst_structure_new ("result",
      "yes", G_TYPE_BOOLEAN, TRUE,
      "no", G_TYPE_BOOLEAN, FALSE,
      "byte", G_TYPE_UCHAR, 200,
      "uint", G_TYPE_UINT, G_MAXUINT,
      "int64", G_TYPE_INT64, G_MININT64,
      "uint64", G_TYPE_UINT64, G_MAXUINT64 - 1,
      "time", G_TYPE_UINT64, GST_CLOCK_TIME_NONE,
      "float", G_TYPE_FLOAT, 0.25,
      "nan", G_TYPE_FLOAT, NAN,
      "text", G_TYPE_STRING, NULL,
      "rate", GST_TYPE_FRACTION, 30, 1, NULL);
  /* clang-format on */
  g_autofree gchar *json = gst_cuda_vision_to_json (result);

  g_assert_cmpstr (json, ==,
      "{\"yes\":true,\"no\":false,\"byte\":200,\"uint\":4294967295,\"int64\":-9223372036854775808,"
      "\"uint64\":18446744073709551614,\"time\":null,\"float\":0.25,\"nan\":null,\"text\":null,"
      "\"rate\":\"30/1\"}");
}

#define ADD_TEST(test) g_test_add_func ("/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gst_init (&argc, &argv);
  ADD_TEST (a_property_of_any_type_fills_its_field_alone);
  ADD_TEST (a_type_that_fits_no_field_is_refused);
  ADD_TEST (a_read_only_number_is_refused);
  ADD_TEST (json_has_every_type);
  return g_test_run ();
}
