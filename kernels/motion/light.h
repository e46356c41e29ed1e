/* How the light has changed since the last frame: over the whole picture, in each zone of it, and
 * in each band of brightness. Only cells that showed the background in that frame are asked. */
#pragma once

#include "core/log_bins.h"
#include "motion/cells.h"

CUV_BEGIN_DECLS

#define CUV_LIGHT_SAMPLES 1024 /* For each median. */
#define CUV_NO_BIN (-1)
#define CUV_DEAD_BIN (-2)
#define CUV_UNKNOWN_MEDIAN 1e30f

CUV_INLINE CuvLogScale
cuv_light_scale (int median)
{
  const bool is_size = median >= CUV_JITTER && median <= CUV_CONTRAST;
  const CuvLogScale scale = { median == CUV_GAIN || median >= CUV_BAND_GAIN ? -12 : -6, !is_size };

  return scale;
}

/* Cell i of a sequence that covers the picture, or a zone of it, evenly. */
CUV_INLINE int
cuv_light_cell (const CuvMotionJob *job, int median, unsigned i)
{
  const int zone = median - CUV_ZONE_GAIN;
  /* In 4096ths. The steps are the inverse powers of the plastic number. */
  int x = (int) (i * 3242174889u >> 20), y = (int) (i * 2447445414u >> 20);

  if (zone >= 0) {
    x = (zone % CUV_ZONES_ACROSS * 4096 + x) / CUV_ZONES_ACROSS;
    y = (zone / CUV_ZONES_ACROSS * 4096 + y) / CUV_ZONES_DOWN;
  }
  return (y * job->down >> 12) * job->across + (x * job->across >> 12);
}

/* The bin of sample i. A black border or a clipped sky is dead: no light changes it. */
CUV_INLINE int
cuv_light_bin (const CuvMotionJob *job, int median, int i)
{
  const int at = cuv_light_cell (job, median, i), band = median - CUV_BAND_GAIN;
  const CuvTimedTint seen = job->picture[at], background = job->backgrounds[at],
                     last = job->lasts[at];
  const float *now = seen.tint.value, *old = background.tint.value;
  const bool is_band = band >= 0 && band < CUV_BANDS;
  const bool is_asked = last.time == 0 && !cuv_is_ignored (job, at) &&
      (!is_band || cuv_band_of (job, old[0]) == band);
  float value = (now[0] - old[0]) / cuv_lit_part (job, old[0]);

  if (median == CUV_CONTRAST)
    value = fabsf (now[0] - job->picture[cuv_light_cell (job, median, i + 1)].tint.value[0]);
  for (int c = 0; c < 3; c++) {
    if (median == CUV_JITTER + c)
      value = fabsf (now[c] - last.tint.value[c]);
    else if (c > 0 && median == CUV_CAST + c - 1)
      value = now[c] - old[c] * (1 + value);
  }
  if (!is_asked)
    return CUV_NO_BIN;
  if (!is_band && now[0] == last.tint.value[0] &&
      (old[0] < job->full / 14 || old[0] > 0.9f * (job->full - job->black)))
    return CUV_DEAD_BIN;
  return cuv_log_bin (cuv_light_scale (median), value);
}

/* Beside a picture that is nearly all dead, the few others are rather an object. */
CUV_INLINE bool
cuv_are_enough (int samples, int dead)
{
  return samples >= 4 && 4 * samples >= dead;
}

/* What the scene keeps of a median, given all that this frame has found. */
CUV_INLINE float
cuv_settle_median (const CuvMotionScene *scene, const float *found, int median)
{
  const float gain = found[CUV_GAIN] == CUV_UNKNOWN_MEDIAN ? 0 : found[CUV_GAIN],
              old = scene->medians[median], own = found[median];

  if (scene->frames == 0)
    return 0;
  if (median >= CUV_JITTER && median <= CUV_CONTRAST) {
    /* Slowly, so that a sudden change is not taken for noise. */
    return own == CUV_UNKNOWN_MEDIAN ? old
        : scene->frames <= 1         ? own
                                     : old + 0.1f * (fminf (own, 2 * old + 0.1f) - old);
  }
  if (median < CUV_BAND_GAIN)
    return own == CUV_UNKNOWN_MEDIAN ? 0 : own;

  /* An object can fill a zone, so one may differ much only when the whole picture changes. */
  const float freedom = 0.004f + fabsf (gain);
  return own == CUV_UNKNOWN_MEDIAN ? gain : fminf (fmaxf (own, gain - freedom), gain + freedom);
}

/* Between the centres of the zones, and half a zone beyond them. */
CUV_INLINE float
cuv_zone_gain (const CuvMotionJob *job, const float *medians, int x, int y)
{
  const float at_x = ((float) x + 0.5f) * CUV_ZONES_ACROSS / (float) job->across - 0.5f,
              at_y = ((float) y + 0.5f) * CUV_ZONES_DOWN / (float) job->down - 0.5f;
  const int left = cuv_clamp ((int) at_x, 0, CUV_ZONES_ACROSS - 2),
            top = cuv_clamp ((int) at_y, 0, CUV_ZONES_DOWN - 2);
  const float *upper = medians + CUV_ZONE_GAIN + top * CUV_ZONES_ACROSS + left,
              *lower = upper + CUV_ZONES_ACROSS;
  const float above = upper[0] + (at_x - (float) left) * (upper[1] - upper[0]),
              below = lower[0] + (at_x - (float) left) * (lower[1] - lower[0]);

  return above + (at_y - (float) top) * (below - above);
}

CUV_END_DECLS
