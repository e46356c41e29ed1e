// How the host waits for the GPU.
#include <atomic>
#include <chrono>

#include "core/results.cuh"

// Longer waits are left to the driver, which reports failures. A sleep and its wake-up take more
// of a core than these polls do.
constexpr auto LONGEST_POLL = std::chrono::microseconds (100);

static void
note_wait (CuvRunner *runner)
{
  if (runner->observer)
    runner->observer->wait (runner);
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

bool
cuv_wait_cuda (CuvRunner *runner)
{
  static const CuvAllocator events = { create_event, destroy_event };
  const auto event = (cudaEvent_t) cuv_reserve_with (runner, &events, &runner->event, 1);

  note_wait (runner);
  return runner->idle = event && CUV_CHECK (runner, cudaEventRecord, event, runner->stream) &&
      CUV_CHECK (runner, cudaEventSynchronize, event);
}

// A result that happens to be this only takes the slower way.
constexpr unsigned long long ABSENT = 0x8080808080808080;

static unsigned long long *
expected (CuvRunner *runner, int index, size_t words)
{
  return (unsigned long long *) cuv_reserve_with (
      runner, &cuv_pinned_allocator, &runner->expected[index], words * sizeof ABSENT);
}

unsigned long long *
cuv_expect_cuda (CuvRunner *runner, size_t words)
{
  if (runner->n_pending == CUV_MOST_GATHERED) {
    cuv_fail (runner, "more than %d measurements were gathered", CUV_MOST_GATHERED);
    return nullptr;
  }

  unsigned long long *results = expected (runner, runner->n_pending, words);
  for (size_t i = 0; results && i < words; i++)
    results[i] = ABSENT;
  return results;
}

// words (i) is the size of result i.
template <typename Words>
static bool
await_results (CuvRunner *runner, int count, Words words)
{
  const auto limit = std::chrono::steady_clock::now () + LONGEST_POLL;

  for (int index = 0; index < count; index++) {
    const volatile unsigned long long *results = expected (runner, index, 0);

    for (size_t i = 0; i < words (index); i++)
      while (results[i] == ABSENT)
        if (std::chrono::steady_clock::now () > limit)
          return cuv_wait_cuda (runner);
  }
  std::atomic_thread_fence (std::memory_order_acquire);
  note_wait (runner);
  return runner->idle = true;
}

bool
cuv_await_cuda (CuvRunner *runner, size_t words)
{
  return await_results (runner, 1, [=] (int) { return words; });
}

static Pending *
all_pending (CuvRunner *runner)
{
  return (Pending *) cuv_reserve_host (
      runner, &runner->pending, CUV_MOST_GATHERED * sizeof (Pending));
}

Pending *
add_pending (CuvRunner *runner)
{
  Pending *all = all_pending (runner);

  return all ? all + runner->n_pending++ : nullptr;
}

bool
cuv_collect_cuda (CuvRunner *runner)
{
  if (!runner->n_pending)
    return true;

  const Pending *all = all_pending (runner);
  if (!await_results (runner, runner->n_pending, [=] (int i) { return all[i].words; }))
    return false;
  for (const Pending *each = all; each < all + runner->n_pending; each++)
    each->call (each->closure);
  return true;
}
