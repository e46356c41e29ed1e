/* What both versions of the equalisation share: the plan of a frame, and all arithmetic on levels.
 */
#pragma once

#include <math.h>

#include "histeq/histeq.h"

CUV_BEGIN_DECLS

#define CUV_WEIGHT_ONE (1 << 24)
/* A smoothed LUT has this many bits below the point, so that slow changes still add up. */
#define CUV_LUT_FRACTION 15

typedef struct {
  int64_t mean, variance; /* Of a tile's levels, rounded down. */
} CuvBrightness;

typedef struct {
  CuvHisteqMode mode;
  bool limited, restart;
  int depth, levels;
  int tiles_x, tiles_y, n_tiles; /* Only CLAHE has more than one. */
  int width, height, area; /* Of one tile. */
  int limit; /* The largest count that a level keeps. */
  int low_rank, high_rank;
  int strength, renewal; /* Of CUV_WEIGHT_ONE. renewal is 1 - smoothing. */

  /* From frame to frame, in the runner's memory. NULL without smoothing. */
  CuvBrightness *brightness;
  int32_t *smoothed;
} CuvHisteqPlan;

bool cuv_histeq_plan (CuvRunner *runner, CuvHisteqState *state, const CuvHisteq *params,
    const CuvPlane *plane, CuvHisteqPlan *plan);

/* What a tile's LUT depends on besides its running sums. */
typedef struct {
  /* All levels get an equal share of what the limit cut off. The remainder goes to evenly spaced
   * ones. */
  int share, remainder;
  uint32_t per_space; /* 2^31 over their distance, rounded up. */
  float scale; /* From a sum to a level, in CLAHE. */
  int low, high; /* The levels at the two ranks. */
  int low_sum; /* The running sum at `low`. */
} CuvTileSummary;

CUV_INLINE int
cuv_expand_range (const CuvHisteqPlan *plan, int value)
{
  const int up = plan->depth - 8;
  const unsigned above_black = cuv_clamp (value - (16 << up), 0, 219 << up);

  return plan->limited ? (int) (((above_black * (plan->levels - 1) + (219 << up) / 2) >> up) / 219)
                       : value;
}

CUV_INLINE int
cuv_compress_range (int depth, unsigned level)
{
  const unsigned scaled = level * (219 << (depth - 8)) + (1 << (depth - 1));

  /* Rounds level * white / full scale, without dividing. */
  return (16 << (depth - 8)) + (int) ((scaled + ((scaled - 1) >> depth)) >> depth);
}

CUV_INLINE int
cuv_mix (int from, int to, int weight)
{
  return from + (int) (((int64_t) (to - from) * weight + CUV_WEIGHT_ONE / 2) >> 24);
}

/* The output for an input value whose level was mapped to `level`. */
CUV_INLINE int
cuv_histeq_finish (const CuvHisteqPlan *plan, int value, int level)
{
  return cuv_mix (
      value, plan->limited ? cuv_compress_range (plan->depth, level) : level, plan->strength);
}

CUV_INLINE void
cuv_spread_excess (const CuvHisteqPlan *plan, int excess, CuvTileSummary *tile)
{
  tile->share = excess >> plan->depth;
  tile->remainder = excess & (plan->levels - 1);
  tile->per_space = tile->remainder ? 0x7fffffffu / (plan->levels / tile->remainder) + 1 : 0;
  tile->scale = (float) (plan->levels - 1) / (float) plan->area;
}

/* What a level becomes in CLAHE. */
CUV_INLINE int
cuv_clahe_level (const CuvHisteqPlan *plan, const CuvTileSummary *tile, int level, int sum)
{
  const int spaced = (int) ((uint64_t) (2u * level) * tile->per_space >> 32) + 1;

  sum += tile->share * (level + 1) + (spaced < tile->remainder ? spaced : tile->remainder);
  return cuv_clamp ((int) rintf ((float) sum * tile->scale), 0, plan->levels - 1);
}

CUV_INLINE int
cuv_scale_count (const CuvHisteqPlan *plan, int count, int all)
{
  const float scale = (float) (plan->levels - 1) / (float) all;

  return cuv_clamp ((int) lrintf ((float) count * scale), 0, plan->levels - 1);
}

/* What a level becomes. `sum` adds the limited counts up to and including it. */
CUV_INLINE int
cuv_lut_level (const CuvHisteqPlan *plan, const CuvTileSummary *tile, int level, int sum)
{
  if (plan->mode == CUV_HISTEQ_CLAHE)
    return cuv_clahe_level (plan, tile, level, sum);
  if (tile->low == tile->high)
    return level;
  if (plan->mode == CUV_HISTEQ_GLOBAL)
    return cuv_scale_count (plan, sum - tile->low_sum, plan->area - tile->low_sum);

  const unsigned span = tile->high - tile->low;
  const unsigned above = cuv_clamp (level, tile->low, tile->high) - tile->low;
  return (int) ((above * (plan->levels - 1) + span / 2) / span);
}

/* Replaces a tile's brightness, given the sums of its levels and of their squares. The scene has
 * been cut if the results add up to more than 0 over the tiles: the squared change of the mean is
 * over half the variance, before and after. An object has to fill a third of the picture for that,
 * however much it stands out. */
CUV_INLINE int64_t
cuv_scene_change (const CuvHisteqPlan *plan, int tile, int64_t sum, int64_t squares)
{
  const CuvBrightness last = plan->brightness[tile];
  const int64_t mean = sum / plan->area, moved = mean - last.mean;
  const CuvBrightness now = { mean, (squares - 2 * mean * sum) / plan->area + mean * mean };

  plan->brightness[tile] = now;
  return plan->restart
      ? 1
      : 2 * moved * moved - (now.variance > last.variance ? now.variance : last.variance);
}

/* Moves the smoothed LUT towards this frame's entry, and returns the result. */
CUV_INLINE int
cuv_smooth_entry (const CuvHisteqPlan *plan, int index, int entry, bool cut)
{
  const int target = entry << CUV_LUT_FRACTION;
  const int smoothed = cut ? target : cuv_mix (plan->smoothed[index], target, plan->renewal);

  plan->smoothed[index] = smoothed;
  return (smoothed + (1 << (CUV_LUT_FRACTION - 1))) >> CUV_LUT_FRACTION;
}

CUV_END_DECLS
