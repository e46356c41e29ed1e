#include "common/device/memory.h"

#include <cuda_runtime_api.h>

#include "common/device/profiler.h"
#include "common/device/transfers.h"
#include "common/support/element.h"
#include "common/support/errors.h"

/* Pools drop a buffer whose memory was shared, so the allocator recycles this many itself. */
#define MAX_SPARE_BLOCKS 8

typedef struct {
  GMutex lock;
  gsize size;
  gsize used; /* What a transfer moves. The rest is room for a larger array. */
  guint8 *device;
  guint8 *host; /* Pinned, and made by the first map for the CPU. */
  gboolean device_stale, host_stale;
  cudaEvent_t last_use; /* Comes after everything that has been queued on the block. */
  cudaStream_t last_stream; /* Which that is on. */
} Block;

typedef struct {
  GstMemory parent;
  Block *block; /* Owned by the memory that has no parent. */
} Memory;

G_DECLARE_FINAL_TYPE (
    GstCudaVisionAllocator, gst_cuda_vision_allocator, GST, CUDA_VISION_ALLOCATOR, GstAllocator)

struct _GstCudaVisionAllocator {
  GstAllocator parent;
  GstCudaContext *context;
  GWeakRef element; /* Which offers this memory to others. Buffers may outlive it. */
  gboolean for_pool;
  /* For transfers that a map causes. Those on the default stream would wait for all others. */
  cudaStream_t stream;
  GQueue spare; /* Oldest first, under the object lock. */
};

G_DEFINE_TYPE (GstCudaVisionAllocator, gst_cuda_vision_allocator, GST_TYPE_ALLOCATOR)

/* Any thread may come here, so each call has a runner of its own to take its message. */
static gboolean
enter (GstCudaVisionAllocator *self, CuvRunner *runner)
{
  *runner = (CuvRunner){ .cuda = true, .stream = self->stream };
  return gst_cuda_context_push (self->context);
}

static gboolean
leave (GstCudaVisionAllocator *self, const CuvRunner *runner)
{
  if (*runner->error)
    GST_ERROR_OBJECT (self, "%s", runner->error);
  return gst_cuda_context_pop (NULL) && !*runner->error;
}

/* Whoever else allocates or maps a frame can say only that it failed, and not why. */
static gboolean
leave_or_post (GstCudaVisionAllocator *self, const CuvRunner *runner)
{
  if (leave (self, runner))
    return TRUE;

  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);
  if (element && *runner->error)
    GST_ELEMENT_ERROR (element, LIBRARY, FAILED, ("%s", runner->error), (NULL));
  return FALSE;
}

static void
free_block (GstCudaVisionAllocator *self, Block *block)
{
  CuvRunner runner;

  if (enter (self, &runner)) {
    if (block->last_use) {
      CUV_CHECK (&runner, cudaEventSynchronize, block->last_use);
      CUV_CHECK (&runner, cudaEventDestroy, block->last_use);
    }
    CUV_CHECK (&runner, cudaFree, block->device);
    CUV_CHECK (&runner, cudaFreeHost, block->host);
    leave (self, &runner);
  }
  g_mutex_clear (&block->lock);
  g_free (block);
}

static Block *
new_block (GstCudaVisionAllocator *self, gsize size)
{
  CuvRunner runner;

  if (!enter (self, &runner))
    return NULL;

  Block *block = g_new0 (Block, 1);
  g_mutex_init (&block->lock);
  block->size = size;
  /* Kernels never write the padding of rows, which a filesink would save. */
  if (CUV_CHECK (&runner, cudaMalloc, (void **) &block->device, size) &&
      CUV_CHECK (&runner, cudaEventCreateWithFlags, &block->last_use, cudaEventDisableTiming) &&
      CUV_CHECK (&runner, cudaMemsetAsync, block->device, 0, size, runner.stream))
    CUV_CHECK (&runner, cudaEventRecord, block->last_use, runner.stream);
  if (leave_or_post (self, &runner))
    return block;
  free_block (self, block);
  return NULL;
}

static Block *
take_spare (GstCudaVisionAllocator *self, gsize size)
{
  Block *block = NULL;

  GST_OBJECT_LOCK (self);
  for (GList *link = self->spare.head; link; link = link->next) {
    if (((Block *) link->data)->size == size) {
      block = link->data;
      block->device_stale = block->host_stale = FALSE;
      g_queue_delete_link (&self->spare, link);
      break;
    }
  }
  GST_OBJECT_UNLOCK (self);
  return block;
}

/* Transfers. The block is locked and the context current. */

static gboolean
follow_last_use (Block *block, CuvRunner *runner)
{
  return block->last_stream == runner->stream ||
      CUV_CHECK (runner, cudaStreamWaitEvent, runner->stream, block->last_use, 0);
}

static gboolean
mark_last_use (Block *block, CuvRunner *runner)
{
  block->last_stream = runner->stream;
  return CUV_CHECK (runner, cudaEventRecord, block->last_use, runner->stream);
}

static gboolean
refresh (Block *block, CuvRunner *runner, gboolean device)
{
  gboolean *stale = device ? &block->device_stale : &block->host_stale;

  if (*stale && follow_last_use (block, runner) &&
      CUV_CHECK (runner, cudaMemcpyAsync, device ? block->device : block->host,
          device ? block->host : block->device, block->used,
          device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, runner->stream) &&
      mark_last_use (block, runner))
    *stale = FALSE;
  return !*stale;
}

static void
mark_written (Block *block, gboolean device)
{
  block->host_stale = device;
  block->device_stale = !device;
}

gboolean
gst_cuda_vision_memory_begin (
    GstMemory *memory, GstElement *reader, CuvRunner *runner, gboolean writing)
{
  Block *block = ((Memory *) memory)->block;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&block->lock);

  if (writing)
    mark_written (block, TRUE);
  if (block->device_stale)
    gst_cuda_vision_log_transfer (
        reader, TRUE, block->used, GST_CUDA_VISION_WRITTEN_BY_CPU, GST_PAD_SINK);
  return block->device_stale ? refresh (block, runner, TRUE) : follow_last_use (block, runner);
}

gboolean
gst_cuda_vision_memory_end (GstMemory *memory, CuvRunner *runner)
{
  Block *block = ((Memory *) memory)->block;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&block->lock);

  /* Another branch of a tee may have recorded the event since we began, and must stay covered. */
  return follow_last_use (block, runner) && mark_last_use (block, runner);
}

/* GstAllocator. */

/* Whoever maps a memory does not say who they are. */
static void
log_map (GstCudaVisionAllocator *self, const Block *block, gboolean device)
{
  g_autoptr (GstElement) element = g_weak_ref_get (&self->element);
  const gchar *cause = device ? "because a frame that the CPU wrote is mapped for the GPU"
      : self->for_pool        ? "because the CPU maps the frame"
                              : "because the CPU maps an array of a result, or a kept image";

  gst_cuda_vision_log_transfer (
      element, device, block->used, cause, self->for_pool ? GST_PAD_SRC : GST_PAD_UNKNOWN);
}

static gpointer
map_memory (GstMemory *memory, GstMapInfo *info, gsize size)
{
  GstCudaVisionAllocator *self = GST_CUDA_VISION_ALLOCATOR (memory->allocator);
  Block *block = ((Memory *) memory)->block;
  const gboolean device = (info->flags & GST_MAP_CUDA) != 0,
                 writing = (info->flags & GST_MAP_WRITE) != 0;
  CuvRunner runner;

  if (device && (info->flags & GST_CUDA_VISION_MAP_ADDRESS))
    return block->device;
  if (!enter (self, &runner))
    return NULL;

  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&block->lock);
  const gboolean must_wait = device || writing || block->host_stale;
  const gboolean transfers = device ? block->device_stale : block->host_stale;
  if (transfers) {
    log_map (self, block, device);
    gst_cuda_vision_range_push (device ? "cudavision upload" : "cudavision download");
  }
  if (!device && !block->host &&
      CUV_CHECK (&runner, cudaMallocHost, (void **) &block->host, block->size))
    memset (block->host, 0, block->size);
  if (must_wait && !*runner.error && refresh (block, &runner, device))
    CUV_CHECK (&runner, cudaEventSynchronize, block->last_use);
  if (transfers)
    gst_cuda_vision_range_pop ();
  if (!leave_or_post (self, &runner))
    return NULL;

  if (writing)
    mark_written (block, device);
  return device ? block->device : block->host;
}

static void
unmap_memory (GstMemory *memory, GstMapInfo *info)
{
  Block *block = ((Memory *) memory)->block;

  /* Decoders push frames that they still have mapped, so an upload may have come in between. */
  if ((info->flags & GST_MAP_WRITE) && !(info->flags & GST_MAP_CUDA)) {
    g_mutex_lock (&block->lock);
    mark_written (block, FALSE);
    g_mutex_unlock (&block->lock);
  }
}

static GstMemory *
share_memory (GstMemory *memory, gssize offset, gssize size)
{
  Memory *part = g_new (Memory, 1);

  gst_memory_init (&part->parent,
      GST_MINI_OBJECT_FLAGS (memory) | GST_MINI_OBJECT_FLAG_LOCK_READONLY, memory->allocator,
      memory->parent ? memory->parent : memory, memory->maxsize, memory->align,
      memory->offset + offset, size < 0 ? memory->size - offset : (gsize) size);
  part->block = ((Memory *) memory)->block;
  return &part->parent;
}

static GstMemory *
alloc_memory (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  GstCudaVisionAllocator *self = GST_CUDA_VISION_ALLOCATOR (allocator);
  const gsize total = MAX (params->prefix + size + params->padding, 1);
  Block *block = take_spare (self, total);

  if (!block && !(block = new_block (self, total)))
    return NULL;

  block->used = self->for_pool ? total : params->prefix + size;

  /* A recycled block's padding is not zero. CUDA aligns both sides to at least 256 bytes. */
  Memory *memory = g_new (Memory, 1);
  gst_memory_init (&memory->parent,
      params->flags & ~(GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED), allocator,
      NULL, total, 255, params->prefix, size);
  memory->block = block;
  return &memory->parent;
}

static void
free_memory (GstAllocator *allocator, GstMemory *memory)
{
  GstCudaVisionAllocator *self = GST_CUDA_VISION_ALLOCATOR (allocator);
  Block *surplus = NULL;

  if (!memory->parent) {
    GST_OBJECT_LOCK (self);
    g_queue_push_tail (&self->spare, ((Memory *) memory)->block);
    if (self->spare.length > MAX_SPARE_BLOCKS)
      surplus = g_queue_pop_head (&self->spare);
    GST_OBJECT_UNLOCK (self);
  }
  if (surplus)
    free_block (self, surplus);
  g_free (memory);
}

static void
finalize (GObject *object)
{
  GstCudaVisionAllocator *self = GST_CUDA_VISION_ALLOCATOR (object);
  CuvRunner runner;

  while (self->spare.length)
    free_block (self, g_queue_pop_head (&self->spare));
  if (self->stream && enter (self, &runner)) {
    CUV_CHECK (&runner, cudaStreamDestroy, self->stream);
    leave (self, &runner);
  }
  g_weak_ref_clear (&self->element);
  gst_object_unref (self->context);
  G_OBJECT_CLASS (gst_cuda_vision_allocator_parent_class)->finalize (object);
}

static void
gst_cuda_vision_allocator_init (GstCudaVisionAllocator *self)
{
  self->parent.mem_type = GST_CUDA_VISION_MEMORY_TYPE;
  self->parent.mem_map_full = map_memory;
  self->parent.mem_unmap_full = unmap_memory;
  self->parent.mem_share = share_memory;
}

static void
gst_cuda_vision_allocator_class_init (GstCudaVisionAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = alloc_memory;
  GST_ALLOCATOR_CLASS (klass)->free = free_memory;
}

GstAllocator *
gst_cuda_vision_allocator_new (
    GstCudaContext *context, GstElement *element, gboolean for_pool, CuvRunner *runner)
{
  GstCudaVisionAllocator *self =
      gst_object_ref_sink (g_object_new (gst_cuda_vision_allocator_get_type (), NULL));

  self->context = gst_object_ref (context);
  self->for_pool = for_pool;
  g_weak_ref_init (&self->element, element);
  g_object_set_data (G_OBJECT (self), GST_CUDA_VISION_CONTEXT_KEY, context);
  if (!CUV_CHECK (runner, cudaStreamCreateWithFlags, &self->stream, cudaStreamNonBlocking))
    gst_clear_object (&self);
  return (GstAllocator *) self;
}
