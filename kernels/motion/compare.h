/* A cell against its background. Its score is their distance in thresholds. */
#pragma once

#include "motion/blink.h"

CUV_BEGIN_DECLS

#define CUV_SCORE_ONE 32 /* In job->scores. */
#define CUV_SOLID 64 /* Added to that if no shake of the camera explains it. */

/* Whether the background is not even among the cells around this one. At the picture's edge, it
 * may be just outside. */
CUV_INLINE bool
cuv_is_solid (
    const CuvMotionJob *job, const CuvMotionCell *cell, const float *thresholds, int x, int y)
{
  const float *old = cell->background.value;
  const CuvTintRange range = cuv_range_around (job, job->picture, x, y);
  float squares = 0;

  for (int c = 0; c < 3; c++) {
    const float beyond = (cuv_nearest_in (&range, c, old[c]) - old[c]) / thresholds[c];

    squares += beyond * beyond;
  }
  return squares > 0.12f && x > 0 && y > 0 && x < job->across - 1 && y < job->down - 1;
}

/* A shadow or a glow: the same colour, and far less of a change than what has just passed. */
CUV_INLINE bool
cuv_is_shadow (const CuvMotionCell *cell, const float *distances, float score)
{
  return fabsf (cell->last.value[0] - cell->background.value[0]) <
      0.6f * cell->background.value[0] &&
      fabsf (distances[1]) + fabsf (distances[2]) < 1 && 3 * score < cell->habits.swing;
}

/* In thresholds. The luma may lie anywhere between the background's and the lasting one. */
CUV_INLINE float
cuv_distance_of (const CuvMotionCell *cell, int c, float value, float threshold)
{
  const float old = cell->background.value[c], other = c == 0 ? cell->habits.lasting : old;

  return (value - fminf (fmaxf (value, fminf (old, other)), fmaxf (old, other))) / threshold;
}

/* Writes the cell's score. Returns whether it has begun to differ. */
CUV_INLINE bool
cuv_compare_cell (const CuvMotionJob *job, const CuvMotionScene *scene, int x, int y)
{
  const int at = y * job->across + x;
  const CuvTint now = job->picture[at].tint;
  const bool is_automatic = job->threshold == 0, is_ignored = cuv_is_ignored (job, at);
  CuvMotionCell cell = cuv_load_state (job, at);
  float thresholds[3], distances[3], squares = 0;

  if (scene->frames == 0) {
    const CuvMotionCell first = { now, 0, now, 0, { 0, 0, 0, now.value[0] }, { { 0 }, 0 },
      { 0, 0 } };

    cuv_store_state (job, at, &first);
    job->scores[at] = 0;
    return false;
  }

  const float step = cuv_step_of (job, scene->medians, cell.last, now);
  cuv_relight_cell (job, scene->medians, x, y, now, &cell);
  for (int c = 0; c < 3; c++) {
    thresholds[c] = cuv_threshold_of (job, scene->medians, &cell, c);
    distances[c] = cuv_distance_of (&cell, c, now.value[c], thresholds[c]);
    squares += distances[c] * distances[c];
  }

  const float raw = fminf (sqrtf (squares), 1e6f);
  const float signal = cuv_blink_signal (scene->medians, distances, thresholds, raw);
  const bool is_blinking = cuv_is_blinking (job, scene, x, y, signal, thresholds[0], &cell),
             is_restless = cuv_is_restless (&cell, is_blinking ? 0 : raw, job->seconds);
  const float score = (is_restless || is_blinking) && is_automatic ? 0 : raw;
  const bool begins = score > 1 && cell.away == 0, differs = score > 0.3f,
             is_solid = differs && cuv_is_solid (job, &cell, thresholds, x, y);

  /* A known light would only raise the threshold, and smear the background as a drift. */
  if (!is_blinking)
    cuv_follow_jitter (job, scene, now, &cell);
  cell.trail = cuv_trail_after (cell.trail, step, job->seconds);
  cell.last = now;
  job->scores[at] = is_ignored || (is_automatic && cuv_is_shadow (&cell, distances, score))
      ? 0
      : (uint8_t) ((int) (fminf (score, 1.5f) * CUV_SCORE_ONE) + is_solid * CUV_SOLID);
  if (differs && !is_solid && !is_blinking)
    cuv_follow_drift (job, x, y, &cell);
  if (score > 1)
    cuv_wait_or_give_way (&cell, job->share);
  else
    cuv_learn (&cell, job->share, raw);
  cuv_store_state (job, at, &cell);
  return begins && !is_ignored;
}

/* Too much has changed at once for an object: a lamp that casts new shadows, or a turn of the
 * camera. The background then starts again, and nothing has moved. */
CUV_INLINE bool
cuv_is_new_scene (const CuvMotionJob *job, const CuvMotionScene *scene)
{
  const float gain = scene->medians[CUV_GAIN];

  /* A nearly black picture says nothing of the lit one. */
  return gain > 1.5f || gain < -0.7f ||
      100 * scene->onsets > (fabsf (gain) > 0.15f ? 5 : 50) * job->across * job->down;
}

CUV_END_DECLS
