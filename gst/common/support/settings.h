/* Properties as fields of the element.
 *
 * An application may set a property from any thread. The new value reaches its field only between
 * two frames, in the streaming thread, so element code reads fields without a lock. What one
 * g_object_set call sets arrives together. */
#pragma once

#include "common/support/errors.h"

#define GST_CUDA_VISION_FIXED (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define GST_CUDA_VISION_LIVE \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CUDA_VISION_CONTROLLABLE (GST_CUDA_VISION_LIVE | GST_PARAM_CONTROLLABLE)

/* Returns one block for g_free, or NULL with an error. */
typedef gpointer (*GstCudaVisionParseFunc) (const gchar *text, GError **error);
/* Checks the fields against each other and against the stream, and prepares for the next frame. */
typedef gboolean (*GstCudaVisionConfigureFunc) (GstElement *element, GError **error);

/* Binds a property to the field at `offset` in the instance, which has the property's C type. A
 * read-only property must be an enum, which the element writes under the object lock. A type that
 * does not fit one field aborts the class's initialisation. */
void gst_cuda_vision_install (gpointer klass, gsize offset, GParamSpec *pspec);
/* The field of this string property points to what `parse` made of it, or is NULL if it is empty.
 */
void gst_cuda_vision_install_parsed (
    gpointer klass, gsize offset, GstCudaVisionParseFunc parse, GParamSpec *pspec);

typedef struct _GstCudaVisionSettings GstCudaVisionSettings;

/* For GObjectClass.constructed. The element owns the result. */
GstCudaVisionSettings *gst_cuda_vision_settings_attach (
    GstElement *element, GstCudaVisionConfigureFunc configure);

/* Fills all fields and configures. Any bad value is an error. */
gboolean gst_cuda_vision_settings_start (GstCudaVisionSettings *self, GError **error);
/* Applies what has changed, and configures if anything has or with `force`. A bad value posts a
 * warning and its property returns to the last good one. Fails only if that is bad now too. */
gboolean gst_cuda_vision_settings_update (
    GstCudaVisionSettings *self, gboolean force, GError **error);
void gst_cuda_vision_settings_stop (GstCudaVisionSettings *self);
