/* The memory and the clock of the side under test: a GPU, or with --cpu the host. */
#pragma once

#include <glib.h>

#include "core/runner.h"

/* Sets the runner up for the GPU, if `gpu`. Fails with a message in it if there is none. */
bool device_open (CuvRunner *runner, bool gpu);
/* As JSON. */
void device_print_name (void);

/* The rest abort if they fail. */

/* Of the exact size, so that a sanitizer sees any access beyond it. */
void *device_new (size_t size);
void device_free (void *data);
/* In any direction. */
void device_copy (void *to, const void *from, size_t size);

/* Holds a CUDA runner's stream up for long enough to queue some hundred launches behind it. */
void device_hold (CuvRunner *runner);
/* Around work on a CUDA runner. The second waits for it, and returns its time in milliseconds. */
void device_start_clock (CuvRunner *runner);
float device_stop_clock (CuvRunner *runner);

#if CUV_HAVE_CUDA
#include <cuda_runtime_api.h>

#define MUST(call)                                             \
  do {                                                         \
    const cudaError_t status_ = (call);                        \
    if (status_ != cudaSuccess)                                \
      g_error ("%s: %s", #call, cudaGetErrorString (status_)); \
  } while (0)
#endif
