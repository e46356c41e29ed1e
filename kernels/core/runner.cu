#include "core/runner.h"

#include <atomic>
#include <chrono>
#include <stdio.h>

#include "fft/fft.h"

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
  for (CuvBlock &block : runner->kept)
    ok &= CUV_CHECK (runner, cudaFree, take (&block));
  ok &= cuv_fft_release_cuda (runner);
  if (runner->event)
    ok &= CUV_CHECK (runner, cudaEventDestroy, runner->event);
  runner->event = nullptr;
  return ok;
}

static bool
zero (CuvRunner *runner, const CuvBlock *block)
{
  return CUV_CHECK (runner, cudaMemsetAsync, block->data, 0, block->size, runner->stream);
}

static bool
replace (CuvRunner *runner, CuvBlock *block, size_t size)
{
  if (!CUV_CHECK (runner, cudaFree, take (block)) ||
      !CUV_CHECK (runner, cudaMalloc, &block->data, size))
    return false;
  block->size = size;
  return true;
}

void *
cuv_scratch_cuda (CuvRunner *runner, size_t size)
{
  CuvBlock *block = &runner->scratch;

  if (size > block->size) {
    runner->primed = false;
    if (!replace (runner, block, size))
      return nullptr;
  }
  runner->primed = runner->primed || zero (runner, block);
  return runner->primed ? block->data : nullptr;
}

void *
cuv_keep_cuda (CuvRunner *runner, int slot, size_t size)
{
  CuvBlock *block = &runner->kept[slot];

  return size <= block->size || (replace (runner, block, size) && zero (runner, block))
      ? block->data
      : nullptr;
}

static bool
transfer (CuvRunner *runner, void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
  return CUV_CHECK (runner, cudaMemcpyAsync, to, from, size, kind, runner->stream) &&
      cuv_wait_cuda (runner);
}

bool
cuv_upload_cuda (CuvRunner *runner, void *to, const void *host, size_t size)
{
  return transfer (runner, to, host, size, cudaMemcpyHostToDevice);
}

bool
cuv_download_cuda (CuvRunner *runner, void *host, const void *from, size_t size)
{
  return transfer (runner, host, from, size, cudaMemcpyDeviceToHost);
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

static bool
record_event (CuvRunner *runner)
{
  return (runner->event ||
             CUV_CHECK (
                 runner, cudaEventCreateWithFlags, &runner->event, cudaEventDisableTiming)) &&
      CUV_CHECK (runner, cudaEventRecord, runner->event, runner->stream);
}

bool
cuv_wait_cuda (CuvRunner *runner)
{
  return record_event (runner) && CUV_CHECK (runner, cudaEventSynchronize, runner->event);
}

// A result that happens to be this only takes the slower way.
constexpr unsigned long long ABSENT = 0x8080808080808080;

unsigned long long *
cuv_expect_cuda (CuvRunner *runner, size_t words)
{
  auto *results = (unsigned long long *) cuv_readback_cuda (runner, words * sizeof ABSENT);

  for (size_t i = 0; results && i < words; i++)
    results[i] = ABSENT;
  return results;
}

bool
cuv_await_cuda (CuvRunner *runner, size_t words)
{
  using Clock = std::chrono::steady_clock;
  const auto *results = (const volatile unsigned long long *) runner->readback.data;
  // Longer waits are left to the driver, which reports failures and may let the thread sleep.
  const auto limit = Clock::now () + std::chrono::microseconds (100);

  if (!record_event (runner))
    return false;
  for (size_t i = 0; i < words; i++)
    while (results[i] == ABSENT)
      if (Clock::now () > limit)
        return CUV_CHECK (runner, cudaEventSynchronize, runner->event);
  std::atomic_thread_fence (std::memory_order_acquire);
  return true;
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
