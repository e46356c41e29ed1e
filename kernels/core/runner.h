/* Where operations run, and the memory that they work in.
 *
 * An operation `op` is two functions with one signature: op_c, which is its specification, and
 * op_cuda. Both return false and fill in runner->error when they fail. op_cuda needs a current CUDA
 * context and only queues work on runner->stream, unless it returns numbers to the host. Sources
 * and destinations must not overlap.
 *
 * Any operations can run in any order on one runner, because none leaves anything in it. One that
 * needs something from its last call takes a state struct, which the caller owns and starts from
 * zeros. A state needs no clean-up: its buffers go when the runner is released. */
#pragma once

#include "core/image.h"

CUV_BEGIN_DECLS

#define CUV_MOST_GATHERED 4

typedef struct CuvRunner CuvRunner;

/* A handle to memory that a runner has given out. Start from zeros. It is empty again once that
 * runner is released. The runner does not point back, so a handle may move or go out of scope. */
typedef struct {
  struct CuvAllocation *allocation;
  uint64_t epoch;
} CuvBuffer;

/* For a debug log. `operation` and `method` are string constants. */
typedef struct {
  void (*method) (CuvRunner *runner, const char *operation, const char *method);
  void (*transfer) (CuvRunner *runner, bool upload, size_t size, const char *cause);
  void (*wait) (CuvRunner *runner);
} CuvObserver;

/* For one thread at a time. Start from zeros, and end with cuv_release. */
struct CuvRunner {
  bool cuda;
  struct CUstream_st *stream;
  const CuvObserver *observer; /* Or NULL. */
  int processors; /* Or 0 until cuv_count_processors_cuda. */
  int source_arch; /* For chain.cuh, or 0. */
  bool idle; /* It has waited for its work, and made no CUDA call since. */
  char error[256];

  /*< private >*/
  struct CuvAllocation *allocations;
  uint64_t epoch; /* Unique in the process, from the first allocation to the release. */
  uint64_t restarts; /* See history.h. */
  CuvBuffer scratch, counters, readback, event, fft_plans;
  CuvBuffer expected[CUV_MOST_GATHERED], pending;
  int n_pending;
  bool gathering;
};

#if CUV_HAVE_CUDA
#define CUV_SELECT(op, runner, ...) ((runner)->cuda ? op##_cuda : op##_c)
#else
#define CUV_SELECT(op, runner, ...) op##_c
#endif

/* CUV_RUN (op, runner, arguments...) calls the version of op that suits the runner. */
#define CUV_RUN(op, ...) CUV_SELECT (op, __VA_ARGS__, 0) (__VA_ARGS__)

/* Frees all buffers. The runner, and every state that was used with it, can then be used again. */
bool cuv_release (CuvRunner *runner);

/* A move to another CUDA context: call the first in the old one, and the second in the new one.
 * Buffers are empty afterwards, as after a release. Those given to cuv_keep come along through the
 * host, to a new address. */
bool cuv_move_out (CuvRunner *runner);
bool cuv_move_in (CuvRunner *runner);
/* For a buffer that cuv_reserve or cuv_reserve_host has just filled in. */
void cuv_keep (const CuvBuffer *buffer);

/* Sets runner->error, and returns false. */
bool cuv_fail (CuvRunner *runner, const char *format, ...) __attribute__ ((format (printf, 2, 3)));

/* Memory. These return at least `size` bytes, or NULL. Buffers only grow, so a steady stream
 * allocates nothing. */

/* In the runner's memory. The content stays, unless the buffer must grow: then it is zeros. */
void *cuv_reserve (CuvRunner *runner, CuvBuffer *buffer, size_t size);
/* The same in host memory, on either kind of runner. */
void *cuv_reserve_host (CuvRunner *runner, CuvBuffer *buffer, size_t size);

/* For a size that changes from frame to frame: the next power of two, so that it seldom grows. */
static inline size_t
cuv_with_room (size_t size)
{
  size_t room = 256;

  while (room < size)
    room *= 2;
  return room;
}

/* The same for any other resource. `create` sets *data only if it succeeds. */
typedef struct {
  bool (*create) (CuvRunner *runner, void **data, size_t size);
  bool (*destroy) (CuvRunner *runner, void *data);
} CuvAllocator;
void *cuv_reserve_with (
    CuvRunner *runner, const CuvAllocator *allocator, CuvBuffer *buffer, size_t size);

/* Working memory with any content. It is the caller's until the next call of this, so not across a
 * call of another operation, unless that one says that it takes no scratch memory. */
void *cuv_scratch (CuvRunner *runner, size_t size);

/* Zeros, for the totals and tickets of a reduction. The caller's kernels must leave zeros. */
void *cuv_counters (CuvRunner *runner, size_t size);

/* How many bytes a buffer has in this runner, which is 0 if it is empty. */
size_t cuv_buffer_size (const CuvRunner *runner, const CuvBuffer *buffer);

/* These three are in order with the runner's work. The transfers return when the host's side is
 * free again, so they are not for every frame. `cause` is for the log: "for the weights". */
bool cuv_fill (CuvRunner *runner, void *data, uint8_t byte, size_t size);
bool cuv_upload (CuvRunner *runner, void *to, const void *host, size_t size, const char *cause);
bool cuv_download (CuvRunner *runner, void *host, const void *from, size_t size, const char *cause);

/* One wait for several measurements. Between these two, the statistics, the health, the errors and
 * SSIM only queue their work, up to CUV_MOST_GATHERED times. Their results are complete when the
 * second returns, and must stay in place until then. `ok` says whether all went well so far, and is
 * passed on. */
void cuv_gather (CuvRunner *runner);
bool cuv_collect (CuvRunner *runner, bool ok);

/* An operation with several methods says which one it runs. */
void cuv_note_method (CuvRunner *runner, const char *operation, const char *method);
/* For a copy that cuv_upload and cuv_download do not make. */
void cuv_note_transfer (CuvRunner *runner, bool upload, size_t size, const char *cause);

/* The rest is for CUDA only. */

extern const CuvAllocator cuv_device_allocator;
extern const CuvAllocator cuv_pinned_allocator; /* Host memory that kernels can write. */
bool cuv_fill_cuda (CuvRunner *runner, void *data, uint8_t byte, size_t size);
bool cuv_transfer_cuda (CuvRunner *runner, bool upload, void *to, const void *from, size_t size);

/* Waits for the work queued so far, and not for what other threads add to the stream meanwhile. */
bool cuv_wait_cuda (CuvRunner *runner);

/* Pinned host memory that a kernel writes its results to, or NULL. It is like scratch memory. */
void *cuv_readback_cuda (CuvRunner *runner, size_t size);

/* A quicker pair for a kernel whose last act is to write each of `words` words once. The host
 * watches them arrive, which is microseconds before an event could say that the kernel has ended.
 */
unsigned long long *cuv_expect_cuda (CuvRunner *runner, size_t words);
bool cuv_await_cuda (CuvRunner *runner, size_t words);
bool cuv_collect_cuda (CuvRunner *runner);

/* Finds how many multiprocessors the GPU has, unless the runner has a number. */
bool cuv_count_processors_cuda (CuvRunner *runner);

/* Fails if this build has no code for the current context's GPU, or the driver is too old. */
bool cuv_probe_cuda (CuvRunner *runner);

/* Turns the cudaError_t of a call into a result and a message that names the function. */
bool cuv_check_cuda (CuvRunner *runner, int status, const char *call);
#define CUV_CHECK(runner, function, ...) cuv_check_cuda (runner, function (__VA_ARGS__), #function)
#define CUV_LAUNCHED(runner) cuv_check_cuda (runner, cudaGetLastError (), __func__)

CUV_END_DECLS
