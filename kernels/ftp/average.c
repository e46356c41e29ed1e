#include "ftp/average.h"

#include "ftp/grid.h"

bool
cuv_average_c (CuvRunner *runner, const CuvAverage *job)
{
  CUV_SWEEP_C (cuv_average_pixel, job, job->luma.width, job->luma.height);
  return true;
}
