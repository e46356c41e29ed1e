/* Heights from the signals of a frame and of the reference plane.
 *
 * 1. The phase is the argument of frame * conj (reference).
 * 2. A pixel's confidence is the lower of the two signals'. It is 0 unless the amplitude in each is
 *    above min_modulation times that signal's RMS. In the frame it must also be above 0.4 of the
 *    reference's threshold, which a frame that has gone dark does not reach. A pixel is valid if
 * its confidence is above min_confidence.
 * 3. The phase is unwrapped. A pixel's cost is the norm of its wrapped second differences in four
 *    directions (Herráez et al., 2002), and invalid pixels cost more than any valid one.
 * 4. Whole turns are taken off everywhere, as zero_order says.
 * 5. h = distance * φ / (φ - 2π baseline / plane_period) (Takeda and Mutoh, 1983), or as each
 *    pixel's response says. */
#pragma once

#include <string.h>

#include "core/history.h"
#include "ftp/demodulate.h"
#include "ftp/plate.h"
#include "unwrap/unwrap.h"

CUV_BEGIN_DECLS

typedef enum {
  /* The most pixels are within half a turn of 0, and the lowest order wins a tie. With responses,
   * plate.h comes first. */
  CUV_ZERO_COMMONEST,
  CUV_ZERO_MEAN, /* The mean is within half a turn of 0. */
  CUV_ZERO_POINT, /* One pixel is, or if it is invalid, as COMMONEST. */
  CUV_ZERO_PREVIOUS, /* The most pixels are within half a turn of their last valid phase. */
} CuvZeroOrder;

typedef struct {
  double min_modulation, min_confidence;
  int unwrap; /* Without it, phases stay within half a turn of 0. */
  CuvZeroOrder zero_order;
  int point_x, point_y;
  double distance, baseline, plane_period; /* If any is 0, heights are the phase in radians. */
  const CuvResponse *responses; /* In the runner's memory, or NULL. They replace those lengths. */
  CuvCalibratedRange range; /* With them. */
} CuvSurface;

/* Of the valid pixels. */
typedef struct {
  CuvSum sum;
  int count;
  float min, max;
} CuvHeights;

typedef struct {
  alignas (8) float height;
  float confidence;
} CuvSpot;

#define CUV_SURVEY_SPOTS 2048

typedef struct {
  CuvHeights all;
  CuvSpot spots[CUV_SURVEY_SPOTS]; /* Pixels that are spread evenly over the map. */
} CuvSurvey;

/* The results, in the runner's memory and with tight rows. */
typedef struct {
  float *heights; /* NaN for invalid pixels. */
  float *confidence;
} CuvMaps;

typedef struct {
  CuvSurface params;
  CuvSignal frame, reference; /* A reference without samples is the carrier itself. */
  CuvFringePicture picture; /* Of the frame. */
  CuvLevels least; /* A frame with less of either has no fringes. */

  /* From cuv_place_surface. */
  struct {
    float min_modulation, min_confidence, distance, baseline, plane_period;
    bool is_metric;
  } single; /* The parameters again, so that no pixel needs a double. */
  CuvUnwrap map;
  float *previous; /* The last valid phase of each pixel, in turns. */
  bool continues; /* That is what the last frame left. */
  int *order_counts, *zero;

  CuvMaps maps;
} CuvSurfaceJob;

/* Lays out the arrays for the size of job->frame, and takes job->params. */
bool cuv_place_surface (
    CuvRunner *runner, CuvBuffer *buffer, CuvHistory *previous, CuvSurfaceJob *job);

/* *survey is in host memory, and complete on return. */
bool cuv_surface_c (CuvRunner *runner, const CuvSurfaceJob *job, CuvSurvey *survey);
bool cuv_surface_cuda (CuvRunner *runner, const CuvSurfaceJob *job, CuvSurvey *survey);

CUV_INLINE bool
cuv_is_metric (const CuvSurface *params)
{
  return params->responses ||
      (params->distance != 0 && params->baseline != 0 && params->plane_period != 0);
}

/* The rest is what the two versions share. */

#define CUV_INVALID_COST (1u << (CUV_UNWRAP_COST_BITS - 1))

CUV_INLINE float
cuv_wrap (float turns)
{
  return turns - rintf (turns);
}

CUV_INLINE bool
cuv_is_valid (const CuvUnwrap *map, int i)
{
  return map->cost[i] < CUV_INVALID_COST;
}

/* Fills in a pixel's phase and confidence, and the part of its cost that says whether it is valid.
 */
CUV_INLINE void
cuv_compare_signals (const CuvSurfaceJob *job, int x, int y)
{
  const CuvSignal *frame = &job->frame, *reference = &job->reference;
  const CuvLevels levels = *frame->levels;
  const int i = y * frame->width + x;
  const float modulation = job->single.min_modulation;
  CuvComplex value = cuv_signal_at (frame, x, y);
  const float amplitude = sqrtf (cuv_power (value));
  bool usable = levels.share > job->least.share && levels.amplitude > job->least.amplitude &&
      amplitude > modulation * levels.amplitude &&
      !(job->params.responses && isnan (job->params.responses[i].a));
  float carrier = 0, confidence = frame->confidence[i];

  if (reference->samples) {
    const CuvComplex plane = cuv_signal_at (reference, x, y);
    const float least = modulation * reference->levels->amplitude;

    usable = usable && amplitude > 0.4f * least && sqrtf (cuv_power (plane)) > least;
    confidence = fminf (confidence, reference->confidence[i]);
    value = cuv_times_conjugate (value, plane);
  } else {
    carrier = cuv_carrier_turns (&job->picture, x, y);
  }
  job->map.phase[i] = cuv_wrap (atan2f (value.im, value.re) * (float) (1 / CUV_TAU) - carrier);
  job->map.cost[i] = usable && confidence > job->single.min_confidence ? 0 : CUV_INVALID_COST;
  job->maps.confidence[i] = usable ? confidence : 0;
}

CUV_INLINE float
cuv_phase_near (const CuvUnwrap *map, int x, int y)
{
  return map
      ->phase[cuv_clamp (y, 0, map->height - 1) * map->width + cuv_clamp (x, 0, map->width - 1)];
}

/* Adds the rest of a pixel's cost. */
CUV_INLINE void
cuv_add_roughness (const CuvUnwrap *map, int x, int y)
{
  const float own = map->phase[y * map->width + x];
  float sum = 0;
  uint32_t bits;

  for (int direction = 0; direction < 4; direction++) {
    const int dx = direction < 3 ? direction - 1 : 1, dy = direction < 3;
    const float bend = cuv_wrap (cuv_phase_near (map, x + dx, y + dy) - own) -
        cuv_wrap (own - cuv_phase_near (map, x - dx, y - dy));

    sum += bend * bend;
  }
  /* Positive floats rank as their bits do. */
  memcpy (&bits, &sum, sizeof bits);
  map->cost[y * map->width + x] |= bits >> 2;
}

/* Neighbours differ by at most half a turn, so a surface's orders are within half this of pixel
 * 0's. */
CUV_INLINE int
cuv_orders (const CuvUnwrap *map)
{
  return map->width + map->height + 1;
}

/* A valid pixel's place in order_counts, or -1. */
CUV_INLINE int
cuv_order_bin (const CuvSurfaceJob *job, int i)
{
  const bool follows = job->continues && job->params.zero_order == CUV_ZERO_PREVIOUS;
  const int bin = cuv_orders (&job->map) / 2 + job->map.turns[i] +
      (follows ? (int) rintf (job->map.phase[i] - job->previous[i]) : 0);

  return bin >= 0 && bin < cuv_orders (&job->map) ? bin : -1;
}

/* The turns to take off, given the mean unwrapped phase and the fullest bin. */
CUV_INLINE int
cuv_choose_zero (const CuvSurfaceJob *job, CuvMean mean, int commonest)
{
  const int point = job->params.point_y * job->map.width + job->params.point_x;

  if (job->params.zero_order == CUV_ZERO_MEAN && mean.weight.high > 0)
    return (int) rint (cuv_mean_value (mean));
  if (job->params.zero_order == CUV_ZERO_POINT && cuv_is_valid (&job->map, point))
    return job->map.turns[point];
  return commonest - cuv_orders (&job->map) / 2;
}

/* Steps of the golden ratio leave no large gap, and do not keep in step with the fringes. */
CUV_INLINE int
cuv_spot_pixel (int width, int height, int number, int count)
{
  const uint32_t across = (uint32_t) number * 0x9e3779b9u >> 16;

  return number * height / count * width + (int) (across * (uint32_t) width >> 16);
}

CUV_INLINE bool
cuv_may_be_plate (const CuvSurfaceJob *job)
{
  return job->params.responses && job->params.zero_order == CUV_ZERO_COMMONEST;
}

CUV_INLINE CuvPlateSpot
cuv_plate_spot (const CuvSurfaceJob *job, int number, int zero)
{
  const int i = cuv_spot_pixel (job->map.width, job->map.height, number, CUV_PLATE_SPOTS);
  const CuvPlateSpot spot = { job->params.responses[i],
    cuv_is_valid (&job->map, i) ? job->map.phase[i] + (float) (job->map.turns[i] - zero) : NAN };

  return spot;
}

CUV_INLINE void
cuv_heights_merge (CuvHeights *into, CuvHeights other)
{
  if (other.count) {
    into->min = into->count && into->min < other.min ? into->min : other.min;
    into->max = into->count && into->max > other.max ? into->max : other.max;
    cuv_sum_merge (&into->sum, other.sum);
    into->count += other.count;
  }
}

CUV_INLINE float
cuv_turns_at (const CuvSurfaceJob *job, int i)
{
  return job->map.phase[i] + (float) (job->params.unwrap ? job->map.turns[i] - *job->zero : 0);
}

/* NaN for an invalid pixel, and for a phase that no point in front of the camera has. */
CUV_INLINE float
cuv_height_at (const CuvSurfaceJob *job, int i)
{
  const CuvSurface *params = &job->params;
  const float turns = cuv_turns_at (job, i);

  if (!cuv_is_valid (&job->map, i))
    return NAN;
  if (params->responses)
    return cuv_height_from_response (params->responses[i], turns);
  if (!job->single.is_metric)
    return (float) CUV_TAU * turns;

  const float shift = turns * job->single.plane_period, baseline = job->single.baseline;
  return shift / baseline < 1 ? job->single.distance * shift / (shift - baseline) : NAN;
}

/* Fills in a pixel's height, and keeps its phase for the next frame. */
CUV_INLINE void
cuv_finish_pixel (const CuvSurfaceJob *job, int i, CuvHeights *summary)
{
  const bool valid = cuv_is_valid (&job->map, i);
  const float turns = cuv_turns_at (job, i), height = cuv_height_at (job, i);
  const CuvHeights own = { { height, 0 }, !isnan (height), height, height };

  job->maps.heights[i] = height;
  if (valid || !job->continues)
    job->previous[i] = valid ? turns : 0;
  cuv_heights_merge (summary, own);
}

CUV_INLINE CuvSpot
cuv_spot (const CuvSurfaceJob *job, int number)
{
  const int i = cuv_spot_pixel (job->map.width, job->map.height, number, CUV_SURVEY_SPOTS);
  const CuvSpot spot = { cuv_height_at (job, i), job->maps.confidence[i] };

  return spot;
}

CUV_END_DECLS
