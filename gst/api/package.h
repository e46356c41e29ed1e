/* What the Python package calls, through ctypes: python/cudavision/_library.py mirrors this file.
 * It is not installed, and may change with any release. */
#pragma once

#include <gst/video/video.h>

#include "view.h"

typedef struct PyObject PyObject;

/* tap.c: frames on their way from streaming threads to a loop. */

typedef struct {
  GstBuffer *buffer; /* NULL for the end of a source. */
  GstClockTime timestamp;
  gint32 source, width, height;
  const gchar *format;
  /* The package mirrors the members above. */
  GstVideoInfo info;
} GstCudaVisionTapped;

typedef struct GstCudaVisionTaps GstCudaVisionTaps;

GST_CUDA_VISION_API GstCudaVisionTaps *gst_cuda_vision_taps_new (gint count);
GST_CUDA_VISION_API void gst_cuda_vision_taps_unref (gpointer taps);
/* Takes the frames that leave a source pad. If they `continue`, each waits there to be passed.
 * `entry` is a sink pad before it in the same pipeline, and before any queue that they wait in. */
GST_CUDA_VISION_API void gst_cuda_vision_taps_attach (
    GstCudaVisionTaps *taps, gint source, GstPad *entry, GstPad *pad, gboolean continues);
/* Fills `frames` with at most one of each source, and returns how many. Once one is ready, the
 * others get `timeout`, except those that have been late ever since their last frame, or until a
 * live source has a second frame. Returns 0 after `slice`, so that the caller can see to signals
 * and call again. Times are in microseconds. */
GST_CUDA_VISION_API gint gst_cuda_vision_taps_take (
    GstCudaVisionTaps *taps, gint64 timeout, gint64 slice, GstCudaVisionTapped **frames);
/* Lets a frame continue. Its buffer must not be changed afterwards. */
GST_CUDA_VISION_API void gst_cuda_vision_taps_pass (
    GstCudaVisionTaps *taps, GstCudaVisionTapped *frame);
/* Drops a source's frames from now on, and lets its streaming thread go. */
GST_CUDA_VISION_API void gst_cuda_vision_taps_shut (GstCudaVisionTaps *taps, gint source);
/* Queues the end of a source behind its frames. */
GST_CUDA_VISION_API void gst_cuda_vision_taps_end (GstCudaVisionTaps *taps, gint source);
GST_CUDA_VISION_API void gst_cuda_vision_tapped_unref (gpointer frame);
/* Sends EOS to a pad or an element, from another thread: that waits for a streaming thread, which
 * may be stuck, and Python starts no thread while it exits. */
GST_CUDA_VISION_API void gst_cuda_vision_send_end (GstObject *receiver);

/* picture.c. One plane, or with -1 the whole picture. */
GST_CUDA_VISION_API GstCudaVisionView *gst_cuda_vision_tapped_picture (
    GstCudaVisionTapped *frame, gint plane, GError **error);

/* files.c: picture files for the tools. Both return 0 with an error. */

/* Gives an appsrc the picture and its end, and returns 1. Returns -1 for a file of another kind,
 * or with a series of pictures. `yuv` is that of gst_cuda_vision_read_picture. */
GST_CUDA_VISION_API gint gst_cuda_vision_push_picture_file (
    GstElement *source, const gchar *path, gboolean yuv, GError **error);
/* Gives a sink's last-sample to gst_cuda_vision_write_picture. */
GST_CUDA_VISION_API gboolean gst_cuda_vision_save_picture_file (
    GstElement *sink, const gchar *path, const gchar *kind, GError **error);

/* dlpack.c. A DLManagedTensor or DLManagedTensorVersioned, on GPU `device` or with -1 on the host.
 * Its memory is reused only after the work that `stream` has queued by the time it is deleted. */
GST_CUDA_VISION_API gpointer gst_cuda_vision_view_export (GstCudaVisionView *view,
    gboolean versioned, gint device, gpointer stream, gboolean copy, GError **error);
void gst_cuda_vision_export_delete (gpointer managed);

/* release.c: gives memory back in a thread of its own. */

void gst_cuda_vision_release (gpointer data, GDestroyNotify destroy);
/* Around a stream's use of memory in a CUcontext. Only the first may wait, and only for that
 * stream: when it has fallen far behind. */
void gst_cuda_vision_lend (gpointer stream);
void gst_cuda_vision_release_after (
    gpointer context, gpointer stream, gpointer data, GDestroyNotify destroy);
/* Whether the stream must stay alive, because it has yet to give something back. */
GST_CUDA_VISION_API gboolean gst_cuda_vision_is_lent_to (gpointer stream);
/* Before the process exits and the driver with it. Nothing is given back afterwards. */
GST_CUDA_VISION_API void gst_cuda_vision_stop_releasing (void);

/* python.c. These need the interpreter's lock. */

/* An object that releases `data` when it dies. */
GST_CUDA_VISION_API PyObject *gst_cuda_vision_python_owner (gpointer data, GDestroyNotify destroy);
/* The capsule that __dlpack__ returns. */
GST_CUDA_VISION_API PyObject *gst_cuda_vision_python_capsule (gpointer managed, gboolean versioned);
/* A dict of dicts, without the arrays. */
GST_CUDA_VISION_API PyObject *gst_cuda_vision_python_results (GstCudaVisionTapped *frame);
/* A list of (x, y, width, height, type, confidence). */
GST_CUDA_VISION_API PyObject *gst_cuda_vision_python_regions (GstCudaVisionTapped *frame);
GST_CUDA_VISION_API void gst_cuda_vision_python_add_region (GstCudaVisionTapped *frame, gint x,
    gint y, gint width, gint height, const gchar *type, gdouble confidence, gint expected);
