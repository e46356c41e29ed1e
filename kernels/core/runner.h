/* Where operations run, and the working memory that they keep between frames.
 *
 * An operation `op` is two functions with one signature: op_c, which is its specification, and
 * op_cuda. Both return false and fill in runner->error when they fail. op_cuda needs a current CUDA
 * context and only queues work on runner->stream, unless it returns numbers to the host. Sources
 * and destinations must not overlap. */
#pragma once

#include "core/image.h"

CUV_BEGIN_DECLS

typedef struct {
  void *data;
  size_t size;
} CuvBlock;

/* Blocks that keep their content from frame to frame, whatever the parameters do. */
enum {
  CUV_SLOT_LUMA, /* Of the frame, if it is RGB. */
  CUV_SLOT_STILL, /* A picture from a file. */
  CUV_SLOT_STILL_LUMA,
  CUV_SLOT_FIRST_FREE, /* The rest are for an element's operations to share out. */
  CUV_SLOTS = 12
};

/* Serves one operation at a time. Start from zeros; end with CUV_RUN (cuv_release, runner). */
typedef struct {
  bool cuda;
  struct CUstream_st *stream;
  /* The scratch memory holds what the last call left there. Clear this when parameters change. */
  bool primed;
  char error[256];

  CuvBlock scratch, readback, kept[CUV_SLOTS];
  struct CuvFftPlans *plans;
  struct CUevent_st *event;
  int processors; /* Or 0 until cuv_count_processors_cuda. */
} CuvRunner;

#if CUV_HAVE_CUDA
#define CUV_SELECT(op, runner, ...) ((runner)->cuda ? op##_cuda : op##_c)
#else
#define CUV_SELECT(op, runner, ...) op##_c
#endif

/* CUV_RUN (op, runner, arguments...) calls the version of op that suits the runner. */
#define CUV_RUN(op, ...) CUV_SELECT (op, __VA_ARGS__, 0) (__VA_ARGS__)

bool cuv_release_c (CuvRunner *runner);
bool cuv_release_cuda (CuvRunner *runner);

/* At least size bytes, or NULL. The block only ever grows, so a steady stream allocates nothing.
 * The device's block is zeroed unless the runner is primed; growing clears that flag. */
void *cuv_scratch_c (CuvRunner *runner, size_t size);
void *cuv_scratch_cuda (CuvRunner *runner, size_t size);

/* At least size bytes in a slot, or NULL. A block that has to grow starts again from zeros. */
void *cuv_keep_c (CuvRunner *runner, int slot, size_t size);
void *cuv_keep_cuda (CuvRunner *runner, int slot, size_t size);

/* Copies between the host and the runner's memory, in order with its work. Both return when the
 * host's side is free again, so they are not for every frame. */
bool cuv_upload_c (CuvRunner *runner, void *to, const void *host, size_t size);
bool cuv_upload_cuda (CuvRunner *runner, void *to, const void *host, size_t size);
bool cuv_download_c (CuvRunner *runner, void *host, const void *from, size_t size);
bool cuv_download_cuda (CuvRunner *runner, void *host, const void *from, size_t size);

/* Pinned host memory that a kernel writes its results to, or NULL. */
void *cuv_readback_cuda (CuvRunner *runner, size_t size);

/* Waits for the work queued so far, and not for what other threads add to the stream meanwhile. */
bool cuv_wait_cuda (CuvRunner *runner);

/* A quicker pair for a kernel whose last act is to write each of `words` words once. The host
 * watches them arrive, which is microseconds before an event could say that the kernel has ended.
 */
unsigned long long *cuv_expect_cuda (CuvRunner *runner, size_t words);
bool cuv_await_cuda (CuvRunner *runner, size_t words);

/* Finds how many multiprocessors the GPU has, unless the runner has a number. */
bool cuv_count_processors_cuda (CuvRunner *runner);

/* Fails if this build has no code for the current context's GPU, or the driver is too old. */
bool cuv_probe_cuda (CuvRunner *runner);

/* Turns the cudaError_t of a call into a result and a message that names the function. */
bool cuv_check_cuda (CuvRunner *runner, int status, const char *call);
#define CUV_CHECK(runner, function, ...) cuv_check_cuda (runner, function (__VA_ARGS__), #function)
#define CUV_LAUNCHED(runner) cuv_check_cuda (runner, cudaGetLastError (), __func__)

CUV_END_DECLS
