#include "common/base/meta.h"

#include <gst/video/video.h>

#include "common/base/arrays.h"

#if GST_CHECK_VERSION(1, 26, 0)
#include <gst/analytics/analytics.h>
#endif

#define META_NAME "GstCudaVisionMeta"

static gboolean
pool_is_for_raw_video (GstBufferPool *pool)
{
  g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
  GstCaps *caps = NULL;

  gst_buffer_pool_config_get_params (config, &caps, NULL, NULL, NULL);
  return caps && gst_caps_get_size (caps) > 0 &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw");
}

/* No tag stops a meta at encoders but not at videoconvert, and a transform is not told who calls
 * it, so the buffer has to tell. A plain copy has its source's size, or no memory yet. */
static gboolean
is_raw_frame (GstBuffer *buffer, GstBuffer *source)
{
  const gsize size = gst_buffer_get_size (buffer);

  return size == 0 || size == gst_buffer_get_size (source) || gst_buffer_get_video_meta (buffer) ||
      (buffer->pool && pool_is_for_raw_video (buffer->pool));
}

static void
take_result (GstCustomMeta *meta, const gchar *element, GstStructure *result)
{
  GValue value = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&value, GST_TYPE_STRUCTURE), result);
  gst_structure_take_value (gst_custom_meta_get_structure (meta), element, &value);
}

/* Muxers, queues and sinks hold encoded buffers by the hundred, because they take them for small.
 */
static gboolean
transform (GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type, gpointer data,
    gpointer user_data)
{
  const GstStructure *results = gst_custom_meta_get_structure (meta);
  GstCustomMeta *copy =
      GST_META_TRANSFORM_IS_COPY (type) ? gst_buffer_add_custom_meta (to, META_NAME) : NULL;

  if (!copy)
    return FALSE;

  const gboolean raw = is_raw_frame (to, from);
  for (gint i = 0; i < gst_structure_n_fields (results); i++) {
    const gchar *name = gst_structure_nth_field_name (results, i);
    const GValue *value = gst_structure_get_value (results, name);

    /* An application may have added fields of other types. */
    if (raw || !GST_VALUE_HOLDS_STRUCTURE (value))
      gst_structure_set_value (gst_custom_meta_get_structure (copy), name, value);
    else
      take_result (copy, name, gst_cuda_vision_without_arrays (gst_value_get_structure (value)));
  }
  return TRUE;
}

void
gst_cuda_vision_meta_register (void)
{
  /* Without tags, every element passes it on. */
  static const gchar *tags[] = { NULL };

  if (!gst_meta_get_info (META_NAME))
    gst_meta_register_custom (META_NAME, tags, transform, NULL, NULL);
}

void
gst_cuda_vision_meta_attach (GstBuffer *buffer, GstStructure *result)
{
  GstCustomMeta *meta = gst_buffer_get_custom_meta (buffer, META_NAME);

  take_result (meta ? meta : gst_buffer_add_custom_meta (buffer, META_NAME),
      gst_structure_get_string (result, "element"), result);
}

#if GST_CHECK_VERSION(1, 26, 0)

/* Our own implementation of that meta's API. GStreamer's is lost at the first copy in 1.26, and
 * follows encoded buffers in 1.28. */

static gboolean
init_tensors (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  *(GstTensorMeta *) meta = (GstTensorMeta){ .meta = *meta };
  return TRUE;
}

static void
free_tensors (GstMeta *meta, GstBuffer *buffer)
{
  gst_tensor_meta_set ((GstTensorMeta *) meta, 0, NULL);
}

/* Takes the tensor. Most readers look only at a buffer's first meta. */
static void
append_tensor (GstBuffer *buffer, const GstMetaInfo *info, GstTensor *tensor)
{
  GstTensorMeta *meta = gst_buffer_get_tensor_meta (buffer);

  if (!meta || meta->meta.info != info)
    meta = (GstTensorMeta *) gst_buffer_add_meta (buffer, info, NULL);
  meta->tensors = g_renew (GstTensor *, meta->tensors, meta->num_tensors + 1);
  meta->tensors[meta->num_tensors++] = tensor;
}

static gboolean
transform_tensors (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  const GstTensorMeta *tensors = (GstTensorMeta *) meta;

  for (gsize i = 0; is_raw_frame (to, from) && i < tensors->num_tensors; i++)
    append_tensor (to, meta->info, gst_tensor_copy (tensors->tensors[i]));
  return TRUE;
}

static gpointer
register_tensors (gpointer unused)
{
  return (gpointer) gst_meta_register (GST_TENSOR_META_API_TYPE, "GstCudaVisionTensorMeta",
      sizeof (GstTensorMeta), init_tensors, free_tensors, transform_tensors);
}

void
gst_cuda_vision_meta_add_tensor (
    GstBuffer *buffer, const gchar *element, gint bytes, const gint shape[4])
{
  static GOnce info = G_ONCE_INIT;
  const GstStructure *result = gst_value_get_structure (gst_structure_get_value (
      gst_custom_meta_get_structure (gst_buffer_get_custom_meta (buffer, META_NAME)), element));
  const GstTensorDataType type = bytes == 4 ? GST_TENSOR_DATA_TYPE_FLOAT32
      : bytes == 2                          ? GST_TENSOR_DATA_TYPE_FLOAT16
                                            : GST_TENSOR_DATA_TYPE_UINT8;
  gsize sides[] = { shape[0], shape[1], shape[2], shape[3] };
  GstBuffer *array;

  if (gst_structure_get (result, "tensor", GST_TYPE_BUFFER, &array, NULL))
    append_tensor (buffer, g_once (&info, register_tensors, NULL),
        gst_tensor_new_simple (g_quark_from_string (element), type, array,
            GST_TENSOR_DIM_ORDER_ROW_MAJOR, G_N_ELEMENTS (sides), sides));
}

#else

void
gst_cuda_vision_meta_add_tensor (
    GstBuffer *buffer, const gchar *element, gint bytes, const gint shape[4])
{
}

#endif
