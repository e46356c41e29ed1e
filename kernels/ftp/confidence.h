/* How well a signal explains its picture at each pixel, from 0 to 1.
 *
 * It is the fringe's power b² / 2 over that power plus the mean square of what the fringe leaves
 * unexplained, within a period. It is 0 at saturated pixels and glints, and where the picture has
 * no fringes. The filter spreads a signal up to two periods into a shadow, so its amplitude cannot
 * tell that. A pixel has none if any stretch of 1.2 periods across the fringes that holds it swings
 * by less than 0.6 b. A fringe swings by 2 b. */
#pragma once

#include "ftp/demodulate.h"
#include "ftp/gamma.h"

CUV_BEGIN_DECLS

/* Fills in the signal's confidence. It was made from this picture. */
bool cuv_appraise_c (CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal);
bool cuv_appraise_cuda (
    CuvRunner *runner, const CuvFringePicture *picture, const CuvSignal *signal);

/* The rest is what the two versions share. */

#define CUV_ERROR_PERIODS 1
#define CUV_STRETCH_TAPS 9

typedef struct {
  CuvFringePicture picture;
  CuvSignal signal;
  bool down; /* Stretches are columns. */
  int taps[CUV_STRETCH_TAPS]; /* Where a stretch is sampled, from its first pixel to its last. */
  int last_start;

  CuvWeighted *columns;
  float *errors; /* The mean squares at the nodes. */
  uint16_t *swings; /* Of the stretch that starts at each pixel. */
} CuvAppraisal;

/* Finds room for the arrays in the scratch memory. */
bool cuv_plan_appraisal (CuvRunner *runner, CuvAppraisal *job);

/* A pixel's part in the sums down a column. */
CUV_INLINE void
cuv_add_error (const CuvAppraisal *job, int x, int y, float weight, CuvWeighted *column)
{
  const int i = y * job->signal.spectrum.width + x;
  const float error = job->picture.detail[i] - job->signal.samples[i].re;

  cuv_weighted_add (column, error * error, weight);
}

CUV_INLINE void
cuv_find_error (const CuvAppraisal *job, int x, int y)
{
  job->errors[y * job->picture.nodes_x + x] =
      cuv_node_mean (&job->picture, job->columns, CUV_ERROR_PERIODS, x, y);
}

CUV_INLINE void
cuv_find_swing (const CuvAppraisal *job, int x, int y)
{
  const int i = y * job->picture.width + x, stride = job->down ? job->picture.width : 1;
  int low = CUV_HOLE, high = 0;

  if ((job->down ? y : x) > job->last_start)
    return;
  for (int tap = 0; tap < CUV_STRETCH_TAPS; tap++) {
    const int level = job->picture.levels[i + job->taps[tap] * stride];

    low = level < low ? level : low;
    high = level > high ? level : high;
  }
  /* Linearized noise in a shadow can swing as far as fringes do. */
  if (job->picture.exponent > 0 &&
      cuv_swing_before (&job->picture, low, high) < job->picture.least_swing)
    high = low;
  job->swings[i] = (uint16_t) (high - low);
}

CUV_INLINE void
cuv_judge_pixel (const CuvAppraisal *job, int x, int y)
{
  const CuvFringePicture *picture = &job->picture;
  const int i = y * picture->width + x, place = job->down ? y : x,
            stride = job->down ? picture->width : 1;
  const float power = cuv_power (cuv_signal_at (&job->signal, x, y));
  int least = CUV_HOLE;

  for (int tap = 0; tap < CUV_STRETCH_TAPS; tap++) {
    const int start = cuv_clamp (place - job->taps[tap], 0, job->last_start),
              swing = job->swings[i + (start - place) * stride];

    least = swing < least ? swing : least;
  }

  const float swing = (float) least * picture->unit;
  const bool has_fringes = !picture->flags[i] && power > 0 && swing * swing > 0.6f * 0.6f * power;
  job->signal.confidence[i] = has_fringes
      ? power / (power + 2 * fmaxf (cuv_between_nodes (picture, job->errors, x, y), 0))
      : 0;
}

CUV_END_DECLS
