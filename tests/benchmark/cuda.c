#include <cuda_runtime_api.h>

#include "benchmark.h"
#include "common/device/compat.h"

/* All pipelines share it, as the streams of one pipeline would. */
static GstCudaContext *context;

static void
push (void)
{
  if (!gst_cuda_context_push (context))
    fail ("The CUDA context could not be made current");
}

static void
pop (cudaError_t result, const gchar *call)
{
  if (result != cudaSuccess)
    fail ("%s: %s", call, cudaGetErrorString (result));
  if (!gst_cuda_context_pop (NULL))
    fail ("The CUDA context could not be left");
}

#define MUST(call) (push (), pop (call, #call))

static void
finish (void)
{
  MUST (cudaDeviceSynchronize ());
}

/* The plugin's own memory waits in the map. */
static gboolean
await (GstMemory *memory)
{
  GstMapInfo map;

  if (gst_is_cuda_memory (memory))
    gst_cuda_memory_sync (GST_CUDA_MEMORY_CAST (memory));
  if (!gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA))
    return FALSE;
  gst_memory_unmap (memory, &map);
  return TRUE;
}

static gsize
used_memory (void)
{
  size_t available, total;

  MUST (cudaMemGetInfo (&available, &total));
  return total - available;
}

static void
copy (gsize up, gsize down)
{
  static gpointer source, result, on_device;
  static cudaStream_t stream;

  if (!stream) {
    MUST (cudaMallocHost (&source, up));
    MUST (cudaMallocHost (&result, down));
    MUST (cudaMalloc (&on_device, MAX (up, down)));
    MUST (cudaStreamCreate (&stream));
  }
  MUST (cudaMemcpyAsync (on_device, source, up, cudaMemcpyHostToDevice, stream));
  MUST (cudaMemcpyAsync (result, on_device, down, cudaMemcpyDeviceToHost, stream));
  MUST (cudaStreamSynchronize (stream));
}

Device
open_cuda (void)
{
  static struct cudaDeviceProp properties;
  const CUresult result = gst_cuda_vision_init_driver ();

  if (result != CUDA_SUCCESS)
    fail ("There is no usable GPU: the NVIDIA driver did not start (CUDA error %d)", result);
  if (!(context = gst_cuda_context_new (0)))
    fail ("No CUDA context could be created");
  MUST (cudaGetDeviceProperties (&properties, 0));

  return (Device){ .backend = "cuda",
    .decoder = "nvh264dec",
    .converter = "cudaconvert",
    .caps = "video/x-raw(memory:CUDAMemory)",
    .name = properties.name,
    .cache_size = properties.l2CacheSize,
    .context = gst_context_new_cuda_context (context),
    .finish = finish,
    .await = await,
    .used_memory = used_memory,
    .copy = copy };
}
