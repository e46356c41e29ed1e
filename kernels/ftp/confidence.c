#include "ftp/confidence.h"

#define STRETCH_PERIODS 1.2f
/* In pixels. At the shortest periods, fewer samples can all be near the mean. */
#define SHORTEST_STRETCH 4

bool
cuv_plan_appraisal (CuvRunner *runner, CuvAppraisal *job)
{
  const CuvFringePicture *picture = &job->picture;
  const bool down = cuv_crosses_down (picture);
  const int last = (down ? picture->height : picture->width) - 1;
  const float period = 1 / fabsf (cuv_carrier_turns (picture, !down, down)),
              stretch = fminf (fmaxf (STRETCH_PERIODS * period, SHORTEST_STRETCH), (float) last);

  job->down = down;
  for (int tap = 0; tap < CUV_STRETCH_TAPS; tap++)
    job->taps[tap] = (int) lrintf (stretch * (float) tap / (CUV_STRETCH_TAPS - 1));
  job->last_start = last - job->taps[CUV_STRETCH_TAPS - 1];

  const size_t columns = (size_t) picture->width * picture->nodes_y,
               nodes = (size_t) picture->nodes_x * picture->nodes_y;
  job->columns = cuv_scratch (runner,
      sizeof (CuvWeighted) * columns + sizeof (float) * nodes +
          sizeof (uint16_t) * picture->width * picture->height);
  if (!job->columns)
    return false;
  job->errors = (float *) (job->columns + columns);
  job->swings = (uint16_t *) (job->errors + nodes);
  return true;
}

bool
cuv_appraise_c (CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal)
{
  CuvAppraisal job = { .picture = *picture, .signal = *signal };

  if (!cuv_plan_appraisal (runner, &job))
    return false;
  CUV_SUM_COLUMNS_C (cuv_add_error, job, CUV_ERROR_PERIODS);
  CUV_SWEEP_C (cuv_find_error, &job, picture->nodes_x, picture->nodes_y);
  CUV_SWEEP_C (cuv_find_swing, &job, picture->width, picture->height);
  CUV_SWEEP_C (cuv_judge_pixel, &job, picture->width, picture->height);
  return true;
}
