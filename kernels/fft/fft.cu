#include <cuda.h>
#include <cufft.h>

#include "fft/plans.h"

static bool
check_cufft (CuvRunner *runner, cufftResult status, const char *call)
{
  runner->idle = false;
  if (status != CUFFT_SUCCESS) {
    cuv_fail (runner, "%s: %s (status %d)", call,
        status == CUFFT_ALLOC_FAILED         ? "out of memory"
            : status == CUFFT_INTERNAL_ERROR ? "cuFFT failed, perhaps out of memory"
                                             : "cuFFT failed",
        status);
    (void) cudaGetLastError ();
  }
  return status == CUFFT_SUCCESS;
}

#define CHECK_CUFFT(runner, function, ...) check_cufft (runner, function (__VA_ARGS__), #function)

#if CUFFT_VER_MAJOR < 12
template <typename Argument>
static bool
call_driver (CuvRunner *runner, const char *name, Argument argument)
{
  void *function;

  // The driver is not linked.
  return CUV_CHECK (runner, cudaGetDriverEntryPoint, name, &function, cudaEnableDefault) &&
      ((function && ((CUresult (*) (Argument)) function) (argument) == CUDA_SUCCESS) ||
          cuv_fail (runner, "%s failed", name));
}

// The cuFFT of CUDA 12 makes the primary context current when it destroys a plan.
static bool
destroy_plan (CuvRunner *runner, cufftHandle plan)
{
  CUcontext context;

  if (!call_driver (runner, "cuCtxGetCurrent", &context))
    return false;

  const bool destroyed = CHECK_CUFFT (runner, cufftDestroy, plan);
  return call_driver (runner, "cuCtxSetCurrent", context) && destroyed;
}
#else
static bool
destroy_plan (CuvRunner *runner, cufftHandle plan)
{
  return CHECK_CUFFT (runner, cufftDestroy, plan);
}
#endif

static bool
clear_plan (CuvRunner *runner, CuvFftPlan *plan)
{
  const bool exists = plan->params.batch;

  plan->params = {};
  return !exists || destroy_plan (runner, plan->handle);
}

static bool
destroy_plans (CuvRunner *runner, void *plans)
{
  return cuv_destroy_plans (runner, plans, clear_plan);
}

static const CuvAllocator plan_allocator = { cuv_create_plans, destroy_plans };

static bool
make_plan (CuvRunner *runner, const CuvFft *params, CuvFftPlan *plan)
{
  int sides[] = { params->height, params->width };
  const cufftType type = params->kind == CUV_FFT_FROM_REAL ? CUFFT_R2C
      : params->kind == CUV_FFT_TO_REAL                    ? CUFFT_C2R
                                                           : CUFFT_C2C;

  if (!clear_plan (runner, plan) ||
      !CHECK_CUFFT (runner, cufftPlanMany, &plan->handle, 2, sides, nullptr, 1, 0, nullptr, 1, 0,
          type, params->batch))
    return false;
  plan->params = *params;
  return true;
}

bool
cuv_fft_cuda (CuvRunner *runner, const CuvFft *params, void *in, void *out)
{
  CuvFftPlan *plan = cuv_find_plan (runner, &plan_allocator, params);

  // The runner's stream can change between frames.
  if (!plan || !(cuv_plan_is_for (plan, params) || make_plan (runner, params, plan)) ||
      !CHECK_CUFFT (runner, cufftSetStream, plan->handle, runner->stream))
    return false;
  if (params->kind == CUV_FFT_FROM_REAL)
    return CHECK_CUFFT (runner, cufftExecR2C, plan->handle, (float *) in, (float2 *) out);
  if (params->kind == CUV_FFT_TO_REAL)
    return CHECK_CUFFT (runner, cufftExecC2R, plan->handle, (float2 *) in, (float *) out);
  return CHECK_CUFFT (runner, cufftExecC2C, plan->handle, (float2 *) in, (float2 *) out,
      params->kind == CUV_FFT_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE);
}
