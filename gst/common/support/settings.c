#include "common/support/settings.h"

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
} Slot;

struct _GstCudaVisionSettings {
  GstElement *element;
  GstCudaVisionConfigureFunc configure;
  gboolean running;
  gint changed; /* Atomic: some slot has a pending value. */
  guint n_slots;
  Slot slots[];
};

#define FOR_EACH_SLOT(slot, self) \
  for (Slot * (slot) = (self)->slots; (slot) < (self)->slots + (self)->n_slots; (slot)++)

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

static Slot *
find_slot (GstCudaVisionSettings *self, const GParamSpec *pspec)
{
  FOR_EACH_SLOT (slot, self)
    if (slot->pspec == pspec)
      return slot;
  g_assert_not_reached ();
}

/* The application's side. */

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCudaVisionSettings *self = g_object_get_qdata (object, settings_quark ());
  Slot *slot = find_slot (self, pspec);

  GST_OBJECT_LOCK (object);
  const gboolean fixed = self->running && (pspec->flags & GST_PARAM_MUTABLE_READY);
  if (!fixed) {
    g_value_copy (value, &slot->latest);
    slot->in_batch = TRUE;
  }
  GST_OBJECT_UNLOCK (object);

  if (fixed)
    GST_ELEMENT_WARNING (object, RESOURCE, SETTINGS,
        ("%s: cannot change while the element is running", pspec->name), (NULL));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const Slot *slot = find_slot (g_object_get_qdata (object, settings_quark ()), pspec);

  GST_OBJECT_LOCK (object);
  if (pspec->flags & G_PARAM_WRITABLE)
    g_value_copy (&slot->latest, value);
  else
    g_value_set_enum (value, G_STRUCT_MEMBER (gint, object, slot->binding->offset));
  GST_OBJECT_UNLOCK (object);
}

/* GObject calls this once at the end of a g_object_set call, however many properties it set. */
static void
dispatch_properties_changed (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  GstCudaVisionSettings *self = g_object_get_qdata (object, settings_quark ());

  GST_OBJECT_LOCK (object);
  for (guint i = 0; self && i < n_pspecs; i++) {
    Slot *slot =
        g_param_spec_get_qdata (pspecs[i], settings_quark ()) ? find_slot (self, pspecs[i]) : NULL;

    if (slot && slot->in_batch) {
      assign (&slot->pending, &slot->latest);
      slot->in_batch = FALSE;
      g_atomic_int_set (&self->changed, TRUE);
    }
  }
  GST_OBJECT_UNLOCK (object);

  G_OBJECT_CLASS (g_type_class_peek (GST_TYPE_ELEMENT))
      ->dispatch_properties_changed (object, n_pspecs, pspecs);
}

void
gst_cuda_vision_install_parsed (
    gpointer klass, gsize offset, GstCudaVisionParseFunc parse, GParamSpec *pspec)
{
  GObjectClass *object_class = klass;
  const Binding binding = { offset, parse };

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

  FOR_EACH_SLOT (slot, self) {
    g_value_unset (&slot->latest);
    g_value_unset (&slot->pending);
    clear_choice (&slot->active);
  }
  g_free (self);
}

GstCudaVisionSettings *
gst_cuda_vision_settings_attach (GstElement *element, GstCudaVisionConfigureFunc configure)
{
  guint count;
  g_autofree GParamSpec **pspecs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &count);
  GstCudaVisionSettings *self = g_malloc0 (sizeof *self + count * sizeof (Slot));

  self->element = element;
  self->configure = configure;
  for (guint i = 0; i < count; i++) {
    const Binding *binding = g_param_spec_get_qdata (pspecs[i], settings_quark ());

    if (binding) {
      Slot *slot = &self->slots[self->n_slots++];

      *slot = (Slot){ .pspec = pspecs[i], .binding = binding };
      assign (&slot->latest, g_param_spec_get_default_value (pspecs[i]));
    }
  }
  g_object_set_qdata_full (G_OBJECT (element), settings_quark (), self, free_settings);
  return self;
}

/* The streaming thread's side. */

static gboolean
has_other (const Slot *slot)
{
  return G_VALUE_TYPE (&slot->other.value) != G_TYPE_INVALID;
}

static void
swap_choices (GstCudaVisionSettings *self, Slot *slot)
{
  const Choice choice = slot->other;
  const GValue *value = &choice.value;
  gpointer field = G_STRUCT_MEMBER_P (self->element, slot->binding->offset);

  slot->other = slot->active;
  slot->active = choice;
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value))) {
    case G_TYPE_BOOLEAN:
      *(gboolean *) field = g_value_get_boolean (value);
      break;
    case G_TYPE_INT:
      *(gint *) field = g_value_get_int (value);
      break;
    case G_TYPE_UINT64:
      *(guint64 *) field = g_value_get_uint64 (value);
      break;
    case G_TYPE_DOUBLE:
      *(gdouble *) field = g_value_get_double (value);
      break;
    case G_TYPE_ENUM:
      *(gint *) field = g_value_get_enum (value);
      break;
    case G_TYPE_FLAGS:
      *(guint *) field = g_value_get_flags (value);
      break;
    default:
      *(gconstpointer *) field = slot->binding->parse ? choice.parsed : g_value_get_string (value);
  }
}

static void
swap_all (GstCudaVisionSettings *self)
{
  FOR_EACH_SLOT (slot, self)
    if (has_other (slot))
      swap_choices (self, slot);
}

static void
clear_others (GstCudaVisionSettings *self)
{
  FOR_EACH_SLOT (slot, self)
    clear_choice (&slot->other);
}

/* Moves the pending values, or on starting all of them, into `other`. */
static void
take_values (GstCudaVisionSettings *self, gboolean starting)
{
  GST_OBJECT_LOCK (self->element);
  self->running = TRUE;
  g_atomic_int_set (&self->changed, FALSE);
  FOR_EACH_SLOT (slot, self) {
    const GValue *value = starting ? &slot->latest : &slot->pending;

    if (G_VALUE_TYPE (value) != G_TYPE_INVALID && (slot->pspec->flags & G_PARAM_WRITABLE))
      assign (&slot->other.value, value);
    g_value_unset (&slot->pending);
  }
  GST_OBJECT_UNLOCK (self->element);
}

static gboolean
parse_other (Slot *slot, GError **error)
{
  const gchar *text =
      slot->binding->parse && has_other (slot) ? g_value_get_string (&slot->other.value) : NULL;

  if (!text || !*text)
    return TRUE;
  slot->other.parsed = slot->binding->parse (text, error);
  if (!slot->other.parsed)
    g_prefix_error (error, "%s: ", slot->pspec->name);
  return slot->other.parsed != NULL;
}

static void
reject_other (GstCudaVisionSettings *self, Slot *slot, GError **error)
{
  clear_choice (&slot->other);
  GST_OBJECT_LOCK (self->element);
  if (!slot->in_batch && G_VALUE_TYPE (&slot->pending) == G_TYPE_INVALID)
    g_value_copy (&slot->active.value, &slot->latest);
  GST_OBJECT_UNLOCK (self->element);

  GST_CUDA_VISION_POST (self->element, WARNING, *error);
  g_clear_error (error);
  g_object_notify_by_pspec (G_OBJECT (self->element), slot->pspec);
}

gboolean
gst_cuda_vision_settings_start (GstCudaVisionSettings *self, GError **error)
{
  gboolean ok = TRUE;

  take_values (self, TRUE);
  FOR_EACH_SLOT (slot, self)
    ok = ok && parse_other (slot, error);
  swap_all (self);
  clear_others (self);
  return ok && self->configure (self->element, error);
}

/* Some new value is bad. Tries them one at a time, so that the good ones still apply. */
static void
apply_singly (GstCudaVisionSettings *self)
{
  GError *error = NULL;

  FOR_EACH_SLOT (slot, self) {
    if (!has_other (slot))
      continue;
    swap_choices (self, slot);
    if (!self->configure (self->element, &error)) {
      swap_choices (self, slot);
      reject_other (self, slot, &error);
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
  FOR_EACH_SLOT (slot, self)
    if (!parse_other (slot, &problem))
      reject_other (self, slot, &problem);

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
