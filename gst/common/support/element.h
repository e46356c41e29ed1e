/* Defining an element, and writing to its debug category. */
#pragma once

#include <gst/gst.h>

#define GST_CUDA_VISION_AUTHOR "The gst-cudavision authors"

/* "cudavision", for what belongs to no element. */
GST_DEBUG_CATEGORY_EXTERN (gst_cuda_vision_debug);
#define GST_CAT_DEFAULT gst_cuda_vision_debug

/* G_DEFINE_TYPE, with a debug category and a registration function that have the element's name. */
#define GST_CUDA_VISION_DEFINE_ELEMENT(name, TypeName, type_name, PARENT_TYPE) \
  GST_CUDA_VISION_DEFINE_ELEMENT_WITH_CODE (name, TypeName, type_name, PARENT_TYPE, )
#define GST_CUDA_VISION_DEFINE_ELEMENT_WITH_CODE(name, TypeName, type_name, PARENT_TYPE, code)  \
  G_DEFINE_TYPE_WITH_CODE (                                                                     \
      TypeName, type_name, PARENT_TYPE, gst_cuda_vision_add_category (g_define_type_id, #name); \
      code)                                                                                     \
  GST_ELEMENT_REGISTER_DECLARE (name);                                                          \
  GST_ELEMENT_REGISTER_DEFINE (name, #name, GST_RANK_NONE, type_name##_get_type ())

/* GST_CUDA_VISION_LOG (INFO, element, "...") writes to that element's category, also from code that
 * all elements share. */
#define GST_CUDA_VISION_LOG(level, element, ...) \
  GST_CAT_LEVEL_LOG (gst_cuda_vision_category (element), GST_LEVEL_##level, element, __VA_ARGS__)
/* Whether such a line would be written. */
#define GST_CUDA_VISION_LOGS(level, element) \
  (gst_debug_category_get_threshold (gst_cuda_vision_category (element)) >= GST_LEVEL_##level)

void gst_cuda_vision_add_category (GType type, const gchar *name);
/* GST_CAT_DEFAULT for NULL. */
GstDebugCategory *gst_cuda_vision_category (gconstpointer element);

/* The pad of a real element that `pad` is linked to, through any bins, or NULL. */
GstPad *gst_cuda_vision_real_peer (GstPad *pad);
