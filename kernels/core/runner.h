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

/* Serves one operation at a time. Start from zeros; end with CUV_RUN (cuv_release, runner). */
typedef struct {
  bool cuda;
  struct CUstream_st *stream;
  /* The scratch memory holds what the last call left there. Clear this when parameters change. */
  bool primed;
  char error[256];

  CuvBlock scratch, readback;
  struct CUevent_st *event;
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

/* Pinned host memory that a kernel writes its results to, or NULL. */
void *cuv_readback_cuda (CuvRunner *runner, size_t size);

/* Waits for the work queued so far, and not for what other threads add to the stream meanwhile. */
bool cuv_wait_cuda (CuvRunner *runner);

/* Fails if this build has no code for the current context's GPU, or the driver is too old. */
bool cuv_probe_cuda (CuvRunner *runner);

/* Turns the cudaError_t of a call into a result and a message that names the function. */
bool cuv_check_cuda (CuvRunner *runner, int status, const char *call);
#define CUV_CHECK(runner, function, ...) cuv_check_cuda (runner, function (__VA_ARGS__), #function)
#define CUV_LAUNCHED(runner) cuv_check_cuda (runner, cudaGetLastError (), __func__)

CUV_END_DECLS
