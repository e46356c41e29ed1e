/* Errors, from their cause to the bus. */
#pragma once

#include <gst/gst.h>

/* Sets error and is FALSE: return GST_CUDA_VISION_FAIL (error, RESOURCE, READ, "..."); */
#define GST_CUDA_VISION_FAIL(error, domain, code, ...) \
  (g_set_error (error, GST_##domain##_ERROR, GST_##domain##_ERROR_##code, __VA_ARGS__), FALSE)

/* The same for a bad value. A message from a configure step starts with the property's name. */
#define GST_CUDA_VISION_REFUSE(error, ...) \
  GST_CUDA_VISION_FAIL (error, RESOURCE, SETTINGS, __VA_ARGS__)

/* Posts a GError as an ERROR or a WARNING. It may quote users' bytes, and the bus wants UTF-8. */
#define GST_CUDA_VISION_POST(element, type, error)                                           \
  gst_element_message_full (GST_ELEMENT (element), GST_MESSAGE_##type, (error)->domain,      \
      (error)->code, g_utf8_make_valid ((error)->message, -1), NULL, __FILE__, GST_FUNCTION, \
      __LINE__)
