/* A cell against its background. Its score is their distance in thresholds. */
#pragma once

#include "motion/light.h"

CUV_BEGIN_DECLS

#define CUV_SCORE_ONE 32 /* In job->scores. */
#define CUV_SOLID 64 /* Added to that if no shake of the camera explains it. */
#define CUV_MOST_FLASHES 4

/* One level of 8-bit video. A thermal camera uses a small part of its scale, and has smaller ones.
 */
CUV_INLINE float
cuv_level_of (const CuvMotionJob *job, const float *medians)
{
  const float level = job->full / 255;

  return job->n_components == 1 ? fminf (fmaxf (medians[CUV_CONTRAST] / 16, 1), level) : level;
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

/* Whether the score is no more than a light that keeps blinking gives. */
CUV_INLINE bool
cuv_is_blinking (CuvMotionCell *cell, float score, float fading)
{
  const bool was_lit = cell->habits.flashes < 0, begins = !was_lit && score > 1;
  const float flashes =
      fminf (fabsf (cell->habits.flashes) * (1 - fading) + (float) begins, 2 * CUV_MOST_FLASHES);
  const bool is_known =
      fabsf (cell->habits.flashes) > CUV_MOST_FLASHES && score < 1.25f * cell->habits.swing;

  cell->habits.flashes = begins || (was_lit && score > 0.5f) ? -fmaxf (flashes, 1e-3f) : flashes;
  cell->habits.swing =
      fmaxf (cell->habits.swing * (cell->away > 0 ? 1 : 1 - 0.25f * fading), score);
  return is_known;
}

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

/* A median follows what happens most of the time, so passing objects hardly raise it. */
CUV_INLINE void
cuv_follow_jitter (
    const CuvMotionJob *job, const CuvMotionScene *scene, CuvTint now, CuvMotionCell *cell)
{
  const float step = 1 + fminf (fmaxf (2 * job->share, 2 / (float) (scene->frames + 1)), 0.5f),
              jitter = fmaxf (cell->habits.jitter, cuv_level_of (job, scene->medians));

  cell->habits.jitter =
      fabsf (now.value[0] - cell->last.value[0]) > jitter ? jitter * step : jitter / step;
  cell->last = now;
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
    const CuvMotionCell first = { now, 0, now, 0, { 0, 0, 0, now.value[0] } };

    cuv_store_state (job, at, &first);
    job->scores[at] = 0;
    return false;
  }

  cuv_relight_cell (job, scene->medians, x, y, now, &cell);
  for (int c = 0; c < 3; c++) {
    thresholds[c] = cuv_threshold_of (job, scene->medians, &cell, c);
    distances[c] = cuv_distance_of (&cell, c, now.value[c], thresholds[c]);
    squares += distances[c] * distances[c];
  }
  cuv_follow_jitter (job, scene, now, &cell);

  const float raw = fminf (sqrtf (squares), 1e6f);
  const float score =
      cuv_is_blinking (&cell, raw, fminf (5 * job->share, 0.5f)) && is_automatic ? 0 : raw;
  const bool begins = score > 1 && cell.away == 0, differs = score > 0.3f,
             is_solid = differs && cuv_is_solid (job, &cell, thresholds, x, y);

  job->scores[at] = is_ignored || (is_automatic && cuv_is_shadow (&cell, distances, score))
      ? 0
      : (uint8_t) ((int) (fminf (score, 1.5f) * CUV_SCORE_ONE) + is_solid * CUV_SOLID);
  if (differs && !is_solid)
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
