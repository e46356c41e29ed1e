/* The fringe order of a level plate that fills the view, such as a gauge. It has no background at
 * height 0. But the height of a turn changes across the view of a turned projector, so the plate
 * comes out level in only one order. */
#pragma once

#include "ftp/planes.h"

CUV_BEGIN_DECLS

#define CUV_PLATE_SPOTS 128
#define CUV_PLATE_ORDERS 64 /* That are tried, around the usual one. */

typedef struct {
  CuvResponse response;
  float turns; /* In the usual order. NaN for an invalid pixel. */
} CuvPlateSpot;

typedef struct {
  float height, unevenness; /* The mean, and the mean distance from it. NaN for too few spots. */
} CuvPlateTrial;

CUV_INLINE float
cuv_plate_height (CuvPlateSpot spot, int trial)
{
  const int added = trial - CUV_PLATE_ORDERS / 2;

  return cuv_height_from_response (spot.response, spot.turns + (float) added);
}

CUV_INLINE CuvPlateTrial
cuv_try_plate (const CuvPlateSpot *spots, int trial)
{
  float sum = 0, distances = 0, count = 0;

  for (int i = 0; i < CUV_PLATE_SPOTS; i++) {
    sum += isnan (spots[i].turns) ? 0 : cuv_plate_height (spots[i], trial);
    count += isnan (spots[i].turns) ? 0.0f : 1.0f;
  }

  const float mean = 4 * count >= CUV_PLATE_SPOTS ? sum / count : NAN;
  for (int i = 0; i < CUV_PLATE_SPOTS; i++)
    distances += isnan (spots[i].turns) ? 0 : fabsf (cuv_plate_height (spots[i], trial) - mean);

  const CuvPlateTrial result = { mean, distances / count };
  return result;
}

/* The turns to add. They are 0 unless one order puts the plate among the calibrated heights, level
 * to 0.2% of their range, and eight times as level as the orders next to it. */
CUV_INLINE int
cuv_plate_order (const CuvPlateTrial *trials, CuvCalibratedRange range)
{
  const float span = range.highest - range.lowest;

  for (int i = 1; i < CUV_PLATE_ORDERS - 1; i++) {
    const CuvPlateTrial own = trials[i];

    if (own.height > range.lowest - span / 10 && own.height < range.highest + span / 10 &&
        own.unevenness < 0.002f * span && 8 * own.unevenness < trials[i - 1].unevenness &&
        8 * own.unevenness < trials[i + 1].unevenness)
      return i - CUV_PLATE_ORDERS / 2;
  }
  return 0;
}

CUV_END_DECLS
