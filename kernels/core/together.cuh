// A kernel whose blocks all run at once, and wait for each other between its steps. It can end as
// soon as its work is done, where the host would have to queue every step that it might need.
#pragma once

#include <algorithm>
#include <cooperative_groups.h>

#include "core/runner.h"

static __device__ __forceinline__ void
wait_for_all ()
{
  cooperative_groups::this_grid ().sync ();
}

// With as many of `blocks` as fit on the GPU.
template <typename Job>
static bool
launch_together (CuvRunner *runner, void (*kernel) (Job), int blocks, int threads, Job job)
{
  void *arguments[] = { &job };
  int resident;

  return cuv_count_processors_cuda (runner) &&
      CUV_CHECK (
          runner, cudaOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel, threads, 0) &&
      CUV_CHECK (runner, cudaLaunchCooperativeKernel, (const void *) kernel,
          std::min (blocks, resident * runner->processors), threads, arguments, 0, runner->stream);
}
