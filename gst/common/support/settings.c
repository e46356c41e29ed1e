#include "common/support/settings.h"

#include <gobject/gvaluecollector.h>

typedef struct {
  gsize offset;
  GstCudaVisionParseFunc parse;
} Binding;

typedef struct {
  GValue value; /* Unset if there is no choice. */
  gpointer parsed;
} Choice;

/* A value moves down this list. The first three are under the object lock. */
typedef struct {
  GParamSpec *pspec;
  const Binding *binding;

  GValue latest; /* What the property reads as. */
  gboolean in_batch; /* latest comes from a g_object_set call that has not finished. */
  GValue pending; /* For the next frame. */
  Choice other; /* During an update, the one that is not in the field: new at first, then old. */
  Choice active;
} Property;

struct _GstCudaVisionSettings {
  GstElement *element;
  GstCudaVisionConfigureFunc configure;
  gboolean running;
  gint changed; /* Atomic: some property has a pending value. */
  guint n_properties;
  Property properties[];
};

#define FOR_EACH_PROPERTY(property, self)          \
  for (Property * (property) = (self)->properties; \
       (property) < (self)->properties + (self)->n_properties; (property)++)

static GQuark
settings_quark (void)
{
  return g_quark_from_static_string ("gst-cuda-vision-settings");
}

static void
clear_choice (Choice *choice)
{
  g_value_unset (&choice->value);
  g_clear_pointer (&choice->parsed, g_free);
}

static void
assign (GValue *to, const GValue *from)
{
  g_value_unset (to);
  g_value_copy (from, g_value_init (to, G_VALUE_TYPE (from)));
}

static Property *
find_property (GstCudaVisionSettings *self, const GParamSpec *pspec)
{
  FOR_EACH_PROPERTY (property, self)
    if (property->pspec == pspec)
      return property;
  g_assert_not_reached ();
}

/* The application's side. */

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCudaVisionSettings *self = g_object_get_qdata (object, settings_quark ());
  Property *property = find_property (self, pspec);

  GST_OBJECT_LOCK (object);
  const gboolean fixed = self->running && (pspec->flags & GST_PARAM_MUTABLE_READY);
  if (!fixed) {
    g_value_copy (value, &property->latest);
    property->in_batch = TRUE;
  }
  GST_OBJECT_UNLOCK (object);

  if (fixed)
    GST_ELEMENT_WARNING (object, RESOURCE, SETTINGS,
        ("%s: cannot change while the element is running", pspec->name), (NULL));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const Property *property = find_property (g_object_get_qdata (object, settings_quark ()), pspec);

  GST_OBJECT_LOCK (object);
  if (pspec->flags & G_PARAM_WRITABLE)
    g_value_copy (&property->latest, value);
  else
    g_value_set_enum (value, G_STRUCT_MEMBER (gint, object, property->binding->offset));
  GST_OBJECT_UNLOCK (object);
}

/* GObject calls this once at the end of a g_object_set call, however many properties it set. */
static void
dispatch_properties_changed (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  GstCudaVisionSettings *self = g_object_get_qdata (object, settings_quark ());

  GST_OBJECT_LOCK (object);
  for (guint i = 0; self && i < n_pspecs; i++) {
    Property *property = g_param_spec_get_qdata (pspecs[i], settings_quark ())
        ? find_property (self, pspecs[i])
        : NULL;

    if (property && property->in_batch) {
      assign (&property->pending, &property->latest);
      property->in_batch = FALSE;
      g_atomic_int_set (&self->changed, TRUE);
    }
  }
  GST_OBJECT_UNLOCK (object);

  G_OBJECT_CLASS (g_type_class_peek (GST_TYPE_ELEMENT))
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

static gboolean
can_bind (const GParamSpec *pspec, GstCudaVisionParseFunc parse)
{
  if (!(pspec->flags & G_PARAM_WRITABLE))
    return G_TYPE_IS_ENUM (pspec->value_type);
  /* A fraction, for one, is stored through two pointers. */
  return parse ? pspec->value_type == G_TYPE_STRING
               : g_str_equal (g_type_value_table_peek (pspec->value_type)->lcopy_format, "p");
}

void
gst_cuda_vision_install_parsed (
    gpointer klass, gsize offset, GstCudaVisionParseFunc parse, GParamSpec *pspec)
{
  GObjectClass *object_class = klass;
  const Binding binding = { offset, parse };

  if (!can_bind (pspec, parse))
    g_error ("%s: a property of the type %s cannot be bound to a field", pspec->name,
        g_type_name (pspec->value_type));

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->dispatch_properties_changed = dispatch_properties_changed;
  g_param_spec_set_qdata_full (
      pspec, settings_quark (), g_memdup2 (&binding, sizeof binding), g_free);
  g_object_class_install_property (object_class, offset, pspec);
}

void
gst_cuda_vision_install (gpointer klass, gsize offset, GParamSpec *pspec)
{
  gst_cuda_vision_install_parsed (klass, offset, NULL, pspec);
}

static void
free_settings (gpointer data)
{
  GstCudaVisionSettings *self = data;

  FOR_EACH_PROPERTY (property, self) {
    g_value_unset (&property->latest);
    g_value_unset (&property->pending);
    clear_choice (&property->active);
  }
  g_free (self);
}

GstCudaVisionSettings *
gst_cuda_vision_settings_attach (GstElement *element, GstCudaVisionConfigureFunc configure)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  GstCudaVisionSettings *self = g_malloc0 (sizeof *self + count * sizeof (Property));

  self->element = element;
  self->configure = configure;
  for (guint i = 0; i < count; i++) {
    const Binding *binding = g_param_spec_get_qdata (pspecs[i], settings_quark ());

    if (binding) {
      Property *property = &self->properties[self->n_properties++];

      *property = (Property){ .pspec = pspecs[i], .binding = binding };
      assign (&property->latest, g_param_spec_get_default_value (pspecs[i]));
    }
  }
  g_object_set_qdata_full (G_OBJECT (element), settings_quark (), self, free_settings);
  return self;
}

/* The streaming thread's side. */

static gboolean
has_other (const Property *property)
{
  return G_VALUE_TYPE (&property->other.value) != G_TYPE_INVALID;
}

/* As g_object_get would, but a string or an object stays the value's. */
static void
store (const GValue *value, gpointer field)
{
  const GTypeValueTable *table = g_type_value_table_peek (G_VALUE_TYPE (value));

  g_free (
      table->lcopy_value (value, 1, &(GTypeCValue){ .v_pointer = field }, G_VALUE_NOCOPY_CONTENTS));
}

static void
swap_choices (GstCudaVisionSettings *self, Property *property)
{
  const Choice choice = property->other;
  gpointer field = G_STRUCT_MEMBER_P (self->element, property->binding->offset);

  property->other = property->active;
  property->active = choice;
  if (property->binding->parse)
    *(gpointer *) field = choice.parsed;
  else
    store (&choice.value, field);
}

static void
swap_all (GstCudaVisionSettings *self)
{
  FOR_EACH_PROPERTY (property, self)
    if (has_other (property))
      swap_choices (self, property);
}

static void
clear_others (GstCudaVisionSettings *self)
{
  FOR_EACH_PROPERTY (property, self)
    clear_choice (&property->other);
}

/* Moves the pending values, or on starting all of them, into `other`. */
static void
take_values (GstCudaVisionSettings *self, gboolean starting)
{
  GST_OBJECT_LOCK (self->element);
  self->running = TRUE;
  g_atomic_int_set (&self->changed, FALSE);
  FOR_EACH_PROPERTY (property, self) {
    const GValue *value = starting ? &property->latest : &property->pending;

    if (G_VALUE_TYPE (value) != G_TYPE_INVALID && (property->pspec->flags & G_PARAM_WRITABLE))
      assign (&property->other.value, value);
    g_value_unset (&property->pending);
  }
  GST_OBJECT_UNLOCK (self->element);
}

static gboolean
parse_other (Property *property, GError **error)
{
  const gchar *text = property->binding->parse && has_other (property)
      ? g_value_get_string (&property->other.value)
      : NULL;

  if (!text || !*text)
    return TRUE;
  property->other.parsed = property->binding->parse (text, error);
  if (!property->other.parsed)
    g_prefix_error (error, "%s: ", property->pspec->name);
  return property->other.parsed != NULL;
}

static void
reject_other (GstCudaVisionSettings *self, Property *property, GError **error)
{
  clear_choice (&property->other);
  GST_OBJECT_LOCK (self->element);
  if (!property->in_batch && G_VALUE_TYPE (&property->pending) == G_TYPE_INVALID)
    g_value_copy (&property->active.value, &property->latest);
  GST_OBJECT_UNLOCK (self->element);

  GST_CUDA_VISION_POST (self->element, WARNING, *error);
  g_clear_error (error);
  g_object_notify_by_pspec (G_OBJECT (self->element), property->pspec);
}

gboolean
gst_cuda_vision_settings_start (GstCudaVisionSettings *self, GError **error)
{
  gboolean ok = TRUE;

  take_values (self, TRUE);
  FOR_EACH_PROPERTY (property, self)
    ok = ok && parse_other (property, error);
  swap_all (self);
  clear_others (self);
  return ok && self->configure (self->element, error);
}

/* Some new value is bad. Tries them one at a time, so that the good ones still apply. */
static void
apply_singly (GstCudaVisionSettings *self)
{
  GError *error = NULL;

  FOR_EACH_PROPERTY (property, self) {
    if (!has_other (property))
      continue;
    swap_choices (self, property);
    if (!self->configure (self->element, &error)) {
      swap_choices (self, property);
      reject_other (self, property, &error);
    }
  }
}

gboolean
gst_cuda_vision_settings_update (GstCudaVisionSettings *self, gboolean force, GError **error)
{
  GError *problem = NULL;

  if (!force && !g_atomic_int_get (&self->changed))
    return TRUE;

  take_values (self, FALSE);
  FOR_EACH_PROPERTY (property, self)
    if (!parse_other (property, &problem))
      reject_other (self, property, &problem);

  swap_all (self);
  gboolean ok = self->configure (self->element, NULL);
  if (!ok) {
    swap_all (self);
    apply_singly (self);
    ok = self->configure (self->element, error);
  }
  clear_others (self);
  return ok;
}

void
gst_cuda_vision_settings_stop (GstCudaVisionSettings *self)
{
  GST_OBJECT_LOCK (self->element);
  self->running = FALSE;
  GST_OBJECT_UNLOCK (self->element);
}
