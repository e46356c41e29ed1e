#include "core/runner.h"

#include <stdio.h>

bool
cuv_check_cuda (CuvRunner *runner, int status, const char *call)
{
  if (status == cudaSuccess)
    return true;
  snprintf (runner->error, sizeof runner->error, "%s: %s", call,
      cudaGetErrorString ((cudaError_t) status));
  // Reading the error clears it, so that this thread's next launch is not blamed for it.
  (void) cudaGetLastError ();
  return false;
}

static void *
take (CuvBlock *block)
{
  void *data = block->data;
  *block = {};
  return data;
}

bool
cuv_release_cuda (CuvRunner *runner)
{
  bool ok = CUV_CHECK (runner, cudaFree, take (&runner->scratch));
  ok &= CUV_CHECK (runner, cudaFreeHost, take (&runner->readback));
  if (runner->event)
    ok &= CUV_CHECK (runner, cudaEventDestroy, runner->event);
  runner->event = nullptr;
  return ok;
}

void *
cuv_scratch_cuda (CuvRunner *runner, size_t size)
{
  CuvBlock *block = &runner->scratch;

  if (size > block->size) {
    if (!CUV_CHECK (runner, cudaFree, take (block)) ||
        !CUV_CHECK (runner, cudaMalloc, &block->data, size))
      return nullptr;
    block->size = size;
    runner->primed = false;
  }
  if (!runner->primed &&
      !CUV_CHECK (runner, cudaMemsetAsync, block->data, 0, block->size, runner->stream))
    return nullptr;
  runner->primed = true;
  return block->data;
}

void *
cuv_readback_cuda (CuvRunner *runner, size_t size)
{
  CuvBlock *block = &runner->readback;

  if (size > block->size) {
    if (!CUV_CHECK (runner, cudaFreeHost, take (block)) ||
        !CUV_CHECK (runner, cudaHostAlloc, &block->data, size, cudaHostAllocMapped))
      return nullptr;
    block->size = size;
  }
  return block->data;
}

bool
cuv_wait_cuda (CuvRunner *runner)
{
  if (!runner->event &&
      !CUV_CHECK (runner, cudaEventCreateWithFlags, &runner->event, cudaEventDisableTiming))
    return false;
  return CUV_CHECK (runner, cudaEventRecord, runner->event, runner->stream) &&
      CUV_CHECK (runner, cudaEventSynchronize, runner->event);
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
