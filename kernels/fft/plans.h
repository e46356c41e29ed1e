/* The cache of plans that both versions of the transform use. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fft/fft.h"

typedef struct {
  CuvFft params; /* All zero while there is no plan. */
  unsigned long last_use;
  void *host; /* KISS FFT's. */
  int handle; /* cuFFT's. */
} CuvFftPlan;

struct CuvFftPlans {
  unsigned long uses;
  CuvFftPlan plan[CUV_FFT_PLANS];
};

static inline bool
cuv_plan_is_for (const CuvFftPlan *plan, const CuvFft *params)
{
  return memcmp (&plan->params, params, sizeof *params) == 0;
}

/* The plan for params, or else the one to replace. NULL if there is no memory. */
static inline CuvFftPlan *
cuv_find_plan (CuvRunner *runner, const CuvFft *params)
{
  if (!runner->plans)
    runner->plans = (struct CuvFftPlans *) calloc (1, sizeof *runner->plans);
  if (!runner->plans) {
    snprintf (runner->error, sizeof runner->error, "no memory for an FFT plan");
    return NULL;
  }

  CuvFftPlan *plans = runner->plans->plan, *found = plans;
  for (int i = 1; i < CUV_FFT_PLANS && !cuv_plan_is_for (found, params); i++)
    if (cuv_plan_is_for (&plans[i], params) || plans[i].last_use < found->last_use)
      found = &plans[i];
  found->last_use = ++runner->plans->uses;
  return found;
}

static inline bool
cuv_release_plans (CuvRunner *runner, bool (*clear) (CuvRunner *runner, CuvFftPlan *plan))
{
  bool ok = true;

  for (int i = 0; runner->plans && i < CUV_FFT_PLANS; i++)
    ok &= clear (runner, &runner->plans->plan[i]);
  free (runner->plans);
  runner->plans = NULL;
  return ok;
}
