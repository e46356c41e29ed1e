/* What a cell learns: its thresholds, and its background under a changing light. */
#pragma once

#include "motion/light.h"

CUV_BEGIN_DECLS

/* One level of 8-bit video. A thermal camera uses a small part of its scale and shows faint things,
 * so for deep gray it follows the noise, within limits from the contrast. */
CUV_INLINE float
cuv_level_of (const CuvMotionJob *job, const float *medians)
{
  const float level = job->full / 255, contrast = medians[CUV_CONTRAST],
              own = fminf (fmaxf (2 * medians[CUV_JITTER], contrast / 256), contrast / 16);

  return job->n_components == 1 ? fminf (fmaxf (own, 1), level) : level;
}

CUV_INLINE float
cuv_threshold_of (const CuvMotionJob *job, const float *medians, const CuvMotionCell *cell, int c)
{
  const float brightness = fmaxf (cell->background.value[0], 0) / job->full;
  /* Less than this is rather an encoder's error, a reflection or a faint shadow. */
  const float least = cuv_level_of (job, medians) * (c == 0 ? 8 + 22 * brightness : 8);

  /* The median change from frame to frame is 0.95 deviations. */
  return job->threshold > 0
      ? job->threshold
      : fmaxf (least, 3.8f * fmaxf (medians[CUV_JITTER + c], cell->habits.jitter));
}

CUV_INLINE float
cuv_relit (const CuvMotionJob *job, float luma, float gain)
{
  return fminf (
      fmaxf (luma + gain * cuv_lit_part (job, luma), -job->black), job->full - job->black);
}

/* Brings the background to this frame's light. The zone and the band may disagree on that, so a
 * cell that fits anything between them, or a little beyond, takes it. */
CUV_INLINE void
cuv_relight_cell (
    const CuvMotionJob *job, const float *medians, int x, int y, CuvTint now, CuvMotionCell *cell)
{
  float *old = cell->background.value;
  const float lit = cuv_lit_part (job, old[0]), zone = cuv_zone_gain (job, medians, x, y),
              band = medians[CUV_BAND_GAIN + cuv_band_of (job, old[0])],
              slack = 0.25f * fabsf (medians[CUV_GAIN]);
  const float own = fminf (fmaxf ((now.value[0] - old[0]) / lit, fminf (zone, band) - slack),
      fmaxf (zone, band) + slack);
  const bool fits = cell->away == 0 &&
      fabsf (old[0] + own * lit - now.value[0]) < cuv_threshold_of (job, medians, cell, 0);
  /* Small differences between zones are shadows, which would add up behind an object. */
  const float unseen = slack > 0.04f ? zone : medians[CUV_GAIN], gain = fits ? own : unseen;

  old[0] = cuv_relit (job, old[0], gain);
  /* Cameras compress highlights, so those may change much less. */
  const float brightness = cell->habits.lasting / (job->full - job->black),
              squared = brightness * brightness;
  cell->habits.lasting =
      cuv_relit (job, cell->habits.lasting, unseen * fmaxf (1 - 1.5f * squared * squared, 0.25f));
  cell->last.value[0] += gain * lit;
  for (int c = 1; c < 3; c++)
    old[c] = fminf (fmaxf (old[c] * (1 + gain) + medians[CUV_CAST + c - 1], -job->full), job->full);
}

/* A median follows what happens most of the time, so passing objects hardly raise it. */
CUV_INLINE void
cuv_follow_jitter (
    const CuvMotionJob *job, const CuvMotionScene *scene, CuvTint now, CuvMotionCell *cell)
{
  const float step = 1 + fminf (fmaxf (2 * job->share, 2 / (float) (scene->frames + 1)), 0.5f),
              jitter = fmaxf (cell->habits.jitter, cuv_level_of (job, scene->medians));

  cell->habits.jitter =
      fabsf (now.value[0] - cell->last.value[0]) > jitter ? jitter * step : jitter / step;
}

/* For a change of which a drift of the camera by one cell explains at least half. */
CUV_INLINE void
cuv_follow_drift (const CuvMotionJob *job, int x, int y, CuvMotionCell *cell)
{
  const CuvTintRange range = cuv_range_around (job, job->backgrounds, x, y);
  const CuvTint old = job->backgrounds[y * job->across + x].tint;
  float steps[3], explained = 0, rest = 0;

  for (int c = 0; c < 3; c++) {
    const float nearest = cuv_nearest_in (&range, c, cell->last.value[c]);

    steps[c] = nearest - old.value[c];
    explained += fabsf (steps[c]);
    rest += fabsf (cell->last.value[c] - nearest);
  }
  for (int c = 0; explained >= rest && c < 3; c++)
    cell->background.value[c] += steps[c] * fminf (25 * job->share, 0.5f);
}

/* For a cell that shows the background. A small difference is light, and is followed quickly. */
CUV_INLINE void
cuv_learn (CuvMotionCell *cell, float share, float score)
{
  cell->away = 0;
  cell->age = fminf (cell->age + share, 1);

  const float slow = fminf (share / cell->age, 1), quick = fminf (fmaxf (20 * share, slow), 1);
  cell->habits.lasting += (cell->background.value[0] - cell->habits.lasting) * slow;
  for (int c = 0; score <= 1 && c < 3; c++)
    cell->background.value[c] +=
        (cell->last.value[c] - cell->background.value[c]) * (score < 0.5f ? quick : slow);
}

/* For one that does not. What was seen only briefly, such as an object in the first frame, gives
 * way sooner. */
CUV_INLINE void
cuv_wait_or_give_way (CuvMotionCell *cell, float share)
{
  cell->away += share;
  if (cell->away > fminf (0.02f + 64 * cell->age * cell->age, 1)) {
    cell->background = cell->last;
    cell->habits.lasting = cell->last.value[0];
    cell->age = cell->away = 0;
  }
}

CUV_END_DECLS
