// Short kernels that follow each other. From Hopper on, one is launched while the one before it
// still runs, which hides its launch. The file must be in gpu_specific for that.
#pragma once

#include <algorithm>

#include "core/runner.h"

// When the blocks of the next kernel may take their places. Early ones go wherever there is room,
// which can spread a single round of long blocks unevenly.
enum class Next {
  EARLY,
  AT_THE_END
};

// Every thread of a chained kernel calls this before it touches global memory.
static __device__ __forceinline__ void
wait_for_previous (Next next = Next::EARLY)
{
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (next == Next::EARLY)
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

template <typename... Parameters, typename... Arguments>
static bool
launch_chained (CuvRunner *runner, void (*kernel) (Parameters...), dim3 grid, int threads,
    size_t shared, const Arguments &...arguments)
{
  constexpr bool has_the_wait = std::max ({ __CUDA_ARCH_LIST__ }) >= 900;

  // The GPU may be running code that was compiled for an older one.
  if (has_the_wait && !runner->source_arch) {
    cudaFuncAttributes attributes;

    if (!CUV_CHECK (runner, cudaFuncGetAttributes, &attributes, kernel))
      return false;
    runner->source_arch = attributes.ptxVersion;
  }

  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;

  const cudaLaunchConfig_t config = { grid, dim3 (threads), shared, runner->stream, &early,
    has_the_wait && runner->source_arch >= 90 };
  return CUV_CHECK (runner, cudaLaunchKernelEx, &config, kernel, arguments...);
}
