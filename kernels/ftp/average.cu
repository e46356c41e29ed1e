#include "ftp/average.h"
#include "ftp/steps.cuh"

bool
cuv_average_cuda (CuvRunner *runner, const CuvAverage *job)
{
  return launch_step<cuv_average_pixel> (runner, *job, job->luma.width, job->luma.height);
}
