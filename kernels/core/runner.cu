#include "core/runner.h"

#include <atomic>
#include <chrono>

bool
cuv_check_cuda (CuvRunner *runner, int status, const char *call)
{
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

static bool
create_event (CuvRunner *runner, void **event, size_t)
{
  return CUV_CHECK (
      runner, cudaEventCreateWithFlags, (cudaEvent_t *) event, cudaEventDisableTiming);
}

static bool
destroy_event (CuvRunner *runner, void *event)
{
  return CUV_CHECK (runner, cudaEventDestroy, (cudaEvent_t) event);
}

// Returns the runner's event, or nullptr.
static cudaEvent_t
record_event (CuvRunner *runner)
{
  static const CuvAllocator events = { create_event, destroy_event };
  const auto event = (cudaEvent_t) cuv_reserve_with (runner, &events, &runner->event, 1);

  return event && CUV_CHECK (runner, cudaEventRecord, event, runner->stream) ? event : nullptr;
}

bool
cuv_wait_cuda (CuvRunner *runner)
{
  const cudaEvent_t event = record_event (runner);

  return event && CUV_CHECK (runner, cudaEventSynchronize, event);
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
  const auto *results = (const volatile unsigned long long *) cuv_readback_cuda (runner, 0);
  // Longer waits are left to the driver, which reports failures and may let the thread sleep.
  const auto limit = Clock::now () + std::chrono::microseconds (100);

  const cudaEvent_t event = record_event (runner);
  if (!event)
    return false;
  for (size_t i = 0; i < words; i++)
    while (results[i] == ABSENT)
      if (Clock::now () > limit)
        return CUV_CHECK (runner, cudaEventSynchronize, event);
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
