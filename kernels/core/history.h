/* What an operation remembers of earlier frames. */
#pragma once

#include "core/cache.h"

CUV_BEGIN_DECLS

/* Part of an operation's state. Start from zeros. */
typedef struct {
  bool follows; /* From cuv_history_open: the content is what the last frame left. */

  /*< private >*/
  CuvCache cache;
  uint64_t restarts;
} CuvHistory;

/* Call this once for each frame. Returns `size` bytes of the runner's memory, or NULL.
 *
 * The history starts again, as zeros and with `follows` false, if the size or the key has changed,
 * or after cuv_restart or cuv_history_drop. It outlasts a move to another CUDA context, so it must
 * hold no addresses. */
void *cuv_history_open (
    CuvRunner *runner, CuvHistory *history, size_t size, const CuvKey *key, int parts);

#define CUV_HISTORY_OPEN(runner, history, size, key) \
  cuv_history_open (runner, history, size, key, sizeof (key) / sizeof *(key))

/* For a frame that passes without its history being opened. */
static inline void
cuv_history_drop (CuvHistory *history)
{
  history->cache.valid = false;
}

/* The next frame does not follow the last, for any history on this runner. */
static inline void
cuv_restart (CuvRunner *runner)
{
  runner->restarts++;
}

CUV_END_DECLS
