#include "core/runner.h"

bool
cuv_check_cuda (CuvRunner *runner, int status, const char *call)
{
  runner->idle = false;
  if (status == cudaSuccess)
    return true;
  // Reading the error clears it, so that this thread's next launch is not blamed for it.
  (void) cudaGetLastError ();
  return cuv_fail (runner, "%s: %s", call, cudaGetErrorString ((cudaError_t) status));
}

bool
cuv_fill_cuda (CuvRunner *runner, void *data, uint8_t byte, size_t size)
{
  return CUV_CHECK (runner, cudaMemsetAsync, data, byte, size, runner->stream);
}

static bool
destroy_on_device (CuvRunner *runner, void *data)
{
  return CUV_CHECK (runner, cudaFree, data);
}

static bool
create_on_device (CuvRunner *runner, void **data, size_t size)
{
  void *memory;

  if (!CUV_CHECK (runner, cudaMalloc, &memory, size))
    return false;
  if (!cuv_fill_cuda (runner, memory, 0, size)) {
    destroy_on_device (runner, memory);
    return false;
  }
  *data = memory;
  return true;
}

const CuvAllocator cuv_device_allocator = { create_on_device, destroy_on_device };

bool
cuv_transfer_cuda (CuvRunner *runner, bool upload, void *to, const void *from, size_t size)
{
  const cudaMemcpyKind kind = upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;

  return CUV_CHECK (runner, cudaMemcpyAsync, to, from, size, kind, runner->stream) &&
      cuv_wait_cuda (runner);
}

static bool
create_pinned (CuvRunner *runner, void **data, size_t size)
{
  return CUV_CHECK (runner, cudaHostAlloc, data, size, cudaHostAllocMapped);
}

static bool
destroy_pinned (CuvRunner *runner, void *data)
{
  return CUV_CHECK (runner, cudaFreeHost, data);
}

const CuvAllocator cuv_pinned_allocator = { create_pinned, destroy_pinned };

void *
cuv_readback_cuda (CuvRunner *runner, size_t size)
{
  return cuv_reserve_with (runner, &cuv_pinned_allocator, &runner->readback, size);
}

bool
cuv_count_processors_cuda (CuvRunner *runner)
{
  int device;

  return runner->processors ||
      (CUV_CHECK (runner, cudaGetDevice, &device) &&
          CUV_CHECK (runner, cudaDeviceGetAttribute, &runner->processors,
              cudaDevAttrMultiProcessorCount, device));
}

static __global__ void
probe_kernel ()
{
}

bool
cuv_probe_cuda (CuvRunner *runner)
{
  cudaFuncAttributes attributes;
  return CUV_CHECK (runner, cudaFuncGetAttributes, &attributes, probe_kernel);
}
