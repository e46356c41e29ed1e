/* The mean of several pictures, at 16 bits. A pixel that is saturated in any of them is in it. */
#pragma once

#include "core/runner.h"

CUV_BEGIN_DECLS

/* The sums of this many fit below the bit that marks saturation. */
#define CUV_MAX_AVERAGED 1000

typedef struct {
  CuvPlane luma; /* The next picture. */
  int white; /* Samples from here up are saturated. The mean has them as 65535. */
  int count; /* Of the pictures, with that one. */
  uint32_t *sums; /* Of those before it, with tight rows. Not read for the first. */
  CuvPlane mean; /* Of the code values, moved up to 16 bits. */
} CuvAverage;

bool cuv_average_c (CuvRunner *runner, const CuvAverage *job);
bool cuv_average_cuda (CuvRunner *runner, const CuvAverage *job);

CUV_INLINE void
cuv_average_pixel (const CuvAverage *job, int x, int y)
{
  const uint32_t saturated = 1u << 31, count = (uint32_t) job->count;
  const int value = cuv_load (&job->luma, cuv_row (&job->luma, y), x);
  uint32_t *sum = &job->sums[y * job->luma.width + x];

  *sum = ((count > 1 ? *sum : 0) + (uint32_t) (value << (16 - job->luma.depth))) |
      (value >= job->white ? saturated : 0);
  cuv_store (&job->mean, cuv_row (&job->mean, y), x,
      *sum & saturated ? 65535 : (int) ((*sum + count / 2) / count));
}

CUV_END_DECLS
