/* The changes that keep coming back, and so are no motion. */
#pragma once

#include "motion/learn.h"

CUV_BEGIN_DECLS

#define CUV_MOST_FLASHES 4
#define CUV_LONGEST_BLINK 2.5f /* Seconds. */
#define CUV_WARM_UP 1.5f /* Seconds. */

/* Whether the score is no more than the cell keeps getting, more than twice a second. */
CUV_INLINE bool
cuv_is_restless (CuvMotionCell *cell, float score, float seconds)
{
  const float fading = fminf (seconds / 2, 0.5f);
  const bool was_lit = cell->habits.flashes < 0, begins = !was_lit && score > 1;
  const float flashes = fminf (
      cuv_faded (fabsf (cell->habits.flashes), 1 - fading) + (float) begins, 2 * CUV_MOST_FLASHES);
  const bool is_known =
      fabsf (cell->habits.flashes) > CUV_MOST_FLASHES && score < 1.25f * cell->habits.swing;

  cell->habits.flashes = begins || (was_lit && score > 0.5f) ? -fmaxf (flashes, 1e-3f) : flashes;
  /* After a single object the swing goes quickly, or the next one would count as its shadow. */
  const float kept = cell->away > 0    ? 1
      : flashes > CUV_MOST_FLASHES - 1 ? 1 - fading / 4
                                       : fmaxf (1 - 1.5f * seconds, 0);
  cell->habits.swing = fmaxf (cuv_faded (cell->habits.swing, kept), score);
  return is_known;
}

/* About the mean of red, green and blue, which light of any colour raises. */
CUV_INLINE float
cuv_brightness (const float *tint)
{
  return tint[0] + (tint[1] + tint[2]) / 3;
}

/* Beyond 1 or -1 if the cell is so much brighter or darker that it may be in the mask, and that is
 * no noise. The distances and the score are in thresholds. */
CUV_INLINE float
cuv_blink_signal (
    const float *medians, const float *distances, const float *thresholds, float score)
{
  const float changes[3] = { distances[0] * thresholds[0], distances[1] * thresholds[1],
    distances[2] * thresholds[2] };
  const float change = cuv_brightness (changes),
              noise = fmaxf (thresholds[0] / 8, 3.8f * medians[CUV_JITTER]);

  return copysignf (fminf (score / 0.6f, fabsf (change) / noise), change);
}

/* Whether an edge has passed between this cell and one at that distance, up to the last frame. */
CUV_INLINE bool
cuv_is_passed (const CuvMotionJob *job, int x, int y, int distance, CuvTrail own, float noise)
{
  bool is_passed = false;

  for (int i = 0; i < 4; i++) {
    const int reach = i % 2 ? distance : -distance,
              row = cuv_clamp (i < 2 ? y : y + reach, 0, job->down - 1),
              column = cuv_clamp (i < 2 ? x + reach : x, 0, job->across - 1);

    is_passed |= cuv_are_out_of_step (own, job->trails[row * job->across + column], noise);
  }
  return is_passed;
}

/* A short blink counts little, as it may be a fast object. One is never enough, except in a scene's
 * first moments. */
CUV_INLINE float
cuv_count_blink (float count, float length, float scene_seconds)
{
  const float weight =
      fminf (0.25f + 1.5f * length, 1) * (scene_seconds < CUV_WARM_UP ? 2.0f : 1.0f);

  return length < CUV_LONGEST_BLINK ? fminf (count + weight, 3) : count / 2;
}

/* Whether a light keeps blinking here, and nothing passes in front of it. A blink also ends when
 * the signal changes its sign between two frames. */
CUV_INLINE bool
cuv_is_blinking (const CuvMotionJob *job, const CuvMotionScene *scene, int x, int y, float signal,
    float threshold, CuvMotionCell *cell)
{
  CuvBlinks *blinks = &cell->blinks;
  const bool was_on = blinks->length != 0,
             stays_on = was_on && (blinks->length > 0 ? signal : -signal) > 0.5f,
             is_on = stays_on || fabsf (signal) > 1;
  const float noise = fmaxf (threshold / 2, 5.5f * scene->medians[CUV_JITTER]);
  /* A fast edge jumps over near cells together. Trails last, so two distances can take turns. */
  const int distance = scene->frames % 2 ? 3 : 7;
  const bool is_passed =
      (was_on || is_on) && cuv_is_passed (job, x, y, distance, cell->trail, noise);
  const float least = is_passed ? CUV_LONGEST_BLINK : 1e-3f,
              length = fmaxf (fabsf (blinks->length), least);

  if (!was_on)
    blinks->count = cuv_faded (blinks->count, fmaxf (1 - job->seconds / 4, 0));
  else if (!stays_on)
    blinks->count = cuv_count_blink (blinks->count, length, (float) scene->frames * job->seconds);
  blinks->length = is_on ? copysignf (stays_on ? length + job->seconds : least, signal) : 0;
  return blinks->count > 1 && fabsf (blinks->length) < CUV_LONGEST_BLINK;
}

/* Without a change of exposure. The zones' gains are left out: a light biases those around it. */
CUV_INLINE float
cuv_step_of (const CuvMotionJob *job, const float *medians, CuvTint last, CuvTint now)
{
  return cuv_brightness (now.value) - cuv_brightness (last.value) -
      medians[CUV_GAIN] * cuv_lit_part (job, cuv_brightness (last.value));
}

CUV_END_DECLS
