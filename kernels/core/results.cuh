// Results that the host decodes, at once or in cuv_collect.
#pragma once

#include <new>
#include <type_traits>

#include "core/runner.h"

struct Pending {
  size_t words;
  void (*call) (const void *closure);
  alignas (16) char closure[4096];
};

// The next place in the runner's list, or nullptr.
Pending *add_pending (CuvRunner *runner);

// In the place of cuv_await_cuda. `decode` must hold copies of all that is gone by cuv_collect.
template <typename Decode>
static bool
when_arrived (CuvRunner *runner, size_t words, const Decode &decode)
{
  static_assert (
      sizeof decode <= sizeof Pending::closure && std::is_trivially_destructible_v<Decode>);
  Pending *pending = add_pending (runner);

  if (!pending)
    return false;
  pending->words = words;
  pending->call = [] (const void *closure) { (*(const Decode *) closure) (); };
  new (pending->closure) Decode (decode);
  return runner->gathering || cuv_collect (runner, true);
}
