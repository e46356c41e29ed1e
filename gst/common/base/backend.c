#include "common/base/backend.h"

#include "common/base/route.h"
#include "common/support/element.h"
#include "common/support/settings.h"
#include "common/video/caps.h"

static GType
kind_get_type (void)
{
  static const GEnumValue values[] = {
    { GST_CUDA_VISION_BACKEND_AUTO, "The GPU if there is one, else the CPU", "auto" },
    { GST_CUDA_VISION_BACKEND_CUDA, "The GPU", "cuda" },
    { GST_CUDA_VISION_BACKEND_CPU, "The CPU", "cpu" },
    { 0 },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, g_enum_register_static ("GstCudaVisionBackend", values));
  return type;
}

void
gst_cuda_vision_backend_install (gpointer klass, gsize offset)
{
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionBackend, wanted),
      g_param_spec_enum ("backend", "Backend", "Whether to run on the GPU or the CPU",
          kind_get_type (), GST_CUDA_VISION_BACKEND_AUTO, GST_CUDA_VISION_FIXED));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionBackend, active),
      g_param_spec_enum ("active-backend", "Active backend",
          "Where the element runs, or auto while it is stopped", kind_get_type (),
          GST_CUDA_VISION_BACKEND_AUTO, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gst_cuda_vision_install (klass, offset + offsetof (GstCudaVisionBackend, device_id),
      g_param_spec_int ("cuda-device-id", "CUDA device ID",
          "The GPU to use, which must then exist (-1: the one that the frames are on)", -1,
          G_MAXINT, -1, GST_CUDA_VISION_FIXED));
}

/* Takes ownership of the device and the reason. */
static void
publish (GstCudaVisionBackend *self, GstElement *element, GstCudaVisionBackendKind active,
    GstCudaVisionDevice *device, gchar *cpu_reason)
{
  GST_OBJECT_LOCK (element);
  const gboolean changed = self->active != active;
  GstCudaVisionDevice *old = self->device;
  self->active = active;
  self->device = device;
  g_free (self->cpu_reason);
  self->cpu_reason = cpu_reason;
  GST_OBJECT_UNLOCK (element);

  gst_clear_object (&old);
  if (changed)
    g_object_notify (G_OBJECT (element), "active-backend");
}

static gboolean
start_cuda (GstCudaVisionBackend *self, GstElement *element, GError **error)
{
  GstCudaVisionDevice *device = gst_cuda_vision_cuda_device_new (element, self->device_id, error);

  if (!device)
    return FALSE;
  /* Opening comes back through set_context, which must find the device. */
  publish (self, element, GST_CUDA_VISION_BACKEND_AUTO, device, NULL);
  if (!GST_CUDA_VISION_DEVICE_GET_CLASS (device)->open (device, error))
    return FALSE;
  publish (self, element, GST_CUDA_VISION_BACKEND_CUDA, gst_object_ref (device), NULL);
  return TRUE;
}

gboolean
gst_cuda_vision_backend_start (GstCudaVisionBackend *self, GstElement *element, GError **error)
{
  static gint warned;
  g_autoptr (GError) cause = NULL;

  if (self->wanted != GST_CUDA_VISION_BACKEND_CPU && start_cuda (self, element, &cause))
    return TRUE;

  if (cause && self->device_id >= 0)
    return GST_CUDA_VISION_FAIL (error, RESOURCE, NOT_FOUND,
        "cuda-device-id: GPU %d is not usable: %s", self->device_id, cause->message);
  if (cause && self->wanted == GST_CUDA_VISION_BACKEND_CUDA)
    return GST_CUDA_VISION_FAIL (
        error, RESOURCE, NOT_FOUND, "backend: cuda needs a usable GPU: %s", cause->message);
  if (cause && g_atomic_int_compare_and_exchange (&warned, FALSE, TRUE))
    GST_ELEMENT_WARNING (element, RESOURCE, NOT_FOUND,
        ("Running on the CPU, which is much slower: %s", cause->message),
        ("Set backend=cpu to choose that, or backend=cuda to make it an error."));

  const gchar *reason = cause ? cause->message : "backend=cpu is set";
  GST_CUDA_VISION_LOG (INFO, element, "Running on the CPU: %s", reason);
  publish (self, element, GST_CUDA_VISION_BACKEND_CPU, gst_cuda_vision_cpu_device_new (element),
      g_strdup (reason));
  return TRUE;
}

void
gst_cuda_vision_backend_stop (GstCudaVisionBackend *self, GstElement *element)
{
  publish (self, element, GST_CUDA_VISION_BACKEND_AUTO, NULL, NULL);
}

gboolean
gst_cuda_vision_backend_allows_cuda (GstCudaVisionBackend *self, GstElement *element)
{
  GstCudaVisionBackendKind wanted;

  g_object_get (element, "backend", &wanted, NULL);
  GST_OBJECT_LOCK (element);
  /* playbin asks a sink in READY what its decoder should put out. In NULL, links are being made,
   * and one that fails could not say why. */
  const gboolean allows = self->active == GST_CUDA_VISION_BACKEND_AUTO
      ? wanted != GST_CUDA_VISION_BACKEND_CPU || GST_STATE (element) == GST_STATE_NULL
      : self->active == GST_CUDA_VISION_BACKEND_CUDA;
  GST_OBJECT_UNLOCK (element);
  return allows;
}

static GstCudaVisionDevice *
ref_device_if (GstCudaVisionBackend *self, GstElement *element, GstCudaVisionBackendKind active)
{
  GST_OBJECT_LOCK (element);
  GstCudaVisionDevice *device =
      self->device && self->active == active ? gst_object_ref (self->device) : NULL;
  GST_OBJECT_UNLOCK (element);
  return device;
}

void
gst_cuda_vision_backend_set_context (
    GstCudaVisionBackend *self, GstElement *element, GstContext *context)
{
  g_autoptr (GstCudaVisionDevice) opening =
      ref_device_if (self, element, GST_CUDA_VISION_BACKEND_AUTO);

  if (opening)
    GST_CUDA_VISION_DEVICE_GET_CLASS (opening)->set_context (opening, context);
}

gboolean
gst_cuda_vision_backend_query (GstCudaVisionBackend *self, GstElement *element, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT)
    return FALSE;

  /* Not while it opens: two neighbours that start at once would wait for each other. */
  g_autoptr (GstCudaVisionDevice) device =
      ref_device_if (self, element, GST_CUDA_VISION_BACKEND_CUDA);

  return device && GST_CUDA_VISION_DEVICE_GET_CLASS (device)->query_context (device, query);
}

/* Upstream gets no query: it may hold a lock while it asks us, as playbin's converters do. */
static gboolean
peer_requires_cuda (GstPad *pad)
{
  if (GST_PAD_IS_SINK (pad))
    return gst_cuda_vision_route_to (pad, NULL).required;

  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (pad, NULL);
  return gst_cuda_vision_caps_are_cuda (peer);
}

void
gst_cuda_vision_backend_explain (GstCudaVisionBackend *self, GstElement *element, GstPad *pad)
{
  if (gst_cuda_vision_backend_allows_cuda (self, element) || !peer_requires_cuda (pad))
    return;

  GST_OBJECT_LOCK (element);
  g_autofree gchar *reason = g_steal_pointer (&self->cpu_reason);
  GST_OBJECT_UNLOCK (element);
  if (reason)
    GST_ELEMENT_ERROR (element, CORE, NEGOTIATION,
        ("%s requires CUDA memory, but this element runs on the CPU: %s",
            GST_PAD_IS_SRC (pad) ? "Downstream" : "Upstream", reason),
        (NULL));
}
