/* A GPU: the CUDA context that the pipeline shares, and the stream that the element works on.
 *
 * Every CUDA call is made with that context pushed. One made outside it would silently create the
 * primary context, which costs hundreds of megabytes. */
#include <cuda_runtime_api.h>

#include "common/device/device.h"
#include "common/device/memory.h"
#include "common/device/transfers.h"
#include "common/support/element.h"
#include "common/video/caps.h"

G_DECLARE_FINAL_TYPE (GstCudaVisionCudaDevice, gst_cuda_vision_cuda_device, GST,
    CUDA_VISION_CUDA_DEVICE, GstCudaVisionDevice)

struct _GstCudaVisionCudaDevice {
  GstCudaVisionDevice parent;
  gint device_id;

  /* Recursive, because the search for a context comes back through set_context. */
  GRecMutex context_lock;
  GstCudaContext *context;

  /* The runner's stream is the first of these that exists. */
  GstCudaStream *shared_stream;
  cudaStream_t own_stream;
  cudaEvent_t handover;
  GstAllocator *staging;
};

G_DEFINE_TYPE (GstCudaVisionCudaDevice, gst_cuda_vision_cuda_device, GST_TYPE_CUDA_VISION_DEVICE)
#define SELF(device) GST_CUDA_VISION_CUDA_DEVICE (device)

static gboolean
push (GstCudaVisionCudaDevice *self)
{
  return gst_cuda_context_push (self->context) ||
      cuv_check_cuda (&self->parent.runner, cudaErrorDeviceUninitialized, "cuCtxPushCurrent");
}

/* Passes `ok` on. */
static gboolean
pop (GstCudaVisionCudaDevice *self, gboolean ok)
{
  return (gst_cuda_context_pop (NULL) ||
             cuv_check_cuda (
                 &self->parent.runner, cudaErrorDeviceUninitialized, "cuCtxPopCurrent")) &&
      ok;
}

/* The context. */

static gint
device_id_of (GstCudaContext *context)
{
  guint id;

  g_object_get (context, "cuda-device-id", &id, NULL);
  return (gint) id;
}

static gboolean
set_up (GstCudaVisionCudaDevice *self, GError **error)
{
  CuvRunner *runner = &self->parent.runner;
  gboolean ok = push (self);

  if (ok) {
    self->shared_stream = gst_cuda_stream_new (self->context);
    ok = pop (self,
        cuv_probe_cuda (runner) &&
            (self->shared_stream || CUV_CHECK (runner, cudaStreamCreate, &self->own_stream)) &&
            CUV_CHECK (runner, cudaEventCreateWithFlags, &self->handover, cudaEventDisableTiming) &&
            (self->staging = gst_cuda_vision_allocator_new (
                 self->context, self->parent.element, FALSE, runner)));
    runner->stream =
        self->shared_stream ? gst_cuda_stream_get_handle (self->shared_stream) : self->own_stream;
  }
  if (ok)
    GST_CUDA_VISION_LOG (INFO, self->parent.element,
        "Running on GPU %d, in CUDA context %p, on stream %p", device_id_of (self->context),
        gst_cuda_context_get_handle (self->context), runner->stream);
  return ok || gst_cuda_vision_device_fail (&self->parent, error);
}

/* A move keeps the histories, unless it fails. */
static gboolean
tear_down (GstCudaVisionCudaDevice *self, gboolean moving)
{
  CuvRunner *runner = &self->parent.runner;
  gboolean ok = push (self);

  if (ok) {
    ok = !runner->stream || cuv_wait_cuda (runner);
    ok = ok && (!moving || cuv_move_out (runner));
    ok &= (ok && moving) || cuv_release (runner);
    ok &= !self->handover || CUV_CHECK (runner, cudaEventDestroy, self->handover);
    ok &= !self->own_stream || CUV_CHECK (runner, cudaStreamDestroy, self->own_stream);
    ok = pop (self, ok);
  }
  if (!ok)
    GST_CUDA_VISION_LOG (WARNING, self->parent.element, "%s", runner->error);

  runner->stream = NULL;
  self->handover = NULL;
  self->own_stream = NULL;
  gst_clear_cuda_stream (&self->shared_stream);
  gst_clear_object (&self->staging);
  return ok;
}

static gboolean
move_in (GstCudaVisionCudaDevice *self, GError **error)
{
  return (push (self) && pop (self, cuv_move_in (&self->parent.runner))) ||
      gst_cuda_vision_device_fail (&self->parent, error);
}

static void
set_context (GstCudaVisionDevice *device, GstContext *context)
{
  GstCudaVisionCudaDevice *self = SELF (device);

  g_rec_mutex_lock (&self->context_lock);
  gst_cuda_handle_set_context (self->parent.element, context, self->device_id, &self->context);
  g_rec_mutex_unlock (&self->context_lock);
}

static gboolean
query_context (GstCudaVisionDevice *device, GstQuery *query)
{
  GstCudaVisionCudaDevice *self = SELF (device);

  g_rec_mutex_lock (&self->context_lock);
  const gboolean answered =
      gst_cuda_handle_context_query (self->parent.element, query, self->context);
  g_rec_mutex_unlock (&self->context_lock);
  return answered;
}

static gboolean
open_device (GstCudaVisionDevice *device, GError **error)
{
  GstCudaVisionCudaDevice *self = SELF (device);
  g_autoptr (GstContext) given =
      gst_element_get_context (self->parent.element, GST_CUDA_CONTEXT_TYPE);

  if (given)
    set_context (device, given);
  g_rec_mutex_lock (&self->context_lock);
  const gboolean found =
      gst_cuda_ensure_element_context (self->parent.element, self->device_id, &self->context);
  g_rec_mutex_unlock (&self->context_lock);

  return found ? set_up (self, error)
               : GST_CUDA_VISION_FAIL (error, RESOURCE, FAILED,
                     "no CUDA context could be created; the GPU may be out of memory");
}

static GstCudaContext *
context_of (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) == 1
      ? gst_cuda_vision_memory_context (gst_buffer_peek_memory (buffer, 0))
      : NULL;
}

static gboolean
follow (GstCudaVisionDevice *device, GstBuffer *buffer, GError **error)
{
  GstCudaVisionCudaDevice *self = SELF (device);
  GstCudaContext *context = context_of (buffer);

  if (!context || context == self->context ||
      (self->device_id >= 0 && device_id_of (context) != self->device_id))
    return FALSE;

  GST_CUDA_VISION_LOG (INFO, device->element, "Moving to the CUDA context of the frames");
  if (!tear_down (self, TRUE))
    return gst_cuda_vision_device_fail (device, error);
  g_rec_mutex_lock (&self->context_lock);
  gst_object_replace ((GstObject **) &self->context, GST_OBJECT (context));
  g_rec_mutex_unlock (&self->context_lock);
  return set_up (self, error) && move_in (self, error);
}

/* Buffers. */

static gboolean
can_read (GstCudaVisionDevice *device, GstBuffer *buffer)
{
  return context_of (buffer) == SELF (device)->context;
}

static void
log_map (GstCudaVisionDevice *device, GstBuffer *buffer, GstMapFlags flags)
{
  if (!GST_CUDA_VISION_LOGS (DEBUG, device->element) || !context_of (buffer))
    return;

  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  const gboolean upload = (flags & GST_MAP_CUDA) != 0;
  if (!upload)
    GST_CUDA_VISION_LOG (DEBUG, device->element,
        "The input frame is in another CUDA context, so it goes through the host");
  if (!gst_is_cuda_memory (memory) ||
      !GST_MEMORY_FLAG_IS_SET (memory,
          upload ? GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD : GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD))
    return;
  if (flags & GST_MAP_WRITE)
    gst_cuda_vision_log_transfer (device->element, upload, memory->size,
        "because the CPU wrote this output buffer when it was last used", GST_PAD_SRC);
  else
    gst_cuda_vision_log_transfer (device->element, upload, memory->size,
        upload ? GST_CUDA_VISION_WRITTEN_BY_CPU : "from the other context", GST_PAD_SINK);
}

static GstBuffer *
new_staging_buffer (GstCudaVisionDevice *device, gsize size, gsize room)
{
  return gst_buffer_new_allocate (
      SELF (device)->staging, size, &(GstAllocationParams){ .padding = MAX (room, size) - size });
}

static gboolean
finish (GstCudaVisionDevice *device)
{
  return push (SELF (device)) && pop (SELF (device), cuv_wait_cuda (&device->runner));
}

static GstBufferPool *
new_plain_pool (GstCudaVisionCudaDevice *self, GstStructure **config)
{
  if (!push (self))
    return NULL;
  g_autoptr (GstAllocator) allocator = gst_cuda_vision_allocator_new (
      self->context, self->parent.element, TRUE, &self->parent.runner);
  if (!pop (self, allocator != NULL))
    return NULL;

  GstBufferPool *pool = gst_video_buffer_pool_new ();
  *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_allocator (*config, allocator, NULL);
  return pool;
}

/* Taking over downstream's stream and offering it upstream puts a whole chain on one stream. */
static GstBufferPool *
new_pool (GstCudaVisionDevice *device, GstCaps *caps, GstBufferPool *offered, GstStructure **config)
{
  GstCudaVisionCudaDevice *self = SELF (device);

  if (!gst_cuda_vision_caps_are_cuda (caps))
    return new_plain_pool (self, config);

  const gboolean suits = offered && GST_IS_CUDA_BUFFER_POOL (offered) &&
      GST_CUDA_BUFFER_POOL (offered)->context == self->context &&
      !gst_buffer_pool_is_active (offered);
  /* The scratch memory must be out of use before another stream touches it. */
  if (suits && !finish (device))
    return NULL;

  GstBufferPool *pool = suits ? gst_object_ref (offered) : gst_cuda_buffer_pool_new (self->context);
  *config = gst_buffer_pool_get_config (pool);
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream (*config);
  if (stream) {
    gst_clear_cuda_stream (&self->shared_stream);
    self->shared_stream = stream;
    device->runner.stream = gst_cuda_stream_get_handle (stream);
    GST_CUDA_VISION_LOG (
        INFO, device->element, "Running on downstream's stream %p", device->runner.stream);
  } else if (self->shared_stream) {
    gst_buffer_pool_config_set_cuda_stream (*config, self->shared_stream);
  }
  return pool;
}

/* The order of work. */

static cudaStream_t
stream_of (GstMemory *memory)
{
  return gst_cuda_stream_get_handle (gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory)));
}

static gboolean
hand_over (GstCudaVisionCudaDevice *self, cudaStream_t from, cudaStream_t to)
{
  CuvRunner *runner = &self->parent.runner;

  return from == to ||
      (CUV_CHECK (runner, cudaEventRecord, self->handover, from) &&
          CUV_CHECK (runner, cudaStreamWaitEvent, to, self->handover, 0));
}

static gboolean
begin (GstCudaVisionDevice *device, GstMemory *memory, gboolean writing)
{
  GstCudaVisionCudaDevice *self = SELF (device);

  if (!push (self))
    return FALSE;
  device->runner.idle = false;
  if (gst_is_cuda_memory (memory)
          ? !stream_of (memory) || hand_over (self, stream_of (memory), device->runner.stream)
          : gst_cuda_vision_memory_begin (memory, device->element, &device->runner, writing))
    return TRUE;
  return pop (self, FALSE);
}

/* This matters for inputs too: pools recycle a buffer with no regard for pending reads. */
static gboolean
end (GstCudaVisionDevice *device, GstMemory *memory)
{
  GstCudaVisionCudaDevice *self = SELF (device);

  if (!gst_is_cuda_memory (memory)) {
    const bool idle = device->runner.idle;
    const gboolean ok = gst_cuda_vision_memory_end (memory, &device->runner);

    /* That queued only an event, which the other frames need not wait for. */
    device->runner.idle = idle;
    return pop (self, ok);
  }
  if (stream_of (memory))
    return pop (self, hand_over (self, device->runner.stream, stream_of (memory)));
  return pop (self, device->runner.idle || cuv_wait_cuda (&device->runner));
}

/* The class. */

static void
finalize (GObject *object)
{
  GstCudaVisionCudaDevice *self = SELF (object);

  if (self->context)
    tear_down (self, FALSE);
  gst_clear_object (&self->context);
  g_rec_mutex_clear (&self->context_lock);
  G_OBJECT_CLASS (gst_cuda_vision_cuda_device_parent_class)->finalize (object);
}

static void
gst_cuda_vision_cuda_device_init (GstCudaVisionCudaDevice *self)
{
  g_rec_mutex_init (&self->context_lock);
  self->parent.runner.cuda = true;
}

static void
gst_cuda_vision_cuda_device_class_init (GstCudaVisionCudaDeviceClass *klass)
{
  GstCudaVisionDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = finalize;
  device_class->map_flags = GST_MAP_CUDA | GST_CUDA_VISION_MAP_ADDRESS;
  device_class->open = open_device;
  device_class->set_context = set_context;
  device_class->query_context = query_context;
  device_class->follow = follow;
  device_class->can_read = can_read;
  device_class->log_map = log_map;
  device_class->new_staging_buffer = new_staging_buffer;
  device_class->new_pool = new_pool;
  device_class->begin = begin;
  device_class->end = end;
  device_class->finish = finish;
}

/* Frames would be read while the decoder's stream is still writing them: see compat.h. */
static gboolean
check_gstreamer (GError **error)
{
  guint major, minor, micro, nano;

  gst_version (&major, &minor, &micro, &nano);
  return GST_CHECK_VERSION (1, 24, 0) || minor <= GST_VERSION_MINOR ||
      GST_CUDA_VISION_FAIL (error, RESOURCE, FAILED,
          "the plugin was built for GStreamer %d.%d, which lacks the CUDA streams of this GStreamer "
          "%u.%u; build it again",
          GST_VERSION_MAJOR, GST_VERSION_MINOR, major, minor);
}

static gboolean
check_driver (gint device_id, GError **error)
{
  CUresult result = gst_cuda_vision_init_driver ();
  const gchar *reason = "unknown error";
  gint count = 0;

  if (result == CUDA_ERROR_SHARED_OBJECT_INIT_FAILED)
    return GST_CUDA_VISION_FAIL (
        error, RESOURCE, NOT_FOUND, "the NVIDIA driver (libcuda.so.1) could not be loaded");
  if (result != CUDA_SUCCESS || (result = CuDeviceGetCount (&count)) != CUDA_SUCCESS) {
    CuGetErrorString (result, &reason);
    return GST_CUDA_VISION_FAIL (error, RESOURCE, NOT_FOUND, "the NVIDIA driver says: %s", reason);
  }
  return MAX (device_id, 0) < count ||
      GST_CUDA_VISION_FAIL (
          error, RESOURCE, NOT_FOUND, "this machine has %d GPU(s), numbered from 0", count);
}

GstCudaVisionDevice *
gst_cuda_vision_cuda_device_new (GstElement *element, gint device_id, GError **error)
{
  if (!check_gstreamer (error) || !check_driver (device_id, error))
    return NULL;

  GstCudaVisionCudaDevice *self =
      gst_object_ref_sink (g_object_new (gst_cuda_vision_cuda_device_get_type (), NULL));
  self->parent.element = element;
  self->device_id = device_id;
  return &self->parent;
}
