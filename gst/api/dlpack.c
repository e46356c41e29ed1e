/* Views as DLPack 1.0 tensors. Their deleters are plain C, so that any thread may call them, at any
 * time, without Python. */
#include "package.h"

enum {
  DEVICE_CPU = 1,
  DEVICE_CUDA = 2
};
enum {
  CODE_UINT = 1,
  CODE_FLOAT = 2
};
enum {
  FLAG_READ_ONLY = 1,
  FLAG_IS_COPIED = 2
};

/* DLTensor, DLManagedTensor and DLManagedTensorVersioned. */
typedef struct {
  gpointer data;
  gint32 device_type, device_id, n_dims;
  guint8 code, bits;
  guint16 lanes;
  gint64 *shape, *strides;
  guint64 byte_offset;
} Tensor;

typedef struct {
  Tensor tensor;
  gpointer manager;
  GDestroyNotify deleter;
} Legacy;

typedef struct {
  guint32 major, minor;
  gpointer manager;
  GDestroyNotify deleter;
  guint64 flags;
  Tensor tensor;
} Versioned;

typedef struct {
  union {
    Legacy legacy;
    Versioned versioned;
  };
  GstCudaVisionView *view;
  gpointer stream;
} Export;

void
gst_cuda_vision_export_delete (gpointer managed)
{
  g_autofree Export *export = managed;
  gpointer context = export->view->array.context;

  if (context)
    gst_cuda_vision_release_after (
        context, export->stream, export->view, gst_cuda_vision_view_unref);
  else
    gst_cuda_vision_release (export->view, gst_cuda_vision_view_unref);
}

gpointer
gst_cuda_vision_view_export (GstCudaVisionView *view, gboolean versioned, gint device,
    gpointer stream, gboolean copy, GError **error)
{
  view = device < 0 ? gst_cuda_vision_view_on_host (view, copy, error)
                    : g_atomic_rc_box_acquire (view);
  if (!view)
    return NULL;

  GstCudaVisionArray *array = &view->array;
  const Tensor tensor = { array->data, device < 0 ? DEVICE_CPU : DEVICE_CUDA, MAX (device, 0),
    array->n_dims, g_str_has_prefix (array->type, "float") ? CODE_FLOAT : CODE_UINT,
    (guint8) (8 * array->entry_size), 1, array->shape, array->strides, 0 };
  /* Libraries for the GPU have no read-only arrays, and may refuse one. */
  const guint64 flags = copy ? FLAG_IS_COPIED : device < 0 ? FLAG_READ_ONLY : 0;
  Export *export = g_new (Export, 1);

  export->view = view;
  export->stream = stream;
  if (versioned)
    export->versioned = (Versioned){ 1, 0, export, gst_cuda_vision_export_delete, flags, tensor };
  else
    export->legacy = (Legacy){ tensor, export, gst_cuda_vision_export_delete };
  if (array->context)
    gst_cuda_vision_lend (stream);
  return export;
}
