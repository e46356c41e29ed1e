#include "device.h"

#define HOLD_MICROSECONDS 10000

static bool on_gpu;

#if CUV_HAVE_CUDA
#define ON_GPU(call) MUST (call)

static cudaEvent_t start, stop;

static void
pause_stream (void *unused)
{
  g_usleep (HOLD_MICROSECONDS);
}
#else
#define ON_GPU(call) g_assert_not_reached ()
#endif

bool
device_open (CuvRunner *runner, bool gpu)
{
  on_gpu = runner->cuda = gpu;
#if CUV_HAVE_CUDA
  return !gpu ||
      (CUV_CHECK (runner, cudaStreamCreate, &runner->stream) &&
          CUV_CHECK (runner, cudaEventCreate, &start) &&
          CUV_CHECK (runner, cudaEventCreate, &stop));
#else
  return !gpu || cuv_fail (runner, "this is a build without CUDA");
#endif
}

void
device_print_name (void)
{
#if CUV_HAVE_CUDA
  struct cudaDeviceProp device;

  MUST (cudaGetDeviceProperties (&device, 0));
  g_print ("{\"device\": \"%s\", \"cuda\": \"%d.%d\"}\n", device.name, CUDART_VERSION / 1000,
      CUDART_VERSION % 1000 / 10);
#endif
}

void *
device_new (size_t size)
{
  void *data = on_gpu ? NULL : g_malloc0 (size);

  if (on_gpu)
    ON_GPU (cudaMalloc (&data, size));
  return data;
}

void
device_free (void *data)
{
  if (on_gpu)
    ON_GPU (cudaFree (data));
  else
    g_free (data);
}

void
device_copy (void *to, const void *from, size_t size)
{
  if (on_gpu)
    ON_GPU (cudaMemcpy (to, from, size, cudaMemcpyDefault));
  else
    memcpy (to, from, size);
}

void
device_hold (CuvRunner *runner)
{
  ON_GPU (cudaLaunchHostFunc (runner->stream, pause_stream, NULL));
}

void
device_start_clock (CuvRunner *runner)
{
  ON_GPU (cudaEventRecord (start, runner->stream));
}

float
device_stop_clock (CuvRunner *runner)
{
  float milliseconds = 0;

  ON_GPU (cudaEventRecord (stop, runner->stream));
  ON_GPU (cudaEventSynchronize (stop));
  ON_GPU (cudaEventElapsedTime (&milliseconds, start, stop));
  return milliseconds;
}
