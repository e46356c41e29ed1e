/* The reduced picture, what is remembered of each of its cells, and what the steps share. */
#pragma once

#include <math.h>
#include <stdalign.h>

#include "core/components.h"
#include "motion/motion.h"
#include "motion/trail.h"

CUV_BEGIN_DECLS

#define CUV_ZONES_ACROSS 8
#define CUV_ZONES_DOWN 6
#define CUV_BANDS 8

/* In code values: the luma above black, and two colour differences around 0. */
typedef struct {
  float value[3];
} CuvTint;

/* A cell's state has parts of up to 16 bytes, each in an array of its own. */
typedef struct {
  alignas (16) CuvTint tint;
  float time;
} CuvTimedTint;

typedef struct {
  alignas (16) float jitter; /* The running median of the luma's change from frame to frame. */
  float flashes; /* How often it has begun to differ lately. Negative until the last has ended. */
  float swing; /* Its highest score lately. */
  float lasting; /* The background's luma without the shadows that it has followed. */
} CuvHabits;

typedef struct {
  alignas (8) float count; /* How often it has changed in step with the cells around it lately. */
  /* The seconds that this change has lasted, with its sign, or 0. Too long if it is out of step. */
  float length;
} CuvBlinks;

typedef struct {
  CuvTint background;
  float age; /* The time for which that has been seen, up to 1. */
  CuvTint last;
  float away; /* The time for which the cell has differed from it. */
  CuvHabits habits;
  CuvTrail trail;
  CuvBlinks blinks;
} CuvMotionCell;

/* The medians that light.h takes. A gain of 0 is no change. */
enum {
  CUV_GAIN,
  CUV_CAST, /* Two: what the colour differences change by, beyond the gain. */
  CUV_JITTER = CUV_CAST + 2, /* Three. */
  CUV_CONTRAST = CUV_JITTER + 3,
  CUV_BAND_GAIN, /* For each band of the background's luma. */
  CUV_ZONE_GAIN = CUV_BAND_GAIN + CUV_BANDS, /* For each zone of the picture. */
  CUV_MEDIANS = CUV_ZONE_GAIN + CUV_ZONES_ACROSS * CUV_ZONES_DOWN
};

/* The start of the history. The cells follow it. */
typedef struct {
  alignas (16) int frames; /* Since the background was started. */
  int onsets; /* The cells that have begun to differ in this frame. */
  float medians[CUV_MEDIANS];
} CuvMotionScene;

typedef struct {
  CuvImage src;
  int n_components;
  bool rgb;
  int side, across, down;
  float black, full;
  float threshold;
  float seconds; /* Since the last frame. */
  float share; /* The same in learning times, as a cell's times are. */
  const uint8_t *ignored;

  CuvMotionScene *scene;
  /* Cells read their neighbours' backgrounds and trails, so two arrays of each take turns. */
  CuvTimedTint *backgrounds, *new_backgrounds, *lasts;
  CuvTrail *trails, *new_trails;
  CuvHabits *habits;
  CuvBlinks *blinks;
  CuvTimedTint *picture; /* Without times. */
  uint8_t *scores, *mask;
} CuvMotionJob;

CUV_INLINE CuvMotionCell
cuv_load_state (const CuvMotionJob *job, int at)
{
  const CuvTimedTint background = job->backgrounds[at], last = job->lasts[at];
  const CuvMotionCell cell = { background.tint, background.time, last.tint, last.time,
    job->habits[at], job->trails[at], job->blinks[at] };

  return cell;
}

CUV_INLINE void
cuv_store_state (const CuvMotionJob *job, int at, const CuvMotionCell *cell)
{
  const CuvTimedTint background = { cell->background, cell->age },
                     last = { cell->last, cell->away };

  job->new_backgrounds[at] = background;
  job->lasts[at] = last;
  job->habits[at] = cell->habits;
  job->new_trails[at] = cell->trail;
  job->blinks[at] = cell->blinks;
}

/* A cell's side in a plane that may be subsampled. */
CUV_INLINE int
cuv_side_in (const CuvMotionJob *job, int plane_side, int picture_side)
{
  return plane_side < picture_side ? job->side / 2 : job->side;
}

/* Cells at the edges repeat the plane's last column or row. */
CUV_INLINE uint32_t
cuv_block_sum (const CuvPlane *plane, int cell_x, int cell_y, int width, int height)
{
  uint32_t sum = 0;

  for (int j = 0; j < height; j++) {
    const uint8_t *row = cuv_row (plane, cuv_clamp (cell_y * height + j, 0, plane->height - 1));

    for (int i = 0; i < width; i++)
      sum += cuv_load (plane, row, cuv_clamp (cell_x * width + i, 0, plane->width - 1));
  }
  return sum;
}

CUV_INLINE void
cuv_reduce_cell (const CuvMotionJob *job, int x, int y, float *means)
{
  for (int c = 0; c < 3; c++) {
    if (c < job->n_components) {
      const CuvPlane plane = cuv_component_of (&job->src, c);
      const int width = cuv_side_in (job, plane.width, job->src.plane[0].width),
                height = cuv_side_in (job, plane.height, job->src.plane[0].height);

      means[c] = (float) cuv_block_sum (&plane, x, y, width, height) / (float) (width * height);
    }
  }
}

/* From the components' code values. */
CUV_INLINE CuvTint
cuv_tint_of (const CuvMotionJob *job, const float *values)
{
  const float luma = job->rgb ? (values[0] + 2 * values[1] + values[2]) / 4 : values[0];
  const float neutral = job->rgb ? luma : (job->full + 1) / 2, scale = job->rgb ? 0.5f : 1;
  CuvTint tint = { { luma - job->black, 0, 0 } };

  if (job->n_components == 3) {
    tint.value[1] = (values[job->rgb ? 0 : 1] - neutral) * scale;
    tint.value[2] = (values[2] - neutral) * scale;
  }
  return tint;
}

/* And back. */
CUV_INLINE float
cuv_component_from (const CuvMotionJob *job, CuvTint tint, int component)
{
  const float luma = tint.value[0] + job->black, first = tint.value[1], second = tint.value[2];

  if (job->rgb)
    return luma + (component == 0 ? 2 * first : component == 2 ? 2 * second : -first - second);
  return component == 0 ? luma : (component == 1 ? first : second) + (job->full + 1) / 2;
}

/* What a gain multiplies: the luma above a little below black, which keeps black from dividing. */
CUV_INLINE float
cuv_lit_part (const CuvMotionJob *job, float luma)
{
  return fmaxf (luma, 0) + job->full / 32;
}

CUV_INLINE int
cuv_band_of (const CuvMotionJob *job, float luma)
{
  return cuv_clamp ((int) (luma * CUV_BANDS / job->full), 0, CUV_BANDS - 1);
}

CUV_INLINE bool
cuv_is_ignored (const CuvMotionJob *job, int cell)
{
  return job->ignored && job->ignored[cell];
}

typedef struct {
  CuvTint low, high;
} CuvTintRange;

/* Of the 3x3 cells around one. */
CUV_INLINE CuvTintRange
cuv_range_around (const CuvMotionJob *job, const CuvTimedTint *cells, int x, int y)
{
  CuvTintRange range = { { { INFINITY, INFINITY, INFINITY } },
    { { -INFINITY, -INFINITY, -INFINITY } } };

  for (int i = 0; i < 9; i++) {
    const int at = cuv_clamp (y + i / 3 - 1, 0, job->down - 1) * job->across +
        cuv_clamp (x + i % 3 - 1, 0, job->across - 1);
    const CuvTimedTint other = cells[at];

    for (int c = 0; c < 3; c++) {
      range.low.value[c] = fminf (range.low.value[c], other.tint.value[c]);
      range.high.value[c] = fmaxf (range.high.value[c], other.tint.value[c]);
    }
  }
  return range;
}

CUV_INLINE float
cuv_nearest_in (const CuvTintRange *range, int c, float value)
{
  return fminf (fmaxf (value, range->low.value[c]), range->high.value[c]);
}

CUV_INLINE void
cuv_keep_cell (const CuvMotionJob *job, int x, int y, const float *means)
{
  const CuvTimedTint cell = { cuv_tint_of (job, means), 0 };

  job->picture[y * job->across + x] = cell;
}

/* All steps up to job->mask. */
bool cuv_motion_steps_c (CuvRunner *runner, const CuvMotionJob *job);
bool cuv_motion_steps_cuda (CuvRunner *runner, const CuvMotionJob *job);

CUV_END_DECLS
