/* Python objects, made in C. A destructor in Python would swallow a Ctrl-C, and cannot run while
 * the interpreter shuts down. Results cost a call for each number through PyGObject. */
#include "common/video/regions.h"
#include "package.h"

/* From the stable ABI. As weak symbols they need no Python to build or to load the library. */
#define PYTHON __attribute__ ((weak, visibility ("default")))
PYTHON PyObject *Py_BuildValue (const char *format, ...);
PYTHON void Py_DecRef (PyObject *object);
PYTHON PyObject *PyBool_FromLong (long value);
PYTHON PyObject *PyUnicode_DecodeUTF8 (const char *text, gssize size, const char *errors);
PYTHON int PyList_Append (PyObject *list, PyObject *item);
PYTHON int PyDict_SetItemString (PyObject *dict, const char *key, PyObject *item);
PYTHON PyObject *PyCapsule_New (void *pointer, const char *name, void (*destroy) (PyObject *));
PYTHON int PyCapsule_IsValid (PyObject *capsule, const char *name);
PYTHON void *PyCapsule_GetPointer (PyObject *capsule, const char *name);
PYTHON void *PyCapsule_GetContext (PyObject *capsule);
PYTHON int PyCapsule_SetContext (PyObject *capsule, void *context);

/* Capsules. */

static const gchar *const dlpack_names[] = { "dltensor", "dltensor_versioned" };

static void
destroy_owner (PyObject *capsule)
{
  gst_cuda_vision_release (
      PyCapsule_GetPointer (capsule, NULL), (GDestroyNotify) PyCapsule_GetContext (capsule));
}

PyObject *
gst_cuda_vision_python_owner (gpointer data, GDestroyNotify destroy)
{
  PyObject *capsule = PyCapsule_New (data, NULL, destroy_owner);

  if (capsule)
    PyCapsule_SetContext (capsule, (gpointer) destroy);
  return capsule;
}

/* A library that takes the tensor renames the capsule. */
static void
destroy_unused (PyObject *capsule)
{
  for (gsize i = 0; i < G_N_ELEMENTS (dlpack_names); i++)
    if (PyCapsule_IsValid (capsule, dlpack_names[i]))
      gst_cuda_vision_export_delete (PyCapsule_GetPointer (capsule, dlpack_names[i]));
}

PyObject *
gst_cuda_vision_python_capsule (gpointer managed, gboolean versioned)
{
  return PyCapsule_New (managed, dlpack_names[versioned != 0], destroy_unused);
}

/* Values. NULL stands for an exception, and is passed on. */

/* Takes both objects. The key is NULL for a list. */
static PyObject *
insert (PyObject *container, const gchar *key, PyObject *item)
{
  if (!item ||
      (key ? PyDict_SetItemString (container, key, item) : PyList_Append (container, item)))
    g_clear_pointer (&container, Py_DecRef);
  Py_DecRef (item);
  return container;
}

static PyObject *
from_text (const gchar *text)
{
  return text ? PyUnicode_DecodeUTF8 (text, (gssize) strlen (text), "replace") : Py_BuildValue ("");
}

static PyObject *from_structure (const GstStructure *structure);

/* As deep as the values are nested. NOLINTBEGIN(misc-no-recursion) */
static PyObject *
from_value (const GValue *value)
{
  switch (G_VALUE_TYPE (value)) {
    case G_TYPE_BOOLEAN:
      return PyBool_FromLong (g_value_get_boolean (value));
    case G_TYPE_INT:
      return Py_BuildValue ("i", g_value_get_int (value));
    case G_TYPE_UINT:
      return Py_BuildValue ("I", g_value_get_uint (value));
    case G_TYPE_INT64:
      return Py_BuildValue ("L", (long long) g_value_get_int64 (value));
    case G_TYPE_UINT64:
      return Py_BuildValue (g_value_get_uint64 (value) == GST_CLOCK_TIME_NONE ? "" : "K",
          (unsigned long long) g_value_get_uint64 (value));
    case G_TYPE_DOUBLE:
      return Py_BuildValue ("d", g_value_get_double (value));
    case G_TYPE_STRING:
      return from_text (g_value_get_string (value));
    default:
      break;
  }
  if (GST_VALUE_HOLDS_STRUCTURE (value))
    return from_structure (gst_value_get_structure (value));
  if (GST_VALUE_HOLDS_ARRAY (value)) {
    PyObject *list = Py_BuildValue ("[]");

    for (guint i = 0; list && i < gst_value_array_get_size (value); i++)
      list = insert (list, NULL, from_value (gst_value_array_get_value (value, i)));
    return list;
  }

  g_autofree gchar *text = gst_value_serialize (value);
  return from_text (text);
}

static PyObject *
from_structure (const GstStructure *structure)
{
  PyObject *dict = Py_BuildValue ("{}");

  for (gint i = 0; dict && structure && i < gst_structure_n_fields (structure); i++) {
    const gchar *name = gst_structure_nth_field_name (structure, i);
    const GValue *value = gst_structure_get_value (structure, name);

    if (!GST_VALUE_HOLDS_BUFFER (value))
      dict = insert (dict, name, from_value (value));
  }
  return dict;
}
/* NOLINTEND(misc-no-recursion) */

PyObject *
gst_cuda_vision_python_results (GstCudaVisionTapped *frame)
{
  return from_structure (gst_cuda_vision_results_of (frame->buffer));
}

/* Regions. */

PyObject *
gst_cuda_vision_python_regions (GstCudaVisionTapped *frame)
{
  static const GstCudaVisionRegionTypes all = { .all = TRUE };
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstCudaVisionRegion));
  PyObject *list = Py_BuildValue ("[]");

  gst_cuda_vision_read_regions (
      frame->buffer, &all, (CuvRect){ 0, 0, frame->width, frame->height }, regions);
  for (guint i = 0; list && i < regions->len; i++) {
    const GstCudaVisionRegion *region = &g_array_index (regions, GstCudaVisionRegion, i);
    const CuvRect *box = &region->box;

    list = insert (list, NULL,
        Py_BuildValue ("(iiiiNd)", box->x, box->y, box->width, box->height,
            from_text (region->type ? g_quark_to_string (region->type) : ""), region->confidence));
  }
  return list;
}

void
gst_cuda_vision_python_add_region (GstCudaVisionTapped *frame, gint x, gint y, gint width,
    gint height, const gchar *type, gdouble confidence, gint expected)
{
  const GstCudaVisionRegion region = { *type ? g_quark_from_string (type) : 0,
    { x, y, width, height }, confidence };

  frame->buffer = gst_buffer_make_writable (frame->buffer);
  gst_cuda_vision_add_region (frame->buffer, &region, expected);
}
