/* The cache of plans that both versions of the transform use. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "fft/fft.h"

typedef struct {
  CuvFft params; /* All zero while there is no plan. */
  unsigned long last_use;
  void *host; /* KISS FFT's. */
  int handle; /* cuFFT's. */
} CuvFftPlan;

typedef struct {
  unsigned long uses;
  CuvFftPlan plan[CUV_FFT_PLANS];
} CuvFftPlans;

static inline bool
cuv_plan_is_for (const CuvFftPlan *plan, const CuvFft *params)
{
  return memcmp (&plan->params, params, sizeof *params) == 0;
}

/* These two make a CuvAllocator. */

static inline bool
cuv_create_plans (CuvRunner *runner, void **plans, size_t size)
{
  *plans = calloc (1, size);
  return *plans || cuv_fail (runner, "no memory for an FFT plan");
}

static inline bool
cuv_destroy_plans (CuvRunner *runner, void *plans, bool (*clear) (CuvRunner *, CuvFftPlan *))
{
  bool ok = true;

  for (int i = 0; i < CUV_FFT_PLANS; i++)
    ok &= clear (runner, &((CuvFftPlans *) plans)->plan[i]);
  free (plans);
  return ok;
}

/* The plan for params, or else the one to replace. NULL if there is no memory. */
static inline CuvFftPlan *
cuv_find_plan (CuvRunner *runner, const CuvAllocator *allocator, const CuvFft *params)
{
  CuvFftPlans *all =
      (CuvFftPlans *) cuv_reserve_with (runner, allocator, &runner->fft_plans, sizeof *all);
  if (!all)
    return NULL;

  CuvFftPlan *plans = all->plan, *found = plans;
  for (int i = 1; i < CUV_FFT_PLANS && !cuv_plan_is_for (found, params); i++)
    if (cuv_plan_is_for (&plans[i], params) || plans[i].last_use < found->last_use)
      found = &plans[i];
  found->last_use = ++all->uses;
  return found;
}
