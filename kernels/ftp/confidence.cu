#include "ftp/confidence.h"
#include "ftp/steps.cuh"

bool
cuv_appraise_cuda (CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal)
{
  CuvAppraisal job = {};

  job.picture = *picture;
  job.signal = *signal;
  return cuv_plan_appraisal (runner, &job) &&
      launch_step<sum_column<cuv_add_error, CUV_ERROR_PERIODS, CuvAppraisal>> (
          runner, job, picture->width, picture->nodes_y) &&
      launch_step<cuv_find_error> (runner, job, picture->nodes_x, picture->nodes_y) &&
      launch_step<cuv_find_swing> (runner, job, picture->width, picture->height) &&
      launch_step<cuv_judge_pixel> (runner, job, picture->width, picture->height);
}
